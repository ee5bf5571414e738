"""Lines of `text<TAB>class` with no header. The class is a name, or a number that counts the lines of class.txt."""

import re

from doccano_tools.formats import fields
from doccano_tools.formats.context import Context
from doccano_tools.formats.csv_rows import SEPARATORS, read_cells
from doccano_tools.formats.doccano_json import DOCCANO
from doccano_tools.log import BadRecord, Problem
from doccano_tools.records import Place, RawChoice, Record
from doccano_tools.sources import Source
from uie.core.errors import DataError, shorten

_COLUMN_NAME = re.compile(r"[A-Za-z_]\w{0,19}|\w{1,4}")
_NAME_COLUMNS = "Add a header that calls the columns 'text' and 'label', in place of any other."

Rows = list[tuple[Place, list[str]]]


def read(source: Source, context: Context) -> list[Record] | None:
    """None for a file of another format."""
    for separator in SEPARATORS:
        rows = _rows(source, separator)
        if _are_classed(rows, separator, context):
            return _read_rows(rows, separator, context)
    return None


def _read_rows(rows: Rows, separator: str, context: Context) -> list[Record]:
    if _mostly([len(cells) > 2 for _, cells in rows]) and separator == "\t":
        raise DataError(
            f"{rows[0][0]}: {shorten(rows[0][1])} has more columns than a text and a class. "
            "Add a header that calls those two 'text' and 'label'."
        )
    numbered = fields.mostly_integers(cells[-1] for _, cells in rows)
    if not numbered and fields.mostly_integers(cells[0] for _, cells in rows):
        raise DataError(
            f"{rows[0][0]}: {shorten(rows[0][1])} starts with a number, where the text belongs. {_NAME_COLUMNS}"
        )
    if _starts_with_header(rows):
        context.log.problems.append(Problem(rows[0][0], f"{shorten(rows[0][1])} looks like a header", _NAME_COLUMNS))
        rows = rows[1:]
    records: list[Record] = []
    for place, (*pieces, label) in rows:
        text = separator.join(pieces)
        if pieces and not label.strip() and not records:
            context.log.tally("Lines above the first class, left out as a heading", place)
            continue
        with context.log.record(place, text):
            if not pieces:
                raise BadRecord(f"{shorten(label)} has no class", "Write each line as a text, a tab and a class.")
            records.append(Record(place, DOCCANO, text, choices=_choices(label, numbered, context)))
    return records


def _starts_with_header(rows: Rows) -> bool:
    """Two single words, of which the second is no other line's class, in a file whose classes repeat."""
    first, *others = (cells for _, cells in rows)
    classes = {cells[-1].strip() for cells in others}
    are_names = len(first) == 2 and all(_COLUMN_NAME.fullmatch(cell.strip()) for cell in first)
    return are_names and first[-1].strip() not in classes and 0 < 3 * len(classes) <= len(others)


def _choices(label: str, numbered: bool, context: Context) -> list[RawChoice]:
    if not label.strip():
        return []
    return [RawChoice(context.names.name(fields.whole_number(label, "the class")) if numbered else label)]


def _mostly(facts: list[bool]) -> bool:
    return 2 * sum(facts) > len(facts)


def _are_classed(rows: Rows, separator: str, context: Context) -> bool:
    """Prose has commas too, so they count only before the numbers of a class list."""
    if separator == "\t":
        return _mostly([len(cells) > 1 for _, cells in rows])
    numbers = [len(cells) > 1 and fields.as_integer(cells[-1]) is not None for _, cells in rows]
    return _mostly(numbers) and context.names.are_given


def _rows(source: Source, separator: str) -> Rows:
    """A spreadsheet quotes some cells, while in a plain file a quote is part of its text."""
    rows = [(place, _without_spare(cells or [])) for place, cells in read_cells(source, separator)]
    if all(len(cells) == 2 and not ("\t" in cells[0] and "\n" in cells[0]) for _, cells in rows):
        return rows
    return [(place, _without_spare(line.split(separator))) for place, line in source.filled_lines()]


def _without_spare(cells: list[str]) -> list[str]:
    """A spreadsheet may end every row in empty cells."""
    while len(cells) > 2 and not cells[-1].strip():
        cells.pop()
    return cells
