"""Where a rule's patterns and words match in a text."""

import time
import unicodedata
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import ahocorasick  # type: ignore[import-not-found]
import regex

from uie.core.document import Span
from uie.core.errors import UIEError, shorten
from uie.core.patterns import SPACED_LETTER, compile_pattern
from uie.core.rules import Rule

SECONDS = 2.0  # for one label on one text, and as much again for each further...
_CHARACTERS = 100_000
_INSIDE_WORD = regex.compile(rf"(?<={SPACED_LETTER}){SPACED_LETTER}", regex.VERSION1)
_OTHER_SPACE = regex.compile(r"[^\S ]")

Place = tuple[int, int]


def find(rule: Rule, label: str, text: str) -> list[Span]:
    """In text order. Of two matches that overlap, the longer one stays, or else the earlier."""
    matcher = _MATCHERS.get(rule) or _MATCHERS.setdefault(rule, _Matcher(rule))
    places = matcher.places(label, text)
    taken = bytearray(len(text))
    kept = []
    for start, end in sorted(places, key=lambda place: (place[0] - place[1], place[0])):
        if not (taken[start] or taken[end - 1]):  # a longer match cannot lie wholly inside this one
            taken[start:end] = b"\1" * (end - start)
            kept.append((start, end))
    return [Span(start, end, text[start:end], label, by_rule=True) for start, end in sorted(kept)]


class _Matcher:
    def __init__(self, rule: Rule) -> None:
        self._ignore_case = rule.ignore_case
        self._patterns = [compile_pattern(pattern, rule.ignore_case) for pattern in rule.patterns]
        self._words = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for spelling in {rule.words, *(unicodedata.normalize(form, rule.words) for form in ("NFC", "NFD"))}:
            for word in self._cased(spelling).splitlines():
                self._words.add_word(word)
        self._words.make_automaton()

    def places(self, label: str, text: str) -> list[Place]:
        seconds = SECONDS * max(len(text) / _CHARACTERS, 1)
        deadline = time.process_time() + seconds  # the clock that `regex` goes by
        culprit, remedy = "the word list", "Drop the words that repeat one short part many times."
        try:
            places = list(self._word_places(text, deadline)) if len(self._words) else []
            for pattern in self._patterns:
                culprit, remedy = pattern.pattern, "Rewrite it so that no part of a text can match in many ways."
                places += _pattern_places(pattern, text, max(deadline - time.process_time(), 0))
        except (TimeoutError, MemoryError):
            raise UIEError(
                f"The rule for {shorten(label)} passed its limit of {seconds:.3g} s on a text of {len(text):,} "
                f"characters, at {shorten(culprit)}. {remedy}"
            ) from None
        return places

    def _word_places(self, text: str, deadline: float) -> Iterator[Place]:
        for count, (last, length) in enumerate(self._words.iter(self._cased(_OTHER_SPACE.sub(" ", text))), 1):
            if count % 1024 == 0 and time.process_time() > deadline:
                raise TimeoutError
            if not (_INSIDE_WORD.match(text, last + 1) or _INSIDE_WORD.match(text, last + 1 - length)):
                yield last + 1 - length, last + 1

    def _cased(self, text: str) -> str:
        """Keeps the offsets: İ is the one letter that grows in lower case, and Σ the one that has two."""
        return text.replace("İ", "i").lower().replace("ς", "σ") if self._ignore_case else text


def _pattern_places(pattern: regex.Pattern[str], text: str, seconds: float) -> Iterator[Place]:
    group = pattern.groupindex.get("answer", 0)
    # Handing the GIL over at each match would let other threads use up the time.
    for match in pattern.finditer(text, timeout=seconds, concurrent=False):
        start, end = match.span(group)
        if text[start:end].strip():
            yield start, end


_MATCHERS: WeakKeyDictionary[Rule, _Matcher] = WeakKeyDictionary()  # each is built once, and goes with its schema
