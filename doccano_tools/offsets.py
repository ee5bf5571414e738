"""A file's offsets, turned into code points and checked against their texts."""

from doccano_tools.log import BadRecord, Log
from doccano_tools.options import ReadOptions, Unit
from doccano_tools.records import RawSpan, Record
from doccano_tools.unit_evidence import agrees, decide_units
from doccano_tools.units import Ruler
from doccano_tools.words import trimmed
from uie.core.errors import shorten

TEXT_CHANGED = (
    "The offsets do not fit the text: it was edited or cleaned after labelling, or they belong to another text. "
    "Export again with the texts as they were labelled, or label these again."
)


def to_code_points(records: list[Record], options: ReadOptions, log: Log) -> list[Record]:
    """The records whose spans fit their texts, with offsets changed in place. The others go to the log."""
    uncertain = [record for record in records if record.origin.unit and record.spans]
    if options.offsets == "auto":
        uncertain = [record for record in uncertain if not record.origin.is_unit_known]
        decided = decide_units(uncertain, log)
    else:
        decided = [[options.offsets] * len(record.spans) for record in uncertain]
    units = dict(zip(map(id, uncertain), decided, strict=True))
    fitting = []
    for record in records:
        with log.record(record.place, record.text):
            known = [record.origin.unit or "codepoints"] * len(record.spans)
            record.spans = _converted(record, units.get(id(record), known))
            fitting.append(record)
    return fitting


def _converted(record: Record, units: list[Unit]) -> list[RawSpan]:
    text = record.text
    rulers = {unit: Ruler(text, unit) for unit in set(units)}
    spans, faults = [], []
    for span, unit in zip(record.spans, units, strict=True):
        if not 0 <= span.start < span.end:
            raise BadRecord(f"{_name(span)} must start at 0 or later, and before its end")
        edges = rulers[unit].code_points(span.start, span.end)
        if span.end > rulers[unit].length:
            faults.append(f"{_name(span)} passes the end of its text, which is {rulers[unit].length} long")
        elif edges is None:
            raise BadRecord(f"{_name(span)} splits a character, read as UTF-16 units", "Try --offsets codepoints.")
        elif not agrees(span, text[slice(*edges)]):
            found = text[slice(*trimmed(text, *edges))]
            faults.append(f"{_name(span)} is stored as {shorten(span.text)}, but the text there is {shorten(found)}")
        else:
            spans.append(span if edges == span[:2] else span._replace(start=edges[0], end=edges[1]))
    if faults:
        more = f" ({len(faults)} of its {len(units)} spans do not fit)" if len(faults) > 1 else ""
        raise BadRecord(faults[0] + more, TEXT_CHANGED)
    return spans


def _name(span: RawSpan) -> str:
    return f"the span {shorten([span.start, span.end, span.label])}"
