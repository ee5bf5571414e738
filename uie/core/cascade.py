"""The joint model's rows and span proposals, made the same way for training and prediction.

A row is `[CLS] text [SEP]`. For each label, a head gives every token three logits: that a span starts there, ends
there, and covers it. Likely starts and ends are proposed as pairs. A pair's logit is the weakest of its start, its end
and its covered tokens, corrected by a score of the pair itself, which is what lets spans of one label nest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uie.core.packing import Arrays, Packing

START, END, INSIDE = range(3)
PROPOSAL_LOGIT = -3.5  # a start or an end below this is not paired
_ENDS_PER_START = 8
_STEPS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 23, 32, 48, 72, 128])  # where each bucket of a distance begins
WIDTH_BUCKETS = len(_STEPS) + 1
DISTANCE_BUCKETS = 2 * len(_STEPS) + 1


class Parent(NamedTuple):
    """Its label's number, and its first and last token within its row."""

    label: int
    first: int
    last: int


class Proposals(NamedTuple):
    """Arrays with one entry per proposed span. Tokens are counted across all the rows."""

    labels: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray

    def widths(self) -> np.ndarray:
        return _STEPS.searchsorted(self.lasts - self.firsts, "right")

    def weakest(self, pointers: np.ndarray) -> np.ndarray:
        """Where each span's weakest logit is in the flattened `pointers`, which are [tokens, labels, 3]."""
        spans = zip(*(values.tolist() for values in self), strict=True)
        gaps = [first + pointers[first : last + 1, label, INSIDE].argmin() for label, first, last in spans]
        tokens = np.stack([self.firsts, self.lasts, np.array(gaps, dtype=np.int64)], axis=1)
        places = np.ravel_multi_index((tokens, self.labels[:, None], [START, END, INSIDE]), pointers.shape)
        return places[np.arange(len(places)), pointers.reshape(-1)[places].argmin(axis=1)]


def propose(likely: np.ndarray, segments: np.ndarray, longest: int) -> Proposals:
    """Pair each start with its nearest ends in the same segment. `likely` is boolean, [tokens, labels, 2 or more]."""
    count = len(likely)
    starts, ends = (np.flatnonzero(likely[:, :, side].T) for side in (START, END))  # as label * count + token
    nearest = ends.searchsorted(starts)[:, None] + np.arange(_ENDS_PER_START)
    which, rank = np.nonzero(nearest < len(ends))
    labels, firsts = np.divmod(starts[which], count)
    end_labels, lasts = np.divmod(ends[nearest[which, rank]], count)
    fits = (labels == end_labels) & (segments[firsts] == segments[lasts]) & (lasts - firsts < longest)
    return Proposals(labels[fits], firsts[fits], lasts[fits])


def parent_inputs(packing: Packing, parents: Sequence[Parent]) -> Arrays:
    """Where each row's parent is, as seen from each token of the row."""
    labels, firsts, lasts = np.array(parents, dtype=np.int64)[packing.rows].T
    before = _STEPS.searchsorted(firsts - packing.positions, "right")
    after = _STEPS.searchsorted(packing.positions - lasts, "right")
    starts, ends = packing.starts[packing.rows], packing.lengths[packing.rows] - 1
    return {
        "distances": len(_STEPS) + after - before,
        "markers": np.where(before + after == 0, labels + 1, 0),
        "parent_firsts": starts + np.clip(firsts, 0, ends),
        "parent_lasts": starts + np.clip(lasts, 0, ends),
    }
