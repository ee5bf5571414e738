"""Per-label thresholds, fitted on dev. A label leaves 0.5 only for a gain that chance would rarely give."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from uie.checkpoints.settings import LabelPath
from uie.core.document import Document
from uie.core.schema import Schema
from uie.evaluation.curves import FLOOR, THRESHOLDS, outcomes
from uie.evaluation.evaluate import Evaluation, evaluate
from uie.evaluation.facts import Match
from uie.evaluation.label_paths import label_paths
from uie.prediction.api import DEFAULT_THRESHOLD, UIE

LEAST_GOLD = 30
_STANDARD_ERRORS = 2.0  # taken off a gain, to leave what is sure
_LEAST_GAIN = 0.5  # about what one more right answer is worth
_DEFAULT = int(THRESHOLDS.searchsorted(DEFAULT_THRESHOLD))
_BLUR = np.exp(-0.5 * ((THRESHOLDS[:, None] - THRESHOLDS) / 0.05) ** 2)
_BLUR /= _BLUR.sum(axis=0)


def fit_thresholds(
    model: UIE, documents: Sequence[Document], schema: Schema, match: Match = "offsets", progress: bool = False
) -> dict[LabelPath, float]:
    """Only the labels that leave 0.5. The thresholds that the model already has play no part.

    The schema is fitted from the top down, since a parent's threshold decides what its children are asked about.
    """

    def run(thresholds: dict[LabelPath, float]) -> Evaluation:
        trial = model.with_thresholds(thresholds)
        return evaluate(trial, documents=documents, schema=schema, match=match, floor=FLOOR, progress=progress)

    paths = label_paths(schema)
    parents = {path[:-1] for path in paths}
    fitted: dict[LabelPath, float] = {}
    current = run(fitted)
    for depth in range(1, max(map(len, paths)) + 1):
        proposed = dict(_clear_gains(current, depth))
        if of_parents := {path: proposed.pop(path) for path in parents.intersection(proposed)}:
            # What a parent gains, its children may lose. Only another pass can tell.
            trial = run(of_parents | {path: value for path, value in fitted.items() if path in parents})
            if trial.overall > current.overall:
                current, proposed = trial, proposed | of_parents
        fitted |= proposed
    return dict(sorted(fitted.items()))


def _clear_gains(evaluation: Evaluation, depth: int) -> Iterator[tuple[LabelPath, float]]:
    gold = Counter(fact.slot.path for case in evaluation.cases for fact in set(case.gold))
    trusted = {path for path, count in gold.items() if count >= LEAST_GOLD and len(path) == depth}
    one_class_each = {report.path for report in evaluation.classes if not report.multi_label}
    gains: dict[LabelPath, list[np.ndarray]] = defaultdict(list)
    for case in evaluation.cases:
        of_text: dict[LabelPath, np.ndarray] = {}
        for fact, is_right, returned in outcomes(case):
            if fact.slot.path in trusted:
                # A set of answers raises micro F1 exactly when the share of right ones in it is above half of that F1.
                worth = is_right - evaluation.scores[fact.slot.kind].f1 / 2
                of_text[fact.slot.path] = of_text.get(fact.slot.path, 0) + worth * returned
        for path, worths in of_text.items():
            gains[path].append(worths @ _BLUR - worths[_DEFAULT])
    for path, by_text in gains.items():
        # Where every text has one class, withholding an answer can raise F1 but only lower the accuracy.
        allowed = _DEFAULT + 1 if path in one_class_each else len(THRESHOLDS)
        best = _best_if_clear(np.array(by_text)[:, :allowed])
        if best != _DEFAULT:
            yield path, float(THRESHOLDS[best])


def _best_if_clear(gains: np.ndarray) -> int:
    """`gains` is [texts, thresholds]. The threshold whose gain is the surest, and of equals the nearest to 0.5."""
    sure = gains.sum(axis=0) - _STANDARD_ERRORS * np.sqrt((gains**2).sum(axis=0))
    if sure.max() < _LEAST_GAIN:
        return _DEFAULT
    return int(min(np.flatnonzero(sure >= 0.99 * sure.max()), key=lambda index: abs(index - _DEFAULT)))
