"""The rows of a delimited file, each with the line that it starts on."""

import csv
from collections.abc import Iterator

from doccano_tools.limits import MAX_FILE_BYTES
from doccano_tools.records import Place
from doccano_tools.sources import Source

SEPARATORS = "\t,;|"


def read_cells(source: Source, separator: str, is_padded: bool = False) -> Iterator[tuple[Place, list[str] | None]]:
    """None stands for a row whose quotes are broken. Rows with nothing in them are left out."""
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(source.ended_lines(), delimiter=separator, strict=True, skipinitialspace=is_padded)
    while True:
        place = Place(source.name, reader.line_num + 1)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield place, None
        else:
            if any(cell.strip() for cell in cells):
                yield place, cells
