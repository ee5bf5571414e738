"""What every format is read into: one annotator's work on one text, not yet checked against that text."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doccano_tools.options import Unit


class Place(NamedTuple):
    file: str
    line: int
    record: int = 0  # counted only where several records share a line

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" + (f", record {self.record}" if self.record else "")


class Origin(NamedTuple):
    """What is known of the tool that wrote a record."""

    unit: Unit | None = None  # its default; None where the offsets are certain
    # A record with no annotations may never have been opened, is a true negative, or is one that must stay.
    empties: Literal["doubtful", "negative", "kept"] = "negative"
    has_offsets: bool = True
    is_unit_known: bool = False  # so that no evidence is weighed


class RawSpan(NamedTuple):
    start: int
    end: int
    label: str
    id: str | None = None
    text: str | None = None  # as the file stores it
    is_entity: bool = True  # False for an object that has no label but its relation's


class RawRelation(NamedTuple):
    subject: str
    label: str
    object: str


class RawChoice(NamedTuple):
    option: str
    subject: str | None = None
    question: str = ""


@dataclass(slots=True)
class Record:
    place: Place
    origin: Origin
    text: str
    spans: list[RawSpan] = field(default_factory=list)
    relations: list[RawRelation] = field(default_factory=list)
    choices: list[RawChoice] = field(default_factory=list)
    is_ground_truth: bool = False
    position: int | None = None  # of the text in its project

    def add_span(self, start: int, end: int, label: str, text: str | None = None, is_entity: bool = True) -> str:
        """Add a span of a format that has no ids, and return the id that it is given."""
        self.spans.append(RawSpan(start, end, label, f"span {len(self.spans)}", text, is_entity))
        return f"span {len(self.spans) - 1}"
