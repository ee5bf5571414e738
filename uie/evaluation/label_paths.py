"""The questions of a schema, each named by the labels from the top down to it."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace

from uie.checkpoints.settings import LabelPath
from uie.core.answers import answered_questions
from uie.core.document import Document
from uie.core.errors import shorten
from uie.core.schema import Node, Schema


def labels(path: Iterable[Node]) -> LabelPath:
    return tuple(node.label for node in path)


def label_paths(schema: Schema) -> list[LabelPath]:
    return list(map(labels, schema.walk()))


def listed(paths: Iterable[LabelPath]) -> str:
    """For a message."""
    return shorten([" > ".join(path) for path in paths], 200)


def without_paths(schema: Schema, paths: Container[LabelPath]) -> Schema:
    def kept(nodes: Iterable[Node], above: LabelPath) -> tuple[Node, ...]:
        return tuple(
            replace(node, children=kept(node.children, path))
            for node in nodes
            if (path := (*above, node.label)) not in paths
        )

    return Schema(kept(schema.roots, ()))


def count_answers(documents: Iterable[Document], schema: Schema) -> Counter[LabelPath]:
    counts: Counter[LabelPath] = Counter()
    for document in documents:
        for question in answered_questions(document, schema):
            counts[labels(question.path)] += len(question.spans) + len(question.choices)
    return +counts


def unanswered(documents: Iterable[Document], schema: Schema) -> list[LabelPath]:
    counts = count_answers(documents, schema)
    return [path for path in label_paths(schema) if path not in counts]
