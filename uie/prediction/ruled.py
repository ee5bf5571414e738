"""A model with rules in front of it."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

import numpy as np

from uie.core.document import Span
from uie.core.rules import Rule
from uie.core.schema import Schema
from uie.core.tokens import Tokenizer, Tokens
from uie.core.windows import Windowing
from uie.prediction.interface import Architecture, Candidate, Question, Reading
from uie.prediction.matching import find

_CERTAIN = 2.0  # above every threshold
_LONGEST_SENTENCE = 1000  # in characters; it keeps a text with no full stop from pairing everything with everything
_BY_SENTENCE = Windowing(_LONGEST_SENTENCE, split_sentence=True, needs_parent=True)
_START = attrgetter("start")


class RuledArchitecture:
    def __init__(self, model: Architecture, tokenizer: Tokenizer) -> None:
        self.model = model
        self.tokenizer = tokenizer

    def check(self, schema: Schema) -> None:
        self.model.check(schema)

    def read(self, texts: Sequence[str]) -> "RuledReading":
        return RuledReading(self, texts)


class RuledReading:
    def __init__(self, ruled: RuledArchitecture, texts: Sequence[str]) -> None:
        self._ruled = ruled
        self._texts = texts
        self._matches: dict[tuple[int, int], list[Span]] = {}  # by text and node
        self._tokens: dict[int, Tokens] = {}

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        matches = [self._matched(question) for question in questions]
        numbers = [number for number, question in enumerate(questions) if self._is_for_model(question)]
        asked = [questions[number] for number in numbers]
        answers = dict(zip(numbers, self._reading.answer(asked, floor), strict=True)) if asked else {}
        return [_merged(spans, answers.get(number, [])) for number, spans in enumerate(matches)]

    @cached_property
    def _reading(self) -> Reading:
        return self._ruled.model.read(self._texts)

    def _matched(self, question: Question) -> list[Span]:
        node, parent = question.node, question.parent
        if not (node.rule and node.rule.finds_spans):
            return []
        if (key := (question.text, id(node))) not in self._matches:
            self._matches[key] = find(node.rule, node.label, self._texts[question.text])
        spans = self._matches[key]
        if parent is None or not spans:
            return spans
        near = self._near(node.rule, self._texts[question.text], parent)
        spans = spans[bisect_left(spans, near.start, key=_START) : bisect_left(spans, near.stop, key=_START)]
        return [span for span in spans if (span.start, span.end) != (parent.start, parent.end)]

    def _near(self, rule: Rule, text: str, parent: Span) -> range:
        if rule.reach is not None:
            return range(parent.start - rule.reach, parent.end + rule.reach)
        starts, ends = self._characters[0][: len(text)], self._characters[1][: len(text)]
        passages = _BY_SENTENCE.passages(Tokens(text, starts, starts, ends), _LONGEST_SENTENCE, parent)
        return range(passages[0][0].own.start, passages[-1][-1].own.stop)

    @cached_property
    def _characters(self) -> tuple[np.ndarray, np.ndarray]:
        """Starts and ends that make each character a token, so that a rule's answers depend on no model."""
        edges = np.arange(max(map(len, self._texts)) + 1)
        return edges[:-1], edges[1:]

    def _is_for_model(self, question: Question) -> bool:
        text, _, parent = question
        if not (question.node.asks_model and parent and parent.by_rule):
            return question.node.asks_model
        if text not in self._tokens:
            self._tokens[text] = self._ruled.tokenizer.encode(self._texts[text])
        return bool(self._tokens[text].covering(parent.start, parent.end))  # a model cannot see a span of no tokens


def _merged(spans: list[Span], candidates: list[Candidate]) -> list[Candidate]:
    """The model's answer gives way to a rule's that it overlaps."""
    if not spans:
        return candidates

    def is_free(answer: object) -> bool:
        assert isinstance(answer, Span)
        before = bisect_left(spans, answer.end, key=_START)
        return not before or spans[before - 1].end <= answer.start

    return [Candidate(span, _CERTAIN) for span in spans] + [one for one in candidates if is_free(one.answer)]
