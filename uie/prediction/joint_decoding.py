"""From a joint head's logits to candidates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from uie.checkpoints.settings import Settings
from uie.core.cascade import PROPOSAL_LOGIT, propose
from uie.core.document import Choice, Span
from uie.core.labels import LabelTable
from uie.core.packing import Arrays
from uie.core.pointers import sigmoid
from uie.core.tokens import Tokens
from uie.engine.session import Engine
from uie.prediction.interface import Candidate

ByLabel = dict[str, list[Candidate]]


class Pointed(NamedTuple):
    """A head's outputs for the tokens from `edges[0]` up to `edges[-1]`. No span crosses one of the edges."""

    tokens: Tokens
    parent: Span | None
    edges: list[int]
    outputs: Arrays

    @property
    def parent_label(self) -> str | None:
        return self.parent.label if self.parent else None

    @staticmethod
    def layout(pointed: Sequence["Pointed"]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """With their tokens end to end: each token's owner and segment, and what shifts an owner's to their text."""
        sizes = np.array([one.edges[-1] - one.edges[0] for one in pointed])
        passages = [stop - start for one in pointed for start, stop in pairwise(one.edges)]
        shifts = np.array([one.edges[0] for one in pointed]) - (np.cumsum(sizes) - sizes)
        return np.repeat(np.arange(len(sizes)), sizes), np.repeat(np.arange(len(passages)), passages), shifts


class Decoder:
    def __init__(self, engine: Engine, settings: Settings, table: LabelTable, longest: int) -> None:
        self._engine = engine
        self._settings = settings
        self._table = table
        self._longest = longest
        self._classes = {parent: columns.questions() for parent, columns in table.asked.items()}

    def decode(self, head: str, pointed: Sequence[Pointed], floor: float) -> list[ByLabel]:
        """For each text or parent, the candidates by label."""
        found: list[ByLabel] = [defaultdict(list) for _ in pointed]
        if self._table.heads[head].spans:
            for number, span in self._spans(head, pointed, floor):
                found[number][span.label].append(Candidate(span, span.probability))
        if self._table.heads[head].options:
            for own, one in zip(found, pointed, strict=True):
                for label, choices in self.classes(one, floor).items():
                    own[label] += choices
        return found

    def classes(self, pointed: Pointed, floor: float) -> ByLabel:
        return {
            label: [it for it in self._choices(pointed, label, options, floor) if it.strength > floor]
            for label, options in self._classes[pointed.parent_label].items()
        }

    def _spans(self, head: str, pointed: Sequence[Pointed], floor: float) -> Iterator[tuple[int, Span]]:
        """Where two spans overlap and their labels never did in training, the likelier one stays."""
        names = list(self._table.heads[head].spans)
        joined = {
            name: np.concatenate([one.outputs[name] for one in pointed]) for name in ("pointers", "first", "last")
        }
        pointers = joined["pointers"].reshape(-1, len(names), 3)
        owners, segments, shifts = Pointed.layout(pointed)
        asked = np.zeros((len(pointed), len(names)), dtype=bool)
        for own, one in zip(asked, pointed, strict=True):
            own[list(self._table.asked[one.parent_label].spans.values())] = True
        likely = (pointers > PROPOSAL_LOGIT) & asked[owners, :, None]
        spans = propose(likely, segments, self._longest)
        if not len(spans.labels):
            return
        inputs = {"edges": joined["first"][spans.firsts] + joined["last"][spans.lasts], "widths": spans.widths()}
        verdicts = self._engine.run(f"{head}_pairs", None, inputs)["verdict"]
        logits = pointers.reshape(-1)[spans.weakest(pointers)] + verdicts[np.arange(len(verdicts)), spans.labels]
        probabilities = sigmoid(logits)
        taken: dict[int, set[str]] = defaultdict(set)  # the labels of the spans kept at each token
        for index in np.argsort(-logits, kind="stable")[: (probabilities > floor).sum()].tolist():
            label, first, last = names[spans.labels[index]], int(spans.firsts[index]), int(spans.lasts[index])
            rivals = set().union(*(taken[token] for token in range(first, last + 1)))
            if all(tuple(sorted((label, rival))) in self._settings.overlapping for rival in rivals):
                for token in range(first, last + 1):
                    taken[token].add(label)
                owner = int(owners[first])
                shift = int(shifts[owner])
                yield owner, pointed[owner].tokens.span(first + shift, last + shift, label, float(probabilities[index]))

    def _choices(self, pointed: Pointed, label: str, options: dict[str, int], floor: float) -> Iterator[Candidate]:
        tokens, parent, edges, outputs = pointed
        values = outputs["options"]
        if parent is not None:
            place = tokens.covering(parent.start, parent.end)
            values = values[max(place.start - edges[0], 0) : place.stop - edges[0]]
        logits = values.mean(axis=0)[list(options.values())]
        if label in self._settings.multi_label:
            for name, probability in zip(options, sigmoid(logits).tolist(), strict=True):
                yield Candidate(Choice(name, parent, label, probability), probability)
            return
        # 0 is the logit of "none". Up to a threshold of 0.5 it is enough that there is an answer at all.
        shares = dict(zip(options, np.exp(logits - np.logaddexp.reduce(logits, initial=0)).tolist(), strict=True))
        best = max(shares, key=shares.__getitem__)
        strength = max(shares[best], min(sum(shares.values()), 0.501))
        others = tuple((name, share) for name, share in shares.items() if name != best and share > floor)
        yield Candidate(Choice(best, parent, label, shares[best]), strength, runners_up=others)
