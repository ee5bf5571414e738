"""The output formats. Each makes a line for a record, and some then render those lines."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, TextIO

from doccano_tools.writing import doccano_line
from uie.bulk.records import BadRecord, Fields, Record
from uie.bulk.rows import Entry, free_name, json_line
from uie.bulk.spreadsheet import write_csv
from uie.bulk.terminal import harmless_json, write_text
from uie.pages.results import write_results_page
from uie.prediction.walk import Extraction

_OWN_KEYS = ("result", "error")


@dataclass(frozen=True)
class Format:
    line: Callable[[Record, Extraction, str], bytes]
    bad_line: Callable[[BadRecord], bytes]
    render: Callable[[TextIO, Iterable[Entry]], None] | None = None  # None where the lines are the output
    reads_twice: bool = False

    def write(self, lines: Iterable[bytes], file: BinaryIO, at_once: bool = False) -> None:
        if self.render:
            text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="", line_buffering=at_once)
            self.render(text, Entries(lines))
            text.detach()
            return
        for line in map(harmless_json, lines) if file.isatty() else lines:
            file.write(line)
            if at_once:
                file.flush()


@dataclass(frozen=True)
class Entries:
    """Can be read as often as its lines can."""

    lines: Iterable[bytes]

    def __iter__(self) -> Iterator[Entry]:
        return (Entry(*json.loads(line)) for line in self.lines)


def _carried(fields: Fields) -> Fields:
    if "result" not in fields and "error" not in fields:
        return fields
    return {free_name(name, _OWN_KEYS, fields): value for name, value in fields.items()}


def _result_line(record: Record, extraction: Extraction, text_column: str) -> bytes:
    return json_line(_carried(record.fields) | {"result": extraction.to_result()})


def _error_line(record: BadRecord) -> bytes:
    return json_line(_carried(record.fields) | {"error": f"{record.place}: {record.reason}"})


def _doccano_line(record: Record, extraction: Extraction, text_column: str) -> bytes:
    others = {name: value for name, value in record.fields.items() if name != text_column}
    return doccano_line(extraction.to_document(), others, record.place).encode()


def _entry_line(record: Record, extraction: Extraction, text_column: str) -> bytes:
    return json_line(Entry(record.place, extraction.text, record.fields, extraction.to_result()))


def _error_entry_line(record: BadRecord) -> bytes:
    return json_line(Entry(record.place, "", record.fields, {}, record.reason))


def _write_html(file: TextIO, entries: Iterable[Entry]) -> None:
    write_results_page(file, ((entry.caption, entry.text, entry.result) for entry in entries))


FORMATS = {
    "jsonl": Format(_result_line, _error_line),
    "doccano": Format(_doccano_line, lambda record: b""),
    "csv": Format(_entry_line, _error_entry_line, write_csv, reads_twice=True),
    "html": Format(_entry_line, _error_entry_line, _write_html),
    "text": Format(_entry_line, _error_entry_line, write_text),
}
