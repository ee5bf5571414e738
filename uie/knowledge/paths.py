"""The shortest ways between two nodes, within a fixed amount of work."""

from collections.abc import Container, Iterator, Mapping, Sequence

WORK = 2_000_000  # in neighbours looked at
_STEP = 50  # what entering a node costs, in the same unit


class TooMuchWork(Exception):
    """There may be more paths, but finding them would take too long."""


class PathSearch:
    """Nodes are numbers. No path passes through one of the `dead_ends`, or through any node twice."""

    def __init__(self, neighbours: Sequence[Mapping[int, object]], dead_ends: Container[int]) -> None:
        self._neighbours = neighbours
        self._dead_ends = dead_ends
        self._work = WORK

    def between(self, source: int, target: int, max_hops: int) -> Iterator[list[int]]:
        """Shortest first."""
        # All that is near the goal gets listed, so the goal is the end with fewer neighbours.
        backwards = len(self._neighbours[source]) < len(self._neighbours[target])
        start, goal = (target, source) if backwards else (source, target)
        self._within = [{goal}]  # by the most hops to the goal
        for hops in range(1, max_hops + 1) if source != target else ():
            if len(self._within) == hops - 1:
                self._widen()
            for path in self._continued([start], goal, hops):
                yield path[::-1] if backwards else path

    def _widen(self) -> None:
        """This only saves steps, so it is left out where it would take most of the work."""
        inner = self._within[-1]
        rim = [node for node in inner - self._within[-2] if node not in self._dead_ends] if self._within[1:] else inner
        cost = len(inner) + sum(len(self._neighbours[node]) + _STEP // 10 for node in rim)
        if cost < self._work // 2:
            self._work -= cost
            self._within.append(inner.union(*(self._neighbours[node] for node in rim)))

    def _continued(self, path: list[int], goal: int, hops: int) -> Iterator[list[int]]:
        neighbours = self._neighbours[path[-1]]
        if hops == 1:
            if goal in neighbours:
                yield [*path, goal]
            return
        near = self._within[hops - 1] if hops <= len(self._within) else None
        self._spend(len(neighbours) if near is None else min(len(neighbours), len(near)))
        for node in sorted(neighbours if near is None else neighbours.keys() & near):
            self._spend(_STEP)
            if node != goal and node not in path and node not in self._dead_ends:
                yield from self._continued([*path, node], goal, hops - 1)

    def _spend(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise TooMuchWork
