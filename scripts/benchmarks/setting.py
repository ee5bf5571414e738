"""The data and the models that the benchmarks share.

Speed does not depend on the values of the weights, so they are random, in uie-base's shape. A feature planted in two
word embeddings makes the heads find each 《...》, which puts the number of answers and parents under our control.
"""

import subprocess
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

from doccano_tools.reading import read_export
from uie.checkpoints.checkpoint import Model
from uie.checkpoints.config import EncoderConfig, Weights
from uie.checkpoints.settings import Settings
from uie.checkpoints.vocabulary import Vocabulary
from uie.core.document import Document
from uie.core.schema import Schema
from uie.engine.build import NETWORKS

BASE = EncoderConfig(12, 768, 12, 3072, vocab=40000, positions=2048, token_types=4, task_types=3)
MINI = replace(BASE, layers=6, hidden=384, feed_forward=1536)
TINY = replace(BASE, layers=1, hidden=32, heads=2, feed_forward=128)
MARKS = "《》"


@dataclass
class Setting:
    data: Path
    scratch: Path
    models: Path
    _folders: dict[tuple[EncoderConfig, str | None], Path] = field(default_factory=dict)

    def documents(self, name: str, split: str = "test") -> list[Document]:
        return read_export(self.data / name / f"{split}.jsonl").documents

    def schema(self, name: str) -> Schema:
        return Schema.load(self.data / name / "schema.json")

    def folder(self, config: EncoderConfig = BASE, joint_for: str | None = None) -> Path:
        """A planted prompt model or, given a data set, a joint one with its schema."""
        if (config, joint_for) not in self._folders:
            settings = (
                Settings("joint", "ch", self.schema(joint_for), parent_layers=min(config.layers, 2))
                if joint_for
                else Settings()
            )
            folder = self._folders[config, joint_for] = self.scratch / f"model{len(self._folders)}"
            folder.mkdir()
            planted_model(config, settings).write(folder)
        return self._folders[config, joint_for]

    def trained(self, row: str) -> Path:
        folder = self.models / row / "model_best"
        if not folder.is_dir():
            raise SystemExit(f"There is no model in {folder}. Run: python scripts/accuracy.py {self.data} {row}")
        return folder

    @cached_property
    def tagger(self) -> Path:
        """Briefly trained on cluener: at its speed, the cost of decoding real answers counts."""
        data, folder = self.data / "cluener", self.scratch / "tagger"
        flags = [f"--{part}_path={data / part}.jsonl" for part in ("train", "dev")]
        flags += ["--arch=tagger", "--num_epochs=2", f"--schema={data / 'schema.json'}", f"--save_dir={folder}"]
        subprocess.run([sys.executable, "-m", "uie", "finetune", *flags], check=True, capture_output=True)
        return folder / "model_best"


def planted_model(config: EncoderConfig, settings: Settings, words: str = "google-bert/bert-base-chinese") -> Model:
    vocabulary = Vocabulary.read(Path(hf_hub_download(words, "vocab.txt")).parent, config)
    random = np.random.default_rng(0)
    shapes = config.tensor_shapes() | NETWORKS[settings.architecture].head_shapes(config, settings)
    weights = {name: 0.02 * random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    for name, tensor in weights.items():
        tensor += "norm" in name and name.endswith("weight")
    weights["embeddings.word_embeddings.weight"][[vocabulary.ids[mark] for mark in MARKS], [0, 1]] = 10
    (_plant_joint if settings.architecture == "joint" else _plant_prompt)(weights)
    return Model(config, settings, replace(vocabulary, lowercase=True), weights)


def _plant_prompt(weights: Weights) -> None:
    for component, side in enumerate(("start", "end")):
        weights[f"linear_{side}.weight"][component] = 1
        # A normalised state's component is at most the root of its width.
        weights[f"linear_{side}.bias"][:] = -min(8, 0.75 * len(weights[f"linear_{side}.weight"]) ** 0.5)


def _plant_joint(weights: Weights) -> None:
    """The first label of the top head finds the marks."""
    weights["top_project.weight"][[0, 1], [0, 1]] = weights["top_pointers.weight"][[0, 1], [0, 1]] = 1
    for name in weights.keys() & {"top_pointers.bias", "child_pointers.bias"}:
        weights[name][:] = -8
    weights["top_pointers.bias"][2] = 8
