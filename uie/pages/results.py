"""A page of results, written as they come."""

from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from uie.pages.assembly import RESULT_VIEW, SHARED, assemble, embedded


def write_results_page(file: TextIO, entries: Iterable[tuple[str, str, Mapping[str, Any]]]) -> None:
    """Each entry is a caption, a text and its result. The file must take UTF-8."""
    own = [SHARED / "listing.css", SHARED / "listing.js"]
    page = assemble(SHARED / "listing.html", RESULT_VIEW, own)
    file.write(page.opening)
    for entry in entries:
        file.write(embedded(entry) + "\n")
    file.write(page.closing)
