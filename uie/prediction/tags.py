"""Answers from the tagger's CRF heads. One pass gives every level of the schema."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from uie.core.crf import Posterior, count_tags, likely_spans
from uie.core.labels import CHILD, TOP
from uie.core.packing import Arrays, Packing
from uie.core.roles import LEAST_PARTNER, Tagged, count_labels, pair_nearest
from uie.core.tokens import Tokens
from uie.prediction.interface import Candidate
from uie.prediction.joint import Focus, JointArchitecture, JointReading
from uie.prediction.joint_decoding import ByLabel, Pointed

_LEAST_PROBABILITY = 1e-3  # every stretch of tokens is a span with some probability

Link = tuple[Tagged, str, Tagged]


class TagArchitecture(JointArchitecture):
    @cached_property
    def moves(self) -> dict[str, np.ndarray]:
        """The transitions of each head's CRF."""
        labels = {head: count_labels(head, columns) for head, columns in self.table.heads.items() if columns.spans}
        return {
            head: self.engine.run(f"{head}_moves", None, {"tags": np.arange(count_tags(count))})["moves"]
            for head, count in labels.items()
        }

    def read(self, texts: Sequence[str]) -> "TagReading":
        return TagReading(self, self.tokenizer.encode_all(texts))


class TagReading(JointReading):
    def __init__(self, model: TagArchitecture, texts: Sequence[Tokens]) -> None:
        super().__init__(model, texts)
        self._moves = model.moves
        self._read: dict[Tokens, Pointed] = {}
        self._links: dict[float, dict[Tokens, list[Link]]] = {}  # by floor

    def _found(self, foci: Sequence[Focus], floor: float, has_children: bool) -> dict[Focus, ByLabel]:
        unread = (Focus(tokens, None) for tokens, _ in foci if tokens not in self._read)
        for planned in self._rounds(unread):
            self._read.update((one.tokens, one) for one in self._point(planned, ())[1])
        asked = {focus: self._read[focus.tokens] for focus in foci if focus.tokens in self._read}
        head = CHILD if foci[0].parent else TOP
        found: dict[Focus, ByLabel] = {focus: defaultdict(list) for focus in asked}
        if asked and head in self._moves:
            (self._add_objects if head == CHILD else self._add_entities)(found, floor)
        if self._model.table.heads[head].options:
            for focus, (tokens, _, edges, outputs) in asked.items():
                pointed = Pointed(tokens, focus.parent, edges, {"options": outputs[f"{head}_options"]})
                for label, choices in self._model.decoder.classes(pointed, floor).items():
                    found[focus][label] += choices
        return found

    def _outputs(self, graph: str, packing: Packing, inputs: Arrays) -> Arrays:
        outputs = super()._outputs(graph, packing, inputs)
        for head, moves in self._moves.items():
            outputs[f"{head}_tags"] = Posterior(outputs[f"{head}_tags"], moves, packing).steps()
        return outputs

    def _add_entities(self, found: dict[Focus, ByLabel], floor: float) -> None:
        names = list(self._model.table.heads[TOP].spans)
        for tokens, label, (first, last, probability) in self._tagged(TOP, [it.tokens for it in found], floor):
            span = tokens.span(first, last, names[label], probability)
            found[Focus(tokens, None)][span.label].append(Candidate(span, probability))

    def _add_objects(self, found: dict[Focus, ByLabel], floor: float) -> None:
        """A parent has the objects of the role-1 spans that it overlaps."""
        links = self._links.setdefault(floor, {})
        if unlinked := list(dict.fromkeys(tokens for tokens, _ in found if tokens not in links)):
            links |= self._linked(unlinked, floor)
        for (tokens, parent), by_label in found.items():
            assert parent is not None
            place, own = tokens.covering(parent.start, parent.end), links[tokens]
            # Subjects never overlap, so they are in the order of their ends too.
            first = bisect(own, place.start - 1, key=lambda link: link[0].last)
            stop = bisect(own, place.stop - 1, key=lambda link: link[0].first)
            best: dict[tuple[str, int, int], float] = defaultdict(float)
            for subject, label, (start, last, probability) in own[first:stop]:
                best[label, start, last] = max(best[label, start, last], min(subject.probability, probability))
            for (label, start, last), probability in best.items():
                if probability > floor:
                    by_label[label].append(Candidate(tokens.span(start, last, label, probability), probability))

    def _linked(self, texts: Sequence[Tokens], floor: float) -> dict[Tokens, list[Link]]:
        names = list(self._model.table.heads[CHILD].spans)
        roles: dict[tuple[Tokens, int, int], tuple[list[Tagged], list[Tagged]]] = defaultdict(lambda: ([], []))
        for tokens, label, span in self._tagged(CHILD, texts, min(floor, LEAST_PARTNER)):
            passage = bisect(self._read[tokens].edges, span.first)
            roles[tokens, passage, label // 2][label % 2].append(span)
        reach = self._model.windowing.usable(self._model.windowing.max_seq_len - 2)  # no window saw two further apart
        links: dict[Tokens, list[Link]] = {tokens: [] for tokens in texts}
        for (tokens, _, column), spans in roles.items():
            links[tokens] += ((subject, names[column], target) for subject, target in pair_nearest(*spans, reach))
        return {tokens: sorted(own) for tokens, own in links.items()}

    def _tagged(self, head: str, texts: Sequence[Tokens], floor: float) -> Iterator[tuple[Tokens, int, Tagged]]:
        """Each span with its text and the CRF's label. Of two that overlap, the likelier stays."""
        read = [self._read[tokens] for tokens in texts]
        steps = np.concatenate([one.outputs[f"{head}_tags"] for one in read])
        owners, segments, shifts = Pointed.layout(read)
        spans = likely_spans(steps, segments, max(floor, _LEAST_PROBABILITY))
        order = np.argsort(-spans.probabilities, kind="stable")
        taken = bytearray(len(steps))
        columns = (*spans, owners[spans.firsts], shifts[owners[spans.firsts]])
        for label, first, last, probability, owner, shift in zip(*(it[order].tolist() for it in columns), strict=True):
            if not any(taken[first : last + 1]):
                taken[first : last + 1] = b"\1" * (last + 1 - first)
                yield texts[owner], label, Tagged(first + shift, last + shift, probability)
