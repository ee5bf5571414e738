"""The joint tagging scheme (Zheng et al., 2017): a relation is a span of role 1 and a span of role 2 with its label."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from uie.core.labels import CHILD, Columns

SUBJECT, OBJECT = range(2)
LEAST_PARTNER = 0.3  # a span below this probability is no other's partner


class Tagged(NamedTuple):
    first: int
    last: int
    probability: float


def crf_labels(head: str, columns: Columns) -> list[tuple[str, int | None]]:
    """The labels of a head's CRF, each with its role. Those of the child head are numbered `2 * column + role`."""
    return list(product(columns.spans, (SUBJECT, OBJECT) if head == CHILD else (None,)))


def count_labels(head: str, columns: Columns) -> int:
    return len(crf_labels(head, columns))


def pair_nearest(subjects: Sequence[Tagged], objects: Sequence[Tagged], reach: int) -> set[tuple[Tagged, Tagged]]:
    """Of one relation's spans, each is paired with the nearest of the other role, if that is within `reach` tokens."""
    pairs = {*_nearest(subjects, objects), *((subject, it) for it, subject in _nearest(objects, subjects))}
    return {pair for pair in pairs if _gap(*pair) <= reach}


def _nearest(seekers: Sequence[Tagged], others: Sequence[Tagged]) -> Iterator[tuple[Tagged, Tagged]]:
    partners = sorted(other for other in others if other.probability > LEAST_PARTNER)
    for seeker in seekers if partners else ():
        place = bisect(partners, seeker)
        yield seeker, min(partners[max(place - 1, 0) : place + 1], key=partial(_gap, seeker))


def _gap(one: Tagged, other: Tagged) -> int:
    return max(one.first - other.last, other.first - one.last)
