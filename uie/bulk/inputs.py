"""Texts from files, folders and standard input, one record at a time."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from uie.bulk import delimited, documents, parquet, text_files
from uie.bulk.records import BadRecord, GoodRecord, Record, Unreadable
from uie.bulk.sources import Source, find_sources
from uie.core.errors import DataError, UIEError

__all__ = ["BadRecord", "GoodRecord", "Record", "read_inputs", "read_sources"]

_READERS: dict[str, Callable[[Source, str, str], Iterator[Record]]] = {
    "text": text_files.read_whole,
    "lines": text_files.read_lines,
    "jsonl": text_files.read_lines,
    "json": text_files.read_json,
    "csv": delimited.read_csv,
    "parquet": parquet.read_parquet,
    "pdf": documents.read_pdf,
    "docx": documents.read_docx,
}


def read_inputs(
    paths: Sequence[Path], text_column: str = "text", encoding: str | None = None, lines: bool | None = None
) -> Iterator[Record]:
    """The records in order. What cannot be read becomes a `BadRecord`; a wrong path is an error at once.

    A text file is one text, and standard input (`-`) has a text on each line, unless `lines` says otherwise.
    """
    return read_sources(find_sources(paths, lines), text_column, encoding)


def read_sources(sources: Sequence[Source], text_column: str, encoding: str | None) -> Iterator[Record]:
    encoding = encoding or "utf-8"
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise UIEError(f"--encoding {encoding} is not a text encoding. Examples: utf-8, gbk, cp1252.") from None
    if any(source.kind == "parquet" for source in sources):
        parquet.import_pyarrow()
    return (record for source in sources for record in _read(source, text_column, encoding))


def _read(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    try:
        yield from _READERS[source.kind](source, text_column, encoding)
    except (Unreadable, DataError) as error:
        reason = str(error)
    except UnicodeError:
        reason = f"the rest of it is not {encoding} text. {text_files.NAME_THE_ENCODING}"
    except OSError as error:
        reason = f"it cannot be read: {error.strerror}."
    else:
        return
    yield BadRecord(source.name, reason, text_files.origin(source))
