"""How fast a model reads, from texts in to results out."""

import time
from collections.abc import Sequence
from statistics import median

from uie.prediction.api import UIE

_SECONDS = 3.0


def texts_per_second(model: UIE, texts: Sequence[str]) -> float:
    """A fast model reads all the texts several times, and a slow one an even sample. Smaller ones warm it up."""
    size = 1
    while True:
        sample = texts[:: max(len(texts) // size, 1)]
        taken = seconds(model, sample)
        if taken > _SECONDS / 2 or len(sample) == len(texts):
            break
        size *= 4
    repeats = [seconds(model, sample) for _ in range(min(int(_SECONDS / taken), 5))]
    return len(sample) / median(repeats or [taken])


def seconds(model: UIE, texts: Sequence[str]) -> float:
    started = time.perf_counter()
    model(texts)
    return time.perf_counter() - started
