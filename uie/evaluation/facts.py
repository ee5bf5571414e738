"""Gold and predicted answers, in the one form that every score compares."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from uie.checkpoints.settings import LabelPath
from uie.core.answers import answered_questions
from uie.core.document import Choice, Document, Span
from uie.core.schema import Node, Schema
from uie.evaluation.label_paths import labels
from uie.prediction.interface import Candidate
from uie.prediction.walk import Extraction

Match = Literal["offsets", "text"]
KINDS = ("entity", "relation", "classification")
Identity = tuple[int, int] | str  # what two answers must share to be the same


def identity(answer: Span | Choice, match: Match) -> Identity:
    if isinstance(answer, Choice):
        return answer.option
    return answer.text if match == "text" else (answer.start, answer.end)


class Slot(NamedTuple):
    """One question about one text, or about one subject in it."""

    kind: str
    path: LabelPath
    subject: Identity | None

    @classmethod
    def of(cls, path: tuple[Node, ...], subject: Identity | None) -> "Slot":
        kind = "classification" if path[-1].options else "entity" if subject is None else "relation"
        return cls(kind, labels(path), subject)


@dataclass(frozen=True, slots=True)
class Fact:
    """An answer to a question. A predicted fact is right when it equals a gold one."""

    slot: Slot
    value: Identity
    answer: Span | Choice = field(compare=False)
    parent: Span | None = field(compare=False)

    @property
    def label(self) -> str:
        """The row that it counts towards in the scores per label."""
        name = self.slot.path[-1]
        return f"{name}: {self.answer.option}" if isinstance(self.answer, Choice) else name


@dataclass(slots=True)
class Case:
    """One text, with what should have been found and what was. Under matching by text, equal facts may repeat."""

    text: str
    match: Match
    gold: list[Fact] = field(default_factory=list)
    predicted: list[Fact] = field(default_factory=list)
    asked: dict[Slot, list[Candidate]] = field(default_factory=dict)  # what the model was asked, with its candidates
    gold_classes: list[Slot] = field(default_factory=list)  # the class questions of the gold, answered or not

    @classmethod
    def of_document(cls, document: Document, extraction: Extraction, schema: Schema, match: Match) -> "Case":
        case = cls(document.text, match)
        for path, parent, spans, choices in answered_questions(document, schema):
            if spans or path[-1].options:
                case.expect(case._slot(path, parent), parent, (*spans, *choices))
        for inquiry in extraction.inquiries():
            _, path, parent = inquiry.question
            case.record(case._slot(path, parent), parent, inquiry.chosen, inquiry.candidates)
        return case

    def expect(self, slot: Slot, parent: Span | None, answers: Iterable[Span | Choice]) -> None:
        self.gold += self._facts(slot, parent, answers)
        if slot.kind == "classification":
            self.gold_classes.append(slot)

    def record(
        self, slot: Slot, parent: Span | None, answers: Iterable[Span | Choice], candidates: Iterable[Candidate]
    ) -> None:
        self.predicted += self._facts(slot, parent, answers)
        self.asked.setdefault(slot, []).extend(candidates)

    def _slot(self, path: tuple[Node, ...], parent: Span | None) -> Slot:
        return Slot.of(path, identity(parent, self.match) if parent else None)

    def _facts(self, slot: Slot, parent: Span | None, answers: Iterable[Span | Choice]) -> Iterator[Fact]:
        return (Fact(slot, identity(answer, self.match), answer, parent) for answer in answers)
