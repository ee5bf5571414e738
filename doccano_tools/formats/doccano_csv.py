"""doccano's CSV, and any other table with a header that names a text column and a label column."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from doccano_tools.formats import doccano_json, fields
from doccano_tools.formats.context import Context
from doccano_tools.formats.csv_rows import SEPARATORS, read_cells
from doccano_tools.formats.fields import Row
from doccano_tools.log import BadRecord
from doccano_tools.records import Place, Record
from doccano_tools.sources import Source
from uie.core.errors import DataError, shorten

_TEXT_COLUMNS = ("text", "data", "content", "sentence", "text_a", "review", "文本")
_LABEL_COLUMNS = ("label", "labels", "class", "category", "标签", "类别")
_ROWS_ABOVE_HEADER = 10
# One # joins labels. Two belong to a class with levels, and a last one to a name such as C#.
_JOINT = re.compile(r"(?<!#)#(?!#|$)")
_ERROR_CELL = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|SPILL|VALUE)!)")
_QUOTE_IT = "Put quotes around a cell that holds the separator, a quote or a line break, and double its own quotes."

Rows = Iterator[tuple[Place, list[str] | None]]


def read(source: Source, context: Context) -> list[Record] | None:
    """None for a file of another format."""
    text_columns = (context.options.text_key.strip().casefold(),) if context.options.text_key else _TEXT_COLUMNS
    for separator in SEPARATORS:
        for number, (place, cells) in enumerate(islice(read_cells(source, separator), _ROWS_ABOVE_HEADER), 1):
            header = [cell.strip().casefold() for cell in cells or ()]
            if {"annotation_id", "annotator"} <= set(header):
                raise DataError(f"{source.name} is Label Studio's CSV, which is not read. Export it as JSON.")
            text, label = (
                next((name for name in names if name in header), "") for names in (text_columns, _LABEL_COLUMNS)
            )
            if text and label:
                if header.count(text) + header.count(label) > 2:
                    raise DataError(f"{place}: the header {shorten(cells)} repeats a column. Rename the unwanted one.")
                is_padded = all(cell.startswith(" ") for cell in (cells or [])[1:])  # as in "id, text, label"
                rows = islice(read_cells(source, separator, is_padded), number, None)
                return _read_table(rows, header, text, label, context)
    return None


def _read_table(rows: Rows, header: list[str], text: str, label: str, context: Context) -> list[Record]:
    table = []
    for place, cells in rows:
        with context.log.record(place):
            if cells is None:
                raise BadRecord("a quoted cell is not closed where it should end", _QUOTE_IT)
            if len(cells) <= max(header.index(text), header.index(label)) or any(cells[len(header) :]):
                raise BadRecord(f"{shorten(cells)} has {len(cells)} cells, but the header {len(header)}", _QUOTE_IT)
            if [cell.strip().casefold() for cell in cells] != header:  # joined files repeat it
                row = dict(zip(header, cells, strict=False))
                if error := next((row[name] for name in (text, label) if _ERROR_CELL.fullmatch(row[name])), None):
                    raise BadRecord(f"{shorten(error)} is a spreadsheet's error", "Type the cell again, as text.")
                table.append((place, {**row, "text": row[text], "label": row[label]}))
    are_numbers = fields.mostly_integers(name for _, row in table for name in _names(row))
    if "start_offset" in header or ("user" in header and are_numbers):
        return _read_annotation_rows(table, are_numbers, context)
    records = []
    for place, row in table:
        with context.log.record(place, row["text"]):
            record = Record(place, doccano_json.DOCCANO, row["text"], position=fields.as_integer(row.get("id")))
            for name in _names(row):
                if (are_numbers or fields.as_integer(name) is not None) and context.names.are_given:
                    name = context.names.name(fields.whole_number(name, "the class"))
                doccano_json.add_labels(record, name, context)
            records.append(record)
    return records


def _names(row: Row) -> list[str]:
    return list(filter(str.strip, _JOINT.split(row["label"].strip())))


def _read_annotation_rows(table: list[tuple[Place, Row]], are_numbers: bool, context: Context) -> list[Record]:
    """Up to 1.2 there is a row for each annotation, with a numeric label."""
    by_text: dict[str, list[tuple[Place, Row]]] = defaultdict(list)
    for place, row in table:
        by_text[row["text"]].append((place, row))
    records = []
    for text, rows in by_text.items():
        with context.log.record(rows[0][0], text):
            annotations = [_annotation(row, are_numbers) for _, row in rows]
            records += doccano_json.per_user(rows[0][0], text, list(filter(None, annotations)), context)
    return records


def _annotation(row: Row, is_number: bool) -> Row | None:
    """None for the row of a text with no annotations."""
    if not (row["label"].strip() or row.get("start_offset", "").strip()):
        return None
    label = fields.whole_number(row["label"], "the label id") if is_number else row["label"]
    return {key: row[key] for key in ("user", "start_offset", "end_offset") if key in row} | {"label": label}
