"""Walking a schema over texts: each level's answers are the next level's parents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from uie.core.document import Choice, Document, Relation, Span
from uie.core.schema import Node, Schema
from uie.prediction.interface import Architecture, Candidate, Question

Result = dict[str, list[dict[str, Any]]]
Thresholds = Callable[[tuple[Node, ...]], float]


@dataclass(slots=True)
class Inquiry:
    """A question that was asked: its candidates, and those chosen, each with what was asked about it in turn."""

    question: Question
    candidates: list[Candidate] = field(default_factory=list)
    chosen: dict[Span | Choice, list["Inquiry"]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that was asked about one text."""

    text: str
    roots: list[Inquiry]

    def inquiries(self) -> Iterator[Inquiry]:
        level = self.roots
        while level:
            yield from level
            below = (child for inquiry in level for children in inquiry.chosen.values() for child in children)
            level = list({id(child): child for child in below}.values())

    def to_result(self) -> Result:
        return _to_result(self.roots)

    def to_document(self) -> Document:
        entities, relations, choices = [], [], []
        for inquiry in self.inquiries():
            parent = inquiry.question.parent
            for answer in inquiry.chosen:
                if isinstance(answer, Choice):
                    choices.append(answer)
                elif parent is None:
                    entities.append(answer)
                else:
                    relations.append(Relation(parent, answer.label, answer))
        return Document(self.text, tuple(entities), tuple(relations), tuple(choices))


def walk(
    model: Architecture, texts: Sequence[str], schema: Schema, thresholds: Thresholds, floor: float = 1.0
) -> list[Extraction]:
    """Candidates are kept down to `floor`, where that is below their threshold."""
    reading = model.read(texts)
    extractions = [
        Extraction(text, [Inquiry(Question(number, (root,), None)) for root in schema.roots])
        for number, text in enumerate(texts)
    ]
    level = [inquiry for extraction in extractions for inquiry in extraction.roots]
    while level:
        questions = [inquiry.question for inquiry in level]
        by_node = {id(path[-1]): path for _, path, _ in questions}
        limits = {node: thresholds(path) for node, path in by_node.items()}
        below: dict[tuple[int, int, Span], list[Inquiry]] = {}  # a span that two parents share is asked about once
        for inquiry, candidates in zip(level, reading.answer(questions, min(floor, *limits.values())), strict=True):
            if not candidates:
                continue
            text, path, _ = inquiry.question
            inquiry.candidates = candidates
            node = path[-1]
            for answer in _choose(candidates, limits[id(node)]):
                asked = []
                if node.children and isinstance(answer, Span):
                    asked = [Inquiry(Question(text, (*path, child), answer)) for child in node.children]
                    asked = below.setdefault((text, id(node), answer), asked)
                inquiry.chosen[answer] = asked
        level = [inquiry for asked in below.values() for inquiry in asked]
    return extractions


def _choose(candidates: list[Candidate], threshold: float) -> list[Span | Choice]:
    """Spans in text order, and classes best first."""
    held = [candidate.answer for candidate in candidates if candidate.holds(threshold)]
    return sorted(held, key=lambda it: (it.start, it.end) if isinstance(it, Span) else (-it.probability,))


def _to_result(inquiries: list[Inquiry]) -> Result:
    return {
        inquiry.question.node.wording: [_to_dict(answer, below) for answer, below in inquiry.chosen.items()]
        for inquiry in inquiries
        if inquiry.chosen
    }


def _to_dict(answer: Span | Choice, below: list[Inquiry]) -> dict[str, Any]:
    if isinstance(answer, Choice):
        return {"text": answer.option, "probability": answer.probability}
    shown = {"text": answer.text, "start": answer.start, "end": answer.end, "probability": answer.probability}
    if answer.by_rule:
        shown["source"] = "rule"
    return shown | {"relations": relations} if below and (relations := _to_result(below)) else shown
