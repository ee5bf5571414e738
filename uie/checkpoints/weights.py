"""Weights files. Every foreign tensor name is translated here."""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from uie.checkpoints.config import Config, EncoderConfig, Weights
from uie.checkpoints.pickles import read_paddle, read_torch
from uie.checkpoints.shapes import with_biases
from uie.core.errors import ModelError, shorten

PADDLE_WEIGHTS = "model_state.pdparams"
READERS = {
    PADDLE_WEIGHTS: read_paddle,
    "model.safetensors": safetensors.numpy.load_file,
    "pytorch_model.bin": read_torch,
}
_ENCODER = ("embeddings.", "encoder.", "pooler.")
_RENAMES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^(ernie|ernie_m|bert|encoder)\.(?=embeddings\.|encoder\.|pooler\.)", ""),
        (r"\.gamma$", ".weight"),
        (r"\.beta$", ".bias"),
        (r"^embeddings\.LayerNorm", "embeddings.layer_norm"),
        (r"^encoder\.layer\.", "encoder.layers."),
        (r"attention\.self\.([qkv])[a-z]+", r"self_attn.\1_proj"),
        (r"self_attn\.self_attn", "self_attn"),
        (r"attention\.output\.dense", "self_attn.out_proj"),
        (r"attention\.output\.LayerNorm", "norm1"),
        (r"intermediate\.dense", "linear1"),
        (r"output\.dense", "linear2"),
        (r"output\.LayerNorm", "norm2"),
    ]
]


def read_weights(path: Path) -> Weights:
    """The file's tensors under our names, in float32, with linear weights input by output."""
    try:
        stored = READERS.get(path.name, read_paddle)(path)  # type: ignore[operator]
        weights = {_rename(name): tensor for name, tensor in stored.items()}
    except Exception as error:  # a damaged pickle can raise anything
        raise ModelError(
            f"Cannot read the weights in {path}: {shorten(error, 200)}. Copy or download the model again."
        ) from None
    from_torch = any(".layer." in name for name in stored) or _is_output_by_input(weights)
    return {
        name: (tensor.T if from_torch and not name.startswith("embeddings.") else tensor).astype(np.float32, copy=False)
        for name, tensor in weights.items()
        if tensor.dtype.kind == "f"
    }


def _rename(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = pattern.sub(replacement, name)
    return name


def _is_output_by_input(weights: Weights) -> bool:
    """ERNIE-M's ports keep Paddle's names, so only the shape of a widening layer tells."""
    widening = weights.get("encoder.layers.0.linear1.weight", np.empty(0))
    return widening.ndim == 2 and widening.shape[0] > widening.shape[1]


def require(weights: Weights, shapes: Mapping[str, tuple[int, ...]], path: Path) -> Weights:
    """Exactly these tensors. One that is missing or damaged is an error, and is never made up."""
    if missing := [name for name in shapes if name not in weights]:
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise ModelError(f"{path} lacks the float tensor {missing[0]}{more}. It does not match its config.")
    for name, shape in shapes.items():
        if weights[name].shape != shape:
            raise ModelError(f"In {path}, {name} has the shape {weights[name].shape}, but its config implies {shape}.")
        if not np.isfinite(weights[name]).all():
            raise ModelError(f"In {path}, {name} holds NaN or infinity. The training run that saved it diverged.")
    return {name: weights[name] for name in shapes}


def write_weights(path: Path, weights: Weights, config: Config) -> None:
    """Write a `model_state.pdparams`. PaddleNLP loads an ERNIE's whole, so it has a pooler that nothing uses."""
    if isinstance(config, EncoderConfig):
        shapes = with_biases({"pooler.dense": (config.hidden, config.hidden)})
        weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()} | weights
        weights = {f"{config.prefix}.{name}" if name.startswith(_ENCODER) else name: it for name, it in weights.items()}
    named = {name: np.ascontiguousarray(tensor) for name, tensor in weights.items()}
    with path.open("wb") as file:
        pickle.dump(named, file, protocol=4)
