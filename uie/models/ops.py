"""Stand-ins for the Paddle operations that are slow on a CPU. On a GPU they call the stock ones.

Paddle's CPU kernels sum over rows slowly, so the gradients here do their sums as matrix products.
"""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np

from uie.core.packing import Packing
from uie.models.runtime import dropout_random, paddle

functional = paddle.nn.functional

_MASK_OFFSETS = 2**20  # how many different dropout masks there are of each size


def linear(states: paddle.Tensor, layer: paddle.nn.Linear) -> paddle.Tensor:
    """`layer(states)`: [tokens, inputs] to [tokens, outputs]."""
    return _Linear.apply(states, layer.weight, layer.bias) if states.place.is_cpu_place() else layer(states)


def layer_norm(states: paddle.Tensor, layer: paddle.nn.LayerNorm) -> paddle.Tensor:
    """`layer(states)`, on [tokens, width]."""
    if not states.place.is_cpu_place():
        return layer(states)
    return _LayerNorm.apply(states, layer.weight, layer.bias, layer._epsilon)


def recur(states: paddle.Tensor, layer: paddle.nn.LSTM, packing: Packing) -> paddle.Tensor:
    """A BiLSTM within each row: [tokens, width] to [tokens, 2 * width]."""
    found, _ = layer(take_rows(states, packing.pad_indices), sequence_length=paddle.to_tensor(packing.lengths))
    return take_rows(found.flatten(0, 1), packing.unpad_indices)


def take_rows(table: paddle.Tensor, rows: np.ndarray | paddle.Tensor) -> paddle.Tensor:
    """`table[rows]`: [count, width] and int64 indices of any shape to [*shape, width]. Rows may repeat."""
    return functional.embedding(paddle.to_tensor(rows) if isinstance(rows, np.ndarray) else rows, table)


def dropout(values: paddle.Tensor, rate: float, training: bool) -> paddle.Tensor:
    """Zeroes each value with probability `rate` and scales up the rest, in training only."""
    if not training or rate == 0:
        return values
    if not values.place.is_cpu_place():
        return functional.dropout(values, rate)
    # Drawing a mask costs more than the product before it, so a mask is a random stretch of one long draw.
    size = math.prod(values.shape)
    start = int(dropout_random.integers(_MASK_OFFSETS))
    pool = _mask_pool(rate, 1 << (size + _MASK_OFFSETS).bit_length())
    return values * pool[start : start + size].reshape(values.shape)


@cache
def _mask_pool(rate: float, size: int) -> paddle.Tensor:
    """Pools of all sizes start alike, so a mask depends only on its offset."""
    kept = np.random.default_rng(0).random(size, dtype=np.float32) >= rate
    return paddle.to_tensor(kept * np.float32(1 / (1 - rate)), place=paddle.CPUPlace())


@lru_cache(maxsize=16)
def _ones(count: int) -> paddle.Tensor:
    """[1, count]."""
    return paddle.to_tensor(np.ones((1, count), np.float32), place=paddle.CPUPlace())


def _sum_rows(values: paddle.Tensor) -> paddle.Tensor:
    """[rows, width] to [width]."""
    return paddle.matmul(_ones(values.shape[0]), values).reshape([-1])


class _Linear(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context: Any, states: paddle.Tensor, weight: paddle.Tensor, bias: paddle.Tensor) -> paddle.Tensor:
        context.save_for_backward(states, weight, bias)
        return paddle.addmm(bias.unsqueeze(0), states, weight)

    @staticmethod
    def backward(context: Any, gradient: paddle.Tensor) -> tuple[paddle.Tensor | None, ...]:
        states, weight, bias = context.saved_tensor()
        return (
            None if states.stop_gradient else paddle.matmul(gradient, weight, transpose_y=True),
            None if weight.stop_gradient else paddle.matmul(states, gradient, transpose_x=True),
            None if bias.stop_gradient else _sum_rows(gradient),
        )


class _LayerNorm(paddle.autograd.PyLayer):
    @staticmethod
    def forward(
        context: Any, states: paddle.Tensor, weight: paddle.Tensor, bias: paddle.Tensor, epsilon: float
    ) -> paddle.Tensor:
        context.save_for_backward(states, weight, bias)
        context.epsilon = epsilon
        return functional.layer_norm(states, weight.shape, weight, bias, epsilon)

    @staticmethod
    def backward(context: Any, gradient: paddle.Tensor) -> tuple[paddle.Tensor | None, ...]:
        states, weight, bias = context.saved_tensor()
        width = weight.shape[0]
        ones = _ones(width)
        weight_row = weight.unsqueeze(0)

        def mean(values: paddle.Tensor, factors: paddle.Tensor) -> paddle.Tensor:
            """Each row's mean of `values * factors`: [tokens, width] and [1, width] to [tokens, 1]."""
            return paddle.matmul(values, factors / width, transpose_y=True)

        # A product with a row spreads a column over the width faster than broadcasting does.
        centred = states - mean(states, ones) @ ones
        scale = paddle.rsqrt(mean(centred * centred, ones) + context.epsilon)
        normalised = functional.layer_norm(states, [width], epsilon=context.epsilon)
        product = gradient * normalised
        through = gradient * (scale @ weight_row)
        through.subtract_((scale * mean(gradient, weight_row)) @ ones)
        through.subtract_(normalised * ((scale * mean(product, weight_row)) @ ones))
        return (
            None if states.stop_gradient else through,
            None if weight.stop_gradient else _sum_rows(product),
            None if bias.stop_gradient else _sum_rows(gradient),
        )
