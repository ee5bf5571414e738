"""The pointer heads in Paddle, on either encoder. `uie.engine.joint` names their tensors and their passes."""

from functools import partialmethod

import numpy as np

from uie.checkpoints.checkpoint import Model
from uie.core.labels import CHILD, TOP
from uie.core.packing import Arrays, Packing
from uie.engine.build import NETWORKS
from uie.models.network import Network, Tensors, new_linear
from uie.models.ops import dropout, linear, recur, take_rows
from uie.models.runtime import paddle
from uie.models.tagger_encoder import TaggerEncoder

functional = paddle.nn.functional

_DROPOUT = 0.1
# The parent must stand out from the first step, beside states whose components are near 1.
_TABLE_SPREADS = {"markers": 0.3, "distances": 0.1, "cases": 0.02}
_OUTPUT_BIASES = {"pointers": -4.0, "options": 0.0, "verdict": 0.0}  # few tokens are pointed at


class JointNetwork(Network):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._top_layers = range(model.config.layers - model.settings.parent_layers, model.config.layers)
        shapes = NETWORKS[model.settings.architecture].head_shapes(model.config, model.settings)
        for name in dict.fromkeys(name.partition(".")[0] for name in shapes):
            if name == "lstm":
                self.heads[name] = paddle.nn.LSTM(*shapes["child_mix.weight"], direction="bidirect")
                continue
            rows, width = shapes[f"{name}.weight"]
            if f"{name}.bias" not in shapes:
                initial = paddle.nn.initializer.Normal(std=_TABLE_SPREADS.get(name, 0.1))
                self.heads[name] = paddle.nn.Embedding(rows, width, weight_attr=initial)
            elif (bias := _OUTPUT_BIASES.get(name.rpartition("_")[2])) is not None:
                self.heads[name] = new_linear(rows, width, bias=bias)
            else:
                self.heads[name] = new_linear(rows, width, spread=rows**-0.5)
        self.load_heads(model.weights)

    def text(self, packing: Packing, inputs: Arrays) -> Tensors:
        """Each output is [tokens, its width]."""
        encoder = self.encoder
        if isinstance(encoder, TaggerEncoder):
            top = states = encoder(packing, inputs)
        else:
            states = encoder.embed(inputs["ids"], inputs.get("types"), packing)
            states = states + take_rows(self.heads["cases"].weight, inputs["cases"])
            states = encoder.run(states, packing, range(self._top_layers.start))
            top = self._drop(encoder.run(states, packing, self._top_layers))
        features = functional.gelu(self._linear(top, "top_project"))
        outputs = self._point(features, TOP)
        if "child_mix" in self.heads:
            outputs |= {"features": features} | ({"states": states} if self._top_layers else {})
        return outputs

    def parent(self, packing: Packing, inputs: Arrays | Tensors) -> Tensors:
        """Each output is [tokens of all the parents' rows, its width]."""
        features = _tensor(inputs["features"])
        states = _tensor(inputs["states"]) if self._top_layers else features
        for name in ("distances", "markers"):
            states = states + take_rows(self.heads[name].weight, inputs[name])
        if self._top_layers:
            states = self.encoder.run(states, packing, self._top_layers)
        else:
            edges = take_rows(features, inputs["parent_firsts"]) + take_rows(features, inputs["parent_lasts"])
            states = states + self._linear(edges, "parent_summary")
            states = states + self._linear(recur(self._drop(states), self.heads["lstm"], packing), "lstm_out")
        mixed = self._linear(self._linear(self._drop(states), "child_project") + features, "child_mix")
        return self._point(functional.gelu(mixed), CHILD)

    def pairs(self, head: str, packing: Packing | None, inputs: Arrays | Tensors) -> Tensors:
        """`verdict` is [spans, labels]."""
        edges = _tensor(inputs["edges"]) + take_rows(self.heads[f"{head}_widths"].weight, inputs["widths"])
        return {"verdict": self._linear(functional.gelu(self._linear(edges, f"{head}_pair")), f"{head}_verdict")}

    top_pairs = partialmethod(pairs, TOP)
    child_pairs = partialmethod(pairs, CHILD)

    def _point(self, features: paddle.Tensor, head: str) -> Tensors:
        names = [name for name in ("pointers", "first", "last", "options") if f"{head}_{name}" in self.heads]
        return {name: self._linear(features, f"{head}_{name}") for name in names}

    def _linear(self, states: paddle.Tensor, name: str) -> paddle.Tensor:
        return linear(states, self.heads[name])

    def _drop(self, states: paddle.Tensor) -> paddle.Tensor:
        return dropout(states, _DROPOUT, self.training)


def _tensor(values: np.ndarray | paddle.Tensor) -> paddle.Tensor:
    return paddle.to_tensor(values) if isinstance(values, np.ndarray) else values
