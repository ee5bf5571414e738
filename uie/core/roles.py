"""The joint tagging scheme (Zheng et al., 2017): a relation is a span of role 1 and a span of role 2 with its label."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from uie.core.labels import CHILD, Columns

SUBJECT, OBJECT = range(2)
LEAST_PARTNER = 0.3  # a span below this probability is no other's partner


class Tagged(NamedTuple):
    first: int
    last: int
    probability: float


def count_labels(head: str, columns: Columns) -> int:
    """The labels of a head's CRF. Those of the child head are numbered `2 * column + role`."""
    return len(columns.spans) * (2 if head == CHILD else 1)


def pair_nearest(subjects: Sequence[Tagged], objects: Sequence[Tagged]) -> set[tuple[Tagged, Tagged]]:
    """Of one relation's spans, each is paired with the nearest of the other role."""
    return {*_nearest(subjects, objects), *((subject, it) for it, subject in _nearest(objects, subjects))}


def _nearest(seekers: Sequence[Tagged], others: Sequence[Tagged]) -> Iterator[tuple[Tagged, Tagged]]:
    partners = sorted(other for other in others if other.probability > LEAST_PARTNER)
    for seeker in seekers if partners else ():
        place = bisect(partners, seeker)
        beside = partners[max(place - 1, 0) : place + 1]
        yield seeker, min(beside, key=lambda it: max(it.first - seeker.last, seeker.first - it.last))
