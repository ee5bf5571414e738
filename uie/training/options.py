"""What a run is asked to do. A value of None is chosen from the model and the data."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from doccano_tools.options import ReadOptions
from uie.core.errors import UIEError
from uie.core.names import DEFAULT_MODEL
from uie.core.prompts import Language
from uie.core.schema import Schema
from uie.core.windows import MIN_SEQ_LEN

_LEAST = {
    "layers": 1,
    "parent_layers": 0,
    "num_epochs": 1,
    "batch_size": 1,
    "eval_batch_size": 1,
    "gradient_accumulation_steps": 1,
    "max_seq_len": MIN_SEQ_LEN,
    "valid_steps": 1,
    "save_steps": 1,
    "logging_steps": 1,
    "early_stopping_patience": 0,
    "seed": 0,
}


@dataclass(frozen=True)
class TrainingOptions:
    train_path: Path | None = None  # a distillation may have neither
    dev_path: Path | None = None
    save_dir: Path = Path("checkpoint")
    output_dir: Path | None = None  # the model's folder itself, in place of `save_dir`
    model: str | None = None
    init_from_ckpt: Path | None = None
    source: str | None = None
    layers: int | None = None
    arch: str = "prompt"
    parent_layers: int | None = None
    tagger_head: str | None = None
    word_vectors: Path | None = None
    schema: Schema | None = None
    keep_schema: Schema | None = None
    language: Language | None = None
    num_epochs: int | None = None
    batch_size: int | None = None
    eval_batch_size: int | None = None
    gradient_accumulation_steps: int = 1
    learning_rate: float | None = None
    warmup_ratio: float | None = None
    weight_decay: float = 0.01
    max_grad_norm: float = 1.0
    max_seq_len: int | None = None
    valid_steps: int | None = None
    save_steps: int | None = None
    logging_steps: int | None = None
    early_stopping_patience: int | None = None
    device: str | None = None
    mixed_precision: bool = True
    disable_tqdm: bool = False
    seed: int = 1000
    resume: bool = False
    overwrite: bool = False
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            self._require(name, value is None or value >= least, f"at least {least}")
            self._require(name, value is None or value < 2**63, "smaller")
        rate, warm_up = self.learning_rate, self.warmup_ratio
        self._require("learning_rate", rate is None or 0 < rate < 1, "between 0 and 1, such as 3e-5")
        self._require("warmup_ratio", warm_up is None or 0 <= warm_up <= 1, "from 0 to 1")
        self._require("weight_decay", 0 <= self.weight_decay <= 1, "from 0 to 1")
        self._require("max_grad_norm", 0 < self.max_grad_norm < math.inf, "above 0")
        self._require("parent_layers", self.parent_layers is None or self.arch == "joint", "given with --arch joint")
        self._require("layers", self.layers is None or self.arch != "tagger", "left out for a tagger, which has none")
        for name in ("tagger_head", "word_vectors"):
            self._require(
                name, getattr(self, name) is None or self.is_new_tagger, "given with --arch tagger and no --model"
            )

    @property
    def is_new_tagger(self) -> bool:
        return self.arch == "tagger" and self.model is None and self.init_from_ckpt is None

    @property
    def model_name(self) -> str:
        return DEFAULT_MODEL if self.model is None else self.model

    @property
    def prediction_device(self) -> str | None:
        """Training on a GPU does not need onnxruntime-gpu, so prediction takes one only where it can."""
        return "cpu" if self.device == "cpu" else None

    def _require(self, name: str, holds: bool, rule: str) -> None:
        if not holds:
            raise UIEError(f"--{name} is {getattr(self, name)}, but must be {rule}.")
