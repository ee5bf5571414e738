"""Plain triples: JSON lines for programs, and a table for spreadsheets."""

import csv
from pathlib import Path
from typing import Any

from uie.bulk.spreadsheet import safe_cell
from uie.knowledge.graph import Edge, Evidence, Graph, portable_json

_COLUMNS = (
    *("subject", "relation", "object", "probability", "subject_labels", "object_labels", "subject_id", "object_id"),
    *("record", "by", "subject_start", "subject_end", "object_start", "object_end", "text"),
)


def write_lines(graph: Graph, path: Path) -> None:
    """A line for each edge."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(
            f"{portable_json(_triple(graph, edge) | {'evidence': edge.evidence})}\n" for edge in graph.edges
        )


def write_table(graph: Graph, path: Path, separator: str) -> None:
    """A row for each piece of evidence, since a cell could not hold all of an edge's."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without a BOM, Excel does not assume UTF-8
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(_COLUMNS)
        for edge in graph.edges:
            triple = _triple(graph, edge)
            triple |= {name: ", ".join(triple[name]) for name in ("subject_labels", "object_labels")}
            for evidence in edge.evidence:
                row = triple | evidence | _offsets(evidence) | {"probability": round(evidence["probability"], 6)}
                values = (row.get(name) for name in _COLUMNS)
                writer.writerow(safe_cell(value) if isinstance(value, str) else value for value in values)


def _triple(graph: Graph, edge: Edge) -> dict[str, Any]:
    source, target = graph.nodes[edge.source], graph.nodes[edge.target]
    return {
        "subject": source.name,
        "relation": edge.label,
        "object": target.name,
        "probability": edge.probability,
        "subject_labels": source.labels,
        "object_labels": target.labels,
        "subject_id": source.id,
        "object_id": target.id,
    }


def _offsets(evidence: Evidence) -> dict[str, int]:
    """In the record's whole text."""
    offsets: dict[str, int] = {}
    for role, side in (("subject", "source"), ("object", "target")):
        if (start := evidence.get(f"{side}_offset")) is not None:
            length = evidence[f"{side}_end"] - evidence[f"{side}_start"]
            offsets |= {f"{role}_start": start, f"{role}_end": start + length}
    return offsets
