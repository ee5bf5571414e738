"""The ERNIE encoder."""

import numpy as np

from uie.engine.ops import Ops, Value


def embed(ops: Ops) -> Value:
    """From the inputs `ids` and `types` to the first layer's input."""
    config = ops.ernie

    def table(name: str) -> np.ndarray:
        return ops.weights[f"embeddings.{name}_embeddings.weight"]

    places = table("position")[config.first_position :]
    if config.task_types:
        places = places + table("task_type")[config.task_id]  # the same for every token
    words = table("word")
    if not config.multilingual and words[config.pad_id].any():
        words = words.copy()
        words[config.pad_id] = 0  # as ERNIE reads it, whatever is stored
    states = ops.lookup(words, ops.index_input("ids", config.vocab))
    if config.token_types:
        states = ops.add(states, ops.lookup(table("token_type"), ops.index_input("types", 2)))
    return ops.add_and_norm(states, ops.lookup(places, ops.positions()), "embeddings.layer_norm")


def run_layers(ops: Ops, states: Value, layers: range) -> Value:
    for index in layers:
        layer = f"encoder.layers.{index}"
        mixed = ops.attend(*(ops.linear(states, f"{layer}.self_attn.{part}_proj") for part in "qkv"))
        states = ops.add_and_norm(ops.linear(mixed, f"{layer}.self_attn.out_proj"), states, f"{layer}.norm1")
        widened = ops.linear(states, f"{layer}.linear1", ops.ernie.activation)
        states = ops.add_and_norm(ops.linear(widened, f"{layer}.linear2"), states, f"{layer}.norm2")
    return states
