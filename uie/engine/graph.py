"""The operations as an ONNX graph, made of ONNX Runtime's fused kernels."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from uie.checkpoints.config import Config, Weights
from uie.checkpoints.tagger_config import KERNEL
from uie.core.stretches import SPELLING
from uie.engine.ops import Ops, Value
from uie.engine.tensor_file import TensorFile

_FUSED = "com.microsoft"
_ZERO = 128  # as an unsigned byte, which the fast kernels take


class GraphOps(Ops):
    """Inputs and outputs are float32 at every precision. int8 covers the encoder's products, not the heads'."""

    def __init__(self, config: Config, weights: Weights, precision: str, tensors: TensorFile) -> None:
        super().__init__(config, weights)
        self._precision = precision
        self._float = np.dtype(np.float16 if precision == "fp16" else np.float32)
        self._tensors = tensors
        self._graph = helper.make_graph([], "uie", [], [])
        self._rounded: dict[str, tuple[str, str]] = {}  # queries, keys and values share their input

    def serialize(self) -> bytes:
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(self._graph, opset_imports=versions, ir_version=8).SerializeToString()

    def index_input(self, name: str, count: int) -> Value:
        return self._input(name, TensorProto.INT64, "tokens")

    def state_input(self, name: str, width: int) -> Value:
        return self._cast(self._input(name, TensorProto.FLOAT, "tokens", width), self._float)

    def positions(self) -> Value:
        return self._input("positions", TensorProto.INT64, "tokens")

    def output(self, name: str, value: Value) -> None:
        self._graph.node.append(helper.make_node("Cast", [value], [name], to=TensorProto.FLOAT))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["tokens", None]))

    def lookup(self, table: np.ndarray, indices: Value) -> Value:
        stored = self._weight(table.astype(np.float32 if self._precision == "fp32" else np.float16, copy=False))
        return self._cast(self._node("Gather", stored, indices), self._float)

    def spell(self, table: str, layer: str) -> Value:
        spellings = self._input("spellings", TensorProto.INT64, "words", SPELLING + 2)
        windows = self._node(
            "Gather", spellings, self._weight(np.arange(SPELLING)[:, None] + np.arange(KERNEL)), axis=1
        )
        inputs, outputs = self.weights[f"{layer}.weight"].shape
        characters = self.lookup(self.weights[f"{table}.weight"], windows)
        found = self.linear(self._node("Reshape", characters, self._constant([-1, inputs])), layer)
        by_word = self._node("Reshape", found, self._constant([-1, SPELLING, outputs]))
        return self._node("ReduceMax", by_word, axes=[1], keepdims=0)

    def join(self, *values: Value) -> Value:
        return self._node("Concat", *values, axis=1)

    def add(self, left: Value, right: Value) -> Value:
        return self._node("Add", left, right)

    def take(self, states: Value, name: str) -> Value:
        return self._node("Gather", states, self._input(name, TensorProto.INT64, "tokens"))

    def recur(self, states: Value, layer: str) -> Value:
        # Each tensor as [directions, gates * width, ...], with the gates in ONNX's order: input, output, forget, cell.
        from_input, from_state, *biases = (
            both.reshape(2, 4, -1)[:, [0, 3, 1, 2]].reshape(both.shape).astype(self._float)
            for both in map(np.stack, zip(*self.lstm_tensors(layer), strict=True))
        )
        tensors = map(self._weight, (from_input, from_state, np.hstack(biases)))
        width, steps = from_state.shape[2], self._node("Transpose", self._pad(states), perm=[1, 0, 2])
        found = self._node("LSTM", steps, *tensors, self._lengths(), direction="bidirectional", hidden_size=width)
        return self._unpad(self._node("Transpose", found, perm=[2, 0, 1, 3]), 2 * width)

    def linear(self, states: Value, layer: str, activation: str | None = None) -> Value:
        bias = self._parameter(f"{layer}.bias")
        if self._precision == "int8" and layer.startswith("encoder."):
            result = self.add(self._int8_product(states, self.weights[f"{layer}.weight"]), bias)
        else:
            result = self._node("Gemm", states, self._parameter(f"{layer}.weight"), bias)
        if activation == "gelu":
            return self._node("Gelu", result, domain=_FUSED)
        return self._node("Relu", result) if activation == "relu" else result

    def add_and_norm(self, left: Value, right: Value, layer: str) -> Value:
        scale, shift = self._parameter(f"{layer}.weight"), self._parameter(f"{layer}.bias")
        epsilon = self.ernie.norm_epsilon
        return self._node("SkipLayerNormalization", left, right, scale, shift, domain=_FUSED, epsilon=epsilon)

    def attend(self, queries: Value, keys: Value, values: Value) -> Value:
        padded, heads = map(self._pad, (queries, keys, values)), self.ernie.heads
        mixed = self._node("MultiHeadAttention", *padded, "", self._lengths(), domain=_FUSED, num_heads=heads)
        return self._unpad(mixed, self.config.hidden)

    def _int8_product(self, states: str, weight: np.ndarray) -> str:
        # Without VNNI, x86 adds the products of two neighbouring inputs in 16 bits, so their weights share the range.
        neighbours = np.add.reduceat(weight, np.arange(0, len(weight), 2))
        scales = np.maximum(np.abs(np.vstack([weight, neighbours])).max(axis=0), 1e-12) / np.float32(127)
        if states not in self._rounded:
            self._rounded[states] = self._round_each_token(states)
        tokens, token_scales = self._rounded[states]
        factors = tokens, self._weight(np.rint(weight / scales).astype(np.int8))
        scaling = self._constant(1, np.float32), self._weight(scales), self._constant(_ZERO, np.uint8)
        return self._node("Mul", self._node("MatMulIntegerToFloat", *factors, *scaling, domain=_FUSED), token_scales)

    def _round_each_token(self, states: str) -> tuple[str, str]:
        """The bytes, and their scales as [tokens, 1]. A few tokens hold huge values, which must not blur the others."""
        largest = self._node("ReduceMax", self._node("Abs", states), axes=[1], keepdims=0)
        largest = self._node("Max", largest, self._constant(1e-12, np.float32))
        scales = self._node("Div", largest, self._constant(127, np.float32))
        zeros = self._node("Expand", self._constant(_ZERO, np.uint8), self._node("Shape", scales))
        tokens = self._node("QuantizeLinear", states, scales, zeros, axis=0)
        return tokens, self._node("Unsqueeze", scales, self._constant([1]))

    def _lengths(self) -> str:
        return self._input("lengths", TensorProto.INT32, "rows")

    def _pad(self, packed: str) -> str:
        return self._node("Gather", packed, self._input("pad_indices", TensorProto.INT64, "rows", "longest"))

    def _unpad(self, padded: str, width: int) -> str:
        flat = self._node("Reshape", padded, self._constant([-1, width]))
        return self._node("Gather", flat, self._input("unpad_indices", TensorProto.INT64, "tokens"))

    def _input(self, name: str, kind: int, *shape: str | int) -> str:
        if all(known.name != name for known in self._graph.input):
            self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def _cast(self, value: str, kind: np.dtype) -> str:
        """ONNX Runtime drops a cast that changes nothing."""
        return self._node("Cast", value, to=helper.np_dtype_to_tensor_dtype(kind))

    def _parameter(self, name: str) -> str:
        return self._weight(self.weights[name].astype(self._float, copy=False))

    def _weight(self, array: np.ndarray) -> str:
        name = f"tensor_{len(self._graph.initializer)}"
        self._graph.initializer.append(self._tensors.store(name, array))
        return name

    def _constant(self, numbers: float | list[int], kind: type = np.int64) -> str:
        """Inside the graph, where shape inference can read it."""
        name = f"tensor_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.array(numbers, kind), name))
        return name
