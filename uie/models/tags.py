"""The tagger's CRF heads in Paddle. `uie.engine.tagger` names their tensors."""

from functools import partialmethod

import numpy as np

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.crf import Posterior
from uie.core.labels import CHILD, TOP
from uie.core.packing import Arrays, Packing
from uie.engine.tagger import head_shapes
from uie.models.network import Network, Tensors, new_linear
from uie.models.ops import linear, take_rows
from uie.models.runtime import paddle

_OUTSIDE_BIAS = 4.0  # most tokens are in no span


class TagNetwork(Network):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        assert isinstance(model.config, TaggerConfig)
        for name, shape in head_shapes(model.config, model.settings).items():
            layer, _, part = name.partition(".")
            if layer.endswith("moves"):
                self.heads[layer] = paddle.nn.Embedding(*shape, weight_attr=paddle.nn.initializer.Constant(0))
            elif part == "weight":
                self.heads[layer] = new_linear(shape[0], shape[1])
            elif layer.endswith("tags"):
                self.heads[layer].bias.set_value(_OUTSIDE_BIAS * np.eye(1, shape[0], dtype=np.float32)[0])
        self.load_heads(model.weights)

    def text(self, packing: Packing, inputs: Arrays) -> Tensors:
        """Each output is [tokens, its width]."""
        states = self.encoder(packing, inputs)
        return {name: linear(states, layer) for name, layer in self.heads.items() if not name.endswith("moves")}

    def moves(self, head: str, packing: Packing, inputs: Arrays) -> Tensors:
        return {"moves": take_rows(self.heads[f"{head}_moves"].weight, inputs["tags"])}

    top_moves = partialmethod(moves, TOP)
    child_moves = partialmethod(moves, CHILD)

    def crf_loss(
        self, head: str, logits: paddle.Tensor, packing: Packing, tags: np.ndarray, counts: np.ndarray
    ) -> paddle.Tensor:
        """The cross-entropy with targets that expect these `tags`, [tokens, tags], and `counts` of each move.

        Its gradient is what the CRF expects less what the targets do. NumPy finds that far faster than Paddle could
        differentiate the recursion, so the loss is made as a linear function with that slope and the true value.
        """
        logits, moves = logits.astype("float32"), self.heads[f"{head}_moves"].weight
        values, transitions = logits.numpy(), moves.numpy()
        posterior = Posterior(values, transitions, packing)
        loss = posterior.log_partition() - (values * tags)[packing.inner].sum() - (transitions * counts).sum()
        slopes = (logits, posterior.marginals() - tags), (moves, posterior.transition_counts() - counts)
        sloped = paddle.add_n([(tensor * paddle.to_tensor(slope, "float32")).sum() for tensor, slope in slopes])
        return sloped + float(loss - sloped.item())
