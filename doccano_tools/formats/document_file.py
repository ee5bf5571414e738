"""The converter's document files: doccano's relation shape, with a version, classes and each span's text."""

import json
from collections.abc import Iterable, Iterator

from doccano_tools.formats import fields
from doccano_tools.formats.context import Context
from doccano_tools.formats.fields import Row
from doccano_tools.log import BadRecord
from doccano_tools.records import Origin, Place, RawChoice, RawRelation, RawSpan, Record
from uie.core.document import Document, Span
from uie.core.errors import DataError, shorten

FORMAT = 1


def recognises(row: Row) -> bool:
    return "uie_format" in row


def read(place: Place, row: Row, context: Context) -> list[Record]:
    if fields.integer(row, "uie_format") > FORMAT:
        raise DataError(f"{place} was written by a newer release. Upgrade, or convert the export again.")
    record = Record(place, Origin(None, "kept", not row.get("found_by_text")), fields.string(row, "text"))
    for span in fields.objects(row, "entities"):
        start, end = fields.integer(span, "start_offset"), fields.integer(span, "end_offset")
        label, text = fields.string(span, "label"), fields.optional_string(span, "text")
        record.spans.append(
            RawSpan(start, end, label, fields.identifier(span, "id"), text, not span.get("object_only"))
        )
    for link in fields.objects(row, "relations"):
        subject, target = fields.identifier(link, "from_id"), fields.identifier(link, "to_id")
        record.relations.append(RawRelation(subject, fields.string(link, "type"), target))
    for choice in fields.objects(row, "classes"):
        about = fields.identifier(choice, "entity_id") if "entity_id" in choice else None
        question = fields.optional_string(choice, "question") or ""
        record.choices.append(RawChoice(fields.string(choice, "label"), about, question))
    reached = {span.id for span in record.spans if span.is_entity} | {link.object for link in record.relations}
    if stray := next((span for span in record.spans if span.id not in reached), None):
        raise BadRecord(
            f"the span {shorten(stray.id)} is marked object_only, but no relation points at it",
            "Delete the span, or its object_only.",
        )
    return [record]


def document_lines(documents: Iterable[Document], has_offsets: bool = True) -> Iterator[str]:
    for document in documents:
        row = {"uie_format": FORMAT, **_row(document), **({} if has_offsets else {"found_by_text": True})}
        yield json.dumps(row, ensure_ascii=False) + "\n"


def _row(document: Document) -> Row:
    ids = {span: number for number, span in enumerate(document.distinct_spans(), 1)}
    entities = set(document.entities)
    return {
        "text": document.text,
        "entities": [_span(span, number, span in entities) for span, number in ids.items()],
        "relations": [
            {"id": number, "from_id": ids[relation.subject], "to_id": ids[relation.object], "type": relation.label}
            for number, relation in enumerate(document.relations, 1)
        ],
        "classes": [
            {"label": choice.option}
            | ({"question": choice.question} if choice.question else {})
            | ({"entity_id": ids[choice.subject]} if choice.subject else {})
            for choice in document.choices
        ],
    }


def _span(span: Span, number: int, is_entity: bool) -> Row:
    row = {"id": number, "label": span.label, "start_offset": span.start, "end_offset": span.end, "text": span.text}
    return row if is_entity else {**row, "object_only": True}
