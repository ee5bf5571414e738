"""The patterns that the candidates of one passage and one level of the schema show, alone and in pairs.

Saved weights are keyed by the names here, so a name keeps its meaning for good.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from uie.checkpoints.learnt_graph import Pattern
from uie.core.document import Span

LEAST_PROBABILITY = 0.1  # a weaker candidate takes no part in the graph
SUBJECT, OBJECT, ITSELF, EACH_OTHER = "subject", "object", "itself", "each other"  # those that may be forbidden
_SUREST = 1 - 1e-7
_NEIGHBOURS = 2

Place = tuple[int, int]
Amounts = list[tuple[Pattern, float]]


class Link(NamedTuple):
    """A candidate. At the top level it has no parent."""

    parent: Span | None
    span: Span


class Lattice(NamedTuple):
    """Candidates, likeliest first, with their patterns. A pair is the number of a later one and of an earlier one."""

    links: list[Link]
    alone: list[Amounts]
    paired: list[tuple[int, int, Pattern]]

    @property
    def logits(self) -> list[float]:
        return [logit(span.probability) for _, span in self.links]


class Entities:
    """The spans that were chosen at the top level of a text."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans, key=place)
        self._starts = [span.start for span in self._spans]
        self.at = {place(span): span for span in sorted(self._spans, key=lambda span: span.probability)}

    def starting(self, start: int, stop: int) -> list[Span]:
        return self._spans[bisect_left(self._starts, start) : bisect_left(self._starts, stop)]


def place(span: Span) -> Place:
    return span.start, span.end


def logit(probability: float) -> float:
    probability = min(probability, _SUREST)
    return math.log(probability / (1 - probability))


def overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def top_lattice(spans: Iterable[Span]) -> Lattice:
    ranked = sorted(spans, key=lambda span: (-span.probability, span))
    in_order = sorted(range(len(ranked)), key=lambda number: ranked[number].start)
    alone: list[Amounts] = []
    for number, span in enumerate(ranked):
        rank = (("top behind",), _lead(ranked[0], span)) if number else (("top best",), 1)
        alone.append([(("top",), 1), (("top", span.label), 1), (("top logit",), _tempered(span)), rank])
    paired = []
    for number in in_order[:1]:
        alone[number].append((("top first",), 1))
    for step in range(1, _NEIGHBOURS + 1):
        for one, other in zip(in_order, in_order[step:], strict=False):
            labels = sorted((ranked[one].label, ranked[other].label))
            paired.append((max(one, other), min(one, other), ("neighbours", *labels)))
    for numbers in _grouped(span.text for span in ranked).values():
        for earlier, later in pairwise(numbers):
            name = "same words" if ranked[earlier].label == ranked[later].label else "same words, two labels"
            paired.append((later, earlier, (name, ranked[earlier].label)))
    return Lattice([Link(None, span) for span in ranked], alone, paired)


def link_lattice(found: Mapping[Span, Sequence[Span]], entities: Entities) -> Lattice:
    """`found` has each parent's candidates."""
    links = sorted(
        ((parent, span) for parent, spans in found.items() for span in spans),
        key=lambda link: (-link[1].probability, link),
    )
    best: dict[tuple[Span, str], Span] = {}
    alone = [_alone(*link, best.setdefault((link[0], link[1].label), link[1]), entities) for link in links]
    for amounts in alone[:1]:
        amounts.append((("best link",), 1))
    return Lattice([Link(*link) for link in links], alone, list(_paired(links)))


def _alone(parent: Span, span: Span, best: Span, entities: Entities) -> Amounts:
    label, gap = span.label, (min(parent.end, span.end), max(parent.start, span.start))
    between = [entity.label for entity in entities.starting(*gap)]
    amounts: Amounts = [
        (("link",), 1),
        (("link", label), 1),
        (("link logit",), _tempered(span)),
        ((SUBJECT, label, parent.label), 1),
        (("subject's doubt",), 1 - parent.probability),
        (("distance",), math.log1p(max(gap[1] - gap[0], 0)) / 2 - 1.5),
        (("object first", label), (span.start < parent.start) - 0.5),
        (("length", label), math.log(len(span.text) / 10)),
    ]
    if span is best:
        amounts += (("best of role",), 1), (("best of role", label), 1)
    else:
        amounts.append((("behind in role",), _lead(best, span)))
    if between:
        amounts += (("entities between",), math.log1p(len(between))), (("nearer subject",), parent.label in between)
    if place(span) == place(parent):
        amounts.append(((ITSELF, label), 1))
    elif entity := entities.at.get(place(span)):
        amounts += ((OBJECT,), 1), ((OBJECT, label, entity.label), 1), (("object's doubt",), 1 - entity.probability)
        amounts.append((("nearer object",), entity.label in between))
    return amounts


def _paired(links: Sequence[tuple[Span, Span]]) -> Iterator[tuple[int, int, Pattern]]:
    for numbers in _grouped(parent for parent, _ in links).values():
        for earlier, later in combinations(numbers, 2):
            if pattern := _of_siblings(links[earlier][1], links[later][1]):
                yield later, earlier, pattern
    subjects = _grouped(place(parent) for parent, _ in links)
    for end, numbers in _grouped(place(span) for _, span in links).items():
        for earlier, later in combinations(numbers, 2):
            if links[earlier][0] != links[later][0]:
                yield later, earlier, ("shared object", *sorted((links[earlier][1].label, links[later][1].label)))
        for one in numbers:
            parent, span = links[one]
            for other in subjects.get(end, ()) if place(parent) != end else ():
                onward = links[other][1]
                if place(onward) != place(parent):
                    yield max(one, other), min(one, other), ("chain", span.label, onward.label)
                elif one < other:
                    yield other, one, (EACH_OTHER, *sorted((span.label, onward.label)))


def _of_siblings(one: Span, other: Span) -> Pattern | None:
    if one.label == other.label:
        return "role nested" if overlap(one, other) else "role twice", one.label
    if not overlap(one, other):
        return None
    if place(one) == place(other):
        return "two roles", *sorted((one.label, other.label))
    for inner, outer in ((one, other), (other, one)):
        if outer.start <= inner.start and inner.end <= outer.end:
            return "role in role", inner.label, outer.label
    return "roles cross", *sorted((one.label, other.label))


def _tempered(span: Span) -> float:
    """The logit on the scale of the other amounts, and bounded, since a sure answer is no surer for more nines."""
    return min(logit(span.probability), 6) / 2


def _lead(best: Span, span: Span) -> float:
    return _tempered(best) - _tempered(span)


def _grouped(keys: Iterable[object]) -> dict[object, list[int]]:
    """The positions of each key."""
    groups = defaultdict(list)
    for number, key in enumerate(keys):
        groups[key].append(number)
    return groups
