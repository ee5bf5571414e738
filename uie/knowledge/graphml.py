"""The graph as GraphML, which is also the form that it is stored in. Lists are held as JSON."""

import json
import warnings
from pathlib import Path
from typing import Any, get_args
from xml.etree.ElementTree import ParseError

import networkx

from uie.core.errors import UIEError, shorten
from uie.knowledge.graph import Edge, Evidence, Graph, Kind, Node, portable_json

FORMAT_KEY, FORMAT = "uie_graph_format", 1
_EVIDENCE = {"record": str, "probability": float, "by": str, "text": str}  # its other keys are offsets
_AGAIN = "Give the .graphml file that `uie graph` wrote."


def write_graphml(graph: Graph, path: Path) -> None:
    stored = networkx.MultiDiGraph(**{FORMAT_KEY: FORMAT})
    for node in graph.nodes.values():
        lists = {"labels": portable_json(node.labels), "aliases": portable_json(node.aliases)}
        # Viewers show the attribute `label`.
        stored.add_node(node.id, name=node.name, label=node.name, kind=node.kind, count=node.count, **lists)
    for number, edge in enumerate(graph.edges):
        values = {"label": edge.label, "probability": edge.probability, "count": len(edge.evidence)}
        stored.add_edge(edge.source, edge.target, f"e{number}", **values, evidence=portable_json(edge.evidence))
    with path.open("wb") as file:
        networkx.write_graphml(stored, file)


def read_graphml(path: Path) -> Graph:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="error", category=UserWarning):
            stored = networkx.read_graphml(file, force_multigraph=True)
    except OSError as error:
        raise UIEError(f"Cannot read the graph {path}: {error.strerror}. {_AGAIN}") from None
    except (ParseError, networkx.NetworkXError, LookupError, ValueError, TypeError, UserWarning) as error:
        raise UIEError(f"{path} is not GraphML that can be read ({shorten(str(error), 100)}). {_AGAIN}") from None
    if FORMAT_KEY not in stored.graph:
        raise UIEError(f"{path} is the GraphML of another program. {_AGAIN}")
    if stored.graph[FORMAT_KEY] != FORMAT:
        raise UIEError(f"{path} has the format {stored.graph[FORMAT_KEY]}, which this release cannot read. Upgrade it.")
    try:
        if not stored.is_directed():
            raise ValueError("its edges have no direction")
        nodes = {node_id: _node(node_id, values) for node_id, values in stored.nodes(data=True)}
        return Graph(nodes, [_edge(*edge) for edge in stored.edges(data=True)])
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        raise UIEError(f"{path} is damaged ({shorten(error, 100)}). {_AGAIN}") from None


def _node(node_id: str, values: dict[str, Any]) -> Node:
    kind, name, count = values["kind"], values["name"], values["count"]
    labels, aliases = _list_of(str, values["labels"]), _list_of(str, values["aliases"])
    if kind not in get_args(Kind) or not isinstance(name, str) or not isinstance(count, int):
        raise ValueError(f"the kind, name or count of {node_id}")
    return Node(node_id, kind, name, labels, count, aliases)


def _edge(source: str, target: str, values: dict[str, Any]) -> Edge:
    label, evidence = values["label"], _list_of(dict, values["evidence"])
    if not isinstance(label, str) or not evidence or not all(map(_is_whole, evidence)):
        raise ValueError(f"the label or evidence of an edge from {source}")
    return Edge(source, target, label, evidence)


def _list_of(kind: type, written: str) -> list[Any]:
    items = json.loads(written)
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise ValueError(f"{written} where a list belongs")
    return items


def _is_whole(evidence: Evidence) -> bool:
    is_typed = all(isinstance(value, _EVIDENCE.get(key, int)) for key, value in evidence.items())
    return is_typed and evidence.keys() >= _EVIDENCE.keys() and 0 <= evidence["probability"] <= 1
