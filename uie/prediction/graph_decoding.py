"""Graph decoding, as a layer over any architecture that knows its labels. It costs no pass of its own.

Each level of the trained schema is decoded whole, given the levels above it, and a question takes its part of that.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from uie.checkpoints.learnt_graph import LearntGraph
from uie.core.document import Choice, Span
from uie.core.schema import Node, Schema
from uie.prediction.graph_lattices import Divider, Found, lattices
from uie.prediction.graph_patterns import LEAST_PROBABILITY, Entities
from uie.prediction.graph_search import probabilities
from uie.prediction.interface import Architecture, Candidate, Question, by_parent, fitting

CHOSEN = 0.5  # the best graph has the candidates above this

_Answers = dict[str, dict[Span | Choice, Candidate]]  # by label, by answer


class GraphArchitecture:
    def __init__(self, local: Architecture, trained: Schema, graph: LearntGraph, divider: Divider) -> None:
        self.local = local
        self.graph = graph
        self.divider = divider
        self.paths: dict[str | None, dict[str, tuple[Node, ...]]] = defaultdict(dict)  # by the parent's label
        for path in trained.walk():
            self.paths[path[-2].label if path[:-1] else None].setdefault(path[-1].source, path)

    def check(self, schema: Schema) -> None:
        self.local.check(schema)

    def read(self, texts: Sequence[str]) -> "GraphReading":
        return GraphReading(self, texts)


@dataclass
class _Level:
    """Some parents of one text, decoded together."""

    floor: float
    answers: dict[Span | None, _Answers]  # by parent
    chosen: dict[Span, None] = field(default_factory=dict)  # with the network's probabilities, as in fitting


class GraphReading:
    def __init__(self, model: GraphArchitecture, texts: Sequence[str]) -> None:
        self._model = model
        self._reading = model.local.read(texts)
        self._cuts = [model.divider.cuts(text) for text in texts]
        self._levels: dict[tuple[int, int], _Level] = {}  # by text and depth
        self._entities: dict[int, Entities] = defaultdict(lambda: Entities(()))

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        runs = by_parent(questions)
        keys = [(text, len(run[0].path)) for (text, _), run in runs]
        self._reach(dict.fromkeys(keys), min(floor, LEAST_PROBABILITY))
        known = [self._levels[key].answers.get(parent) for ((_, parent), _), key in zip(runs, keys, strict=True)]
        # A parent that the graph left out, such as a rule's, is decoded by itself and changes no other answer.
        outside = dict.fromkeys(focus for (focus, _), answers in zip(runs, known, strict=True) if answers is None)
        levels = self._decode([(text, [parent]) for text, parent in outside], min(floor, LEAST_PROBABILITY))
        alone = {focus: level.answers[focus[1]] for focus, level in zip(outside, levels, strict=True)}
        return [
            _asked(question, alone[focus] if answers is None else answers, floor)
            for (focus, run), answers in zip(runs, known, strict=True)
            for question in run
        ]

    def _reach(self, keys: Iterable[tuple[int, int]], floor: float) -> None:
        """Decode these levels, and first those above them."""
        wanted = [key for key in keys if key not in self._levels or self._levels[key].floor > floor]
        if not wanted:
            return
        self._reach(dict.fromkeys((text, depth - 1) for text, depth in wanted if depth > 1), LEAST_PROBABILITY)
        groups = [(text, self._parents(text, depth)) for text, depth in wanted]
        for (text, depth), level in zip(wanted, self._decode(groups, floor), strict=True):
            self._levels[text, depth] = level
            if depth == 1:
                self._entities[text] = Entities(level.chosen)

    def _parents(self, text: int, depth: int) -> Sequence[Span | None]:
        if depth == 1:
            return [None]
        return [span for span in self._levels[text, depth - 1].chosen if span.label in self._model.paths]

    def _decode(self, groups: Sequence[tuple[int, Sequence[Span | None]]], floor: float) -> list[_Level]:
        levels = [_Level(floor, {parent: defaultdict(dict) for parent in parents}) for _, parents in groups]
        asked = [
            (Question(text, path, parent), answers)
            for (text, _), level in zip(groups, levels, strict=True)
            for parent, answers in level.answers.items()
            for path in self._model.paths.get(parent.label if parent else None, {}).values()
        ]
        replies = self._reading.answer([question for question, _ in asked], floor) if asked else []
        for (question, answers), candidates in zip(asked, replies, strict=True):
            for candidate in candidates:
                answers[question.node.label][candidate.answer] = candidate
        for (text, _), level in zip(groups, levels, strict=True):
            self._rescore(text, level)
        return levels

    def _rescore(self, text: int, level: _Level) -> None:
        graph = self._model.graph
        found: Found = {
            parent: [answer for answers in by_label.values() for answer in answers if isinstance(answer, Span)]
            for parent, by_label in level.answers.items()
        }
        for lattice in lattices(found, self._cuts[text], self._entities[text], graph.symmetric):
            for (parent, span), probability in zip(lattice.links, probabilities(lattice, graph), strict=True):
                rescored = Span(span.start, span.end, span.text, span.label, probability)
                level.answers[parent][span.label][span] = Candidate(rescored, probability)
                if probability > CHOSEN:
                    level.chosen[span] = None


def _asked(question: Question, answers: _Answers, floor: float) -> list[Candidate]:
    node, parent = question.node, question.parent
    if node.label not in answers:
        return []
    candidates = fitting(node, (one for one in answers[node.label].values() if one.strength > floor))
    return [
        one._replace(answer=replace(one.answer, subject=parent)) if isinstance(one.answer, Choice) else one
        for one in candidates
    ]
