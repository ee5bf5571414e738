"""A document as a row that doccano imports, whatever the type of the project."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from doccano_tools.formats.doccano_predicted import COLUMNS_KEY
from doccano_tools.options import ReadOptions
from doccano_tools.units import utf16_offsets
from uie.core.document import Document, Span

_SEPARATOR = ReadOptions().separator


class Mark(NamedTuple):
    """A span as doccano holds it: in UTF-16 units, with its class in its label."""

    start_offset: int
    end_offset: int
    label: str


def doccano_line(document: Document, fields: Mapping[str, Any] = {}, place: str = "") -> str:
    """The line to write to a file, in ASCII: doccano guesses the encoding, and takes UTF-8 with emoji for Turkish."""
    return json.dumps(doccano_record(document, fields, place), ensure_ascii=True) + "\n"


def doccano_record(document: Document, fields: Mapping[str, Any] = {}, place: str = "") -> dict[str, Any]:
    """A row for `doccano_line`, which files must be written with.

    Each type of project takes its own keys from the row, and keeps the others as metadata. The input's columns go
    under one key. Beside the others, a column named `data` or `filename` would replace doccano's own, and one that
    some rows lack would stop the import. `place` tells apart records that are otherwise equal.
    """
    marks = marks_of(document)
    ids = {mark: number for number, mark in enumerate(in_text_order(marks), _first_id(document.text, fields, place))}
    links = {(ids[marks[it.subject][0]], ids[marks[it.object][0]], it.label) for it in document.relations}
    classes = text_classes(document)
    return {
        "text": document.text,
        # Span projects and class projects both read this key, and each skips the other's items.
        "label": [*map(list, ids), *classes],
        "cats": classes,
        "entities": [{"id": number, **mark._asdict()} for mark, number in ids.items()],
        "relations": [
            {"id": number, "from_id": subject, "to_id": target, "type": label}
            for number, (subject, target, label) in enumerate(sorted(links), 1)
        ],
        COLUMNS_KEY: dict(fields),
    }


def text_classes(document: Document) -> list[str]:
    """Best first, as a project that allows one class keeps the first. A repeat would stop the import."""
    choices = sorted(document.choices, key=lambda choice: -choice.probability)
    return list(dict.fromkeys(choice.option for choice in choices if choice.subject is None))


def marks_of(document: Document) -> dict[Span, list[Mark]]:
    """What shows each span, likeliest span first: one mark, or one for each of its classes."""
    shown_as = _shown_as(document)
    classes: dict[Span, list[str]] = defaultdict(list)
    for choice in document.choices:
        if choice.subject:
            classes[shown_as[choice.subject]].append(_SEPARATOR + choice.option)
    offsets = utf16_offsets(document.text)
    return {
        span: [Mark(offsets[shown.start], offsets[shown.end], shown.label + tail) for tail in classes[shown] or [""]]
        for span, shown in sorted(shown_as.items(), key=lambda pair: -pair[1].probability)
    }


def in_text_order(marks: Mapping[Span, list[Mark]]) -> list[Mark]:
    """Of marks that start together the likeliest comes first, which doccano keeps where it forbids overlaps."""
    return sorted(dict.fromkeys(mark for own in marks.values() for mark in own), key=lambda mark: mark.start_offset)


def _first_id(text: str, fields: Mapping[str, Any], place: str) -> int:
    """Up to 1.8.3, doccano links a relation to the last span with that id, even in another row."""
    return int.from_bytes(hashlib.blake2b(ascii((text, fields, place)).encode(), digest_size=6).digest(), "big")


def _shown_as(document: Document) -> dict[Span, Span]:
    """An object is shown as the likeliest entity on the same characters, unless that is its own subject."""
    entities: dict[tuple[int, int], list[Span]] = defaultdict(list)
    for entity in sorted(document.entities, key=lambda span: -span.probability):
        entities[entity.start, entity.end].append(entity)
    subjects: dict[Span, set[Span]] = defaultdict(set)
    for relation in document.relations:
        subjects[relation.object].add(relation.subject)
    shown_as = {entity: entity for entity in document.entities}
    for target, own in subjects.items():
        others = (entity for entity in entities[target.start, target.end] if entity not in own)
        shown_as.setdefault(target, next(others, target))
    return shown_as
