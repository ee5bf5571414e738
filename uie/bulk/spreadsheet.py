"""CSV for Excel: a row for each answer.

The header is known only after the last record. Until then a record is one line: its columns' names, a tab, and its
cells, ready to be written.
"""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from types import SimpleNamespace
from typing import Any, TextIO

from uie.bulk.rows import Entry, free_name, json_line, json_text
from uie.bulk.terminal import harmless
from uie.core.errors import UIEError
from uie.prediction.walk import Result

MAX_CELL = 32_767  # Excel's limits. It counts UTF-16 units
MAX_COLUMNS = 16_384
_MAX_REPEATED = 1_000  # or a long text with many answers would fill the disk
_OWN = (
    *("answer_label", "answer", "answer_start", "answer_end", "answer_probability", "answer_source"),
    *("parent_label", "parent", "parent_start", "parent_end", "error"),
)
# Excel would run the first, round the second to 15 digits, and drop the zeros of the third.
_MISREAD = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)(\s*[-+=@＝＋－＠]|[\t\r])|[-+]?\d{16,}\Z|0\d+\Z")
csv_row = csv.writer(SimpleNamespace(write=str)).writerow  # returns the row, as it does whatever `write` returns


def csv_line(entry: Entry) -> bytes:
    error = safe_cell(entry.caption) if entry.error else ""
    endings = list(_answer_rows(entry.result)) or [csv_row([""] * (len(_OWN) - 1) + [error])]
    return names_json(tuple(entry.fields)) + b"\t" + json_line([list(map(safe_cell, entry.fields.values())), endings])


def _answer_rows(result: Result, parent: Sequence[Any] = ("",) * 4) -> Iterator[str]:
    for label, answers in result.items():
        label_cell = safe_cell(label)
        for answer in answers:
            span = label_cell, safe_cell(answer["text"]), answer.get("start"), answer.get("end")
            yield csv_row((*span, round(answer["probability"], 6), answer.get("source", "model"), *parent, ""))
            if "relations" in answer:
                yield from _answer_rows(answer["relations"], span)


# A record mostly has the columns of the one before it.
names_json = lru_cache(1)(lambda names: json_line(names).rstrip())
_names = lru_cache(1)(json.loads)


def write_csv(file: TextIO, lines: Iterable[bytes]) -> None:
    """Reads the lines twice."""
    columns = carried_columns(lines)
    write_table(file, columns, _OWN, _rows(lines, columns))


def carried_columns(lines: Iterable[bytes]) -> Collection[str]:
    return dict.fromkeys(name for line in lines for name in _names(line.partition(b"\t")[0]))


def carried_cells(names: bytes, cells: list[str], columns: Iterable[str]) -> list[str | None]:
    return list(map(dict(zip(_names(names), cells, strict=True)).get, columns))


def write_table(file: TextIO, columns: Collection[str], own: Sequence[str], rows: Iterable[str]) -> None:
    """Each row has a record's number, the input's `columns`, and then the format's `own`."""
    reserved = {"record", *own}
    taken = {*columns, *reserved}
    header = ["record", *(free_name(name, reserved, taken) for name in columns), *own]
    if len(header) > MAX_COLUMNS:
        raise UIEError(f"{len(header):,} columns are too many for a spreadsheet. Write JSONL instead.")
    rows = chain([csv_row(map(safe_cell, header))], rows)
    if file.isatty():
        rows = (harmless(row.removesuffix("\r\n"), one_line=False) + "\n" for row in rows)
    file.write("\ufeff")  # without it Excel does not take the file for UTF-8
    file.writelines(rows)


def _rows(lines: Iterable[bytes], columns: Iterable[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        names, _, rest = line.partition(b"\t")
        cells, (first, *others) = json.loads(rest.decode())
        carried = carried_cells(names, cells, columns)
        opening = csv_row([number, *carried]).removesuffix("\r\n")
        yield f"{opening},{first}"
        if 2 * len(opening) > _MAX_REPEATED:
            opening = csv_row([number, *(_cut(cell or "", _MAX_REPEATED) for cell in carried)]).removesuffix("\r\n")
        for ending in others:
            yield f"{opening},{ending}"


def safe_cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else json_text(value)
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    return _cut(f"'{text}" if not isinstance(value, float) and _MISREAD.match(text) else text, MAX_CELL)


def _cut(text: str, limit: int) -> str:
    if 2 * len(text) <= limit or len(units := text.encode("utf-16-le")) <= 2 * limit:
        return text
    return units[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore") + "…"
