"""The few operations that the networks are made of, and their plain NumPy meaning."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from uie.checkpoints.config import Config, EncoderConfig, Weights
from uie.checkpoints.shapes import LSTM_DIRECTIONS, LSTM_TENSORS
from uie.checkpoints.tagger_config import KERNEL
from uie.core.packing import Arrays, Packing
from uie.core.pointers import sigmoid
from uie.core.stretches import SPELLING

Value = Any  # an array here, and the name of a tensor in a graph


class Ops(ABC):
    """Values are packed, [tokens, width]. A `layer` or a `table` names tensors of the weights."""

    def __init__(self, config: Config, weights: Weights) -> None:
        self.config = config
        self.weights = weights

    @property
    def ernie(self) -> EncoderConfig:
        assert isinstance(self.config, EncoderConfig)
        return self.config

    @abstractmethod
    def index_input(self, name: str, count: int) -> Value:
        """An input with one number below `count` for each token."""

    @abstractmethod
    def state_input(self, name: str, width: int) -> Value: ...

    @abstractmethod
    def positions(self) -> Value:
        """Each token's place in its row."""

    @abstractmethod
    def output(self, name: str, value: Value) -> None: ...

    @abstractmethod
    def lookup(self, table: np.ndarray, indices: Value) -> Value: ...

    def embedding(self, layer: str, name: str) -> Value:
        """The layer's rows that the input of this name picks."""
        table = self.weights[f"{layer}.weight"]
        return self.lookup(table, self.index_input(name, len(table)))

    @abstractmethod
    def spell(self, table: str, layer: str) -> Value:
        """For each row of the input `spellings`, the largest outputs of a convolution over its characters."""

    @abstractmethod
    def join(self, *values: Value) -> Value:
        """Side by side."""

    @abstractmethod
    def add(self, left: Value, right: Value) -> Value: ...

    @abstractmethod
    def take(self, states: Value, name: str) -> Value:
        """For each token, the state of the token that the input of this name points at."""

    @abstractmethod
    def recur(self, states: Value, layer: str) -> Value:
        """A BiLSTM within each row: the forward states beside the backward ones."""

    def lstm_tensors(self, layer: str) -> list[list[np.ndarray]]:
        """For each direction, the `LSTM_TENSORS`. Their gates are in the order input, forget, cell, output."""
        return [[self.weights[f"{layer}.{name}{side}"] for name in LSTM_TENSORS] for side in LSTM_DIRECTIONS]

    @abstractmethod
    def linear(self, states: Value, layer: str, activation: str | None = None) -> Value: ...

    @abstractmethod
    def add_and_norm(self, left: Value, right: Value, layer: str) -> Value: ...

    @abstractmethod
    def attend(self, queries: Value, keys: Value, values: Value) -> Value:
        """Multi-head attention within each row."""


Graphs = dict[str, Callable[[Ops], None]]  # how to make each pass of a network


class NumpyOps(Ops):
    """Evaluates a network on a small random batch of unequal rows, which an engine is then checked against."""

    def __init__(self, config: Config, weights: Weights) -> None:
        super().__init__(config, weights)
        self.packing = Packing(np.minimum([13, 4, 9], config.max_tokens))
        self.inputs: Arrays = {}
        self.outputs: Arrays = {}
        self._random = np.random.default_rng(0)

    def index_input(self, name: str, count: int) -> Value:
        return self.inputs.setdefault(name, self._random.integers(count, size=len(self.packing.rows)))

    def state_input(self, name: str, width: int) -> Value:
        return self.inputs.setdefault(name, self._random.standard_normal((len(self.packing.rows), width), np.float32))

    def positions(self) -> Value:
        return self.packing.positions

    def output(self, name: str, value: Value) -> None:
        self.outputs[name] = value

    def lookup(self, table: np.ndarray, indices: Value) -> Value:
        return table[indices]

    def spell(self, table: str, layer: str) -> Value:
        characters = self.weights[f"{table}.weight"]
        spellings = self.inputs["spellings"] = self._random.integers(len(characters), size=(5, SPELLING + 2))
        windows = characters[sliding_window_view(spellings, KERNEL, axis=1)]
        return self.linear(windows.reshape(len(spellings), SPELLING, -1), layer).max(axis=1)

    def join(self, *values: Value) -> Value:
        return np.hstack(values)

    def add(self, left: Value, right: Value) -> Value:
        return left + right

    def take(self, states: Value, name: str) -> Value:
        return states[self.index_input(name, len(states))]

    def recur(self, states: Value, layer: str) -> Value:
        forward, backward = self.lstm_tensors(layer)
        rows = self.packing.split(states)
        return np.vstack([np.hstack([_lstm(row, *forward), _lstm(row[::-1], *backward)[::-1]]) for row in rows])

    def linear(self, states: Value, layer: str, activation: str | None = None) -> Value:
        result = states @ self.weights[f"{layer}.weight"] + self.weights[f"{layer}.bias"]
        if activation == "gelu":
            return result * (1 + np.vectorize(math.erf, otypes="f")(result / math.sqrt(2))) / 2
        return np.maximum(result, 0) if activation == "relu" else result

    def add_and_norm(self, left: Value, right: Value, layer: str) -> Value:
        total = left + right
        spread = np.sqrt(total.var(-1, keepdims=True) + self.ernie.norm_epsilon)
        normal = (total - total.mean(-1, keepdims=True)) / spread
        return normal * self.weights[f"{layer}.weight"] + self.weights[f"{layer}.bias"]

    def attend(self, queries: Value, keys: Value, values: Value) -> Value:
        by_head = (part.reshape(len(part), self.ernie.heads, -1) for part in (queries, keys, values))
        rows = []
        for query, key, value in zip(*map(self.packing.split, by_head), strict=True):
            scores = np.einsum("qhd,khd->hqk", query, key) / math.sqrt(query.shape[-1])
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            rows.append(np.einsum("hqk,khd->qhd", shares / shares.sum(-1, keepdims=True), value))
        return np.concatenate(rows).reshape(queries.shape)


def _lstm(row: np.ndarray, from_input: np.ndarray, from_state: np.ndarray, *biases: np.ndarray) -> np.ndarray:
    state = cell = np.zeros(from_state.shape[1], np.float32)
    states = []
    for token in row:
        admit, keep, new, show = np.split(from_input @ token + from_state @ state + sum(biases), 4)
        cell = sigmoid(keep) * cell + sigmoid(admit) * np.tanh(new)
        state = sigmoid(show) * np.tanh(cell)
        states.append(state)
    return np.stack(states)
