"""What the trainable networks have in common."""

from collections.abc import Callable

import numpy as np

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.config import Weights
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.packing import Arrays, Packing
from uie.models.encoder import Encoder
from uie.models.runtime import paddle
from uie.models.tagger_encoder import TaggerEncoder

Tensors = dict[str, paddle.Tensor]


class Network(paddle.nn.Layer):
    """An encoder under heads. It has a method for each graph of its engine, with the same inputs and outputs."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        config, weights = model.config, model.weights
        self.encoder = TaggerEncoder(config, weights) if isinstance(config, TaggerConfig) else Encoder(config, weights)
        self.heads = paddle.nn.LayerDict()

    def head_parameters(self) -> dict[str, paddle.Tensor]:
        return dict(self.heads.named_parameters())

    def load_heads(self, weights: Weights) -> None:
        """Take the given tensors. The others keep their initial values."""
        for name, parameter in self.head_parameters().items():
            if name in weights:
                parameter.set_value(np.array(weights[name]))

    def weights(self) -> Weights:
        return self.encoder.weights() | {name: tensor.numpy() for name, tensor in self.head_parameters().items()}

    def infer(self, graph: str, packing: Packing, inputs: Arrays) -> Arrays:
        """What the engine's graph of this name must give."""
        compute: Callable[[Packing, Arrays], Tensors] = getattr(self, graph)
        self.eval()
        try:
            with paddle.no_grad():
                return {name: value.numpy() for name, value in compute(packing, inputs).items()}
        finally:
            self.train()


def new_linear(inputs: int, outputs: int, spread: float = 0.02, bias: float = 0.0) -> paddle.nn.Linear:
    initializer = paddle.nn.initializer
    return paddle.nn.Linear(inputs, outputs, initializer.Normal(std=spread), initializer.Constant(bias))


def summed_bce(logits: paddle.Tensor, targets: np.ndarray, weights: np.ndarray | None = None) -> paddle.Tensor:
    """Binary cross-entropy from the logits, which stays exact where a sigmoid would round to 0 or 1."""
    losses = paddle.nn.functional.binary_cross_entropy_with_logits(
        logits.astype("float32"), paddle.to_tensor(targets, "float32"), reduction="none"
    )
    return (losses if weights is None else losses * paddle.to_tensor(weights, "float32")).sum()
