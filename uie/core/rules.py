"""What a schema file says about a label, besides its children."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

PATTERNS, WORDS, WORDS_FILE, IGNORE_CASE = "$patterns", "$words", "$words_file", "$ignore_case"
THRESHOLD, MODEL, REACH = "$threshold", "$model", "$reach"
RULE_KEYS = (PATTERNS, WORDS, WORDS_FILE, IGNORE_CASE, THRESHOLD, MODEL, REACH)


@dataclass(frozen=True)
class Rule:
    """No JSON can hold one, so a schema from a request never has one."""

    patterns: tuple[str, ...] = ()
    words: str = field(default="", compare=False, repr=False)  # sorted, one a line, which pickles at once
    ignore_case: bool = False
    threshold: float | None = None
    asks_model: bool = True
    reach: int | None = None  # the characters on each side of a parent to look in; None for its sentence
    files: tuple[Path, ...] = field(default=(), compare=False, repr=False)  # where words came from
    words_digest: str = field(init=False)  # stands for the words, so that comparing and hashing stay cheap

    def __post_init__(self) -> None:
        object.__setattr__(self, "words_digest", hashlib.sha256(self.words.encode(errors="surrogatepass")).hexdigest())

    @property
    def finds_spans(self) -> bool:
        return bool(self.patterns or self.words)
