"""The objects of a JSON file, each with its line: JSON lines, an array, or indented objects one after another."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from doccano_tools.formats.fields import Row
from doccano_tools.limits import MAX_NESTING
from doccano_tools.log import CORRECT_IT, BadRecord, Log, Problem
from doccano_tools.records import Place
from doccano_tools.sources import Source
from uie.core.errors import DataError, shorten

_OPENING = re.compile(r"""\s*(?:(?:\[\s*)?\{\s*["'}]|\[\s*\]\s*$)""")
_SPREAD_OVER_LINES = re.compile(r"\s*(?:\[|\{[ \t]*[\r\n])")
_BETWEEN = re.compile(r"[\s,\ufeff]*")  # joined files leave BOMs inside
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels"
# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class _Broken(Exception):
    def __init__(self, at: int, fault: str) -> None:
        self.at = at
        self.fault = fault


def is_json(source: Source) -> bool:
    """Looks past the first line too, which may be the damaged one."""
    return bool(_OPENING.match(source.text)) or any(
        line.startswith(('{"', '[{"')) for _, line in islice(source.filled_lines(), 3)
    )


def read_rows(source: Source, log: Log) -> Iterator[tuple[Place, Row]]:
    values = _whole_file(source) if _SPREAD_OVER_LINES.match(source.text) else _line_by_line(source, log)
    for place, value in values:
        if isinstance(value, dict):
            yield place, value
        else:
            log.problems.append(Problem(place, f"{shorten(value)} is not a JSON object", CORRECT_IT))


def _line_by_line(source: Source, log: Log) -> Iterator[tuple[Place, Any]]:
    for place, line in source.filled_lines():
        values = []
        with log.record(place):
            try:
                values = [value for _, value in _values(line)]
            except _Broken as broken:
                raise BadRecord(broken.fault, "Each line must be one whole JSON record. " + CORRECT_IT) from None
        yield from ((place, value) for value in values)


def _whole_file(source: Source) -> Iterator[tuple[Place, Any]]:
    """Nothing after a syntax error can be trusted here, so the first one ends the reading."""
    text = source.text
    try:
        values = list(_values(text))
    except _Broken as broken:
        place = Place(source.name, text.count("\n", 0, broken.at) + 1)
        raise DataError(f"{place}: {broken.fault}. Correct the file, or export it again.") from None
    is_one_line = len(values) > 1 and text.find("\n", values[0][0], values[-1][0]) < 0
    line, counted = 1, 0
    for number, (at, value) in enumerate(values, 1):
        line, counted = line + text.count("\n", counted, at), at
        yield Place(source.name, line, number if is_one_line else 0), value


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Each value with its offset. An outermost array gives its items."""
    at, in_array = 0, False
    while (gap := _BETWEEN.match(text, at)) and (at := gap.end()) < len(text):
        if text[at] == ("]" if in_array else "["):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            near = shorten(text[max(0, error.pos - 20) : error.pos + 20])
            reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
            raise _Broken(error.pos, f"it is not valid JSON ({reason}) near {near}") from None
        except RecursionError:
            raise _Broken(at, _TOO_DEEP) from None
        except ValueError:
            raise _Broken(at, "it holds a number of thousands of digits") from None
        if text.count("[", at, end) + text.count("{", at, end) > MAX_NESTING and _is_too_deep(value):
            raise _Broken(at, _TOO_DEEP)
        yield at, value
        at = end
    if in_array:
        raise _Broken(len(text.rstrip()), "the JSON array is never closed, so the file was cut short")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, list | dict)]
        if not containers:
            return False
        level = [item for one in containers for item in (one.values() if isinstance(one, dict) else one)]
    return True
