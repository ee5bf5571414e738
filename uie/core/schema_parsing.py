"""From strings, lists and dicts to a tree of questions, within the limits of a schema."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from uie.core.errors import SchemaError, shorten
from uie.core.nodes import Node
from uie.core.rules import REACH, RULE_KEYS, THRESHOLD, Rule
from uie.core.surrogates import SURROGATE

MAX_LABELS = 2_000
MAX_OPTIONS = 10_000
MAX_DEPTH = 16
MAX_LABEL_LENGTH = 200


def parse_roots(value: Any) -> tuple[Node, ...]:
    roots = _Parser().level([value], depth=1)
    if not roots:
        raise SchemaError('The schema is empty. Give at least one label, such as ["person", {"company": "owner"}].')
    return roots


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
        if SURROGATE.search(source):
            raise SchemaError(f"The label {shorten(source)} holds a broken character. Write it again in UTF-8.")
        node = Node.parse(source)
        self.options += len(node.options)
        if self.options > MAX_OPTIONS:
            raise SchemaError(f"The schema has more than the limit of {MAX_OPTIONS:,} options.")
        for name in (node.label, *node.option_names):
            if len(name) > MAX_LABEL_LENGTH:
                raise SchemaError(f"{shorten(name)} is longer than the limit of {MAX_LABEL_LENGTH} characters.")
        if node.has_broken_options:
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
