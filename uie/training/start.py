"""The model that a run starts from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from uie.checkpoints import official
from uie.checkpoints.checkpoint import Checkpoint, Model
from uie.checkpoints.config import CONFIG_FILES, Config, EncoderConfig
from uie.checkpoints.locate import locate
from uie.checkpoints.tagger_config import TaggerConfig
from uie.checkpoints.vocabulary import VOCABULARY
from uie.checkpoints.weights import require
from uie.core.errors import ModelError, UIEError
from uie.core.windows import Habit
from uie.engine.build import head_shapes
from uie.training.data import TrainingData
from uie.training.options import TrainingOptions
from uie.training.tagger_start import new_tagger


def open_start(options: TrainingOptions, data: TrainingData, scratch: Path) -> Checkpoint:
    """A new tagger is made in the folder `scratch`."""
    return require_start(options) or new_tagger(scratch, options, data)


def require_start(options: TrainingOptions) -> Checkpoint | None:
    """Downloads it if need be. None for a new tagger, which cannot be made without the data."""
    if options.is_new_tagger:
        if options.word_vectors and not options.word_vectors.is_file():
            raise UIEError(f"--word_vectors {options.word_vectors} is not a file.")
        _require_fit(options, TaggerConfig, "a tagger")
        return None
    name = str(options.init_from_ckpt or options.model_name)
    # An official model is refused before its download.
    checkpoint = None if options.arch == "tagger" and official.is_official(name) else _open(options)
    if checkpoint is None or (checkpoint.settings.architecture == "tagger") != (options.arch == "tagger"):
        raise UIEError(
            f"--arch {options.arch} cannot start from {name}. A tagger has an encoder of its own: train one with "
            "--arch tagger, and either no --model or another tagger. `uie distill` passes on what any model knows."
        )
    _require_fit(options, checkpoint.config, name)
    return checkpoint


def _require_fit(options: TrainingOptions, config: Config | type[TaggerConfig], name: str) -> None:
    if options.layers and options.layers > config.layers:
        raise UIEError(f"--layers is {options.layers}, but {name} has only {config.layers} layers.")
    if options.max_seq_len and options.max_seq_len > config.max_tokens:
        raise UIEError(f"--max_seq_len is {options.max_seq_len}, but {name} has {config.max_tokens} positions.")


def _located(options: TrainingOptions) -> Path:
    try:
        return locate(options.model_name, options.source)
    except ModelError as error:
        if options.model is not None:
            raise
        raise ModelError(
            f"{error} Training can also start from any BERT, as in --arch joint --model google-bert/bert-base-chinese "
            "--layers 4, or from no download at all, with --arch tagger."
        ) from None


def _open(options: TrainingOptions) -> Checkpoint:
    """A weights file is described by the folder that it lies in, or else by `options.model`."""
    path = options.init_from_ckpt
    if path is None:
        return Checkpoint.open(_located(options))
    if path.is_dir():
        return Checkpoint.open(path)
    if not path.is_file():
        raise ModelError(f"--init_from_ckpt {path} does not exist. Give a .pdparams file or a model's folder.")
    described = (path.parent / VOCABULARY).is_file() and any((path.parent / name).is_file() for name in CONFIG_FILES)
    folder = path.parent if described else locate(options.model_name, options.source)
    return replace(Checkpoint.open(folder), weights_file=path)


def load_start(checkpoint: Checkpoint, options: TrainingOptions) -> Model:
    """The encoder, cut to `options.layers`, with its heads if it has any of the architecture to be trained."""
    model = checkpoint.load()
    config, vocabulary = model.config, model.vocabulary
    heads = head_shapes(model)
    is_bare = heads.keys().isdisjoint(model.weights)
    if is_bare:
        # bert-base-chinese says to keep case, but has no capitals: each word with one would become [UNK].
        vocabulary = replace(
            vocabulary, lowercase=vocabulary.lowercase or not (config.multilingual or "A" in vocabulary.ids)
        )
    if options.layers and isinstance(config, EncoderConfig):
        config = replace(config, layers=options.layers)
    weights = {name: model.weights[name] for name in config.tensor_shapes()}
    if not is_bare and model.settings.architecture == options.arch:
        weights |= require(model.weights, heads, checkpoint.require_weights_file())
    return Model(config, model.settings, vocabulary, weights)


def habit_after(start: Model, arch: str, texts: Sequence[str]) -> Habit | None:
    """The texts that the heads will know, once they have been trained on these too."""
    has_heads = start.settings.architecture == arch and start.weights.keys() > start.config.tensor_shapes().keys()
    if has_heads and start.settings.habit is None:
        return None
    habit = Habit.of(start.vocabulary.tokenizer().encode_all(texts))
    return habit.widened(start.settings.habit) if has_heads and start.settings.habit else habit
