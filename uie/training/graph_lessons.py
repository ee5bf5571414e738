"""What a finished model makes of labelled texts, kept so that graphs can be fitted and tried with no further pass."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uie.core.answers import answered_questions
from uie.core.document import Document, Span
from uie.core.schema import Schema
from uie.core.tokens import Tokenizer
from uie.prediction.graph_decoding import CHOSEN
from uie.prediction.graph_lattices import Divider, lattices
from uie.prediction.graph_patterns import Entities, Lattice, Place, place
from uie.prediction.interface import Candidate, Question
from uie.prediction.walk import Extraction
from uie.training.graph_ranking import Lesson

_HIDDEN_SHARE = 0.15
_BLANK = "▒"  # to a tokenizer, an unknown word
_DEAREST_MISS = 3.0
_DEARER_BELOW = 1.2  # links are marked under right parents only, where their F1 is higher than it is end to end

_Slot = tuple[int, tuple[Place, str] | None, str]  # a depth, a parent's place and label, and the label asked for


class Replay:
    """An architecture that gives the candidates of these extractions again."""

    def __init__(self, extractions: Sequence[Extraction]) -> None:
        self._candidates = {
            (extraction.text, inquiry.question.parent, inquiry.question.node.source): inquiry.candidates
            for extraction in extractions
            for inquiry in extraction.inquiries()
        }

    def check(self, schema: Schema) -> None:
        pass

    def read(self, texts: Sequence[str]) -> "Replay":
        self._texts = texts
        return self

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        found = (self._candidates.get((self._texts[it.text], it.parent, it.node.source), ()) for it in questions)
        return [[one for one in candidates if one.strength > floor] for candidates in found]


def hidden(text: str, tokenizer: Tokenizer, random: np.random.Generator) -> str:
    """With some words blanked out, so that a model which knows the text by heart errs as it would on a new one."""
    tokens, characters = tokenizer.encode(text), list(text)
    chosen = random.random(len(tokens)) < _HIDDEN_SHARE
    for start, end in zip(tokens.starts[chosen].tolist(), tokens.ends[chosen].tolist(), strict=True):
        characters[start:end] = _BLANK * (end - start)
    return "".join(characters)


class Marked(NamedTuple):
    """One text's lattices, each with which of its candidates are right."""

    lattices: list[tuple[Lattice, list[bool | None]]]
    gold: Counter[bool]  # how many right answers the model was asked for; True counts those at the top level

    @classmethod
    def of(
        cls, document: Document, extraction: Extraction, scored: Schema, divider: Divider, symmetric: frozenset[str]
    ) -> "Marked":
        """Spans are compared by place, since the text that was read may have hidden words."""
        gold: dict[_Slot, set[Place]] = defaultdict(set)
        for path, parent, spans, _ in answered_questions(document, scored):
            asked_about = parent and replace(parent, label=path[-2].label)  # the data names it by its entity label
            gold[_slot(len(path), asked_about, path[-1].label)].update(map(place, spans))
        marked = cls([], Counter())
        levels: dict[int, dict[Span | None, list[Span]]] = defaultdict(lambda: defaultdict(list))
        for inquiry in extraction.inquiries():
            _, path, parent = inquiry.question
            right = gold.get(_slot(len(path), parent, path[-1].label))
            if not path[-1].options and (parent is None or parent.probability > CHOSEN or right is not None):
                levels[len(path)][parent] += (it.answer for it in inquiry.candidates if isinstance(it.answer, Span))
                marked.gold[parent is None] += len(right or ())
        entities, cuts = Entities(it for it in levels[1][None] if it.probability > CHOSEN), divider.cuts(document.text)
        for depth, found in levels.items():
            for lattice in lattices(found, cuts, entities, symmetric):
                answers = ((gold.get(_slot(depth, parent, span.label)), span) for parent, span in lattice.links)
                marked.lattices.append((lattice, [None if it is None else place(span) in it for it, span in answers]))
        return marked

    def lessons(self, costs: dict[bool, float]) -> list[Lesson]:
        return [Lesson(lattice, right, costs[lattice.links[0].parent is None]) for lattice, right in self.lattices]

    def locally_chosen(self) -> Iterator[tuple[bool, bool]]:
        """For each answer of local decoding under a right parent, whether it is at the top level, and right."""
        for lattice, right in self.lattices:
            for (parent, span), is_right in zip(lattice.links, right, strict=True):
                if is_right is not None and span.probability > CHOSEN:
                    yield parent is None, is_right


def miss_costs(texts: Sequence[Marked]) -> dict[bool, float]:
    """At the top level and below it. An answer raises F1 when its chance of being right is above half of that F1."""
    chosen = Counter(outcome for text in texts for outcome in text.locally_chosen())
    costs = {}
    for top in (True, False):
        total = sum(text.gold[top] for text in texts) + chosen[top, True] + chosen[top, False]
        cost = total / chosen[top, True] - 1 if chosen[top, True] else 1.0
        costs[top] = min(cost if top else _DEARER_BELOW * cost, _DEAREST_MISS)
    return costs


def _slot(depth: int, parent: Span | None, label: str) -> _Slot:
    return depth, (place(parent), parent.label) if parent else None, label
