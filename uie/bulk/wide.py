"""CSV for Excel with a row for each record and a column for each label, so that a carried column can be summed.

Until the header is known, a record is one line: its columns' names, its labels and its cells, with tabs between.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from uie.bulk.records import BadRecord, Record
from uie.bulk.rows import json_line
from uie.bulk.spreadsheet import carried_cells, carried_columns, csv_row, names_json, safe_cell, write_table
from uie.core.schema import Node
from uie.prediction.walk import Extraction, Result

_BETWEEN_ANSWERS, _BETWEEN_LABELS = "; ", " / "


def wide_line(record: Record, extraction: Extraction, text_column: str) -> bytes:
    roots = [inquiry.question.node for inquiry in extraction.roots]
    return _line(record, list(_columns(roots, "", [("", extraction.to_result())])), "")


def wide_error_line(record: BadRecord) -> bytes:
    return _line(record, [], f"{record.place}: {record.reason}")


def _line(record: Record, columns: list[tuple[str, str]], error: str) -> bytes:
    cells = [list(map(safe_cell, record.fields.values())), [safe_cell(cell) for _, cell in columns], safe_cell(error)]
    labels = json_line([label for label, _ in columns]).rstrip()
    return b"\t".join((names_json(tuple(record.fields)), labels, json_line(cells)))


def _columns(nodes: Iterable[Node], above: str, parents: list[tuple[str, Result]]) -> Iterator[tuple[str, str]]:
    """Every label of the schema, with its cell. Where there are several parents, an answer names its own."""
    for node in nodes:
        found: list[tuple[str, dict[str, Any]]] = [
            (f"{parent}: " if len(parents) > 1 else "", answer)
            for parent, result in parents
            for answer in sorted(result.get(node.wording, ()), key=lambda answer: answer.get("start", 0))
        ]
        name = above + (node.label or node.wording)
        yield name, _BETWEEN_ANSWERS.join(whose + answer["text"] for whose, answer in found)
        below = [(answer["text"], answer.get("relations", {})) for _, answer in found]
        yield from _columns(node.children, name + _BETWEEN_LABELS, below)


def write_wide(file: TextIO, lines: Iterable[bytes]) -> None:
    """Reads the lines more than once."""
    columns = carried_columns(lines)
    labels: list[str] = next(filter(None, (json.loads(line.split(b"\t")[1].decode()) for line in lines)), [])

    def rows() -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            names, _, rest = line.split(b"\t")
            cells, answers, error = json.loads(rest.decode())
            yield csv_row([number, *carried_cells(names, cells, columns), *(answers or [""] * len(labels)), error])

    own = [f"answer_{label}" if label in ("record", "error") else label for label in labels]
    write_table(file, columns, [*own, "error"], rows())
