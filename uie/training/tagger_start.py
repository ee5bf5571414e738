"""A bare tagger, made from the training texts, to start a run from."""

from pathlib import Path

import numpy as np

from uie.checkpoints.checkpoint import Checkpoint, Model
from uie.checkpoints.settings import Settings
from uie.checkpoints.tagger_config import WORD_TABLE, TaggerConfig
from uie.checkpoints.vocabulary import VOCABULARY, Vocabulary
from uie.core.names import TAGGER_HEADS
from uie.core.tokens import SPECIAL_TOKENS
from uie.training.data import TrainingData, texts_of
from uie.training.options import TrainingOptions
from uie.training.word_vectors import word_vectors

_SPREADS = {
    WORD_TABLE: 0.5,
    "encoder.characters.weight": 0.5,
    "encoder.cases.weight": 0.1,
    "encoder.pairs.weight": 0.01,
}


def new_tagger(folder: Path, options: TrainingOptions, data: TrainingData) -> Checkpoint:
    vectors = word_vectors(texts_of(data.train), options.word_vectors, TaggerConfig.word_width, options.seed)
    words = [*SPECIAL_TOKENS.values(), *vectors]
    width = next(map(len, vectors.values()), TaggerConfig.word_width)
    config = TaggerConfig(len(words), options.tagger_head or TAGGER_HEADS[0], width)
    random = np.random.default_rng(options.seed)
    weights = {name: _initial(name, shape, random) for name, shape in config.tensor_shapes().items()}
    weights[WORD_TABLE][:] = _SPREADS[WORD_TABLE] * np.array([vectors.get(word, np.zeros(width)) for word in words])
    (folder / VOCABULARY).write_text("".join(f"{word}\n" for word in words), encoding="utf-8")
    Model(config, Settings("tagger", schema=data.schema), Vocabulary.read(folder, config), weights).write(folder)
    return Checkpoint.open(folder)


def _initial(name: str, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    if len(shape) == 1:
        return np.zeros(shape, np.float32)
    return np.float32(_SPREADS.get(name, shape[0] ** -0.5)) * random.standard_normal(shape, np.float32)
