"""Typed values from a JSON object. A missing or mistyped one makes a bad record."""

from collections.abc import Iterable
from typing import Any

from doccano_tools.log import BadRecord
from uie.core.errors import shorten

Row = dict[str, Any]


def mistyped(what: str, value: Any, wanted: str) -> BadRecord:
    return BadRecord(
        f"{what} is missing or null" if value is None else f"{what} is {shorten(value)}, but must be {wanted}"
    )


def string(row: Row, key: str) -> str:
    value = row.get(key)
    if not isinstance(value, str):
        raise mistyped(repr(key), value, "a string")
    return value


def optional_string(row: Row, key: str) -> str | None:
    return None if row.get(key) is None else string(row, key)


def as_integer(value: Any) -> int | None:
    """pandas turns integers into floats, and spreadsheets turn them into strings."""
    if type(value) is int:
        return value
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return None
    return int(value) if isinstance(value, float) and value.is_integer() else None


def mostly_integers(cells: Iterable[str]) -> bool:
    """Of those that are not blank. The others are then mistakes, and not names."""
    are_integers = [as_integer(cell) is not None for cell in cells if cell.strip()]
    return 2 * sum(are_integers) > len(are_integers)


def whole_number(value: Any, what: str) -> int:
    number = as_integer(value)
    if number is None:
        raise mistyped(what, value, "a whole number")
    return number


def integer(row: Row, key: str) -> int:
    return whole_number(row.get(key), repr(key))


def identifier(row: Row, key: str) -> str:
    value = row.get(key)
    return value if isinstance(value, str) else str(integer(row, key))


def items(row: Row, key: str) -> list[Any]:
    """A list, which may be absent or null."""
    value = row.get(key)
    if value is not None and not isinstance(value, list):
        raise mistyped(repr(key), value, "a list")
    return value or []


def strings(row: Row, key: str) -> list[str]:
    return _all_of(str, "a string", row, key)


def objects(row: Row, key: str) -> list[Row]:
    return _all_of(dict, "an object", row, key)


def mapping(row: Row, key: str) -> Row:
    value = row.get(key)
    if not isinstance(value, dict):
        raise mistyped(repr(key), value, "an object")
    return value


def _all_of(kind: type, wanted: str, row: Row, key: str) -> list[Any]:
    values = items(row, key)
    for value in values:
        if not isinstance(value, kind):
            raise mistyped(f"an item of {key!r}", value, wanted)
    return values
