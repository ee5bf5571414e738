"""Turning the `$` keys of a schema file into rules."""

import io
import logging
import re
from pathlib import Path
from typing import Any

import regex

from uie.core.errors import SchemaError, shorten, suggestion
from uie.core.patterns import compile_pattern, unrolled_size
from uie.core.rules import IGNORE_CASE, MODEL, PATTERNS, REACH, RULE_KEYS, THRESHOLD, WORDS, WORDS_FILE, Rule

MAX_ENTRIES = 100_000  # far above the limit of labels: it stops YAML aliases that multiply
MAX_PATTERN_SIZE = 200_000
MAX_WORDS = 2_000_000
MAX_WORD_LENGTH = 200
MAX_WORDS_FILE = 64 << 20
MAX_REACH = 10_000

log = logging.getLogger(__name__)
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CONTROL = re.compile("[\0-\x08\x0e-\x1f]")


class Pairs(tuple[tuple[Any, Any], ...]):
    """A mapping as a file writes it. A dict would keep only the last of a repeated key."""


def read_limited(path: Path, limit: int, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise SchemaError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise SchemaError(f"The {what} {path} is larger than the limit of {limit >> 20} MB.")
    return content


class RuleReader:
    """Word files are looked for in `folder`. With none, `$` keys are left for the schema's parser to refuse."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._entries = self._words = self._pattern_size = 0

    def below(self, label: str | None, value: Any) -> list[Any]:
        """What stands under a label, or at the top, as `Schema.parse` takes it: the children, then any rule."""
        children: list[Any] = []
        given: dict[str, list[Any]] = {}
        for item in _items(value):
            self._entries += len(item) if isinstance(item, Pairs) else 1
            if self._entries > MAX_ENTRIES:
                raise SchemaError(f"The schema has more than the limit of {MAX_ENTRIES:,} entries.")
            if not isinstance(item, Pairs):
                children.append([] if isinstance(item, list) else item)  # aliases may have made a list huge
                continue
            for key, inner in item:
                if self._folder and self._is_rule_key(label, key, inner):
                    self._count_words(len(_items(inner)) * (key == WORDS))
                    given.setdefault(key, []).extend(_items(inner))
                else:
                    children.append({key: [None] if key in RULE_KEYS else self.below(key, inner)})
        if given and label is None:
            raise SchemaError(f"{next(iter(given))} stands at the top of the schema. Put it under a label.")
        try:
            return [*children, self._rule(given)] if given else children
        except SchemaError as error:
            raise SchemaError(f"Under {shorten(label)}: {error}") from None

    def _is_rule_key(self, label: str | None, key: str, value: Any) -> bool:
        if label and key not in RULE_KEYS and value is not None:
            if re.fullmatch(r"[$＄][a-z_-]+", key):
                known = suggestion(key, RULE_KEYS) or f" They are {', '.join(RULE_KEYS)}."
                raise SchemaError(f"{shorten(key)} is not one of a rule's keys.{known}")
            if value and f"${key}" in RULE_KEYS:
                log.warning("%r under %r is read as a child label. For a rule, write $%s.", key, label, key)
        return key in RULE_KEYS

    def _rule(self, given: dict[str, list[Any]]) -> Rule:
        if empty := [key for key, values in given.items() if not values]:
            raise SchemaError(f"{empty[0]} has no value.")
        ignore_case = _switch(given, IGNORE_CASE, default=False)
        patterns = tuple(self._pattern(pattern, ignore_case) for pattern in _strings(given, PATTERNS))
        files = tuple(Path(self._folder or "", Path(name).expanduser()) for name in _strings(given, WORDS_FILE))
        words = {_word(word, WORDS) for word in _strings(given, WORDS)}.union(*map(self._file_words, files))
        finds = bool(patterns or words)
        asks_model = _switch(given, MODEL, default=not finds)
        if not finds and (not asks_model or given.keys() & {IGNORE_CASE, REACH}):
            raise SchemaError(f"there is nothing to match. Give {PATTERNS}, {WORDS} or {WORDS_FILE}.")
        if THRESHOLD in given and not asks_model:
            raise SchemaError(f"{THRESHOLD} is for the model, which is not asked. Add '{MODEL}: true', or drop it.")
        threshold, reach = _number(given, THRESHOLD, float, 1), _number(given, REACH, int, MAX_REACH)
        return Rule(patterns, "\n".join(sorted(words)), ignore_case, threshold, asks_model, reach, files)

    def _pattern(self, pattern: str, ignore_case: bool) -> str:
        if _CONTROL.search(pattern):
            raise SchemaError(
                f"the pattern {shorten(pattern)} holds a control character. Between double quotes, write \\b as \\\\b."
            )
        self._pattern_size += unrolled_size(pattern, MAX_PATTERN_SIZE)
        if self._pattern_size > MAX_PATTERN_SIZE:
            raise SchemaError(
                f"with {shorten(pattern)}, the patterns pass the limit of {MAX_PATTERN_SIZE:,} steps once their "
                f"repeats are written out. Nest fewer repeats, and move lists of words to {WORDS}."
            )
        try:
            compile_pattern(pattern, ignore_case)
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            raise SchemaError(f"the pattern {shorten(pattern)} is not a regular expression: {error}.") from None
        return pattern

    def _file_words(self, path: Path) -> list[str]:
        try:
            text = read_limited(path, MAX_WORDS_FILE, "word list").decode("utf-8-sig")
        except UnicodeError as error:
            raise SchemaError(f"the word list {path} is not in UTF-8 ({error}). Save it as UTF-8.") from None
        lines = enumerate(io.StringIO(text, newline=None), 1)
        words = [_word(line, f"line {number} of {path}") for number, line in lines if not line.isspace()]
        if not words:
            raise SchemaError(f"the word list {path} is empty. Give it one word or phrase a line.")
        self._count_words(len(words))
        return words

    def _count_words(self, more: int) -> None:
        self._words += more
        if self._words > MAX_WORDS:
            raise SchemaError(f"The schema has more than the limit of {MAX_WORDS:,} words.")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _shown(value: Any) -> str:
    return "a nested list or mapping" if isinstance(value, list | Pairs) else shorten(value)


def _strings(given: dict[str, list[Any]], key: str) -> list[str]:
    for value in given.get(key, ()):
        if not (isinstance(value, str) and value.strip()):
            raise SchemaError(f"{key} holds {_shown(value)} where a non-empty string belongs. Put it in quotes.")
    return list(dict.fromkeys(given.get(key, ())))


def _word(written: str, where: str) -> str:
    word = " ".join(written.split())
    if len(word) > MAX_WORD_LENGTH or "\t" in written.strip() or _CONTROL.search(word):
        raise SchemaError(
            f"{where} holds {shorten(written.strip())}, but must be a word or phrase of at most {MAX_WORD_LENGTH} "
            "characters in UTF-8, with no further columns."
        )
    return word


def _single(given: dict[str, list[Any]], key: str) -> str:
    first, *others = given[key]
    if others or isinstance(first, list | Pairs):
        raise SchemaError(f"{key} takes one value.")
    return str(first)


def _switch(given: dict[str, list[Any]], key: str, default: bool) -> bool:
    if key not in given:
        return default
    if (written := _single(given, key)).lower() not in _SWITCH:
        raise SchemaError(f"{key} is {shorten(written)}, but must be true or false.")
    return _SWITCH[written.lower()]


def _number(given: dict[str, list[Any]], key: str, kind: type, most: int) -> Any:
    if key not in given:
        return None
    written = _single(given, key)
    try:
        if 0 <= (number := kind(written)) <= most:
            return number
    except ValueError:
        pass
    raise SchemaError(
        f"{key} is {shorten(written)}, but must be a {'whole ' * (kind is int)}number from 0 to {most:,}."
    )
