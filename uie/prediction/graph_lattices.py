"""A text's candidates, divided into the lattices that are decoded apart."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from uie.core.document import Span
from uie.core.tokens import Tokenizer
from uie.core.windows import Windowing
from uie.prediction.graph_patterns import (
    LEAST_PROBABILITY,
    Entities,
    Lattice,
    link_lattice,
    overlap,
    place,
    top_lattice,
)

Found = Mapping[Span | None, Sequence[Span]]  # the candidates under each parent of one level; None at the top


@dataclass(frozen=True)
class Divider:
    """Cuts a long text as the model reads it by default, so that each graph is of the size that was learnt from."""

    tokenizer: Tokenizer
    windowing: Windowing

    def cuts(self, text: str) -> list[int]:
        """The offsets at which a new graph begins."""
        tokens = self.tokenizer.encode(text)
        passages = self.windowing.passages(tokens, self.windowing.max_seq_len - 2)
        return [int(tokens.starts[window.own.start]) for passage in passages for window in passage][1:]


def lattices(found: Found, cuts: Sequence[int], entities: Entities, symmetric: frozenset[str]) -> Iterator[Lattice]:
    """A link goes with its parent."""
    tops: dict[int, list[Span]] = defaultdict(list)
    links: dict[int, dict[Span, list[Span]]] = defaultdict(dict)
    for parent, spans in found.items():
        likely = [span for span in dict.fromkeys(spans) if span.probability > LEAST_PROBABILITY]
        if parent:
            links[bisect(cuts, parent.start)][parent] = likely
        else:
            for span in likely:
                tops[bisect(cuts, span.start)].append(span)
    yield from map(top_lattice, tops.values())
    for part in links.values():
        if any(part.values()):
            yield link_lattice(_mirrored(part, symmetric) if symmetric else part, entities)


def _mirrored(found: dict[Span, list[Span]], symmetric: frozenset[str]) -> dict[Span, list[Span]]:
    """Add the way back of each symmetric link that lacks it, as a candidate that the network all but rejected."""
    parents = defaultdict(list)
    for parent in found:
        parents[place(parent)].append(parent)
    mirrored = {parent: list(spans) for parent, spans in found.items()}
    for parent, spans in found.items():
        for span in (span for span in spans if span.label in symmetric):
            back = replace(parent, label=span.label, probability=LEAST_PROBABILITY)
            for other in parents.get(place(span), ()):
                if not any(known.label == back.label and overlap(known, back) for known in mirrored[other]):
                    mirrored[other].append(back)
    return mirrored
