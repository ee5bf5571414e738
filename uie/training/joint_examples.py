"""Documents as the joint model learns them: windows of tokens, with the answers under each parent."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from uie.core.answers import answered_questions
from uie.core.document import Document
from uie.core.schema import Schema
from uie.core.stretches import Stretch
from uie.core.tokens import Tokens
from uie.core.windows import cut

SURE = 0.5  # a teacher's answer below this probability is a doubt: it is learnt as such, and is no parent
Answer = TypeVar("Answer")


class Mention(NamedTuple):
    """A label, and a first and last token."""

    label: str
    first: int
    last: int

    def shifted(self, by: int) -> "Mention":
        return Mention(self.label, self.first + by, self.last + by)


@dataclass
class Answers:
    """Each with its probability: 1 for gold, and less for a teacher's soft labels."""

    spans: dict[Mention, float] = field(default_factory=dict)
    options: dict[tuple[str, str], float] = field(default_factory=dict)


Gold = dict[Mention | None, Answers]  # by parent; None is the top level


class Example(NamedTuple):
    """Tokens are counted in the row, whose first is [CLS]. An answer may reach beyond the row; a parent does not."""

    stretch: Stretch
    gold: Gold


def token_gold(document: Document, schema: Schema, tokens: Tokens) -> Gold:
    gold: Gold = defaultdict(Answers)
    for path, parent, spans, choices in answered_questions(document, schema):
        under = parent and tokens.covering(parent.start, parent.end)
        if parent and (not under or parent.probability <= SURE):  # it holds no token, or was never asked about
            continue
        answers = gold[Mention(path[-2].label, under[0], under[-1]) if under else None]
        for span in spans:
            if place := tokens.covering(span.start, span.end):
                answers.spans[Mention(path[-1].label, place[0], place[-1])] = span.probability
        answers.options.update(((path[-1].label, choice.option), choice.probability) for choice in choices)
    return gold


def windowed(tokens: Tokens, gold: Gold, room: int) -> list[Example]:
    reads = [window.read for window in cut(range(len(tokens)), room)] if len(tokens) else []
    starts, stops = [read.start for read in reads], [read.stop for read in reads]
    examples = [Example(Stretch(tokens, read), {}) for read in reads]
    for parent, answers in gold.items():
        holding = range(bisect(stops, parent.last), bisect(starts, parent.first)) if parent else range(len(reads))
        shown = {number: Answers(options=answers.options) for number in holding}
        for span, probability in answers.spans.items():
            for number in shown.keys() & range(bisect(stops, span.first), bisect(starts, span.last)):
                shown[number].spans[span.shifted(1 - starts[number])] = probability
        for number, visible in shown.items():
            examples[number].gold[parent and parent.shifted(1 - starts[number])] = visible
    return examples


def overlapping_labels(siblings: Iterable[Answers]) -> frozenset[tuple[str, ...]]:
    """The sorted pairs of labels whose spans ever overlap under one parent."""
    pairs: set[tuple[str, ...]] = set()
    for answers in siblings:
        open_spans: list[Mention] = []
        for span in sorted(_sure(answers.spans), key=lambda span: span.first):
            open_spans = [earlier for earlier in open_spans if earlier.last >= span.first]
            pairs.update(tuple(sorted((earlier.label, span.label))) for earlier in open_spans)
            open_spans.append(span)
    return frozenset(pairs)


def multi_label_classes(siblings: Iterable[Answers]) -> frozenset[str]:
    """The class labels that ever have two options at once."""
    asked = ([label for label, _ in _sure(answers.options)] for answers in siblings)
    return frozenset(label for labels in asked for label in labels if labels.count(label) > 1)


def _sure(answers: dict[Answer, float]) -> list[Answer]:
    return [answer for answer, probability in answers.items() if probability > SURE]
