"""The units that tools count offsets in, and their conversion to and from code points."""

import re
from collections.abc import Sequence
from itertools import accumulate

from doccano_tools.options import Unit

UNIT_NAMES: dict[Unit, str] = {"utf16": "UTF-16 units", "codepoints": "code points", "graphemes": "graphemes"}
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def has_astral(text: str) -> bool:
    """Whether UTF-16 units and code points differ anywhere in the text."""
    return bool(_ASTRAL.search(text))


def utf16_offsets(text: str) -> Sequence[int]:
    """For each offset in code points, the same place in UTF-16 units."""
    if not has_astral(text):
        return range(len(text) + 1)
    return list(accumulate((2 if character > "\uffff" else 1 for character in text), initial=0))


class Ruler:
    """Turns offsets into one text, counted in one unit, into code points."""

    def __init__(self, text: str, unit: Unit) -> None:
        self._edges: range | list[int | None] = range(len(text) + 1)
        if unit == "graphemes":
            import regex  # slow to import, and seldom needed

            self._edges = [0, *(cluster.end() for cluster in regex.finditer(r"\X", text))]
        elif unit == "utf16" and has_astral(text):
            edges: list[int | None] = [0]
            for end, character in enumerate(text, 1):
                edges += (None, end) if character > "\uffff" else (end,)
            self._edges = edges

    @property
    def length(self) -> int:
        return len(self._edges) - 1

    def code_points(self, start: int, end: int) -> tuple[int, int] | None:
        """None for offsets that lie outside the text, or between the halves of a surrogate pair."""
        if not 0 <= start < end <= self.length:
            return None
        first, last = self._edges[start], self._edges[end]
        return None if first is None or last is None else (first, last)
