"""CSV and Parquet."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from doccano_tools import sources
from doccano_tools.formats.csv_rows import SEPARATORS, read_cells
from uie.bulk.records import BadRecord, Record, Unreadable, no_column, plain, record_of
from uie.bulk.sources import Source
from uie.bulk.text_files import MAX_LINE_LENGTH, check_text, lines_of, open_text, origin
from uie.core.errors import UIEError, shorten

_LINES_TO_HEADER = 20
_PARQUET_ROWS = 512
_QUOTE_IT = "Put quotes around a cell that holds the separator, a quote or a line break, and double its own quotes."


class _Lines:
    """Feeds a CSV reader. The lines that a stray quote has swallowed can be fed again, once."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self._lines, self._again = lines, deque[str]()
        self._fed_again_to = self._size = 0
        self.number = number  # of the last line that was fed
        self.row: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.number += 1
        self._size = len(line) + (self._size if self.row else 0)
        self.row.append(line)
        if self._size > MAX_LINE_LENGTH:
            raise csv.Error
        return line

    def go_back(self) -> None:
        if self.number - len(self.row) >= self._fed_again_to:
            self._again.extend(self.row[1:])
            self._fed_again_to, self.number = self.number, self.number - len(self._again)


def read_csv(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    with open_text(source, encoding, newline="") as file:
        lines = lines_of(file)
        number, separator, header = _find_header(lines, text_column, encoding)
        names = _column_names(header, text_column)
        is_padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])  # as in "id, text"
        feed = _Lines(lines, number)
        reader = csv.reader(feed, delimiter=separator, strict=True, skipinitialspace=is_padded)
        while True:
            number, feed.row = feed.number + 1, []
            place = f"{source.name}, line {number}"
            try:
                cells = _next_cells(reader, feed, encoding)
                if cells is None:
                    return
                if not "".join(cells).strip() or (len(header) > 1 and cells == header):  # joined files repeat it
                    continue
                if len(cells) <= names.index(text_column) or any(cells[len(names) :]):
                    raise Unreadable(
                        f"{shorten(cells)} has {len(cells)} cells, but the header {len(names)}. {_QUOTE_IT}"
                    )
            except Unreadable as error:
                yield BadRecord(place, str(error), origin(source) | {"line": number})
            else:
                named = zip(names, cells, header, strict=False)
                yield record_of(place, {name: cell for name, cell, title in named if title or cell}, text_column)


def _next_cells(reader: Iterator[list[str]], feed: _Lines, encoding: str) -> list[str] | None:
    try:
        cells = next(reader, None)
    except csv.Error:
        feed.go_back()
        check_text(feed.row[0], encoding)
        raise Unreadable(f"a quoted cell is not closed where it should end. {_QUOTE_IT}") from None
    check_text("".join(feed.row), encoding)
    return cells


def _find_header(lines: Iterator[str], text_column: str, encoding: str) -> tuple[int, str, list[str]]:
    """Its last line, its separator and its cells. Reads no line past it."""
    head, widest = "", list[str]()
    for number, line in enumerate(islice(lines, _LINES_TO_HEADER), 1):
        check_text(line, encoding)
        head += line
        for separator in SEPARATORS:
            for _, cells in read_cells(sources.Source("", head), separator):
                if cells and any(_is_named(cell, text_column) for cell in cells):
                    return number, separator, cells
                widest = max(widest, cells or [], key=len)
    raise Unreadable(no_column(text_column, widest))


def _is_named(title: str, name: str) -> bool:
    return title.strip().casefold() == name.strip().casefold()


def _column_names(header: list[str], text_column: str) -> list[str]:
    titles = [title.strip() for title in header]
    if text_column not in titles:
        titles = [text_column if _is_named(title, text_column) else title for title in titles]
    if titles.count(text_column) > 1:
        raise Unreadable(f"the header has the column {text_column!r} twice. Rename the unwanted one.")
    names: dict[str, None] = {}
    for number, title in enumerate(titles, 1):
        name = title or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def import_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise UIEError(
            'Reading Parquet needs pyarrow. In a clone of the project, run: pip install ".[parquet]"'
        ) from None
    return pyarrow


def read_parquet(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    pyarrow, number = import_pyarrow(), 0
    try:
        with source.path.open("rb") as file, pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20) as table:
            names = _column_names(table.schema_arrow.names, text_column)
            if text_column not in names:
                raise Unreadable(no_column(text_column, names))
            for group in range(table.num_row_groups):
                for batch in table.iter_batches(_PARQUET_ROWS, [group], use_threads=False):
                    for row in _parquet_rows(pyarrow, batch, names, text_column):
                        number += 1
                        place = f"{source.name}, row {number}"
                        if isinstance(row, dict):
                            yield record_of(place, plain(row), text_column)
                        else:
                            yield BadRecord(place, row, origin(source) | {"row": number})
    except (pyarrow.ArrowException, OSError) as error:
        raise Unreadable(f"it cannot be read as Parquet from row {number + 1} on ({error}). Write it again.") from None


def _parquet_rows(pyarrow: Any, batch: Any, names: list[str], text_column: str) -> list[dict[str, Any] | str]:
    """A string stands for a row that cannot be read, and says why."""
    try:
        columns = [
            _values(pyarrow, column, name == text_column) for name, column in zip(names, batch.columns, strict=True)
        ]
    except (ValueError, OverflowError) as error:
        if len(batch) == 1:
            return [f"it holds a value that cannot be read ({error})."]
        return [
            row for at in range(len(batch)) for row in _parquet_rows(pyarrow, batch.slice(at, 1), names, text_column)
        ]
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


def _values(pyarrow: Any, column: Any, is_text: bool) -> list[Any]:
    if getattr(column.type, "unit", None) == "ns":  # Python's own times stop at microseconds
        return [time and time.replace(" ", "T") for time in column.cast(pyarrow.string()).to_pylist()]
    values = column.to_pylist()
    return [value.decode() if isinstance(value, bytes) else value for value in values] if is_text else values


def count_parquet_rows(source: Source) -> int:
    pyarrow = import_pyarrow()
    try:
        with source.path.open("rb") as file:
            return pyarrow.parquet.read_metadata(file).num_rows
    except (pyarrow.ArrowException, OSError):
        return 1  # its bad record
