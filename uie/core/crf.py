"""A linear-chain CRF over BIES tags, for training and prediction alike.

Tag 0 is "outside", which [CLS] and [SEP] always have. Each label then has four: begin, inside, end and single.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from uie.core.packing import Packing

BEGIN, INSIDE, END, SINGLE = KINDS = range(4)
# Finite, so that no product of weights reaches zero.
_LOWEST_LOGIT, _FORBIDDEN_LOGIT = -20, -25


def count_tags(labels: int) -> int:
    return 1 + 4 * labels


def tag_of(label: int, kind: int) -> int:
    return 1 + len(KINDS) * label + kind


def tags_of(kind: int) -> slice:
    """The tags of one kind, in the order of the labels."""
    return slice(1 + kind, None, 4)


@cache
def sides(tags: int) -> tuple[np.ndarray, np.ndarray]:
    """Which tags leave no span open after them, and which need none open before them."""
    kinds = np.append(SINGLE, np.arange(tags - 1) % 4)
    return np.isin(kinds, (END, SINGLE)), np.isin(kinds, (BEGIN, SINGLE))


@cache
def allowed(tags: int) -> np.ndarray:
    """[tags, tags]: whether the second may follow the first."""
    closes, opens = sides(tags)
    labels = (np.arange(tags) + 3) // 4
    return np.outer(closes, opens) | (np.outer(~closes, ~opens) & (labels[:, None] == labels))


class Spans(NamedTuple):
    """Arrays with one entry per span."""

    labels: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray
    probabilities: np.ndarray


class Posterior:
    """The forward-backward algorithm over a batch. Its arrays are [longest, rows, tags] until they are packed."""

    def __init__(self, logits: np.ndarray, transitions: np.ndarray, packing: Packing) -> None:
        self._packing = packing
        self._moves = moves = np.exp(np.where(allowed(len(transitions)), transitions, np.float32(_FORBIDDEN_LOGIT)))
        inner = logits[packing.inner]
        self._peaks = inner.max(axis=1, keepdims=True)
        weights = np.zeros_like(logits)
        weights[:, 0] = 1
        weights[packing.inner] = np.exp(np.maximum(inner - self._peaks, _LOWEST_LOGIT))
        forward = weights[packing.pad_indices.T]  # padding repeats [CLS], so it is "outside" too
        ahead = forward.copy()  # a token's own weight times that of all that follows it
        backward = np.ones_like(forward)
        totals = np.ones((*forward.shape[:2], 1), forward.dtype)
        ones = np.ones((len(moves), 1), forward.dtype)  # a product sums short rows faster than `sum` does
        for step in range(1, len(forward)):
            forward[step] *= forward[step - 1] @ moves
            totals[step] = forward[step] @ ones
            forward[step] /= totals[step]
            back = len(forward) - 1 - step
            ahead[back] *= np.matmul(ahead[back + 1], moves.T, out=backward[back])
            ahead[back] /= ahead[back] @ ones
        places = packing.positions, packing.rows
        self._totals, self._backward = totals[places], backward[places]
        self._next = ahead[np.minimum(packing.positions + 1, len(forward) - 1), packing.rows]
        self._forward = forward[places]
        self._forward /= (self._forward * self._backward) @ ones

    def marginals(self) -> np.ndarray:
        """[tokens, tags]."""
        return self._forward * self._backward

    def log_partition(self) -> float:
        return float(np.log(self._totals).sum(dtype=np.float64) + self._peaks.sum(dtype=np.float64))

    def transition_counts(self) -> np.ndarray:
        """[tags, tags]: how often each move is expected."""
        leaving = np.concatenate([self._packing.starts, self._packing.inner])
        return self._moves * (self._forward[leaving].T @ self._next[leaving])

    def steps(self) -> np.ndarray:
        """[tokens, 4 * labels]: all that a span's probability is made of, in a form that windows can be joined in.

        For each label: that a span begins at the token, that it is inside at the next one given that it begins
        here, the same given that it is inside here, and that a span is this token alone.
        """
        marginals, inside = self.marginals(), tags_of(INSIDE)
        going_on = (
            self._moves[tags_of(kind), inside].diagonal() * self._next[:, inside] / self._backward[:, tags_of(kind)]
            for kind in (BEGIN, INSIDE)
        )
        return np.hstack([marginals[:, tags_of(BEGIN)], *going_on, marginals[:, tags_of(SINGLE)]])


def likely_spans(steps: np.ndarray, segments: np.ndarray, floor: float) -> Spans:
    """Every span above `floor`, with its exact probability. None leaves its segment. Those above 0.5 never overlap."""
    begins, after_begin, after_inside, singles = np.split(steps, 4, axis=1)
    firsts, labels = np.nonzero(singles > floor)
    found = [(labels, firsts, firsts, singles[firsts, labels])]
    firsts, labels = np.nonzero(begins > floor)
    lasts, held, going_on = firsts, begins[firsts, labels], after_begin
    followed = np.append(segments[1:] == segments[:-1], False)
    while len(firsts):
        share = going_on[lasts, labels]
        held = held * followed[lasts]
        ending, held, lasts = held * (1 - share), held * share, lasts + 1
        found.append(tuple(values[ending > floor] for values in (labels, firsts, lasts, ending)))
        labels, firsts, lasts, held = (values[held > floor] for values in (labels, firsts, lasts, held))
        going_on = after_inside
    labels, firsts, lasts, probabilities = map(np.concatenate, zip(*found, strict=True))
    return Spans(labels, firsts, lasts, np.minimum(probabilities, 1))
