"""Batches of rows, packed end to end so that only attention ever sees padding."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

Arrays = dict[str, np.ndarray]


class Packing:
    """Where the rows of a batch lie among its tokens."""

    def __init__(self, lengths: Sequence[int] | np.ndarray) -> None:
        self.lengths = np.asarray(lengths, dtype=np.int64)  # [rows]
        self.starts = np.cumsum(self.lengths) - self.lengths  # [rows]
        columns = np.arange(self.lengths.max())
        self.mask = columns < self.lengths[:, None]  # [rows, longest], true on real tokens
        self.rows, self.positions = np.nonzero(self.mask)  # each [tokens]
        self.pad_indices = self.starts[:, None] + columns * self.mask  # [rows, longest]; padding repeats a token
        self.unpad_indices = np.flatnonzero(self.mask)  # [tokens]

    @cached_property
    def inner(self) -> np.ndarray:
        """The tokens that are neither first nor last in their row."""
        return np.flatnonzero((self.positions > 0) & (self.positions < self.lengths[self.rows] - 1))

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """One value per token, as one view per row."""
        places = zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
        return [values[start : start + length] for start, length in places]


def length_sorted_batches(lengths: Sequence[int], tokens: int, rows: int | None = None) -> Iterator[list[int]]:
    """Row numbers, longest first, in batches of at most `rows` rows that would pad to at most `tokens` tokens."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        count = min(max(tokens // lengths[order[start]], 1), rows or tokens)
        yield order[start : start + count]
        start += count
