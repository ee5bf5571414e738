"""doccano's JSON records, in the shapes of every version."""

from collections import defaultdict
from typing import Any

from doccano_tools.formats import fields
from doccano_tools.formats.context import Context
from doccano_tools.formats.doccano_predicted import COLUMNS_KEY, without_stale_labels
from doccano_tools.formats.fields import Row
from doccano_tools.log import BadRecord
from doccano_tools.records import Origin, Place, RawChoice, RawRelation, RawSpan, Record
from uie.core.errors import DataError, shorten

DOCCANO = Origin("utf16", "doubtful")
OLD_DOCCANO = Origin("codepoints", "doubtful")  # the editor counted code points until 1.5
_PREDICTED = DOCCANO._replace(is_unit_known=True)
_LABEL_KEYS = ("entities", "cats", "label", "labels", "annotations")


def recognises(row: Row) -> bool:
    return any(key in row for key in _LABEL_KEYS)


def read(place: Place, row: Row, context: Context) -> list[Record]:
    text = context.text(row, "text", "data")
    record = Record(place, DOCCANO, text, position=fields.as_integer(row.get("id")))
    if COLUMNS_KEY in row:
        row = without_stale_labels(row)
        if row[COLUMNS_KEY] is not None:  # null for the project's other texts
            record.origin = _PREDICTED
    label = row.get("label")
    if _has_entities(row):  # a label beside these is a column left over from the import
        _add_graph(record, row, context)
    elif isinstance(label, dict) and label.keys() <= {"entities", "relations"}:
        _add_graph(record, label, context)
    elif _has_annotations(row):
        return per_user(place, text, fields.objects(row, "annotations"), context)
    elif label is None and "labels" in row:
        record.origin = OLD_DOCCANO
        add_labels(record, row["labels"], context)
    else:
        add_labels(record, label, context)
    return [record]


def per_user(place: Place, text: str, annotations: list[Row], context: Context) -> list[Record]:
    """Up to 1.2, one list holds the work of all annotators."""
    by_user: dict[str, list[Row]] = defaultdict(list)
    for annotation in annotations:
        if context.names.are_ids and (number := fields.as_integer(annotation.get("label"))) is not None:
            annotation = {**annotation, "label": number}
        by_user[str(annotation.get("user"))].append(annotation)
    records = []
    for own in by_user.values() or [[]]:
        records.append(Record(place, OLD_DOCCANO, text))
        add_labels(records[-1], [one if _is_span(one) else one.get("label") for one in own], context)
    return records


def _has_entities(row: Row) -> bool:
    if "cats" in row or ("entities" in row and "relations" in row):
        return True
    entities = row.get("entities")
    if isinstance(entities, list) and entities and _is_span(entities[0]):
        return True
    return not any(key in row for key in ("label", "labels", "annotations"))


def _has_annotations(row: Row) -> bool:
    """Beside a label, a key of that name may be a column left over from the import."""
    if isinstance(row.get("annotations"), list):
        return row.get("label") is None or "annotation_approver" in row
    return "annotations" in row and not any(key in row for key in ("label", "labels"))


def _is_span(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, dict) and "start_offset" in item)


def _add_graph(record: Record, row: Row, context: Context) -> None:
    record.spans += (_span(item, context) for item in fields.items(row, "entities"))
    record.choices += (RawChoice(_name(item, context)) for item in fields.items(row, "cats"))
    for link in fields.objects(row, "relations"):
        subject, target = fields.identifier(link, "from_id"), fields.identifier(link, "to_id")
        record.relations.append(RawRelation(subject, _name(link.get("type"), context, "a relation's type"), target))


def add_labels(record: Record, labels: Any, context: Context) -> None:
    if labels in (["entities", "relations"], ["relations", "entities"]):
        raise DataError(
            f"{record.place}: the labels are the words 'entities' and 'relations'. doccano 1.6 writes those in place "
            "of a shared project's annotations, which are not in this file. Upgrade doccano, and export again."
        )
    if isinstance(labels, str) and labels.lstrip().startswith(("[[", "[{", "['", '["', "[]")):
        raise BadRecord(f"the label {shorten(labels)} is a list written as a string", "Export the project as JSONL.")
    for item in labels if isinstance(labels, list) else [] if labels in (None, "") else [labels]:
        if isinstance(item, list | dict):
            record.spans.append(_span(item, context))
        else:
            record.choices.append(RawChoice(_name(item, context)))


def _span(item: Any, context: Context) -> RawSpan:
    if isinstance(item, list) and len(item) == 3:
        start, end = (fields.whole_number(edge, f"an offset of {shorten(item)}") for edge in item[:2])
        return RawSpan(start, end, _name(item[2], context))
    if not isinstance(item, dict) or "start_offset" not in item:
        raise fields.mistyped("a span", item, "[start, end, label], or an object with start_offset and end_offset")
    return RawSpan(
        fields.integer(item, "start_offset"),
        fields.integer(item, "end_offset"),
        _name(item.get("label"), context),
        None if item.get("id") is None else fields.identifier(item, "id"),
        fields.optional_string(item, "text"),
    )


def _name(label: Any, context: Context, what: str = "a label") -> str:
    if isinstance(label, str):
        return label
    number = fields.as_integer(label)
    if number is None:
        raise fields.mistyped(what, label, "a name or a label id")
    return context.names.project_name(number)
