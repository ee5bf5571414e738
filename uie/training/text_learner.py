"""What the architectures that read a text once share in training: their examples, and how they start."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.settings import Settings
from uie.core.document import Document
from uie.core.errors import DataError
from uie.core.packing import Arrays, Packing
from uie.core.stretches import text_inputs
from uie.models.joint_loss import class_loss
from uie.models.network import Network
from uie.models.runtime import paddle
from uie.training.joint_examples import Answers, Example, multi_label_classes, overlapping_labels, token_gold, windowed
from uie.training.joint_heads import carried_heads
from uie.training.joint_targets import Row, class_targets

log = logging.getLogger(__name__)

_MASKED_SHARE = 0.05  # of the tokens, so that a label is learnt from its context as well as from its words
_HIDDEN_PAIR_SHARE = 0.5  # most pairs of tokens are rare, and a tagger would learn its texts by them
Kind = TypeVar("Kind", bound=Network)


class TextLearner(Generic[Kind]):
    def __init__(
        self, start: Model, settings: Settings, documents: Sequence[Document], network: Callable[[Model], Kind]
    ) -> None:
        assert settings.schema is not None
        self._tokenizer = start.vocabulary.tokenizer()
        self._mask_id = start.vocabulary.ids["[UNK]"]  # all that a tagger sees of a new word
        if settings.architecture == "joint":
            self._mask_id = start.vocabulary.ids.get("[MASK]", self._mask_id)
        self._examples: list[Example] = []
        siblings: list[Answers] = []
        for document in documents:
            tokens = self._tokenizer.encode(document.text)
            gold = token_gold(document, settings.schema, tokens)
            siblings += gold.values()
            self._examples += windowed(tokens, gold, settings.max_seq_len - 2)
        if not any(answers.spans or answers.options for answers in siblings):
            raise DataError("The training data has no answer to any question of the schema. Check --schema.")
        if too_long := sum(span.last - span.first >= settings.max_seq_len for it in siblings for span in it.spans):
            log.warning("%d answers are longer than --max_seq_len, and can never be returned.", too_long)
        self.lengths = [len(example.stretch.read) + 2 for example in self._examples]
        settings = replace(
            settings,
            overlapping=overlapping_labels(siblings) | start.settings.overlapping,
            multi_label=multi_label_classes(siblings) | start.settings.multi_label,
        )
        self._table = settings.label_table()
        self.model = replace(
            start, settings=settings, weights={name: start.weights[name] for name in start.config.tensor_shapes()}
        )
        self.network = network(self.model)
        fresh = {name: tensor.numpy() for name, tensor in self.network.head_parameters().items()}
        heads, self.new_heads = carried_heads(start, settings, fresh)
        self.network.load_heads(heads)

    def _masked_inputs(self, batch: Sequence[Example], random: np.random.Generator) -> tuple[Packing, Arrays]:
        packing, inputs = text_inputs([example.stretch for example in batch], self._tokenizer)
        inputs["ids"][packing.inner[random.random(len(packing.inner)) < _MASKED_SHARE]] = self._mask_id
        if "pairs" in inputs:
            inputs["pairs"][random.random(len(packing.rows)) < _HIDDEN_PAIR_SHARE] = 0
        return packing, inputs

    def _class_losses(
        self, head: str, options: paddle.Tensor | None, packing: Packing, rows: Sequence[tuple[int, Row]]
    ) -> list[paddle.Tensor]:
        """Each row comes with its number in the packing. A head with no class question has no `options`."""
        return [
            class_loss(options, pooling, columns, targets, single=label not in self.model.settings.multi_label)
            for label, columns, pooling, targets in class_targets(self._table, head, packing, rows)
        ]
