"""The question that every architecture answers: this label, under this parent, in this text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Protocol

from uie.core.document import Choice, Span
from uie.core.schema import Node, Schema


class Question(NamedTuple):
    text: int  # which of the texts being read
    path: tuple[Node, ...]
    parent: Span | None

    @property
    def node(self) -> Node:
        return self.path[-1]


def by_parent(questions: Iterable[Question]) -> list[tuple[tuple[int, Span | None], list[Question]]]:
    """Runs of questions about one text and parent. A large schema asks dozens, and each run is looked up once."""
    return [(key, list(run)) for key, run in groupby(questions, attrgetter("text", "parent"))]


class Candidate(NamedTuple):
    """A possible answer. It holds at any threshold from `rival` up to, but not including, `strength`."""

    answer: Span | Choice
    strength: float
    rival: float = 0.0
    runners_up: tuple[tuple[str, float], ...] = ()  # of a class that has one answer: other options, and their shares

    def holds(self, threshold: float) -> bool:
        return self.rival <= threshold < self.strength


def fitting(node: Node, candidates: Iterable[Candidate]) -> list[Candidate]:
    """Of a label's candidates, those that answer this node. It may ask for spans or for only some of the options."""
    if not node.options:
        return [it for it in candidates if isinstance(it.answer, Span)]
    return [it for it in candidates if isinstance(it.answer, Choice) and it.answer.option in node.option_names]


class Reading(Protocol):
    """Some texts, with whatever an architecture keeps about them from one level of the schema to the next."""

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        """For each question, the candidates that are stronger than `floor`."""


class Architecture(Protocol):
    def check(self, schema: Schema) -> None:
        """Raise a SchemaError if the model cannot answer this schema."""

    def read(self, texts: Sequence[str]) -> Reading: ...


@dataclass(frozen=True)
class Batching:
    tokens: int
    rows: int | None
