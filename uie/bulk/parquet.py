"""Parquet."""

from collections.abc import Iterator
from typing import Any

from uie.bulk.columns import column_names
from uie.bulk.records import BadRecord, Record, Unreadable, no_column, plain, record_of
from uie.bulk.sources import Source
from uie.bulk.text_files import origin
from uie.core.errors import missing_extra, shorten

_ROWS_AT_ONCE = 32  # few, since a row may hold a book or an image


def import_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Reading Parquet", "parquet") from None
    return pyarrow


def read_parquet(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    pyarrow, number = import_pyarrow(), 0
    try:
        with source.path.open("rb") as file:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, page_checksum_verification=True)
            names = column_names(table.schema_arrow.names, text_column)
            if text_column not in names:
                raise Unreadable(no_column(text_column, names))
            for group in range(table.num_row_groups):
                for batch in table.iter_batches(_ROWS_AT_ONCE, [group], use_threads=False):
                    for row in _rows(pyarrow, batch, names, text_column):
                        number += 1
                        place = f"{source.name}, row {number}"
                        if isinstance(row, dict):
                            yield record_of(place, plain(row), text_column)
                        else:
                            yield BadRecord(place, row, origin(source) | {"row": number})
            if number != table.metadata.num_rows:
                raise OSError(f"it should have {table.metadata.num_rows} rows")
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        fault = shorten(str(error), 100)  # it may quote the damaged bytes
        raise Unreadable(f"it cannot be read as Parquet from row {number + 1} on ({fault}). Write it again.") from None


def _rows(pyarrow: Any, batch: Any, names: list[str], text_column: str) -> list[dict[str, Any] | str]:
    """A string stands for a row that cannot be read, and says why."""
    try:
        columns = [
            _values(pyarrow, column, name == text_column) for name, column in zip(names, batch.columns, strict=True)
        ]
    except (ValueError, OverflowError) as error:
        if len(batch) == 1:
            return [f"it holds a value that cannot be read ({shorten(str(error), 100)})."]
        return [row for at in range(len(batch)) for row in _rows(pyarrow, batch.slice(at, 1), names, text_column)]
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
    except (pyarrow.ArrowException, OSError, UnicodeError):
        return 1  # its bad record
