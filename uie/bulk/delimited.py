"""CSV and TSV, read as a stream."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice

from doccano_tools import sources
from doccano_tools.formats.csv_rows import SEPARATORS, read_cells
from uie.bulk.columns import column_names, is_named
from uie.bulk.records import BadRecord, Record, Unreadable, no_column, record_of
from uie.bulk.sources import Source
from uie.bulk.text_files import MAX_LINE_LENGTH, check_text, lines_of, open_text, origin
from uie.core.errors import shorten

_LINES_TO_HEADER, _CHARACTERS_TO_HEADER = 20, 250_000
_NO_SEPARATOR = "\0"  # no text holds it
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

    def go_back(self) -> bool:
        """To the row's second line, unless that has been fed again already."""
        if len(self.row) > 1:
            if self.number - len(self.row[1:]) < self._fed_again_to:
                return False
            self._again.extend(self.row[1:])
            self._fed_again_to, self.number = self.number, self.number - len(self._again)
        return True


def read_csv(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    with open_text(source, encoding, newline="") as file:
        lines = lines_of(file)
        number, separator, header = _find_header(lines, text_column, encoding)
        names = column_names(header, text_column)
        is_padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])  # as in "id, text"
        feed = _Lines(lines, number)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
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
        lost = "" if feed.go_back() else f", so the lines up to {feed.number} were not read"
        check_text(feed.row[0], encoding)
        raise Unreadable(f"a quoted cell is not closed where it should end{lost}. {_QUOTE_IT}") from None
    check_text("".join(feed.row), encoding)
    return cells


def _find_header(lines: Iterator[str], text_column: str, encoding: str) -> tuple[int, str, list[str]]:
    """Its last line, its separator and its cells. Reads no line past it."""
    head, widest = "", list[str]()
    for number, line in enumerate(islice(lines, _LINES_TO_HEADER), 1):
        check_text(line, encoding)
        if len(head := head + line) > _CHARACTERS_TO_HEADER:
            break
        for separator in SEPARATORS:
            for _, cells in read_cells(sources.Source("", head), separator):
                if cells and any(is_named(cell, text_column) for cell in cells):
                    return number, separator if len(cells) > 1 else _NO_SEPARATOR, cells
                widest = max(widest, cells or [], key=len)
    raise Unreadable(no_column(text_column, widest) if widest else "it is empty, or does not begin with a header.")
