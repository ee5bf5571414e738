"""What the output formats share."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from uie.bulk.records import Fields
from uie.prediction.walk import Result

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


class Entry(NamedTuple):
    """All about one record, for the formats that are rendered afterwards."""

    place: str
    text: str
    fields: Fields
    result: Result
    error: str | None = None

    @property
    def caption(self) -> str:
        return f"{self.place}: {self.error}" if self.error else self.place


def json_line(value: Any) -> bytes:
    """A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape."""
    return (_ENCODER.encode(value) + "\n").encode(errors="backslashreplace")


def free_name(name: str, reserved: Collection[str], taken: Collection[str]) -> str:
    """The name under which an input's column stands beside the output's own."""
    if name in reserved:
        name = f"input_{name}"
        while name in taken:
            name = f"input_{name}"
    return name


class Found(NamedTuple):
    label: str
    answer: dict[str, Any]
    parent: "Found | None"
    depth: int


def flatten(result: Result, parent: Found | None = None) -> Iterator[Found]:
    """Every answer, each before its children."""
    for label, answers in result.items():
        for answer in answers:
            found = Found(label, answer, parent, parent.depth + 1 if parent else 0)
            yield found
            yield from flatten(answer.get("relations", {}), found)
