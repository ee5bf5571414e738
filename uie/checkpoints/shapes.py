"""The tensors of the usual layers, under Paddle's names."""

from collections.abc import Mapping
from itertools import product

Shapes = dict[str, tuple[int, ...]]

LSTM_TENSORS = ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0")
LSTM_DIRECTIONS = ("", "_reverse")


def with_biases(weights: Mapping[str, tuple[int, ...]]) -> Shapes:
    """The shapes of both tensors of each named layer, given the shape of its weight."""
    return {
        f"{name}.{part}": shape if part == "weight" else shape[-1:]
        for name, shape in weights.items()
        for part in ("weight", "bias")
    }


def lstm_shapes(layer: str, width: int) -> Shapes:
    """Of a BiLSTM whose input, and each of whose directions, is this wide."""
    return {
        f"{layer}.{name}{side}": (4 * width, width) if name.startswith("weight") else (4 * width,)
        for name, side in product(LSTM_TENSORS, LSTM_DIRECTIONS)
    }
