"""The weights of the patterns, from a ranking loss: the gold graph should outscore the locally best one.

It should also outscore each graph that differs from it in one candidate. Those tell where the line between right and
wrong runs, which the few texts that local decoding gets wrong do not.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from uie.checkpoints.learnt_graph import Pattern
from uie.prediction.graph_patterns import Amounts, Lattice

_LOCAL_RIVAL = 0.1  # what the ranking against the locally best graph counts for, beside that against one change
_PULL, _PULL_OF_LABELS = 3.0, 6.0  # towards zero, which is local decoding
_LEAST_WEIGHT = 0.005


class Lesson(NamedTuple):
    """A lattice with its gold. A candidate under a wrong parent is neither right nor wrong."""

    lattice: Lattice
    right: list[bool | None]
    cost: float  # of missing a right answer, where that of giving a wrong one is 1


class Ranking:
    """One row for each rival of a gold graph, holding the gold's patterns less the rival's."""

    def __init__(self, texts: Sequence[Sequence[Lesson]]) -> None:
        self._columns: dict[Pattern, int] = {}
        cells: list[tuple[int, int, float]] = []
        rows: list[tuple[int, float, float]] = []
        for text, lessons in enumerate(texts):
            for lead, amounts, cost in (row for lesson in lessons for row in _rivals(lesson)):
                cells += ((len(rows), self._columns.setdefault(key, len(self._columns)), it) for key, it in amounts)
                rows.append((text, lead, cost))
        row, column, amount = np.array(cells, dtype=float).reshape(-1, 3).T
        self._amounts = sparse.csr_array(
            (amount, (row.astype(int), column.astype(int))), shape=(len(rows), len(self._columns))
        )
        self._texts, self._leads, self._costs = np.array(rows, dtype=float).reshape(-1, 3).T

    def fit(self, shares: np.ndarray) -> dict[Pattern, float]:
        """`shares` is what each text counts for."""
        if not self._columns:
            return {}
        costs = self._costs * shares[self._texts.astype(int)]
        pulls = np.array([_PULL_OF_LABELS if pattern[1:] else _PULL for pattern in self._columns])

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            leads = self._leads + self._amounts @ weights
            slope = pulls * weights - (costs * special.expit(-leads)) @ self._amounts
            return costs @ np.logaddexp(0, -leads) + pulls @ weights**2 / 2, slope

        weights = optimize.minimize(loss, np.zeros(len(pulls)), jac=True, method="L-BFGS-B", tol=1e-7).x
        fitted = zip(self._columns, weights.round(3).tolist(), strict=True)
        return {pattern: weight for pattern, weight in fitted if abs(weight) >= _LEAST_WEIGHT}


def _rivals(lesson: Lesson) -> Iterator[tuple[float, Amounts, float]]:
    """By how much the network's logits put the gold ahead, its patterns less the rival's, and what the row counts for.

    The other of a pair counts by its probability. Were it by the gold, the weights would rely on knowing that.
    """
    lattice = lesson.lattice
    shown = [list(amounts) for amounts in lattice.alone]
    for later, earlier, pattern in lattice.paired:
        for one, other in ((later, earlier), (earlier, later)):
            shown[one] += ((key, lattice.links[other].span.probability) for key in (pattern, pattern[:1]))
    local_lead, local_amounts = 0.0, []
    for logit, amounts, is_right in zip(lattice.logits, shown, lesson.right, strict=True):
        if is_right is not None:
            sign = 1 if is_right else -1
            lead, signed = sign * min(logit, 6), [(pattern, sign * amount) for pattern, amount in amounts]
            yield lead, signed, lesson.cost if is_right else 1
            if lead < 0:
                local_lead += lead
                local_amounts += signed
    if local_amounts:
        yield local_lead, local_amounts, _LOCAL_RIVAL
