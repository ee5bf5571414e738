"""Turning the `$` keys of a schema file into rules."""

import logging
import os
import re
from itertools import islice
from pathlib import Path
from typing import Any

import regex

from uie.core.errors import SchemaError, shorten, suggestion
from uie.core.patterns import compile_pattern, unrolled_size
from uie.core.rule_values import CONTROL, Given, listed_words, number, strings, switch, tidy_word
from uie.core.rules import IGNORE_CASE, MODEL, PATTERNS, REACH, RULE_KEYS, THRESHOLD, WORDS, WORDS_FILE, Rule
from uie.core.written import Pairs, read_limited

MAX_ENTRIES = 100_000  # far above the limit of labels: it stops YAML aliases that multiply
MAX_PATTERN_SIZE = 200_000
MAX_WORDS = 2_000_000
MAX_WORDS_FILE = 64 << 20
MAX_REACH = 10_000

log = logging.getLogger(__name__)


class RuleReader:
    """Word files are looked for in `folder`. With none, `$` keys are left for the schema's parser to refuse."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._entries = self._words = self._pattern_size = 0

    def below(self, label: str | None, value: Any) -> list[Any]:
        """What stands under a label, or at the top, as `Schema.parse` takes it: the children, then any rule."""
        children: list[Any] = []
        given: Given = {}
        for item in _items(value):
            self._count_entries(len(item) if isinstance(item, Pairs) else 1)
            if not isinstance(item, Pairs):
                children.append([] if isinstance(item, list) else item)  # aliases may have made a list huge
                continue
            for key, inner in item:
                if self._folder and self._is_rule_key(label, key, inner):
                    count = self._count_words if key == WORDS else self._count_entries
                    count(len(_items(inner)))
                    given.setdefault(key, []).extend(_items(inner))
                else:
                    children.append({key: [None] if key in RULE_KEYS else self.below(key, inner)})
        if given and label is None:
            raise SchemaError(f"{next(iter(given))} stands at the top of the schema. Put it under a label.")
        try:
            return [*children, self._rule(given)] if given else children
        except SchemaError as error:
            raise SchemaError(f"Under {shorten(label)}: {error}") from None

    def _is_rule_key(self, label: str | None, key: str, value: Any) -> bool:
        if label and key not in RULE_KEYS and value is not None:
            if re.fullmatch(r"[$＄][a-z_-]+", key):
                known = suggestion(key, RULE_KEYS) or f" They are {', '.join(RULE_KEYS)}."
                raise SchemaError(f"{shorten(key)} is not one of a rule's keys.{known}")
            if value and f"${key}" in RULE_KEYS:
                log.warning("%r under %r is read as a child label. For a rule, write $%s.", key, label, key)
        return key in RULE_KEYS

    def _rule(self, given: Given) -> Rule:
        if empty := [key for key, values in given.items() if not values]:
            raise SchemaError(f"{empty[0]} has no value.")
        ignore_case = switch(given, IGNORE_CASE, default=False)
        patterns = tuple(self._pattern(pattern, ignore_case) for pattern in strings(given, PATTERNS))
        names = map(os.path.expanduser, strings(given, WORDS_FILE))  # pathlib raises on an unknown user
        files = tuple(Path(self._folder or "", name) for name in names)
        words = {tidy_word(word, WORDS) for word in strings(given, WORDS)}.union(*map(self._file_words, files))
        finds = bool(patterns or words)
        asks_model = switch(given, MODEL, default=not finds)
        if not finds and (not asks_model or given.keys() & {IGNORE_CASE, REACH}):
            raise SchemaError(f"there is nothing to match. Give {PATTERNS}, {WORDS} or {WORDS_FILE}.")
        if THRESHOLD in given and not asks_model:
            raise SchemaError(f"{THRESHOLD} is for the model, which is not asked. Add '{MODEL}: true', or drop it.")
        threshold, reach = number(given, THRESHOLD, float, 1), number(given, REACH, int, MAX_REACH)
        return Rule(patterns, "\n".join(sorted(words)), ignore_case, threshold, asks_model, reach, files)

    def _pattern(self, pattern: str, ignore_case: bool) -> str:
        if CONTROL.search(pattern):
            raise SchemaError(
                f"the pattern {shorten(pattern)} holds a control character. Between double quotes, write \\b as \\\\b."
            )
        self._pattern_size += unrolled_size(pattern, MAX_PATTERN_SIZE)
        if self._pattern_size > MAX_PATTERN_SIZE:
            raise SchemaError(
                f"with {shorten(pattern)}, the patterns pass the limit of {MAX_PATTERN_SIZE:,} steps once their "
                f"repeats are written out. Nest fewer repeats, and move lists of words to {WORDS}."
            )
        try:
            compile_pattern(pattern, ignore_case)
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            raise SchemaError(f"the pattern {shorten(pattern)} is not a regular expression: {error}.") from None
        return pattern

    def _file_words(self, path: Path) -> list[str]:
        content = read_limited(path, MAX_WORDS_FILE, "word list")
        words = list(islice(listed_words(content, path), MAX_WORDS - self._words + 1))
        if not words:
            raise SchemaError(f"the word list {path} is empty. Give it one word or phrase a line.")
        self._count_words(len(words))
        return words

    def _count_entries(self, more: int) -> None:
        self._entries += more
        if self._entries > MAX_ENTRIES:
            raise SchemaError(f"The schema has more than the limit of {MAX_ENTRIES:,} entries.")

    def _count_words(self, more: int) -> None:
        self._words += more
        if self._words > MAX_WORDS:
            raise SchemaError(f"The schema has more than the limit of {MAX_WORDS:,} words.")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
