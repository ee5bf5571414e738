"""Which files a graph goes to."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from uie.core.errors import UIEError
from uie.core.files import replacing_file
from uie.evaluation.outputs import check_outputs
from uie.knowledge import neo4j, triples
from uie.knowledge.graph import Graph
from uie.knowledge.graphml import write_graphml

Writer = Callable[[Graph, Path], None]
_TRIPLES: dict[str, Writer] = {
    ".csv": partial(triples.write_table, separator=","),
    ".tsv": partial(triples.write_table, separator="\t"),
    ".jsonl": triples.write_lines,
}


def plan_output(path: Path, form: str | None, inputs: Iterable[Path], overwrite: bool) -> dict[Path, Writer]:
    suffix = path.suffix.lower()
    writers: dict[Path, Writer]
    if form == "neo4j":
        writers = {path / neo4j.NODES: neo4j.write_nodes, path / neo4j.RELATIONSHIPS: neo4j.write_relationships}
    elif form == "graphml" or (form is None and suffix == ".graphml"):
        writers = {path: write_graphml}
    elif form == "triples" or suffix in _TRIPLES:
        writers = {path: _TRIPLES.get(suffix, _TRIPLES[".tsv"])}
    else:
        raise UIEError(
            f"The name {path} does not tell the format. End it in .graphml, or for triples in {', '.join(_TRIPLES)}; "
            "or add --format neo4j to write a folder for Neo4j."
        )
    inputs = list(inputs)
    for file in writers:
        check_outputs({"--output": file}, inputs, marks=())
        if file.exists() and not overwrite:
            raise UIEError(f"{file} exists. Add --overwrite to replace it, or give another --output.")
    return writers


def write_output(graph: Graph, writers: dict[Path, Writer]) -> None:
    """No file is replaced until all are written."""
    with ExitStack() as stack:
        for path, write in writers.items():
            write(graph, stack.enter_context(replacing_file(path)))
