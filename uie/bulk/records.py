"""What every kind of input is read into."""

import base64
import datetime
import math
from typing import Any, NamedTuple

from doccano_tools.limits import MAX_NESTING, MAX_TEXT_LENGTH
from uie.core.errors import shorten, suggestion

Fields = dict[str, Any]
TOO_LONG = f"the text is longer than the limit of {MAX_TEXT_LENGTH:,} characters. Split it into several texts."


class GoodRecord(NamedTuple):
    place: str
    text: str
    fields: Fields  # JSON values, the text among them


class BadRecord(NamedTuple):
    place: str
    reason: str
    fields: Fields  # as many as could be read


Record = GoodRecord | BadRecord


class Unreadable(Exception):
    """Why a record, or the rest of a file, cannot be read."""


def record_of(place: str, fields: Fields, text_column: str) -> Record:
    text = fields.get(text_column)
    if isinstance(text, str):
        return GoodRecord(place, text, fields) if len(text) <= MAX_TEXT_LENGTH else BadRecord(place, TOO_LONG, fields)
    if text_column in fields:
        return BadRecord(place, f"its {text_column!r} is {shorten(text)}, not a text.", fields)
    return BadRecord(place, no_column(text_column, list(fields)), fields)


def no_column(text_column: str, columns: list[str]) -> str:
    return (
        f"there is no {text_column!r} among {shorten(columns)}. "
        f"Name the column with --text_column.{suggestion(text_column, columns[:1000])}"
    )


def plain(value: Any, depth: int = 0) -> Any:
    """The value as JSON can hold it."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if depth >= MAX_NESTING:
        raise Unreadable(f"it is nested deeper than the limit of {MAX_NESTING} levels.")
    if isinstance(value, dict):
        return {key: plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
