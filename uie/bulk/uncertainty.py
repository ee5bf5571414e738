"""How much a text is worth labelling: the sum of the model's doubts about it."""

from uie.prediction.walk import Extraction, Thresholds

FLOOR = 0.05  # candidates that were turned down count too


def uncertainty(extraction: Extraction, threshold: Thresholds) -> float:
    """Higher for a text that is more worth labelling next. The extraction must hold candidates down to `FLOOR`."""
    return sum(
        _doubt(candidate.strength, threshold(inquiry.question.path))
        for inquiry in extraction.inquiries()
        for candidate in inquiry.candidates
    )


def _doubt(strength: float, threshold: float) -> float:
    """1 at the threshold, and 0 for a candidate that is surely right, as a rule's is, or surely wrong."""
    if not 0 < strength < 1:
        return 0.0
    return (1 - strength) / (1 - threshold) if strength > threshold else strength / threshold
