"""From the paths that a user gives to the files to read, each with its kind."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from uie.core.errors import UIEError

STANDARD_INPUT = Path("-")
STANDARD_INPUT_NAME = "standard input"
UNFINISHED = ".unfinished"  # ends the name of the folder in which a job keeps its progress
KINDS = {
    ".txt": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".parquet": "parquet",
    ".pdf": "pdf",
    ".docx": "docx",
}
INPUT_FORMATS = {ending[1:]: kind for ending, kind in KINDS.items()} | {"text": "text"}
_REMEDIES = {  # for files that would otherwise be taken for text
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "Save it as CSV in UTF-8."),
    **dict.fromkeys((".doc", ".rtf", ".odt", ".wps"), "Save it as .docx."),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zst", ".zip"), "Unpack it first."),
}

log = logging.getLogger(__name__)


class Source(NamedTuple):
    path: Path
    name: str  # for messages and results
    kind: str  # one of KINDS' values, or "lines"

    @property
    def is_pipe(self) -> bool:
        """It can be read only once, and may arrive slowly."""
        return self.path == STANDARD_INPUT or self.path.is_fifo() or self.path.is_char_device()

    @property
    def can_stream(self) -> bool:
        return self.kind in ("text", "lines", "jsonl", "csv") or not self.is_pipe

    def open(self) -> BinaryIO:
        # Not `sys.stdin`: Python cannot exit while a thread waits on that.
        return open(0, "rb", closefd=False) if self.path == STANDARD_INPUT else self.path.open("rb")


def find_sources(paths: Sequence[Path], lines: bool | None = None, kind: str | None = None) -> list[Source]:
    """`lines` says whether plain text holds a text on each line. By default only standard input does."""
    sources = []
    for path in paths:
        is_standard = path == STANDARD_INPUT
        if not is_standard and not path.exists():
            raise UIEError(f"There is no file or folder at {path}. To give a text itself, use --text.")
        for file in _files_in(path) if not is_standard and path.is_dir() else [path]:
            if not kind and (remedy := _REMEDIES.get(file.suffix.lower())):
                raise UIEError(f"{file} is a kind of file that cannot be read. {remedy}")
            found = kind or KINDS.get(file.suffix.lower(), "text")
            by_line = found == "text" and (is_standard if lines is None else lines)
            sources.append(
                Source(file, STANDARD_INPUT_NAME if is_standard else str(file), "lines" if by_line else found)
            )
    return sources


def _files_in(folder: Path) -> list[Path]:
    files = sorted(_walk(folder, frozenset()))
    known = [file for file in files if file.suffix.lower() in KINDS]
    if not known:
        raise UIEError(f"{folder} holds no file that ends in {', '.join(KINDS)}.")
    if other := [file for file in files if file.suffix.lower() not in KINDS]:
        log.warning("Left out %d files of other kinds, such as %r.", len(other), str(other[0]))
    return known


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """Without hidden files, Word's lock files and links that lead in a circle."""
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "~$", "__MACOSX")) or entry.name.endswith(UNFINISHED):
                continue
            yield from _walk(folder / entry.name, above | {real}) if entry.is_dir() else [folder / entry.name]
