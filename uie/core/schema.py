"""Schemas: trees of labels, written as strings, lists and dicts."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from uie.core.errors import SchemaError, shorten
from uie.core.rules import REACH, RULE_KEYS, THRESHOLD, Rule

MAX_LABELS = 2_000
MAX_OPTIONS = 10_000
MAX_DEPTH = 16
MAX_LABEL_LENGTH = 200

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
            return cls(source, wording, _composed(wording))
        if not _COMMA.search(listed.group()):
            syntax = syntax.replace("、", ",")
        places = (option.span() for option in _OPTION.finditer(syntax, *listed.span(1)))
        options = tuple(Option(_composed(wording[start:end]), start, end) for start, end in places)
        return cls(source, wording, _composed(wording[: listed.start()]), options, listed.start())

    @property
    def option_names(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.options)

    @property
    def asks_model(self) -> bool:
        return self.rule is None or self.rule.asks_model


@dataclass(frozen=True, slots=True, repr=False)
class Schema:
    """What to extract: the top-level questions, each with the questions to ask about its answers."""

    roots: tuple[Node, ...]
    has_rules: bool = field(init=False, compare=False)  # a threshold counts as one

    def __post_init__(self) -> None:
        object.__setattr__(self, "has_rules", any(node.rule for *_, node in self.walk()))

    def __repr__(self) -> str:
        """The same in every process, and different for any change to a label, a rule or a word."""
        rules = f", rules={[node.rule for *_, node in self.walk()]}" if self.has_rules else ""
        return f"Schema(roots={self.roots!r}{rules})"

    @classmethod
    def parse(cls, value: Any) -> "Schema":
        """Read a label, a list or a dict from labels to their children. Repeated labels are merged.

        This is safe for a stranger's JSON: it reads no file and takes no pattern.
        """
        if isinstance(value, Schema):
            return value
        roots = _Parser().level([value], depth=1)
        if not roots:
            raise SchemaError('The schema is empty. Give at least one label, such as ["person", {"company": "owner"}].')
        return cls(roots)

    @classmethod
    def load(cls, argument: str | Path) -> "Schema":
        """Read a schema given on a command line: inline JSON, a JSON or YAML file, or labels with commas between."""
        from uie.core import schema_forms as forms  # which would slow down every `--help`

        path = forms.named_file(argument)
        if path is None:
            return cls.parse(forms.inline_value(str(argument)))
        content = forms.read_file(path)
        try:
            return cls.parse(forms.written_value(content, path))
        except SchemaError as error:
            raise SchemaError(f"{path}: {error}") from None

    @classmethod
    def of(cls, value: Any) -> "Schema":
        """Read a schema given in Python, where a `Path` names a file and a string is always a label."""
        return cls.load(value) if isinstance(value, Path) else cls.parse(value)

    def without_rules(self) -> "Schema":
        return Schema.parse(self.to_json())

    def word_files(self) -> list[Path]:
        return [path for *_, node in self.walk() if node.rule for path in node.rule.files]

    def to_json(self) -> list[Any]:
        """The labels, without their rules."""
        return _to_json(self.roots)

    def walk(self) -> Iterator[tuple[Node, ...]]:
        """The path from the top to each node, parents first."""
        paths: list[tuple[Node, ...]] = [(root,) for root in reversed(self.roots)]
        while paths:
            path = paths.pop()
            yield path
            paths.extend((*path, child) for child in reversed(path[-1].children))


def escape(name: str) -> str:
    """A label or an option from the data, written so that a schema reads it back unchanged."""
    return _SYNTAX.sub(r"\\\g<0>", name)


def class_question(label: str, options: Iterable[str], language: str) -> str:
    """A class question as a schema writes it, spaced as the official models of that language were taught."""
    escaped = map(escape, options)
    return f"{escape(label)} [{', '.join(escaped)}]" if language == "en" else f"{escape(label)}[{','.join(escaped)}]"


def _composed(name: str) -> str:
    """As the readers spell the data's labels, however an accent was typed."""
    return unicodedata.normalize("NFC", name.strip())


def _to_json(nodes: Iterable[Node]) -> list[Any]:
    return [{node.source: _to_json(node.children)} if node.children else node.source for node in nodes]


def _listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _rule(source: str, values: list[Any], depth: int) -> Rule | None:
    """The rule among all that stands under a label."""
    rules = {item for value in values for item in _listed(value) if isinstance(item, Rule)}
    if len(rules) > 1:
        raise SchemaError(f"{shorten(source)} stands twice, with different rules. Write them in one place.")
    if depth == 1 and any(rule.reach is not None for rule in rules):
        raise SchemaError(f"{shorten(source)} has {REACH}, but no parent to reach from.")
    return next(iter(rules), None)


class _Parser:
    """Counts as it goes, so that an oversized schema is refused before it is built."""

    def __init__(self) -> None:
        self.labels = 0
        self.options = 0

    def level(self, values: list[Any], depth: int) -> tuple[Node, ...]:
        children: dict[str, list[Any]] = {}
        for value in values:
            for source, below in self._entries(value):
                children.setdefault(source, []).append(below)
        if children and depth > MAX_DEPTH:
            raise SchemaError(f"The schema is nested deeper than the limit of {MAX_DEPTH} levels.")
        return tuple(
            self._node(source, self.level(below, depth + 1), _rule(source, below, depth))
            for source, below in children.items()
        )

    def _entries(self, value: Any) -> Iterator[tuple[str, Any]]:
        if value is None:
            return
        for item in _listed(value):
            if isinstance(item, Rule):
                continue
            for source, below in item.items() if isinstance(item, Mapping) else [(item, None)]:
                if not isinstance(source, str) or not source.strip():
                    shown = "a list inside a list" if isinstance(source, list | tuple) else shorten(source)
                    raise SchemaError(f"The schema holds {shown} where a label belongs. A label is a non-empty string.")
                if source in RULE_KEYS and below is not None:
                    raise SchemaError(f"{source} belongs to a rule, and only a schema file can hold rules.")
                self.labels += 1
                if self.labels > MAX_LABELS:
                    raise SchemaError(f"The schema has more than the limit of {MAX_LABELS:,} labels.")
                yield source, below

    def _node(self, source: str, children: tuple[Node, ...], rule: Rule | None) -> Node:
        if len(source) > MAX_OPTIONS * MAX_LABEL_LENGTH:
            raise SchemaError(f"The label {shorten(source)} is longer than a list of {MAX_OPTIONS:,} options can be.")
        node = Node.parse(source)
        self.options += len(node.options)
        if self.options > MAX_OPTIONS:
            raise SchemaError(f"The schema has more than the limit of {MAX_OPTIONS:,} options.")
        for name in (node.label, *node.option_names):
            if len(name) > MAX_LABEL_LENGTH:
                raise SchemaError(f"{shorten(name)} is longer than the limit of {MAX_LABEL_LENGTH} characters.")
        if not node.options and (
            node.label != _composed(node.wording) or _BROKEN_LIST.search(_ESCAPED.sub("", source))
        ):
            raise SchemaError(
                f"{shorten(source)} has no options that can be read. Write a class as 'label[option,option]', "
                "and put a backslash before a bracket that is part of a name."
            )
        if len(set(node.option_names)) < len(node.options):
            raise SchemaError(f"{shorten(source)} lists an option twice.")
        if node.options and children:
            raise SchemaError(f"{shorten(source)} is a class, which has no span to ask about. Move its children up.")
        if node.options and rule and rule.finds_spans:
            raise SchemaError(f"{shorten(source)} is a class, which has no span to match. It takes only {THRESHOLD}.")
        return replace(node, children=children, rule=rule)
