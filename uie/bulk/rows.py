"""What the output formats share."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from uie.bulk.records import Fields
from uie.bulk.sources import STANDARD_INPUT_NAME
from uie.prediction.walk import Result

json_text = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_MAX_SHOWN = 1_000  # characters of a column, which may hold an image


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

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The input's other columns, to be read beside the text: none that is empty, or that the caption tells."""
        path = self.fields.get("path", STANDARD_INPUT_NAME)
        told = ("path", "line") if self.place in (path, f"{path}, line {self.fields.get('line')}") else ()
        shown = (
            (name, value if isinstance(value, str) else json_text(value))
            for name, value in self.fields.items()
            if name not in told and value not in (None, "", self.text)
        )
        return [(name, value[:_MAX_SHOWN] + "…" * (len(value) > _MAX_SHOWN)) for name, value in shown]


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
