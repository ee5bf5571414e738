"""Answers from the joint model. It always decodes all that it was trained on, so asking for less changes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from uie.checkpoints.settings import Settings
from uie.core.cascade import Parent, parent_inputs
from uie.core.document import Span
from uie.core.errors import UIEError
from uie.core.labels import CHILD, TOP
from uie.core.packing import Arrays, Packing, length_sorted_batches
from uie.core.schema import Schema
from uie.core.stretches import Stretch, text_inputs
from uie.core.tokens import Tokenizer, Tokens
from uie.core.windows import Passage, Window, Windowing
from uie.engine.session import Engine
from uie.prediction.interface import Batching, Candidate, Question, by_parent, fitting
from uie.prediction.joint_decoding import ByLabel, Decoder, Pointed

_CARRIED = ("features", "states")  # from the text pass to the parent pass
_ROUND_TOKENS = 1 << 15  # parents are run and decoded in rounds of this size, which bounds their memory


class JointArchitecture:
    def __init__(
        self, engine: Engine, tokenizer: Tokenizer, windowing: Windowing, batching: Batching, settings: Settings
    ) -> None:
        if windowing.reach:
            raise UIEError("This model sees a parent only within one window. In place of reach, raise max_seq_len.")
        self.engine = engine
        self.tokenizer = tokenizer
        self.windowing = windowing
        self.batching = batching
        self.table = settings.label_table()
        self.decoder = Decoder(engine, settings, self.table, windowing.max_seq_len)

    def check(self, schema: Schema) -> None:
        self.table.check(schema)

    def read(self, texts: Sequence[str]) -> "JointReading":
        return JointReading(self, self.tokenizer.encode_all(texts))


class Focus(NamedTuple):
    """What one pass is about: a text, or a parent in it."""

    tokens: Tokens
    parent: Span | None


_Row = tuple[Focus, Window]


class JointReading:
    def __init__(self, model: JointArchitecture, texts: Sequence[Tokens]) -> None:
        self._model = model
        self._texts = texts
        self._carried: dict[Tokens, Arrays] = {}  # with a row for [CLS], for each token, and for [SEP]

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        """The questions of one call all have a parent, or all have none."""
        if not questions:
            return []
        runs = by_parent(questions)
        foci = [Focus(self._texts[text], parent) for (text, parent), _ in runs]
        found = self._found(foci, floor, any(path[-1].children for _, path, _ in questions))
        return [
            fitting(path[-1], candidates) if (candidates := by_label.get(path[-1].label)) else []
            for by_label, (_, run) in zip((found.get(focus, {}) for focus in foci), runs, strict=True)
            for _, path, _ in run
        ]

    def _found(self, foci: Sequence[Focus], floor: float, has_children: bool) -> dict[Focus, ByLabel]:
        if foci[0].parent:  # a rule may have found it, in a text that nothing was asked about yet
            for planned in self._rounds(Focus(tokens, None) for tokens, _ in foci if not self._carried.get(tokens)):
                self._point(planned, ())
        found: dict[Focus, ByLabel] = {}
        for planned in self._rounds(foci):
            head, pointed = self._point(planned, () if has_children else _CARRIED)
            found.update(zip(planned, self._model.decoder.decode(head, pointed, floor), strict=True))
        return found

    def _rounds(self, foci: Iterable[Focus]) -> Iterator[dict[Focus, list[Passage]]]:
        windowing = self._model.windowing
        planned: dict[Focus, list[Passage]] = {}
        size = 0
        for focus in dict.fromkeys(foci):
            if passages := windowing.passages(focus.tokens, windowing.max_seq_len - 2, focus.parent):
                planned[focus] = passages
                size += passages[-1][-1].own.stop - passages[0][0].own.start
            if size > _ROUND_TOKENS:
                yield planned
                planned, size = {}, 0
        if planned:
            yield planned

    def _point(self, planned: dict[Focus, list[Passage]], unwanted: Sequence[str]) -> tuple[str, list[Pointed]]:
        """Run every window, and join the outputs so that each token has those of the window that owns it."""
        edges = {
            focus: [passage[0].own.start for passage in passages] + [passages[-1][-1].own.stop]
            for focus, passages in planned.items()
        }
        rows = [(focus, window) for focus, passages in planned.items() for passage in passages for window in passage]
        head = CHILD if rows[0][0].parent else TOP
        joined: dict[Focus, Arrays] = {focus: {} for focus in planned}
        for (focus, window), outputs in self._run(head, rows):
            for name in outputs.keys() - unwanted:
                _join(joined[focus], name, range(edges[focus][0], edges[focus][-1]), window, outputs[name])
        pointed = []
        for focus, outputs in joined.items():
            if head == TOP:
                self._carried[focus.tokens] = {name: outputs.pop(name) for name in _CARRIED if name in outputs}
            inner = {name: values[1:-1] for name, values in outputs.items()}
            pointed.append(Pointed(focus.tokens, focus.parent, edges[focus], inner))
        return head, pointed

    def _run(self, head: str, rows: Sequence[_Row]) -> Iterator[tuple[_Row, Arrays]]:
        model = self._model
        lengths = [len(window.read) + 2 for _, window in rows]
        for batch in length_sorted_batches(lengths, model.batching.tokens, model.batching.rows):
            chosen = [rows[number] for number in batch]
            if head == TOP:
                stretches = [Stretch(focus.tokens, window.read) for focus, window in chosen]
                packing, inputs = text_inputs(stretches, model.tokenizer)
            else:
                packing = Packing([lengths[number] for number in batch])
                inputs = self._parent_inputs(packing, chosen)
            found = self._outputs("text" if head == TOP else "parent", packing, inputs)
            for row, *values in zip(chosen, *map(packing.split, found.values()), strict=True):
                yield row, dict(zip(found, values, strict=True))

    def _outputs(self, graph: str, packing: Packing, inputs: Arrays) -> Arrays:
        return self._model.engine.run(graph, packing, inputs)

    def _parent_inputs(self, packing: Packing, rows: Sequence[_Row]) -> Arrays:
        parents = []
        parts: dict[str, list[np.ndarray]] = defaultdict(list)
        for (tokens, span), window in rows:
            assert span is not None
            place, shift = tokens.covering(span.start, span.end), 1 - window.read.start
            parents.append(Parent(self._model.table.parents[span.label], place[0] + shift, place[-1] + shift))
            for name, values in self._carried[tokens].items():
                parts[name] += values[:1], window.of(values[1:]), values[-1:]
        return parent_inputs(packing, parents) | {name: np.concatenate(values) for name, values in parts.items()}


def _join(joined: Arrays, name: str, region: range, window: Window, row: np.ndarray) -> None:
    """Put in what the window owns. Like a row, a joined output begins with [CLS] and ends with [SEP]."""
    if window.own == region:
        joined[name] = row
        return
    if name not in joined:
        joined[name] = np.empty((len(region) + 2, row.shape[1]), row.dtype)
    whole = joined[name]
    whole[1 + window.own.start - region.start : 1 + window.own.stop - region.start] = window.owned(row[1:])
    if window.own.start == region.start:
        whole[0] = row[0]
    if window.own.stop == region.stop:
        whole[-1] = row[-1]
