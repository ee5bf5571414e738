"""How much a text is worth labelling: the sum of the model's doubts about it."""

from uie.prediction.interface import Candidate
from uie.prediction.walk import Extraction, Thresholds

FLOOR = 0.05  # candidates that were turned down count too


def uncertainty(extraction: Extraction, threshold: Thresholds) -> float:
    """Higher for a text that is more worth labelling next. The extraction must hold candidates down to `FLOOR`."""
    return sum(
        _doubt(candidate, threshold(inquiry.question.path))
        for inquiry in extraction.inquiries()
        for candidate in inquiry.candidates
    )


def _doubt(candidate: Candidate, threshold: float) -> float:
    """1 at the threshold, and 0 for a candidate that is surely right or surely wrong."""
    strength = candidate.strength
    return (1 - strength) / (1 - threshold) if strength > threshold else strength / threshold if strength else 0.0
