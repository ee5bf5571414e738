"""The output formats. Each makes a line for a record, and some then render those lines."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import BinaryIO, TextIO

from doccano_tools.writing import doccano_line
from uie.bulk.records import BadRecord, Fields, Record
from uie.bulk.rows import Entry, free_name, json_line, read_entries
from uie.bulk.spreadsheet import csv_line, write_csv
from uie.bulk.terminal import harmless_json, write_text
from uie.bulk.wide import wide_error_line, wide_line, write_wide
from uie.pages.results import write_results_page
from uie.prediction.walk import Extraction

_OWN_KEYS = ("result", "error")


@dataclass(frozen=True)
class Format:
    line: Callable[[Record, Extraction, str], bytes]
    bad_line: Callable[[BadRecord], bytes]
    render: Callable[[TextIO, Iterable[bytes]], None] | None = None  # None where the lines are the output
    reads_twice: bool = False

    def write(self, lines: Iterable[bytes], file: BinaryIO, at_once: bool = False) -> None:
        if self.render:
            text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="", line_buffering=at_once)
            self.render(text, lines)
            text.detach()
            return
        for line in map(harmless_json, lines) if file.isatty() else lines:
            file.write(line)
            if at_once:
                file.flush()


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


def _rendered(
    line_of: Callable[[Entry], bytes], render: Callable[[TextIO, Iterable[bytes]], None], reads_twice: bool = False
) -> Format:
    return Format(
        lambda record, found, _: line_of(Entry(record.place, found.text, record.fields, found.to_result())),
        lambda record: line_of(Entry(record.place, "", record.fields, {}, record.reason)),
        render,
        reads_twice,
    )


def _write_html(file: TextIO, lines: Iterable[bytes]) -> None:
    write_results_page(file, ((it.caption, it.text, it.result, it.columns) for it in read_entries(lines)))


FORMATS = {
    "jsonl": Format(_result_line, _error_line),
    "doccano": Format(_doccano_line, lambda record: b""),
    "csv": _rendered(csv_line, write_csv, reads_twice=True),
    "wide_csv": Format(wide_line, wide_error_line, write_wide, reads_twice=True),
    "html": _rendered(json_line, _write_html),
    "text": _rendered(json_line, write_text),
}
