"""A page of results, written as they come."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from uie.pages.assembly import RESULT_VIEW, SHARED, assemble, embedded

Entry = tuple[str, str, Mapping[str, Any], Sequence[tuple[str, str]]]


def write_results_page(file: TextIO, entries: Iterable[Entry]) -> None:
    """Each entry is a caption, a text, its result, and its columns' names and values. The file must take UTF-8."""
    own = [SHARED / "listing.css", SHARED / "listing.js"]
    page = assemble(SHARED / "listing.html", RESULT_VIEW, own)
    file.write(page.opening)
    for entry in entries:
        file.write(embedded(entry) + "\n")
    file.write(page.closing)
