"""The model card. It travels with the model, so it names no folder of the machine that trained it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from uie.checkpoints.checkpoint import Model
from uie.checkpoints.settings import LabelPath
from uie.checkpoints.tagger_config import TaggerConfig
from uie.core.files import replacing_file
from uie.core.schema import Schema
from uie.training.data import TrainingData, texts_of
from uie.training.model_folder import CARD
from uie.training.options import TrainingOptions
from uie.training.plan import Plan
from uie.training.progress import Progress


@dataclass(frozen=True)
class Card:
    options: TrainingOptions
    data: TrainingData
    model: Model
    plan: Plan
    hardware: str

    def write(
        self,
        folder: Path,
        progress: Progress,
        thresholds: Mapping[LabelPath, float] | None = None,
        decoding: str | None = None,
    ) -> None:
        """The thresholds are None while the run goes on. `decoding` tells how graph decoding compares."""
        sections = [
            f"# A fine-tuned UIE model\n\n{self._status(progress, finished=thresholds is not None)}",
            f"## Data\n\n{_table(self._data())}",
            f"## Settings\n\n{_table(self._settings())}",
            f"## Scores\n\n{self._scores(progress)}",
        ]
        if thresholds:
            fitted = {" > ".join(path): f"{value:.2f}" for path, value in thresholds.items()}
            sections.append(f"## Thresholds\n\nFitted on the dev set. Every other label has 0.5.\n\n{_table(fitted)}")
        if decoding:
            sections.append(f"## Decoding\n\n{decoding} Fitted thresholds apply only to local decoding.")
        with replacing_file(folder / CARD) as staged:
            staged.write_text("\n\n".join(sections) + "\n", encoding="utf-8")

    def _status(self, progress: Progress, finished: bool) -> str:
        assert progress.best is not None
        ending = f"stopped early, at step {progress.step}" if progress.stopped_early else "ran to its end"
        return (
            f"This is the model of step {progress.best.step} of {self.plan.steps}. "
            f"The run {ending if finished else 'had not finished when this was written'}."
        )

    def _data(self) -> dict[str, object]:
        options, data = self.options, self.data
        labelled, dev = (path and path.name for path in (options.train_path, options.dev_path))
        training = f"{labelled}, {data.texts:,} texts"
        if teaching := data.teaching:
            training = f"{teaching.texts:,} texts model-labelled by {teaching.teacher}"
            if gold := data.texts - teaching.texts:
                training += f", and {gold:,} of {labelled}"
            dev = "held out from the model-labelled texts" if teaching.holds_out else dev
        return {
            "Training": training,
            "Dev": f"{dev}, {len(texts_of(data.dev)):,} texts",
            "Language of prompts": data.language,
            "Schema": _schema(data.schema),
            "Kept from the starting model": _schema(options.keep_schema),
        }

    def _settings(self) -> dict[str, object]:
        options, plan, recipe, settings = self.options, self.plan, self.plan.recipe, self.model.settings
        local = options.init_from_ckpt or Path(options.model_name).expanduser()
        start = local.resolve().name if local.exists() else options.model_name
        vectors = options.word_vectors.name if options.word_vectors else "trained on the training texts"
        config = self.model.config
        head = config.head if isinstance(config, TaggerConfig) else None
        encoder = "a CNN and a BiLSTM" if head else f"{config.layers} layers"
        return {
            "Starting model": None if options.is_new_tagger else start,
            "Word vectors": vectors if options.is_new_tagger else None,
            "Architecture": settings.architecture,
            "Encoder": f"{encoder}, {config.hidden} wide",
            "Heads": head,
            "Parent layers": settings.parent_layers if settings.architecture == "joint" else None,
            "Window": f"{settings.max_seq_len} tokens",
            "Epochs": recipe.epochs,
            "Examples in a step": recipe.batch_size * plan.batches_per_step,
            "Peak learning rate": f"{recipe.encoder_rate:.2g} for the encoder, {recipe.head_rate:.2g} for the heads",
            "Warm-up": f"{plan.warm_up:.0%} of the steps",
            "Weight decay": options.weight_decay,
            "Largest gradient norm": options.max_grad_norm,
            "Seed": options.seed,
            "Trained on": self.hardware,
        }

    def _scores(self, progress: Progress) -> str:
        assert progress.best is not None
        return (
            f"Dev {self.data.measure} is {progress.best.score:.4f} at a threshold of 0.5, and was "
            f"{progress.scores[0]:.4f} before training. "
            "The dev set chose this model, so expect a little less on new texts.\n\n"
            f"```\n{progress.best.table}\n```"
        )


def _schema(schema: Schema | None) -> str | None:
    return f"`{json.dumps(schema.to_json(), ensure_ascii=False)}`" if schema else None


def _table(values: Mapping[str, object]) -> str:
    rows = [("", ""), ("---", "---"), *((name, str(value)) for name, value in values.items() if value is not None)]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
