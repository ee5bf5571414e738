"""Spans for formats that give only their text."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property

from doccano_tools.limits import require_short_enough
from doccano_tools.log import BadRecord
from doccano_tools.records import Record
from doccano_tools.words import cuts_word
from uie.core.errors import shorten


class Mentions:
    """Adds spans to a record by searching its text."""

    def __init__(self, record: Record) -> None:
        require_short_enough(record.text)
        self._record = record
        self._starts: dict[str, list[int]] = {}
        self._ids: dict[tuple[str, str, bool, int], str] = {}

    def add(self, words: str, label: str, is_entity: bool = True, occurrence: int = 0) -> str:
        """The id of the span. It is the first occurrence where the text has too few."""
        key = (words, label, is_entity, occurrence)
        if key not in self._ids:
            starts = self._starts[words] = self._starts.get(words) or self._find(words.strip())
            start = starts[occurrence] if occurrence < len(starts) else starts[0]
            self._ids[key] = self._record.add_span(start, start + len(words.strip()), label, is_entity=is_entity)
        return self._ids[key]

    def _find(self, words: str) -> list[int]:
        """Whole words come before parts of words, and exact spellings before others."""
        text = self._record.text
        for whole in (True, False):
            for exact in (True, False):
                starts = _occurrences(text, words) if exact else _occurrences(self._plain_text, _plain(words))
                fitting = (
                    at for at in starts if not (whole and (cuts_word(text, at) or cuts_word(text, at + len(words))))
                )
                if found := list(fitting):
                    return found
        raise BadRecord(f"{shorten(words)} does not occur in the text", "Write it as the text does.")

    @cached_property
    def _plain_text(self) -> str:
        return _plain(self._record.text)


def _occurrences(text: str, words: str) -> Iterator[int]:
    at = text.find(words) if words else -1
    while at >= 0:
        yield at
        at = text.find(words, at + 1)


def _plain(text: str) -> str:
    """Without case, accents and width, character for character. Public sets differ from their texts in these."""
    return "".join(unicodedata.normalize("NFKD", character).lower()[0] for character in text)
