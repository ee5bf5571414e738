"""The graph as GraphML, which is also the form that it is stored in. Lists are held as JSON."""

import json
from pathlib import Path
from xml.etree.ElementTree import ParseError

import networkx

from uie.core.errors import UIEError
from uie.knowledge.graph import Edge, Graph, Node, portable_json

FORMAT_KEY, FORMAT = "uie_graph_format", 1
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
        with path.open("rb") as file:
            stored = networkx.read_graphml(file, force_multigraph=True)
    except OSError as error:
        raise UIEError(f"Cannot read the graph {path}: {error.strerror}. {_AGAIN}") from None
    except (ParseError, networkx.NetworkXError, LookupError, ValueError) as error:
        raise UIEError(f"{path} is not GraphML ({error}). {_AGAIN}") from None
    if FORMAT_KEY not in stored.graph:
        raise UIEError(f"{path} is the GraphML of another program. {_AGAIN}")
    if stored.graph[FORMAT_KEY] != FORMAT:
        raise UIEError(f"{path} has the format {stored.graph[FORMAT_KEY]}, which this release cannot read. Upgrade it.")
    try:
        nodes = {
            name: Node(name, it["kind"], it["name"], json.loads(it["labels"]), it["count"], json.loads(it["aliases"]))
            for name, it in stored.nodes(data=True)
        }
        edges = [
            Edge(source, target, it["label"], json.loads(it["evidence"]))
            for source, target, it in stored.edges(data=True)
        ]
        if not all(0 <= edge.probability <= 1 for edge in edges):
            raise ValueError("a probability is not between 0 and 1")
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        raise UIEError(f"{path} is damaged ({error!r}). {_AGAIN}") from None
    return Graph(nodes, edges)
