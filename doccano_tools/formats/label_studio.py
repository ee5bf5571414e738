"""Label Studio's full JSON: tasks, each with the results of its annotations."""

from collections.abc import Iterable

from doccano_tools.formats import fields
from doccano_tools.formats.context import Context
from doccano_tools.formats.fields import Row
from doccano_tools.log import BadRecord
from doccano_tools.records import Origin, Place, RawChoice, RawRelation, RawSpan, Record
from uie.core.errors import shorten

LABEL_STUDIO = Origin("codepoints")
_USUAL_TEXT_KEYS = ("text", "$undefined$")  # the second is where an imported text file goes
_NOT_PLAIN_TEXT = "Only the Text tag is read: label the plain text with it."


def recognises(row: Row) -> bool:
    return isinstance(row.get("data"), dict) and any(
        key in row for key in ("annotations", "completions", "predictions")
    )


def read_all(rows: Iterable[tuple[Place, Row]], context: Context) -> list[Record]:
    records = []
    for place, task in rows:
        with context.log.record(place):
            records += _read_task(place, task, context)
    names_relations = any(relation.label for record in records for relation in record.relations)
    named = []
    for record in records:
        with context.log.record(record.place, record.text):
            _name_relations(record, names_relations, context)
            named.append(record)
    return unname_sole_question(named)


def unname_sole_question(records: list[Record]) -> list[Record]:
    """A control's name, such as "choice", is worth asking only where it tells several questions apart."""
    if len({choice.question for record in records for choice in record.choices}) == 1:
        for record in records:
            record.choices = [choice._replace(question="") for choice in record.choices]
    return records


def text_key(data: Row, spans: list[Row], targets: list[str], context: Context) -> str:
    """The labelling config names the text's key, and the export leaves the config out."""
    if context.options.text_key:
        return context.options.text_key
    keys = [key for key, value in data.items() if isinstance(value, str)]
    pieces = [span["text"] for span in spans[:3] if isinstance(span.get("text"), str)]
    keys = [key for key in keys if all(piece in data[key] for piece in pieces)] or keys
    for key in (*targets, *_USUAL_TEXT_KEYS):
        if key in keys:
            return key
    if not keys:
        raise BadRecord(f"its data, {shorten(data)}, holds no text")
    if len(keys) > 1:
        raise BadRecord(f"it is not clear which of {shorten(keys)} holds the text", "Name it with --text_key.")
    return keys[0]


def start_record(place: Place, data: Row, key: str) -> Record:
    text = fields.string(data, key)
    if text.startswith(("/data/upload/", "/data/local-files/", "s3://", "gs://", "azure-blob://")):
        raise BadRecord(f"it holds the link {shorten(text)} in place of its text", "Import the texts themselves.")
    return Record(place, LABEL_STUDIO, text)


def add_span(record: Record, value: Row, span_id: str | None) -> None:
    if "startOffset" in value or "start" not in value:
        raise BadRecord("it labels a region of a page, a dialogue or an image", _NOT_PLAIN_TEXT)
    start, end = fields.integer(value, "start"), fields.integer(value, "end")
    labels = fields.strings(value, "labels")
    if not labels:
        raise BadRecord(f"the span {start}-{end} has no label", "Give it one, or delete it.")
    record.spans += (RawSpan(start, end, label, span_id, fields.optional_string(value, "text")) for label in labels)


def _read_task(place: Place, task: Row, context: Context) -> list[Record]:
    annotations = fields.objects(task, "annotations") or fields.objects(task, "completions")
    live = [one for one in annotations if not (one.get("was_cancelled") or one.get("skipped"))]
    if not live:
        what = "only cancelled work" if annotations else "only predictions" if task.get("predictions") else "no work"
        context.log.tally(f"Tasks with {what}, left out", place)
    return [_read_annotation(place, fields.mapping(task, "data"), one, context) for one in live]


def _read_annotation(place: Place, data: Row, annotation: Row, context: Context) -> Record:
    results = fields.objects(annotation, "result")
    spans = [fields.mapping(result, "value") for result in results if result.get("type") == "labels"]
    targets = [result["to_name"] for result in results if isinstance(result.get("to_name"), str)]
    record = start_record(place, data, text_key(data, spans, targets, context))
    record.is_ground_truth = bool(annotation.get("ground_truth"))
    if len(set(targets)) > 1 and spans:
        raise BadRecord(f"it labels several texts, {shorten(sorted(set(targets)))}", "Label one text in each task.")
    for result in results:
        kind = fields.string(result, "type")
        if kind == "labels":
            add_span(record, fields.mapping(result, "value"), fields.optional_string(result, "id"))
        elif kind == "relation":
            record.relations += _relations(result)
        elif kind in ("choices", "taxonomy"):
            record.choices += _choices(result, kind, context)
        elif kind.endswith("labels"):
            raise BadRecord(f"it has a result of the type {kind!r}", _NOT_PLAIN_TEXT)
        else:
            context.log.tally(f"Results of the type {shorten(kind)}, which are not spans or classes, left out", place)
    return record


def _relations(result: Row) -> list[RawRelation]:
    ends = fields.identifier(result, "from_id"), fields.identifier(result, "to_id")
    directions = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
    direction = fields.optional_string(result, "direction") or "right"
    if direction not in directions:
        raise fields.mistyped("a relation's direction", direction, "right, left or bi")
    labels = fields.strings(result, "labels") or [""]
    return [RawRelation(subject, label, target) for subject, target in directions[direction] for label in labels]


def _choices(result: Row, kind: str, context: Context) -> list[RawChoice]:
    """A choice about a span shares that span's id and offsets."""
    value = fields.mapping(result, "value")
    if kind == "taxonomy":
        paths = (fields.strings({kind: path}, kind) for path in fields.items(value, kind))
        options = [context.options.separator.join(path) for path in paths]
    else:
        options = fields.strings(value, kind)
    about = fields.identifier(result, "id") if "start" in value else None
    return [RawChoice(option, about, fields.optional_string(result, "from_name") or "") for option in options]


def _name_relations(record: Record, names_relations: bool, context: Context) -> None:
    """In a project with no relation labels, an arrow is named for what it points at, such as an opinion."""
    labels = {span.id: span.label.partition(context.options.separator)[0] for span in reversed(record.spans)}
    for number, relation in enumerate(record.relations):
        if relation.label:
            continue
        if names_relations:
            raise BadRecord("a relation has no label, though others in the file have", "Give it one, or delete it.")
        context.log.tally("Relations with no label, named after their object's", record.place)
        record.relations[number] = relation._replace(label=labels.get(relation.object, "relation"))
