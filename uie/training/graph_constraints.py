"""What the training data shows that a link never does, and which relations are symmetric."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from uie.checkpoints.learnt_graph import LearntGraph, Pattern
from uie.core.answers import answered_questions
from uie.core.document import Document
from uie.core.schema import Schema
from uie.prediction.graph_patterns import EACH_OTHER, ITSELF, OBJECT, SUBJECT, Place, place

LEAST_LINKS = 50  # of a relation, before anything is forbidden to it
_LEAST_EXPECTED = 8  # times that chance alone would have given a label, before its absence counts
_LEAST_SYMMETRIC, _SYMMETRIC_SHARE = 20, 0.9


@dataclass
class _Seen:
    """Of one relation."""

    subjects: Counter[str] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)  # the parents that it was asked about, by label
    objects: Counter[str] = field(default_factory=Counter)  # of those that are top-level spans too
    itself: int = 0
    returned: int = 0


def learn_constraints(documents: Sequence[Document], schema: Schema) -> LearntGraph:
    relations: dict[str, _Seen] = defaultdict(_Seen)
    entities: Counter[str] = Counter()
    for document in documents:
        labels: dict[Place, list[str]] = defaultdict(list)
        links: list[tuple[Place, str, Place]] = []
        for path, parent, spans, _ in answered_questions(document, schema):
            if parent is None:
                for span in spans:
                    labels[place(span)].append(span.label)
                    entities[span.label] += 1
            elif not path[-1].options:
                seen = relations[path[-1].label]
                seen.asked[path[-2].label] += 1
                seen.subjects[path[-2].label] += len(spans)
                links += ((place(parent), path[-1].label, place(span)) for span in spans)
        known = set(links)
        for subject, relation, target in links:
            seen = relations[relation]
            if subject == target:
                seen.itself += 1
            else:
                seen.objects.update(labels[target])
                seen.returned += (target, relation, subject) in known
    forbidden = (pattern for name, seen in relations.items() for pattern in _never(name, seen, entities))
    symmetric = (name for name, seen in relations.items() if _is_symmetric(seen))
    return LearntGraph(forbidden=frozenset(forbidden), symmetric=frozenset(symmetric))


def _is_symmetric(seen: _Seen) -> bool:
    """Every label at its far end must be one that it is asked about, or a way back could answer no question."""
    enough = seen.returned >= max(_LEAST_SYMMETRIC, _SYMMETRIC_SHARE * seen.subjects.total())
    return enough and seen.objects.keys() <= seen.asked.keys()


def _never(relation: str, seen: _Seen, entities: Counter[str]) -> Iterator[Pattern]:
    for end, found, offered in ((SUBJECT, seen.subjects, seen.asked), (OBJECT, seen.objects, entities)):
        for label, count in offered.items() if found.total() >= LEAST_LINKS else ():
            if not found[label] and found.total() * count / offered.total() >= _LEAST_EXPECTED:
                yield end, relation, label
    if seen.subjects.total() >= LEAST_LINKS:
        if not seen.itself:
            yield ITSELF, relation
        if not seen.returned:
            yield EACH_OTHER, relation, relation
