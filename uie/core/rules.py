"""What a schema file says about a label, besides its children."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

PATTERNS, WORDS, WORDS_FILE, IGNORE_CASE = "$patterns", "$words", "$words_file", "$ignore_case"
THRESHOLD, MODEL, REACH = "$threshold", "$model", "$reach"
RULE_KEYS = (PATTERNS, WORDS, WORDS_FILE, IGNORE_CASE, THRESHOLD, MODEL, REACH)


@dataclass(frozen=True, repr=False)
class Rule:
    """No JSON can hold one, so a schema from a request never has one."""

    patterns: tuple[str, ...] = ()
    words: str = ""  # sorted, one a line: a string remembers its hash, and pickles at once
    ignore_case: bool = False
    threshold: float | None = None
    asks_model: bool = True
    reach: int | None = None  # the characters on each side of a parent to look in; None for its sentence
    files: tuple[Path, ...] = field(default=(), compare=False)  # where words came from

    @property
    def finds_spans(self) -> bool:
        return bool(self.patterns or self.words)

    def __repr__(self) -> str:
        digest = hashlib.sha256(self.words.encode(errors="surrogatepass")).hexdigest()
        return f"Rule{self.patterns, digest, self.ignore_case, self.threshold, self.asks_model, self.reach}"
