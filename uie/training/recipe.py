"""Default settings. They depend on the starting model and the number of texts, and on nothing else."""

import math
from dataclasses import dataclass

from uie.checkpoints.config import Config
from uie.training.options import TrainingOptions

WARM_UP = 0.08


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    encoder_rate: float
    head_rate: float

    @classmethod
    def choose(cls, options: TrainingOptions, config: Config, new_heads: bool, texts: int) -> "Recipe":
        if options.arch == "tagger":
            return cls._for_tagger(options, new_heads, texts)
        # A prompt epoch reads each text once per question, and a joint epoch only once.
        epochs_at_1000, most_epochs, batch_size = (6, 20, 16) if options.arch == "prompt" else (14, 40, 8)
        epochs = min(max(round(epochs_at_1000 * (1000 / texts) ** 0.7), 2), most_epochs)
        # Larger encoders need smaller steps, and a model that already extracts must not be shaken loose.
        rate = 1.5e-4 * min(math.sqrt(6 * 384 / (config.layers * config.hidden)), 1) / (1 if new_heads else 4)
        rate = options.learning_rate or rate
        return cls(
            epochs=options.num_epochs or epochs,
            batch_size=options.batch_size or batch_size,
            encoder_rate=rate,
            head_rate=max(rate, 1e-3) if new_heads else rate,
        )

    @classmethod
    def _for_tagger(cls, options: TrainingOptions, new_heads: bool, texts: int) -> "Recipe":
        """Nothing in it is pretrained, so it takes more epochs and far larger steps."""
        epochs = min(max(round(40 * (1000 / texts) ** 0.5), 2), 60)
        rate = options.learning_rate or (5e-3 if new_heads else 1e-3)
        return cls(options.num_epochs or epochs, options.batch_size or (32 if texts > 4000 else 16), rate, rate)


def rate_factor(step: int, steps: int, warm_up: float = WARM_UP) -> float:
    """The share of the peak learning rate at a step, counted from 0: a linear warm-up, then a linear decay."""
    rising = max(round(warm_up * steps), 1)
    return min((step + 1) / rising, (steps - step) / max(steps - rising, 1))
