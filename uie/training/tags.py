"""Teaching the tagger's CRF heads: one pass gives the tags of entities, those of relations, and the classes."""

import logging
from collections.abc import Sequence

import numpy as np

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.settings import Settings
from uie.core.document import Document
from uie.core.labels import TOP
from uie.core.roles import count_labels
from uie.models.runtime import paddle
from uie.models.tags import TagNetwork
from uie.training.joint_targets import Row
from uie.training.tag_targets import claims, count_lost, expected_tags, fitted
from uie.training.text_learner import TextLearner

log = logging.getLogger(__name__)


class TagLearner(TextLearner[TagNetwork]):
    def __init__(self, start: Model, settings: Settings, documents: Sequence[Document]) -> None:
        super().__init__(start, settings, documents, TagNetwork)
        for head in self._table.heads:
            lost, total = count_lost(self._examples, self._table, head)
            if lost:
                log.warning(
                    "Tags cannot hold %d of the %d training %s (%.1f%%), which overlap others%s. "
                    "--tagger_head pointers can.",
                    *(lost, total, "entities" if head == TOP else "relations", 100 * lost / total),
                    "" if head == TOP else " or skip a nearer partner",
                )

    def loss(self, examples: Sequence[int], random: np.random.Generator) -> paddle.Tensor:
        batch = [self._examples[number] for number in examples]
        packing, inputs = self._masked_inputs(batch, random)
        outputs = self.network.text(packing, inputs)
        rows = [(number, Row(*asked)) for number, example in enumerate(batch) for asked in example.gold.items()]
        losses = []
        for head, columns in self._table.heads.items():
            asking = [(number, row) for number, row in rows if (head == TOP) == (row.parent is None)]
            losses += self._class_losses(head, outputs.get(f"{head}_options"), packing, asking)
            if columns.spans:
                spans = [fitted(claims(example, self._table, head)) for example in batch]
                targets = expected_tags(spans, count_labels(head, columns), packing)
                losses.append(self.network.crf_loss(head, outputs[f"{head}_tags"], packing, *targets))
        return paddle.add_n(losses) / len(batch)
