"""CSV for Excel: a row for each answer."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TextIO

from uie.bulk.rows import Entry, Found, flatten, free_name
from uie.bulk.terminal import harmless
from uie.core.errors import UIEError

MAX_CELL = 32_767  # Excel's limits. It counts UTF-16 units
MAX_COLUMNS = 16_384
_MAX_REPEATED = 1_000  # or a long text with many answers would fill the disk
_OWN = (
    *("answer_label", "answer", "answer_start", "answer_end", "answer_probability", "answer_source"),
    *("parent_label", "parent", "parent_start", "parent_end", "error"),
)
# Excel would run the first, and round the second to 15 digits.
_MISREAD = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)(\s*[-+=@＝＋－＠]|[\t\r])|[-+]?\d{16,}\Z")


class _Terminal(NamedTuple):
    file: TextIO

    def write(self, row: str) -> None:
        self.file.write(harmless(row.removesuffix("\r\n"), one_line=False) + "\n")


def write_csv(file: TextIO, entries: Iterable[Entry]) -> None:
    """Reads the entries twice, since the last may have a column of its own."""
    columns = dict.fromkeys(name for entry in entries for name in entry.fields)
    header = ["record", *(free_name(name, ("record", *_OWN), columns) for name in columns), *_OWN]
    if len(header) > MAX_COLUMNS:
        raise UIEError(f"The inputs have {len(columns):,} columns, too many for a spreadsheet. Write JSONL instead.")
    file.write("\ufeff")  # without it Excel does not take the file for UTF-8
    writer = csv.writer(_Terminal(file) if file.isatty() else file)
    writer.writerow(map(safe_cell, header))
    for number, entry in enumerate(entries, 1):
        carried = [safe_cell(entry.fields.get(name)) for name in columns]
        repeated = [_cut(cell, _MAX_REPEATED) for cell in carried]
        rows = [_answer_cells(found) for found in flatten(entry.result)]
        for cells in rows or [[""] * (len(_OWN) - 1) + [safe_cell(entry.error and entry.caption)]]:
            writer.writerow([number, *carried, *cells])
            carried = repeated


def _answer_cells(found: Found) -> list[Any]:
    answer, above = found.answer, _span_cells(found.parent) if found.parent else [""] * 4
    return [*_span_cells(found), round(answer["probability"], 6), answer.get("source", "model"), *above, ""]


def _span_cells(found: Found) -> list[Any]:
    return [safe_cell(found.label), safe_cell(found.answer["text"]), found.answer.get("start"), found.answer.get("end")]


def safe_cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    return _cut(f"'{text}" if not isinstance(value, float) and _MISREAD.match(text) else text, MAX_CELL)


def _cut(text: str, limit: int) -> str:
    if 2 * len(text) <= limit or len(units := text.encode("utf-16-le")) <= 2 * limit:
        return text
    return units[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"
