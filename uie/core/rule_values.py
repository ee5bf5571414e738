"""The values under a rule's keys: strings, words, switches and numbers."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from uie.core.errors import SchemaError, shorten
from uie.core.written import Pairs

MAX_WORD_LENGTH = 200
CONTROL = re.compile("[\0-\x08\x0e-\x1f]")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_QUOTED_CELL = re.compile(r'"(?=.*[,;"].*")(?:[^"]|"")*+"')  # as a spreadsheet saves a cell with a comma or a quote

Given = dict[str, list[Any]]  # all that stands under each key


def _shown(value: Any) -> str:
    return "a nested list or mapping" if isinstance(value, list | Pairs) else shorten(value)


def strings(given: Given, key: str) -> list[str]:
    for value in given.get(key, ()):
        if not (isinstance(value, str) and value.strip()):
            raise SchemaError(f"{key} holds {_shown(value)} where a non-empty string belongs. Put it in quotes.")
    return list(dict.fromkeys(given.get(key, ())))


def tidy_word(written: str, where: str) -> str:
    word = " ".join(written.split())
    if len(word) > MAX_WORD_LENGTH or "\t" in written.strip() or CONTROL.search(word):
        raise SchemaError(
            f"{where} holds {shorten(written.strip())}, but must be a word or phrase of at most {MAX_WORD_LENGTH} "
            "characters in UTF-8, with no further columns."
        )
    return word


def listed_words(content: bytes, path: Path) -> Iterator[str]:
    try:
        for count, line in enumerate(io.TextIOWrapper(io.BytesIO(content), "utf-8"), 1):
            if written := line.removeprefix("\ufeff").strip():  # joined files leave BOMs inside
                if len(written) <= 2 * MAX_WORD_LENGTH and _QUOTED_CELL.fullmatch(written):
                    written = written[1:-1].replace('""', '"')
                yield tidy_word(written, f"line {count} of {path}")
    except UnicodeDecodeError as error:
        raise SchemaError(f"the word list {path} is not in UTF-8 ({error.reason}). Save it as UTF-8.") from None


def _single(given: Given, key: str) -> str:
    first, *others = given[key]
    if others or isinstance(first, list | Pairs):
        raise SchemaError(f"{key} takes one value.")
    return str(first)


def switch(given: Given, key: str, default: bool) -> bool:
    if key not in given:
        return default
    if (written := _single(given, key)).lower() not in _SWITCH:
        raise SchemaError(f"{key} is {shorten(written)}, but must be true or false.")
    return _SWITCH[written.lower()]


def number(given: Given, key: str, kind: type, most: int) -> Any:
    if key not in given:
        return None
    written = _single(given, key)
    try:
        if 0 <= (value := kind(written)) <= most:
            return value
    except ValueError:
        pass
    raise SchemaError(
        f"{key} is {shorten(written)}, but must be a {'whole ' * (kind is int)}number from 0 to {most:,}."
    )
