"""The best graph of a lattice, by beam search, and how sure it is of each candidate."""

import math

from uie.checkpoints.learnt_graph import LearntGraph
from uie.prediction.graph_patterns import Lattice, place

BEAM = 8
_JOINT_SHARE = 0.5
_IMPOSSIBLE = -1e4  # finite, so that sums and differences stay numbers

Ties = list[dict[int, float]]  # for each candidate, what a graph gains by having it together with another


def probabilities(lattice: Lattice, graph: LearntGraph) -> list[float]:
    """For each candidate, from the margin between the best graph with it and the same graph without it."""
    own, ties = scores(lattice, graph)
    chosen = best_graph(own, ties)
    margins = [_margin(number, own, ties, chosen) for number in range(len(own))]
    if graph.symmetric:
        ends = [(place(parent or span), span.label, place(span)) for parent, span in lattice.links]
        by_ends = dict(zip(ends, margins, strict=True))
        margins = [
            (margin + by_ends.get(key[::-1], margin)) / 2 if key[1] in graph.symmetric else margin
            for key, margin in zip(ends, margins, strict=True)
        ]
    return [math.exp(min(margin, 0)) / (1 + math.exp(-abs(margin))) for margin in margins]


def scores(lattice: Lattice, graph: LearntGraph) -> tuple[list[float], Ties]:
    """What each candidate adds to a graph's score by itself, and with each other one.

    Of a pair's weight, one share counts when the graph has both. The rest counts for each as far as the network
    believes the other, so that two weak candidates cannot carry each other in.
    """
    weight, forbidden = graph.weights.get, graph.forbidden
    own = lattice.logits
    for number, amounts in enumerate(lattice.alone):
        for pattern, amount in amounts:
            own[number] += _IMPOSSIBLE if pattern in forbidden else weight(pattern, 0) * amount
    ties: Ties = [{} for _ in own]
    for later, earlier, pattern in lattice.paired:
        whole = weight(pattern, 0) + weight(pattern[:1], 0)
        joint = _IMPOSSIBLE if pattern in forbidden else _JOINT_SHARE * whole
        for one, other in ((later, earlier), (earlier, later)):
            own[one] += (1 - _JOINT_SHARE) * whole * lattice.links[other].span.probability
            ties[one][other] = ties[one].get(other, 0) + joint
    return own, ties


def best_graph(own: list[float], ties: Ties) -> int:
    """The chosen candidates, as the bits of a number. No single change improves it."""
    beam = [(0.0, 0)]
    for number, score in enumerate(own):
        bit = 1 << number
        if sum(map(abs, ties[number].values())) > abs(score):
            beam += [(total + _margin(number, own, ties, chosen), chosen | bit) for total, chosen in beam]
            beam = sorted(beam, reverse=True)[:BEAM]
        elif score > 0:  # and nothing else can outweigh that
            beam = [(total + _margin(number, own, ties, chosen), chosen | bit) for total, chosen in beam]
    chosen, before = max(beam)[1], None
    while chosen != before:  # the beam may have dropped what a later candidate makes worth having
        before = chosen
        for number in range(len(own)):
            margin = _margin(number, own, ties, chosen)
            if abs(margin) > 1e-9 and (margin > 0) != chosen >> number & 1:
                chosen ^= 1 << number
    return chosen


def _margin(number: int, own: list[float], ties: Ties, chosen: int) -> float:
    margin = own[number]
    for other, tie in ties[number].items():
        if chosen >> other & 1:
            margin += tie
    return margin
