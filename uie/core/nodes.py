"""One question of a schema, and how its label and options are written."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from uie.core.rules import Rule

# A backslash makes a bracket, a comma or another backslash a plain character of a label or an option.
_ESCAPED = re.compile(r"\\([\[\]［］,，\\])")
_SYNTAX = re.compile(r"[\[\]［］,，\\]")
_OPTION_LIST = re.compile(r"[\[［]([^\[\]［］]*)[\]］]$")
_COMMA = re.compile("[,，]")
_BROKEN_LIST = re.compile(r"^[^\[［]*[\[［].*[,，]")
_OPTION = re.compile(r"[^,，\s](?:[^,，]*[^,，\s])?")


class Option(NamedTuple):
    """One option of a class question, and its offsets in the string that asks the question."""

    name: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Node:
    """One question of a schema: a label that spans answer or, with options, one that classes answer."""

    source: str  # as the schema writes it
    wording: str  # without escapes: what the model reads, and the key in results
    label: str  # without the options
    options: tuple[Option, ...] = ()
    options_at: int = 0  # where the wording's list of options opens
    children: tuple["Node", ...] = ()
    rule: Rule | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, source: str) -> "Node":
        wording = _ESCAPED.sub(r"\1", source)
        syntax = _ESCAPED.sub("_", source)  # aligned with the wording
        listed = _OPTION_LIST.search(syntax.rstrip())
        if not listed:
            return cls(source, wording, tidy_name(wording))
        if not _COMMA.search(listed.group()):
            syntax = syntax.replace("、", ",")
        places = (option.span() for option in _OPTION.finditer(syntax, *listed.span(1)))
        options = tuple(Option(tidy_name(wording[start:end]), start, end) for start, end in places)
        return cls(source, wording, tidy_name(wording[: listed.start()]), options, listed.start())

    @property
    def option_names(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.options)

    @property
    def asks_model(self) -> bool:
        return self.rule is None or self.rule.asks_model

    @property
    def has_broken_options(self) -> bool:
        """Whether it seems meant as a class question, though no options could be read."""
        is_listed = self.label != tidy_name(self.wording) or _BROKEN_LIST.search(_ESCAPED.sub("", self.source))
        return bool(is_listed) and not self.options


def escape(name: str) -> str:
    """A label or an option from the data, written so that a schema reads it back unchanged."""
    return _SYNTAX.sub(r"\\\g<0>", name)


def class_question(label: str, options: Iterable[str], language: str) -> str:
    """A class question as a schema writes it, spaced as the official models of that language were taught."""
    escaped = list(map(escape, options))
    listed = (", " if language == "en" else ",").join(escaped)
    if len(escaped) == 1 and "、" in listed:
        listed += ","  # in a list with no comma, 、 would separate options
    return f"{escape(label)} [{listed}]" if language == "en" else f"{escape(label)}[{listed}]"


def tidy_name(name: str) -> str:
    """A label without outer white space, and with its accents composed, so that two spellings are one label."""
    return unicodedata.normalize("NFC", name.strip())
