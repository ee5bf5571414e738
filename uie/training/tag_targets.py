"""Answers as BIES tags. A token has one tag in each head, so of answers that overlap only some can be kept."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from uie.core.crf import BEGIN, END, INSIDE, SINGLE, count_tags, sides, tag_of
from uie.core.labels import CHILD, TOP, LabelTable
from uie.core.packing import Packing
from uie.core.roles import OBJECT, SUBJECT, Tagged, pair_nearest
from uie.training.joint_examples import SURE, Example

Place = tuple[int, int, int]  # a label of the CRF, and a first and last token
Claim = tuple[tuple[Place, ...], float]  # an entity, or both ends of a relation, and its probability


def claims(example: Example, table: LabelTable, head: str) -> list[Claim]:
    """A span that reaches beyond the row is cut at its edge."""
    columns, length = table.heads[head].spans, len(example.stretch.read)
    found: list[Claim] = []
    for parent, answers in example.gold.items():
        for (label, first, last), probability in answers.spans.items() if (head == CHILD) == bool(parent) else ():
            column, ends = columns[label], (max(first, 1), min(last, length))
            if parent:
                subject = 2 * column + SUBJECT, parent.first, parent.last
                found.append(((subject, (2 * column + OBJECT, *ends)), probability))
            else:
                found.append((((column, *ends),), probability))
    return found


def fitted(wanted: Sequence[Claim]) -> dict[Place, float]:
    """The likeliest claims first, and of equals the longest, each with as much probability as its tokens have left."""
    kept: dict[Place, float] = {}
    taken: dict[int, float] = defaultdict(float)
    for places, probability in sorted(wanted, key=lambda it: (-it[1], it[0][-1][1] - it[0][-1][2], it[0])):
        new = [place for place in places if place not in kept]
        tokens = [token for _, first, last in new for token in range(first, last + 1)]
        share = min([probability, *(1 - taken[token] for token in tokens)])
        if share > 0 and len(set(tokens)) == len(tokens):
            kept |= dict.fromkeys(new, share)
            taken.update({token: taken[token] + share for token in tokens})
    return kept


def expected_tags(rows: Sequence[dict[Place, float]], labels: int, packing: Packing) -> tuple[np.ndarray, np.ndarray]:
    """Each token's share of each tag, and the expected count of each move, if separate spans are independent."""
    size = count_tags(labels)
    tags, counts = np.zeros((len(packing.rows), size), np.float32), np.zeros((size, size), np.float32)
    for start, spans in zip(packing.starts.tolist(), rows, strict=True):
        for (label, first, last), share in spans.items():
            kinds = [BEGIN, *[INSIDE] * (last - first - 1), END] if last > first else [SINGLE]
            path = np.array([tag_of(label, kind) for kind in kinds])
            tags[np.arange(start + first, start + last + 1), path] += share
            np.add.at(counts, (path[:-1], path[1:]), share)
    tags[:, 0] = np.maximum(1 - tags.sum(axis=1), 0)
    leaving, (closes, opens) = np.concatenate([packing.starts, packing.inner]), sides(size)
    closing, opening = tags[leaving] * closes, tags[leaving + 1] * opens
    return tags, counts + closing.T @ (opening / np.maximum(opening.sum(axis=1, keepdims=True), 1e-6))


def count_lost(examples: Sequence[Example], table: LabelTable, head: str) -> tuple[int, int]:
    """How many sure answers perfect tags would not give back, and how many there are."""
    lost = total = 0
    for example in examples:
        sure = {places for places, probability in claims(example, table, head) if probability > SURE}
        kept = fitted([(places, 1.0) for places in sure])
        lost += len(sure - ({(place,) for place in kept} if head == TOP else _paired(kept, len(example.stretch.read))))
        total += len(sure)
    return lost, total


def _paired(kept: dict[Place, float], reach: int) -> set[tuple[Place, ...]]:
    roles: dict[int, tuple[list[Tagged], list[Tagged]]] = defaultdict(lambda: ([], []))
    for label, first, last in kept:
        roles[label // 2][label % 2].append(Tagged(first, last, 1.0))
    return {
        ((2 * column + SUBJECT, *subject[:2]), (2 * column + OBJECT, *target[:2]))
        for column, spans in roles.items()
        for subject, target in pair_nearest(*spans, reach)
    }
