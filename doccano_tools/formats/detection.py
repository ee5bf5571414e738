"""Which format a file is in, judged by its content."""

from collections.abc import Callable
from types import ModuleType

from doccano_tools.formats import (
    class_lines,
    conll,
    doccano_csv,
    doccano_json,
    document_file,
    duee,
    fasttext,
    label_studio,
    label_studio_min,
    oneie,
    sample_file,
    triples,
)
from doccano_tools.formats.context import Context
from doccano_tools.formats.fields import Row
from doccano_tools.formats.json_rows import is_json, read_rows
from doccano_tools.log import BadRecord, Log
from doccano_tools.records import Record
from doccano_tools.sources import Source
from uie.core.errors import DataError, shorten

_KNOWN = (
    "The formats that are read: doccano (JSONL, JSON, CSV with the columns text and label, fastText, zip), "
    "Label Studio (JSON, JSON-MIN), CoNLL columns, NYT, CasRel, DuIE, DuEE, OneIE and text<TAB>class."
)


# In the order in which they are tried. The last of each asks the least of a file.
_FILE_FORMATS = (sample_file, label_studio, label_studio_min)  # one such row decides for the file
_ROW_FORMATS = (document_file, triples, duee, oneie, doccano_json)
_TEXT_READERS: tuple[Callable[[Source, Context], list[Record] | None], ...] = (
    fasttext.read,
    conll.read,
    doccano_csv.read,
    class_lines.read,
)


def read_records(source: Source, context: Context) -> list[Record]:
    if not source.text.strip():
        return []
    if is_json(source):
        return _read_json(source, context)
    for read in _TEXT_READERS:
        if (records := read(source, context)) is not None:
            return records
    place, line = next(source.filled_lines())
    raise DataError(f"{place}: {shorten(line)} does not start a file of labelled texts. {_KNOWN}")


def _read_json(source: Source, context: Context) -> list[Record]:
    """Goes through the file twice, since its parsed rows would take ten times its memory."""
    found = {_format(row, _FILE_FORMATS + _ROW_FORMATS) for _, row in read_rows(source, Log())}
    if sample_file in found:
        raise DataError(
            f"{source.name} holds training samples already, not annotations. Give the export that it was "
            "converted from, or give this file to `uie finetune`."
        )
    rows = read_rows(source, context.log)
    for tool in (label_studio, label_studio_min):
        if tool in found:
            return tool.read_all(rows, context)
    records = []
    for place, row in rows:
        if found == {None}:
            raise DataError(f"{place}: a record with the keys {shorten(list(row))} has no labels. {_KNOWN}")
        row_format = _format(row, _ROW_FORMATS)
        with context.log.record(place, row.get("text", row.get("data"))):
            if row_format is None:
                raise BadRecord(
                    f"it has the keys {shorten(list(row))}, but none for labels",
                    "Give it the keys of the other records, with empty lists if its text has nothing to find.",
                )
            records += row_format.read(place, row, context)
    return records


def _format(row: Row, formats: tuple[ModuleType, ...]) -> ModuleType | None:
    return next((known for known in formats if known.recognises(row)), None)
