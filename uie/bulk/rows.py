"""What the output formats share."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from uie.bulk.records import Fields
from uie.prediction.walk import Result

json_text = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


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


def read_entries(lines: Iterable[bytes]) -> Iterator[Entry]:
    return (Entry(*json.loads(line)) for line in lines)


def json_line(value: Any) -> bytes:
    """A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape."""
    return (json_text(value) + "\n").encode(errors="backslashreplace")


def free_name(name: str, reserved: Collection[str], taken: Collection[str]) -> str:
    """The name under which an input's column stands beside the output's own."""
    if name in reserved:
        name = f"input_{name}"
        while name in taken:
            name = f"input_{name}"
    return name
