import math

import pytest

from uie.bulk.uncertainty import FLOOR, uncertainty
from uie.core.document import Span
from uie.core.schema import Schema
from uie.prediction.interface import Candidate
from uie.prediction.walk import walk


class Literal:
    """Reads a text such as "0.9 0.4 / 0.6" as the strengths of its candidates, level by level."""

    def read(self, texts):
        self.texts = texts
        return self

    def answer(self, questions, floor):
        return [[one for one in self.candidates(question) if one.strength > floor] for question in questions]

    def candidates(self, question):
        text = self.texts[question.text]
        for at, word in enumerate(f"{text}/".split("/")[len(question.path) - 1].split()):
            yield Candidate(Span.of(text, at, at + 1, question.node.label), float(word))


def score(text, top=0.5, child=0.5):
    def threshold(path):
        return child if path[1:] else top

    (extraction,) = walk(Literal(), [text], Schema.parse({"person": "employer"}), threshold, FLOOR)
    return uncertainty(extraction, threshold)


def test_texts_rank_by_their_near_misses_and_near_refusals():
    texts = ["", "0.99 0.99 0.99", "0.1", "0.8", "0.45", "0.45 0.55", "0.45 0.55 / 0.5"]
    scores = list(map(score, texts))
    assert scores == sorted(set(scores))


def test_doubt_peaks_at_the_threshold_of_each_label():
    assert score("0.8", top=0.8) > score("0.5", top=0.8)
    assert score("1 / 0.2", child=0.2) == pytest.approx(1)


@pytest.mark.parametrize("threshold", [0, 0.5, 1])
def test_certain_answers_add_nothing_at_any_threshold(threshold):
    assert score(f"0.7 1 {math.nextafter(1, 2)} inf", top=threshold) == score("0.7", top=threshold) > 0
