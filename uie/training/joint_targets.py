"""What a head of the joint model should give for the rows of one batch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from uie.core.cascade import END, INSIDE, PROPOSAL_LOGIT, START, propose
from uie.core.labels import LabelTable
from uie.core.packing import Packing
from uie.training.joint_examples import Answers, Mention

_MOST_WRONG_SPANS = 512
Place = tuple[int, int, int]  # a label's column, and a first and last token, counted across the batch


class Row(NamedTuple):
    """What one row of a pass is asked. A wrong parent has no spans under it, and its classes are left alone."""

    parent: Mention | None
    answers: Answers
    is_real: bool = True

    @property
    def parent_label(self) -> str | None:
        return self.parent.label if self.parent else None


class SpanTargets(NamedTuple):
    pointers: np.ndarray  # [tokens, labels, 3]
    asked: np.ndarray  # [tokens, labels]
    gold: dict[Place, float]  # the spans that lie whole in their rows, with their probabilities

    @classmethod
    def of(cls, table: LabelTable, head: str, packing: Packing, rows: Sequence[Row]) -> "SpanTargets":
        columns = table.heads[head].spans
        pointers = np.zeros((len(packing.rows), len(columns), 3), dtype=np.float32)
        asked = np.zeros(pointers.shape[:2], dtype=bool)
        gold = {}
        for row, start, length in zip(rows, packing.starts.tolist(), packing.lengths.tolist(), strict=True):
            text = range(start + 1, start + length - 1)
            asked[text.start : text.stop, list(table.asked[row.parent_label].spans.values())] = True
            for span, probability in sorted(row.answers.spans.items()):
                column, (_, first, last) = columns[span.label], span.shifted(start)
                pointers[max(first, text.start) : min(last + 1, text.stop), column, INSIDE] += probability
                for side, token in ((START, first), (END, last)):
                    if token in text:
                        pointers[token, column, side] += probability
                if first in text and last in text:
                    gold[column, first, last] = probability
        return cls(np.minimum(pointers, 1), asked, gold)

    def wrong_spans(
        self, logits: np.ndarray, packing: Packing, longest: int, random: np.random.Generator
    ) -> list[Place]:
        """What prediction would propose, and near misses, which a model that knows its data no longer proposes."""
        right = self.pointers > 0
        likely = right | (logits > PROPOSAL_LOGIT)
        for shift, axis in ((1, 0), (-1, 0), (int(random.integers(right.shape[1])), 1)):
            likely |= np.roll(right, shift, axis) & (random.random((len(right), 1, 1)) < 0.5)
        spans = propose(likely & self.asked[:, :, None], packing.rows, longest)
        wrong = sorted(set(zip(*(values.tolist() for values in spans), strict=True)).difference(self.gold))
        return [wrong[number] for number in random.permutation(len(wrong))[:_MOST_WRONG_SPANS]]


class ClassTargets(NamedTuple):
    """One class question, for the rows that ask it."""

    label: str
    columns: list[int]
    pooling: np.ndarray  # [rows, tokens]: the mean over the parent's tokens, or over the text's
    options: np.ndarray  # [rows, options]


def class_targets(
    table: LabelTable, head: str, packing: Packing, rows: Sequence[tuple[int, Row]]
) -> Iterator[ClassTargets]:
    """Each row comes with its number in the packing."""
    for label, options in table.heads[head].questions().items():
        asking = [
            (number, row) for number, row in rows if row.is_real and label in table.asked[row.parent_label].questions()
        ]
        if not asking:
            continue
        pooling = np.zeros((len(asking), len(packing.rows)), dtype=np.float32)
        for shares, (number, (parent, *_)) in zip(pooling, asking, strict=True):
            first, last = (parent.first, parent.last) if parent else (1, packing.lengths[number] - 2)
            shares[packing.starts[number] + np.arange(first, last + 1)] = 1 / (last + 1 - first)
        held = [[row.answers.options.get((label, name), 0) for name in options] for _, row in asking]
        yield ClassTargets(label, list(options.values()), pooling, np.array(held, dtype=np.float32))
