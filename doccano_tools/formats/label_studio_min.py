"""Label Studio's JSON-MIN: a flat row for each annotation, with the task's data and the results side by side."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from doccano_tools.formats.context import Context
from doccano_tools.formats.fields import Row
from doccano_tools.formats.label_studio import add_span, start_record, text_key, unname_sole_question
from doccano_tools.records import Place, RawChoice, Record
from uie.core.errors import DataError, shorten

_BOOKKEEPING = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_ROWS_TO_JUDGE_CLASSES = 10


def recognises(row: Row) -> bool:
    return ("annotation_id" in row and "annotator" in row) or bool(_spans(row))


def read_all(rows: Iterable[tuple[Place, Row]], context: Context) -> list[Record]:
    opened, unopened = [], []
    for place, row in rows:
        if _is_unopened(row):
            context.log.tally("Tasks with no work, left out", place)
            unopened.append(row)
            continue
        with context.log.record(place):
            data = {key: value for key, value in row.items() if key not in _BOOKKEEPING}
            key = text_key(data if "text" in row else _before_id(row) or data, _spans(row), [], context)
            record = start_record(place, row, key)
            for span in _spans(row):
                add_span(record, span, None)
            opened.append((record, row, key))
    questions = _questions(opened, unopened)
    records = []
    for record, row, _ in opened:
        with context.log.record(record.place, record.text):
            for question in row.keys() & questions:
                record.choices += (RawChoice(option, None, question) for option in _options(row[question]))
            records.append(record)
    if questions:
        context.log.remark(
            f"JSON-MIN does not say which keys are classes. These were taken: {', '.join(sorted(questions))}."
        )
    if any(record.spans for record in records):
        context.log.remark("JSON-MIN leaves relations out. If the project has any, export it as JSON.")
    return unname_sole_question(records)


def _is_unopened(row: Row) -> bool:
    return row.get("annotation_id", row.get("annotator", 0)) in (None, "")


def _spans(row: Row) -> list[Row]:
    lists = (value for value in row.values() if isinstance(value, list))
    return [item for items in lists for item in items if isinstance(item, dict) and _is_region(item)]


def _is_region(item: Row) -> bool:
    return "start" in item and any(key.endswith("labels") for key in item)


def _before_id(row: Row) -> Row:
    keys = list(row)
    return {key: row[key] for key in keys[: keys.index("id") if "id" in row else 0]}


def _questions(opened: list[tuple[Record, Row, str]], unopened: list[Row]) -> set[str]:
    """A single choice is a bare string, like a column of the data. But results lie between the id and the annotator."""
    data_keys = _BOOKKEEPING.union(*unopened)
    answers: dict[str, list[Any]] = defaultdict(list)
    placed = set()
    for _, row, text in opened:
        keys = list(row)
        start = 1 + max(keys.index(key) for key in ("id", text) if key in row)
        placed.update(keys[start : keys.index("annotator") if "annotator" in row else None])
        for key, value in row.items():
            if key not in data_keys and key != text and _options(value):
                answers[key].append(value)
    candidates = [key for key, values in answers.items() if not _is_free_text(values)]
    # With nothing else to have been labelled, a sole candidate is the class, in whatever order the keys were saved.
    if len(candidates) == 1 and not any(record.spans for record, _, _ in opened):
        return set(candidates)
    if candidates and (disordered := next((record for record, row, _ in opened if _is_disordered(row)), None)):
        raise DataError(
            f"{disordered.place}: the keys are not in Label Studio's order, so it is not clear which of "
            f"{shorten(candidates)} are classes. Give the export as Label Studio wrote it, or export it as JSON."
        )
    return placed.intersection(candidates)


def _is_disordered(row: Row) -> bool:
    return [key for key in row if key in ("id", "annotator")] == ["annotator", "id"]


def _is_free_text(values: list[Any]) -> bool:
    strings = {value for value in values if isinstance(value, str)}
    return len(values) >= _ROWS_TO_JUDGE_CLASSES and len(strings) > 0.9 * len(values)


def _options(value: Any) -> list[str]:
    if isinstance(value, list):
        return [option for item in value for option in _options(item)]
    if isinstance(value, dict):
        return [] if "start" in value else _options(value.get("choices"))
    return [value] if isinstance(value, str) and value.strip() else []
