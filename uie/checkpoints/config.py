"""An encoder's shape, and its spelling in config files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from uie.checkpoints.fields import LARGEST, blaming, typed, whole
from uie.checkpoints.shapes import with_biases
from uie.checkpoints.tagger_config import MODEL_TYPE, TaggerConfig
from uie.core.errors import ModelError, shorten
from uie.core.files import read_json_object
from uie.core.windows import MIN_SEQ_LEN

CONFIG_FILES = ("config.json", "model_config.json")
_MOST_LAYERS = 1000

# Tensors under PaddleNLP's names, less the encoder's prefix: "embeddings.layer_norm.bias", "linear_start.weight".
Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class EncoderConfig:
    layers: int
    hidden: int
    heads: int
    feed_forward: int
    vocab: int
    positions: int
    token_types: int = 0
    task_types: int = 0
    task_id: int = 0
    pad_id: int = 0
    activation: str = "gelu"
    multilingual: bool = False  # ERNIE-M

    @property
    def prefix(self) -> str:
        return "ernie_m" if self.multilingual else "ernie"

    @property
    def norm_epsilon(self) -> float:
        """PaddleNLP's networks ignore the value in a config, so the weights were trained with these."""
        return 1e-5 if self.multilingual else 1e-12

    @property
    def first_position(self) -> int:
        return 2 if self.multilingual else 0

    @property
    def max_tokens(self) -> int:
        return self.positions - self.first_position

    def to_json(self) -> dict[str, Any]:
        """The content of a `config.json`, and the keywords of PaddleNLP's config classes."""
        return {
            "architectures": ["UIEM" if self.multilingual else "UIE"],
            "model_type": self.prefix,
            "num_hidden_layers": self.layers,
            "hidden_size": self.hidden,
            "num_attention_heads": self.heads,
            "intermediate_size": self.feed_forward,
            "vocab_size": self.vocab,
            "max_position_embeddings": self.positions,
            "type_vocab_size": self.token_types,
            "use_task_id": self.task_types > 0,
            "task_type_vocab_size": self.task_types,
            "task_id": self.task_id,
            "pad_token_id": self.pad_id,
            "hidden_act": self.activation,
            "hidden_dropout_prob": 0.1,
            "attention_probs_dropout_prob": 0.1,
        }

    def tensor_shapes(self) -> dict[str, tuple[int, ...]]:
        """Every tensor that the encoder computes with. Linear weights are input by output."""
        hidden = self.hidden
        rows = {"word": self.vocab, "position": self.positions, "token_type": self.token_types}
        rows["task_type"] = self.task_types
        weights: dict[str, tuple[int, ...]] = {"embeddings.layer_norm": (hidden,)}
        for index in range(self.layers):
            layer = f"encoder.layers.{index}"
            weights |= {f"{layer}.self_attn.{name}_proj": (hidden, hidden) for name in ("q", "k", "v", "out")}
            weights |= {f"{layer}.norm1": (hidden,), f"{layer}.linear1": (hidden, self.feed_forward)}
            weights |= {f"{layer}.norm2": (hidden,), f"{layer}.linear2": (self.feed_forward, hidden)}
        tables = {f"embeddings.{name}_embeddings.weight": (count, hidden) for name, count in rows.items() if count}
        return tables | with_biases(weights)


Config = EncoderConfig | TaggerConfig


def read_config(folder: Path) -> Config:
    """Read PaddleNLP's old or new config file, that of a BERT or an ERNIE on Hugging Face, or a tagger's."""
    path = next((folder / name for name in CONFIG_FILES if (folder / name).is_file()), None)
    if path is None:
        raise ModelError(f"{folder} is not a model folder: it has no config.json.")
    stored = read_json_object(path)
    with blaming(path, "Copy or download the model again."):
        return TaggerConfig.parse(stored) if stored.get("model_type") == MODEL_TYPE else _parse(stored, path)


def _parse(stored: dict[str, Any], path: Path) -> EncoderConfig:
    # The old layout nests the encoder's settings inside those of the class that wraps it.
    settings = stored | next((part for part in stored.get("init_args", []) if isinstance(part, dict)), {})
    kind = str((stored.get("architectures") or [stored.get("init_class")])[0])
    family = str(settings.get("model_type") or settings.get("init_class") or kind).lower().removesuffix("model")
    if kind == "UIEX" or "layout" in family:
        raise ModelError(f"{path.parent} is a UIE-X model, which reads images of pages. Use a text model instead.")
    if family not in ("bert", "ernie", "uie", "ernie_m", "erniem", "uiem"):
        raise ModelError(
            f"{path} describes a {shorten(family)} model. Only BERT and ERNIE encoders with UIE's pointers are "
            "supported, not generative models such as PP-UIE."
        )
    if settings.get("position_embedding_type", "absolute") != "absolute":
        raise ModelError(f"{path} asks for relative position embeddings, which ERNIE does not have.")
    if settings.get("hidden_act", "gelu") not in ("gelu", "relu"):
        raise ModelError(f"{path} has hidden_act {shorten(settings['hidden_act'])}; only gelu and relu are supported.")

    def number(key: str, default: int, least: int = 1, most: int = LARGEST) -> int:
        return default if settings.get(key) is None else whole(settings, key, least, most)

    multilingual = kind == "UIEM" or family.endswith("m")
    hidden, heads = number("hidden_size", 768), number("num_attention_heads", 12)
    if hidden % heads:
        raise ValueError(f"{heads} heads do not divide a hidden_size of {hidden}")
    vocab = number("vocab_size", 250002 if multilingual else 30522)
    token_types = 0 if multilingual else number("type_vocab_size", 2, least=0)
    if token_types == 1:
        raise ModelError(f"{path} has a type_vocab_size of 1, and a prompt and its text need 2. Use another encoder.")
    has_tasks = not multilingual and settings.get("use_task_id") is not None and typed(settings, "use_task_id", bool)
    task_types = number("task_type_vocab_size", 3) if has_tasks else 0
    return EncoderConfig(
        layers=number("num_hidden_layers", 12, most=_MOST_LAYERS),
        hidden=hidden,
        heads=heads,
        feed_forward=4 * hidden if multilingual else number("intermediate_size", 3072),
        vocab=vocab,
        positions=number("max_position_embeddings", 514 if multilingual else 512, MIN_SEQ_LEN + 2 * multilingual),
        token_types=token_types,
        task_types=task_types,
        task_id=number("task_id", 0, least=0, most=task_types - 1 if has_tasks else LARGEST),
        pad_id=number("pad_token_id", int(multilingual), least=0, most=vocab - 1),
        activation=settings.get("hidden_act", "gelu"),
        multilingual=multilingual,
    )
