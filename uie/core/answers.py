"""A document read through a schema: the questions that prediction would ask of it, with their answers."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from uie.core.document import Choice, Document, Span
from uie.core.schema import Node, Schema


class Answered(NamedTuple):
    """A question about one parent (None at the top level). It has spans or choices, or neither."""

    path: tuple[Node, ...]
    parent: Span | None
    spans: tuple[Span, ...]
    choices: tuple[Choice, ...]

    @property
    def node(self) -> Node:
        return self.path[-1]


class AnswerIndex:
    """Looks up a document's answers by question and parent."""

    def __init__(self, document: Document) -> None:
        # By label first: most labels of a large schema are absent, and hashing a parent is slow.
        self._spans: dict[str, dict[Span | None, list[Span]]] = defaultdict(lambda: defaultdict(list))
        self._choices: dict[Span | None, list[Choice]] = defaultdict(list)
        for entity in document.entities:
            self._spans[entity.label][None].append(entity)
        for relation in document.relations:
            self._spans[relation.label][relation.subject].append(relation.object)
        for choice in document.choices:
            self._choices[choice.subject].append(choice)
        self.labels = self._spans.keys()  # those that have any span

    def spans(self, node: Node, parent: Span | None) -> tuple[Span, ...]:
        """In text order."""
        found = self._spans[node.label].get(parent) if node.label in self._spans and not node.options else None
        return tuple(sorted(set(found))) if found else ()

    def choices(self, node: Node, parent: Span | None) -> tuple[Choice, ...]:
        """Best first."""
        if not (node.options and parent in self._choices):
            return ()
        offered = node.option_names
        found = {
            choice.option: choice
            for choice in self._choices[parent]
            if choice.question in ("", node.label) and choice.option in offered
        }
        return tuple(sorted(found.values(), key=lambda choice: -choice.probability))


def answered_questions(document: Document, schema: Schema) -> Iterator[Answered]:
    """Every question that a perfect model would be asked about the document, those with no answer too."""
    index = AnswerIndex(document)

    def ask(path: tuple[Node, ...], parents: list[Span | None]) -> Iterator[Answered]:
        node = path[-1]
        found: dict[Span | None, None] = {}
        for parent in parents:
            if spans := index.spans(node, parent):
                found.update(dict.fromkeys(spans))
            yield Answered(path, parent, spans, index.choices(node, parent))
        if found:
            for child in node.children:
                yield from ask((*path, child), list(found))

    for root in schema.roots:
        yield from ask((root,), [None])
