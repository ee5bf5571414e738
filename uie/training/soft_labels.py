"""A teacher's answers with their probabilities, those that it doubts too, as documents and as lines of a file."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from uie.core.document import Choice, Document, Relation, Span
from uie.prediction.walk import Extraction, Thresholds
from uie.training.joint_examples import SURE

FLOOR = 0.05  # a teacher's candidate below this is taught as no answer


def label_line(extraction: Extraction, thresholds: Thresholds) -> bytes:
    """Each answer is its parent's start, end and label (or null), then its own label, place or option, and share."""
    return json.dumps(list(_answers(extraction, thresholds)), separators=(",", ":")).encode() + b"\n"


def _answers(extraction: Extraction, thresholds: Thresholds) -> Iterator[list[Any]]:
    for inquiry in extraction.inquiries():
        _, path, parent = inquiry.question
        node, threshold, under = path[-1], thresholds(path), parent and [parent.start, parent.end, parent.label]
        for answer, strength, rival, runners_up in inquiry.candidates:
            if rival <= threshold:  # or else it is a stretch across other answers
                place = [answer.start, answer.end] if isinstance(answer, Span) else answer.option
                yield [under, node.label, place, _share(strength, threshold)]
            yield from ([under, node.label, it, round(share, 3)] for it, share in runners_up if it in node.option_names)


def _share(strength: float, threshold: float) -> float:
    """With the odds shifted so that the teacher's threshold lies at 0.5: the student learns the teacher's choices."""
    if strength >= 1 or threshold <= 0:
        return 1.0
    share = strength * (1 - threshold) / (strength * (1 - threshold) + (1 - strength) * threshold)
    return max(round(share, 3), SURE + 0.001) if strength > threshold else round(share, 3)


def soft_document(text: str, line: bytes) -> Document:
    entities, relations, choices = [], [], []
    for under, label, place, share in json.loads(line):
        parent = under and Span.of(text, *under)
        if isinstance(place, str):
            choices.append(Choice(place, parent, label, share))
        elif parent:
            relations.append(Relation(parent, label, Span.of(text, place[0], place[1], label, share)))
        else:
            entities.append(Span.of(text, place[0], place[1], label, share))
    return Document(text, tuple(entities), tuple(relations), tuple(choices))


def without_doubts(document: Document) -> Document:
    """Only the answers that the teacher gives."""
    return replace(
        document,
        entities=tuple(span for span in document.entities if span.probability > SURE),
        relations=tuple(link for link in document.relations if link.object.probability > SURE),
        choices=tuple(choice for choice in document.choices if choice.probability > SURE),
    )
