"""Plain text and JSON."""

import io
import json
import re
from collections.abc import Iterator
from typing import TextIO

from doccano_tools import sources
from doccano_tools.formats.json_rows import read_rows
from doccano_tools.limits import MAX_NESTING, MAX_TEXT_LENGTH
from doccano_tools.log import Log
from uie.bulk.records import TOO_LONG, BadRecord, Fields, Record, Unreadable, plain, record_of
from uie.bulk.sources import STANDARD_INPUT_NAME, Source
from uie.core.errors import shorten

MAX_LINE_LENGTH = 16_000_000
NAME_THE_ENCODING = (
    "Name the file's encoding with --encoding, such as gbk (Chinese Windows), cp1252 (Western Windows) or utf-16, "
    "or save it as UTF-8 text."
)
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # the second are the bytes that could not be decoded
_DECODER = json.JSONDecoder(
    strict=False, parse_constant=lambda word: plain(float(word)), parse_float=lambda word: plain(float(word))
)


def open_text(source: Source, encoding: str, newline: str | None = None) -> TextIO:
    """A byte that is not text spoils only its own record: see `check_text`."""
    return io.TextIOWrapper(source.open(), encoding, "surrogateescape", newline)


def lines_of(file: TextIO) -> Iterator[str]:
    """A line past the limit is cut there, for `check_text` to refuse."""
    while line := file.readline(MAX_LINE_LENGTH + 1):
        rest = line
        while len(rest) > MAX_LINE_LENGTH and not rest.endswith(("\n", "\r")):
            rest = file.readline(MAX_LINE_LENGTH + 1)
        yield line if rest is not line else line.removeprefix("\ufeff")  # joined files have BOMs inside


def check_text(text: str, encoding: str) -> None:
    if len(text) > MAX_LINE_LENGTH:
        raise Unreadable(f"the record is longer than the limit of {MAX_LINE_LENGTH:,} characters. Split it.")
    if found := _NOT_TEXT.search(text):
        byte = ord(found.group()) & 0xFF
        remedy = NAME_THE_ENCODING if byte else "If the file is UTF-16, add --encoding utf-16. Else remove the byte."
        raise Unreadable(f"the byte 0x{byte:02x} is not {encoding} text. {remedy}")


def origin(source: Source) -> Fields:
    return {} if source.name == STANDARD_INPUT_NAME else {"path": source.name}


def read_whole(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    with open_text(source, encoding) as file:
        text = file.read(MAX_TEXT_LENGTH + 2).removeprefix("\ufeff")
    check_text(text, encoding)
    if len(text) > MAX_TEXT_LENGTH:
        raise Unreadable(f"{TOO_LONG} If each line is a text, add --lines.")
    yield record_of(source.name, origin(source) | {text_column: text}, text_column)


def read_lines(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    """Plain lines, or JSON lines."""
    start = origin(source)
    with open_text(source, encoding) as file:
        for number, line in enumerate(lines_of(file), 1):
            if not line or line.isspace():
                continue
            place, known = f"{source.name}, line {number}", start | {"line": number}
            try:
                check_text(line, encoding)
                fields = _object(line) if source.kind == "jsonl" else known | {text_column: line.removesuffix("\n")}
            except Unreadable as error:
                yield BadRecord(place, str(error), known)
            else:
                yield record_of(place, fields, text_column)


def _object(line: str) -> Fields:
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        fault = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too deep or long"
        raise Unreadable(
            f"{shorten(line.strip())} is not valid JSON ({fault}). Put one whole object on each line or, "
            "for an array or indented objects, add --input_format json."
        ) from None
    if not isinstance(value, dict):
        raise Unreadable(f"{shorten(value)} is not a JSON object. For an array, add --input_format json.")
    return plain(value) if line.count("[") + line.count("{") > MAX_NESTING else value


def read_json(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    """An array, indented objects or lines. It is read whole."""
    log, reported = Log(), 0

    def problems() -> Iterator[Record]:
        nonlocal reported
        for place, fault, remedy, _ in log.problems[reported:]:
            yield BadRecord(str(place), f"{fault}. {remedy}", origin(source) | {"line": place.line})
        reported = len(log.problems)

    whole = sources.read_source(source.path, encoding)._replace(name=source.name)
    for place, row in read_rows(whole, log):
        yield from problems()
        yield record_of(str(place), plain(row), text_column)
    yield from problems()
