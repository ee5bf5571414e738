"""The joint model's labels: which column of its heads answers each question of the schema it was trained on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from uie.core.errors import SchemaError, shorten, suggestion
from uie.core.schema import Node, Schema

TOP, CHILD = "top", "child"  # the two heads
TRIGGER = re.compile(r"(trigger([ _]word)?|触发词)$", re.IGNORECASE)  # how the label of an event ends


@dataclass(frozen=True)
class Columns:
    """Span labels, and the options of class labels, each with its column."""

    spans: dict[str, int]
    options: dict[tuple[str, str], int]

    @classmethod
    def number(cls, nodes: Iterable[Node]) -> "Columns":
        columns = cls({}, {})
        for node in nodes:
            if not node.options:
                columns.spans.setdefault(node.label, len(columns.spans))
            for name in node.option_names:
                columns.options.setdefault((node.label, name), len(columns.options))
        return columns

    def restrict(self, nodes: Iterable[Node]) -> "Columns":
        wanted = Columns.number(nodes)
        return Columns(
            {key: self.spans[key] for key in wanted.spans}, {key: self.options[key] for key in wanted.options}
        )

    def questions(self) -> dict[str, dict[str, int]]:
        """The options and their columns, by class label."""
        grouped: dict[str, dict[str, int]] = {}
        for (label, name), column in self.options.items():
            grouped.setdefault(label, {})[name] = column
        return grouped


class LabelTable:
    """A child label has one column, whichever parents it stands under."""

    def __init__(self, schema: Schema) -> None:
        children: dict[str, list[Node]] = {}
        for *_, node in schema.walk():
            if node.children:
                children.setdefault(node.label, []).extend(node.children)
        self.parents = {label: number for number, label in enumerate(children)}
        self.heads = {TOP: Columns.number(schema.roots)}
        if children:
            self.heads[CHILD] = Columns.number(node for nodes in children.values() for node in nodes)
        # What is asked under each parent label, and under None at the top.
        self.asked: dict[str | None, Columns] = {None: self.heads[TOP]}
        self.asked |= {label: self.heads[CHILD].restrict(nodes) for label, nodes in children.items()}

    def check(self, schema: Schema) -> None:
        for *above, node in schema.walk():
            if not node.asks_model:
                continue
            parent = above[-1].label if above else None
            if above and not above[-1].asks_model and parent not in self.parents:
                raise SchemaError(
                    f"This model cannot be asked {shorten(node.wording)} about the rule answers of {parent!r}. "
                    f"The labels that it was trained on as parents are: {', '.join(self.parents) or 'none'}. "
                    "Give the rule one of those names, or use a prompt model."
                )
            known = self.asked.get(parent, Columns({}, {}))
            classes = known.questions()
            if node.label not in (classes if node.options else known.spans):
                names = [*known.spans, *(f"{label}[{','.join(options)}]" for label, options in classes.items())]
                where = f" under {parent!r}" if above else ""
                if others := [name for name, below in self.asked.items() if name and node.label in below.spans]:
                    where = f"{where or ' alone'}, but as a child, as in {shorten({others[0]: [node.label]}, 200)}"
                raise SchemaError(
                    f"This model was not trained on {shorten(node.wording)}{where}."
                    f"{suggestion(node.wording, names)} There it knows: {', '.join(names) or 'nothing'}. "
                    "Train it again with the label, or use a prompt model."
                )
            if unknown := [name for name in node.option_names if name not in classes[node.label]]:
                raise SchemaError(
                    f"This model was not trained on the option {unknown[0]!r} of {node.label!r}. "
                    f"It knows: {', '.join(classes[node.label])}."
                )
