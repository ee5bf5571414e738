"""Schemas: trees of labels, written as strings, lists and dicts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from uie.core.errors import SchemaError
from uie.core.nodes import Node, class_question, escape
from uie.core.schema_parsing import parse_roots

__all__ = ["Node", "Schema", "class_question", "escape"]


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
        return value if isinstance(value, Schema) else cls(parse_roots(value))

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


def _to_json(nodes: Iterable[Node]) -> list[Any]:
    return [{node.source: _to_json(node.children)} if node.children else node.source for node in nodes]
