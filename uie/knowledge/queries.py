"""Search, neighbours and paths. Every answer is ready for JSON, and bounded in time and size."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice, pairwise, product
from pathlib import Path
from typing import Any

from uie.core.errors import UIEError, shorten, suggestion
from uie.knowledge.graph import Edge, Graph, Node
from uie.knowledge.graphml import read_graphml
from uie.knowledge.names import name_key, tidy
from uie.knowledge.paths import PathSearch, TooMuchWork

DEFAULT_MATCHES, DEFAULT_EDGES, DEFAULT_PATHS, DEFAULT_HOPS = 20, 50, 10, 4
MAX_LIMIT = 1000
MAX_HOPS = 6
MAX_QUERY_LENGTH = 1000
SHOWN = 5  # of an edge's evidence, and of a node's aliases

Json = dict[str, Any]


class UnknownEntity(UIEError):
    """An id that the graph does not have."""


class GraphIndex:
    """It never changes, so threads may share it."""

    def __init__(self, graph: Graph) -> None:
        self._nodes = sorted(graph.nodes.values(), key=lambda node: (-node.count, node.name, node.id))
        self._numbers = {node.id: number for number, node in enumerate(self._nodes)}
        self._classes = {number for number, node in enumerate(self._nodes) if node.kind == "class"}
        self._edges: list[list[Edge]] = [[] for _ in self._nodes]  # in and out, the best attested first
        self._links: list[dict[int, list[Edge]]] = [{} for _ in self._nodes]  # the same, by neighbour
        for edge in sorted(graph.edges, key=lambda edge: (-len(edge.evidence), -edge.probability)):
            source, target = self._numbers[edge.source], self._numbers[edge.target]
            for near, far in {(source, target), (target, source)}:
                self._edges[near].append(edge)
                self._links[near].setdefault(far, []).append(edge)
        self._labels = {edge.label for edge in graph.edges}
        # One string of all the keys, each between line breaks: `str.find` scans a million names in milliseconds.
        keys = ["".join(f"\n{name_key(name)}\n" for name in (node.name, *node.aliases)) for node in self._nodes]
        self._keys, self._key_ends = "".join(keys), list(accumulate(map(len, keys)))

    @classmethod
    def load(cls, path: str | Path) -> "GraphIndex":
        return cls(read_graphml(Path(path)))

    def search(self, query: str = "", limit: int = DEFAULT_MATCHES) -> list[Json]:
        """Nodes with the query as a name, then at its start, then within it; in each group, the most mentioned first.

        An empty query gives the most mentioned nodes.
        """
        _check("limit", limit, MAX_LIMIT)
        if len(query) > MAX_QUERY_LENGTH:
            raise UIEError(f"The query is longer than the limit of {MAX_QUERY_LENGTH:,} characters.")
        key = name_key(query) if query.strip() else ""
        needles = (f"\n{key}\n", f"\n{key}", key) if key else ("\n",)
        found = dict.fromkeys(number for needle in needles for number in islice(self._holding(needle), limit))
        return [_node_json(self._nodes[number]) for number in islice(found, limit)]

    def neighbours(self, entity_id: str, limit: int = DEFAULT_EDGES, label: str | Iterable[str] | None = None) -> Json:
        """`edges` has up to `limit` of the entity's `total`, in and out, and `nodes` has their other ends.

        `label` keeps only the edges of one relation, or of several. `relations` counts them all, whatever it is.
        """
        _check("limit", limit, MAX_LIMIT)
        number = self._number(entity_id)
        around, wanted = self._edges[number], self._known_labels(label)
        matching = [edge for edge in around if edge.label in wanted] if wanted else around
        relations = Counter(edge.label for edge in around).most_common(MAX_LIMIT)
        edges = matching[:limit]
        others = dict.fromkeys(end for edge in edges for end in (edge.source, edge.target) if end != entity_id)
        return {
            "entity": _node_json(self._nodes[number]),
            "nodes": [_node_json(self._nodes[self._numbers[other]]) for other in others],
            "edges": list(map(_edge_json, edges)),
            "total": len(matching),
            "relations": [{"label": name, "count": count} for name, count in relations],
        }

    def paths(self, source_id: str, target_id: str, max_hops: int = DEFAULT_HOPS, limit: int = DEFAULT_PATHS) -> Json:
        """Shortest first, along edges in either direction. `complete` is false where there may be more.

        Each path has its `nodes` in order, and the `edges` between them.
        """
        _check("limit", limit, MAX_LIMIT)
        _check("max_hops", max_hops, MAX_HOPS)
        # That two things are both "positive" does not connect them.
        search = PathSearch(self._links, dead_ends=self._classes)
        paths: list[Json] = []
        try:
            for numbers in search.between(self._number(source_id), self._number(target_id), max_hops):
                nodes = [_node_json(self._nodes[number]) for number in numbers]
                for edges in product(*(self._links[near][far] for near, far in pairwise(numbers))):
                    if len(paths) == limit:
                        return {"paths": paths, "complete": False}
                    paths.append({"nodes": nodes, "edges": list(map(_edge_json, edges))})
        except TooMuchWork:
            return {"paths": paths, "complete": False}
        return {"paths": paths, "complete": True}

    def _number(self, entity_id: str) -> int:
        if entity_id not in self._numbers:
            raise UnknownEntity(f"The graph has no entity with the id {shorten(entity_id)}. Search for its name.")
        return self._numbers[entity_id]

    def _known_labels(self, label: str | Iterable[str] | None) -> set[str]:
        """A misspelt relation must not pass for one that the entity lacks."""
        labels = {tidy(name) for name in ([label] if isinstance(label, str) else label or ()) if name}
        if unknown := min(labels - self._labels, default=None):
            hint = suggestion(unknown, self._labels) or " Leave the label out, and see the answer's `relations`."
            raise UIEError(f"The graph has no relation {shorten(unknown)}.{hint}")
        return labels

    def _holding(self, needle: str) -> Iterator[int]:
        start = 0
        while (place := self._keys.find(needle, start)) >= 0:
            number = bisect_right(self._key_ends, place)
            yield number
            start = self._key_ends[number]


def _check(name: str, value: int, most: int) -> None:
    if not 1 <= value <= most:
        raise UIEError(f"{name} is {value}, but must be from 1 to {most:,}.")


def _node_json(node: Node) -> Json:
    lists = {"labels": list(node.labels), "aliases": node.aliases[:SHOWN]}
    return {"id": node.id, "name": node.name, "kind": node.kind, "count": node.count, **lists}


def _edge_json(edge: Edge) -> Json:
    return {
        "source": edge.source,
        "target": edge.target,
        "label": edge.label,
        "probability": edge.probability,
        "count": len(edge.evidence),
        "evidence": [dict(one) for one in edge.evidence[:SHOWN]],
    }
