"""A model folder. Reading one never writes to it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import xxhash

from uie.checkpoints.config import Config, EncoderConfig, Weights, read_config
from uie.checkpoints.settings import SETTINGS, Settings
from uie.checkpoints.vocabulary import PIECES, TOKENIZER_CONFIG, VOCABULARY, Vocabulary
from uie.checkpoints.weights import PADDLE_WEIGHTS, READERS, read_weights, require, write_weights
from uie.core.errors import ModelError
from uie.core.files import write_json

# What `write_description` writes. Nothing but this project writes the first.
DESCRIPTION = (SETTINGS, "config.json", VOCABULARY, PIECES, TOKENIZER_CONFIG, "special_tokens_map.json")
_TASK_TABLE = "embeddings.task_type_embeddings.weight"


@dataclass(frozen=True)
class Model:
    """All of a model in memory. `weights` holds the encoder's tensors, and the heads' if it has any."""

    config: Config
    settings: Settings
    vocabulary: Vocabulary
    weights: Weights

    def write(self, folder: Path) -> None:
        write_description(folder, self)
        write_weights(folder / PADDLE_WEIGHTS, self.weights, self.config)


@dataclass(frozen=True)
class Checkpoint:
    """A folder with its small files read. An exported one has an engine in place of weights."""

    folder: Path
    config: Config
    settings: Settings
    vocabulary: Vocabulary
    weights_file: Path | None

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        if not folder.is_dir():
            raise ModelError(f"There is no model folder at {folder}.")
        weights_file = next((folder / name for name in READERS if (folder / name).is_file()), None)
        if weights_file is None and any(path for at in (folder, folder / "static") for path in at.glob("*.pdiparams")):
            raise ModelError(
                f"{folder} holds only a static graph, which cannot be read. "
                f"Use the folder with {PADDLE_WEIGHTS} that it was exported from."
            )
        if weights_file is None and (folder / "model_best").is_dir():
            raise ModelError(f"{folder} is a training run's folder. Its model is {folder / 'model_best'}.")
        config, settings = read_config(folder), Settings.read(folder)
        if (
            isinstance(config, EncoderConfig) == (settings.architecture == "tagger")
            or settings.parent_layers > config.layers
        ):
            raise ModelError(f"In {folder}, {SETTINGS} is missing or another model's. Restore the file from a copy.")
        return cls(folder, config, settings, Vocabulary.read(folder, config), weights_file)

    def require_weights_file(self) -> Path:
        if self.weights_file is None:
            raise ModelError(
                f"{self.folder} has no weights ({', '.join(READERS)}). "
                "If it is an export, use the checkpoint that it was made from."
            )
        return self.weights_file

    def load(self) -> Model:
        path = self.require_weights_file()
        weights = read_weights(path)
        # uie-base-en's config asks for a task table that some of its weights files do not have.
        config = self.config
        if isinstance(config, EncoderConfig) and _TASK_TABLE not in weights:
            config = replace(config, task_types=0)
        require(weights, config.tensor_shapes(), path)
        if f"encoder.layers.{config.layers}.norm1.weight" in weights:
            raise ModelError(f"{path} has more layers than the {config.layers} that its config states.")
        return Model(config, self.settings, self.vocabulary, weights)

    def fingerprint(self) -> str:
        """Changes whenever anything that an engine is built from does."""
        settings = self.settings
        joint = settings.architecture != "prompt" and [
            settings.parent_layers,
            settings.schema and settings.schema.to_json(),
        ]
        digest = xxhash.xxh3_128(json.dumps([self.config.to_json(), joint], sort_keys=True).encode())
        with self.require_weights_file().open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()


def write_description(folder: Path, model: Model | Checkpoint) -> None:
    """Everything but the weights and the engine."""
    write_json(folder / "config.json", model.config.to_json())
    model.vocabulary.write(folder)
    model.settings.write(folder)
