"""A document as the answer to doccano's auto-labelling request."""

from typing import Any

from doccano_tools.writing import in_text_order, marks_of, text_classes
from uie.core.document import Document


def auto_labels(document: Document) -> list[dict[str, Any]]:
    """Spans and then classes, already in the shape that doccano's mapping template must give. It takes no relations."""
    spans = [mark._asdict() for mark in in_text_order(marks_of(document))]
    return [*spans, *({"label": name} for name in text_classes(document))]
