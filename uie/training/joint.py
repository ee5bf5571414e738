"""Teaching the pointer heads: one pass over the texts, then one over their parents, right and wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.settings import Settings
from uie.core.cascade import Parent, Proposals, parent_inputs
from uie.core.document import Document
from uie.core.errors import UIEError
from uie.core.labels import CHILD, TOP
from uie.core.packing import Packing
from uie.models.joint import JointNetwork
from uie.models.joint_loss import pointer_loss, span_logits
from uie.models.network import Tensors, summed_bce
from uie.models.ops import take_rows
from uie.models.runtime import paddle
from uie.training.joint_examples import Answers, Example, Mention
from uie.training.joint_targets import Row, SpanTargets
from uie.training.text_learner import TextLearner

DEFAULT_PARENT_LAYERS = 2
_MOST_PARENTS = 8  # of one example in one step; a new draw each epoch reaches the rest
_MOST_MISTAKEN_PARENTS = 2
_MADE_UP_PARENT_SHARE = 0.3


class JointLearner(TextLearner[JointNetwork]):
    def __init__(
        self, start: Model, settings: Settings, documents: Sequence[Document], parent_layers: int | None = None
    ) -> None:
        if parent_layers is None:
            usual = start.settings.parent_layers if start.settings.architecture == "joint" else DEFAULT_PARENT_LAYERS
            parent_layers = min(usual, start.config.layers)
        if not 0 <= parent_layers <= start.config.layers:
            raise UIEError(f"--parent_layers is {parent_layers}, but the model has {start.config.layers} layers.")
        super().__init__(start, replace(settings, parent_layers=parent_layers), documents, JointNetwork)

    def loss(self, examples: Sequence[int], random: np.random.Generator) -> paddle.Tensor:
        batch = [self._examples[number] for number in examples]
        packing, inputs = self._masked_inputs(batch, random)
        read = self.network.text(packing, inputs)
        losses, mistaken = self._head_losses(TOP, read, packing, [Row(None, gold[None]) for _, gold in batch], random)
        drawn = [
            (number, row)
            for number, example in enumerate(batch)
            for row in self._parent_rows(example, mistaken[number], random)
        ]
        if drawn:
            sources, rows = np.array([number for number, _ in drawn]), [row for _, row in drawn]
            below = Packing(packing.lengths[sources])
            tokens = packing.starts[sources][below.rows] + below.positions
            parents = [Parent(self._table.parents[it.label], it.first, it.last) for it, *_ in rows if it]
            shared = {name: take_rows(read[name], tokens) for name in ("features", "states") if name in read}
            outputs = self.network.parent(below, parent_inputs(below, parents) | shared)
            losses += self._head_losses(CHILD, outputs, below, rows, random)[0]
        return paddle.add_n(losses) / len(batch)

    def _parent_rows(self, example: Example, mistaken: list[Mention], random: np.random.Generator) -> Iterator[Row]:
        """The real parents, and those that the model has just mistaken for one, or else a real one spoilt."""
        real = [parent for parent in example.gold if parent]
        for number in random.permutation(len(real))[:_MOST_PARENTS]:
            yield Row(real[number], example.gold[real[number]])
        wrong = [span for span in mistaken if span.label in self._table.parents]
        if real and not wrong and random.random() < _MADE_UP_PARENT_SHARE:
            label, first, last = real[random.integers(len(real))]
            start = int(random.integers(1, len(example.stretch.read) + 1))
            wrong = [Mention(label, start, min(start + last - first, len(example.stretch.read)))]
        for span in [span for span in wrong if span not in example.gold][:_MOST_MISTAKEN_PARENTS]:
            yield Row(span, Answers(), is_real=False)

    def _head_losses(
        self, head: str, outputs: Tensors, packing: Packing, rows: Sequence[Row], random: np.random.Generator
    ) -> tuple[list[paddle.Tensor], list[list[Mention]]]:
        """The losses, and for each row the wrong spans that the head believes in, likeliest first."""
        losses = self._class_losses(head, outputs.get("options"), packing, list(enumerate(rows)))
        mistaken: list[list[Mention]] = [[] for _ in rows]
        names = list(self._table.heads[head].spans)
        if not names:
            return losses, mistaken
        targets = SpanTargets.of(self._table, head, packing, rows)
        losses.append(pointer_loss(outputs, targets.pointers, targets.asked))
        pointers = outputs["pointers"].astype("float32").numpy().reshape(targets.pointers.shape)
        wrong = targets.wrong_spans(pointers, packing, self.model.settings.max_seq_len, random)
        if targets.gold or wrong:
            spans = Proposals(*np.array([*wrong, *targets.gold], dtype=np.int64).T)
            logits = span_logits(self.network, head, outputs, spans, pointers)
            losses.append(summed_bce(logits, np.array([*[0] * len(wrong), *targets.gold.values()])[:, None]))
            beliefs = logits.astype("float32").numpy()[: len(wrong), 0]
            for number in np.argsort(-beliefs)[: (beliefs > -1).sum()]:
                column, first, last = wrong[number]
                place = Mention(names[column], int(packing.positions[first]), int(packing.positions[last]))
                mistaken[packing.rows[first]].append(place)
        return losses, mistaken
