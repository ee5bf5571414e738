"""The CRF against a plain count over every sequence of tags."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from uie.core.crf import BEGIN, END, SINGLE, Posterior, allowed, count_tags, likely_spans
from uie.core.packing import Packing
from uie.core.roles import Tagged, pair_nearest

TAGS = count_tags(2)


def sequences(logits, transitions):
    """Each valid sequence for one row, with its weight."""
    for inner in product(range(TAGS), repeat=len(logits) - 2):
        path = (0, *inner, 0)
        if all(allowed(TAGS)[move] for move in pairwise(path)):
            emitted = sum(logits[place, tag] for place, tag in enumerate(inner, 1))
            yield path, np.exp(emitted + sum(transitions[move] for move in pairwise(path)))


def spans_of(path):
    for place, tag in enumerate(path):
        label, kind = divmod(tag - 1, 4)
        if tag and kind in (BEGIN, SINGLE):
            first = place
        if tag and kind in (END, SINGLE):
            yield label, first, place


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_of_unequal_rows_equals_the_count(seed):
    random, packing = np.random.default_rng(seed), Packing([5, 3, 6])
    logits, transitions = (random.normal(0, 1.5, (rows, TAGS)).astype("f") for rows in (14, TAGS))
    marginals, moves, spans, log_total = np.zeros_like(logits), np.zeros_like(transitions), Counter(), 0
    for start, row in zip(packing.starts, packing.split(logits), strict=True):
        weights = dict(sequences(row, transitions))
        total = sum(weights.values())
        log_total += np.log(total)
        for path, weight in weights.items():
            marginals[start + np.arange(len(path)), path] += weight / total
            np.add.at(moves, (path[:-1], path[1:]), weight / total)
            spans.update(
                {(label, start + first, start + last): weight / total for label, first, last in spans_of(path)}
            )

    posterior = Posterior(logits, transitions, packing)
    assert posterior.log_partition() == pytest.approx(log_total, abs=1e-3)
    assert posterior.marginals() == pytest.approx(marginals, abs=1e-4)
    assert posterior.transition_counts() == pytest.approx(moves, abs=1e-4)
    found = likely_spans(posterior.steps(), packing.rows, 0.02)
    assert {tuple(span[:3]): span[3] for span in zip(*found, strict=True)} == pytest.approx(
        {span: share for span, share in spans.items() if share > 0.02}, abs=1e-4
    )


def test_extreme_logits_over_a_long_row_stay_finite():
    logits = np.random.default_rng(0).normal(0, 200, (3000, TAGS)).astype("f")
    posterior = Posterior(logits, np.zeros((TAGS, TAGS), "f"), Packing([2995, 5]))
    assert posterior.marginals().sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert np.isfinite(posterior.steps()).all()


def test_each_role_takes_its_nearest_likely_partner():
    left, right, doubted = Tagged(0, 1, 0.9), Tagged(10, 10, 0.9), Tagged(4, 4, 0.1)
    first, second, third = Tagged(3, 3, 0.9), Tagged(5, 5, 0.9), Tagged(8, 8, 0.9)
    assert pair_nearest([right, doubted, left], [first, second, third], reach=5) == {
        (left, first),
        (left, second),
        (right, third),
        (doubted, first),
    }
    assert pair_nearest([left], [first, second, third], reach=4) == {(left, first), (left, second)}
