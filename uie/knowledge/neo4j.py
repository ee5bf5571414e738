"""The two files that `neo4j-admin database import` takes. No field spans lines."""

import csv
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from uie.knowledge.graph import Graph, Node, portable_json

NODES, RELATIONSHIPS = "nodes.csv", "relationships.csv"
_DEFAULT_BUFFER = 4 << 20  # the import reads no longer field
# The import would keep an apostrophe, so only what a spreadsheet could run gets one: `-5°C` and `@ann` do not.
_FORMULA = re.compile(r"[=＝]|[-+@＋－＠].*[(（|!]")


def write_nodes(graph: Graph, path: Path) -> None:
    rows = (
        [node.id, _inert(node.name), node.count, _array(node.aliases), _labels(node)] for node in graph.nodes.values()
    )
    _write(path, ["id:ID", "name", "count:long", "aliases:string[]", ":LABEL"], rows)


def write_relationships(graph: Graph, path: Path) -> None:
    rows = (
        [it.source, it.target, _inert(it.label), it.probability, len(it.evidence), portable_json(it.evidence)]
        for it in graph.edges
    )
    _write(path, [":START_ID", ":END_ID", ":TYPE", "probability:double", "count:long", "evidence"], rows)


def import_command(folder: Path) -> str:
    with (folder / RELATIONSHIPS).open("rb") as file:
        longest = max(map(len, file))
    buffer = [f"--read-buffer-size={2 * longest}"] if 2 * longest > _DEFAULT_BUFFER else []
    files = [f"--nodes={folder / NODES}", f"--relationships={folder / RELATIONSHIPS}"]
    return shlex.join(["neo4j-admin", "database", "import", "full", "neo4j", *files, *buffer])


def _labels(node: Node) -> str:
    return _array(dict.fromkeys([node.kind.title(), *node.labels]))


def _array(names: Iterable[str]) -> str:
    """The import has no escape for its separator."""
    return ";".join(_inert(name.replace(";", "；")) for name in names)


def _inert(name: str) -> str:
    return f"'{name}" if _FORMULA.match(name) else name


def _write(path: Path, header: list[str], rows: Iterable[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
