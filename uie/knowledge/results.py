"""Reading what `uie extract` wrote."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from uie.bulk.inputs import BadRecord, read_sources
from uie.bulk.sources import Source, find_sources
from uie.core.errors import UIEError, shorten

FAILED = "records that hold an error"
_GIVE = "Give the whole JSONL that `uie extract` wrote, in UTF-8."


class Answered(NamedTuple):
    record: str  # its id, or else where it came from
    text: str
    result: dict[str, list[dict[str, Any]]]


def result_files(paths: Sequence[Path]) -> list[Source]:
    """A file that is named twice counts once. Of a folder, only the JSONL files count."""
    sources = []
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise UIEError(f"There is no file at {path}. Give the JSONL that `uie extract` wrote.")
        found = find_sources([path], kind=None if path.is_dir() else "jsonl")
        sources += [source for source in found if source.kind == "jsonl"]
    return list({source.path.resolve(): source for source in sources}.values())


def read_results(sources: Sequence[Source], text_column: str, left_out: Counter[str]) -> Iterator[Answered]:
    for record in read_sources(sources, text_column, None):
        fields = record.fields
        if "error" in fields and "result" not in fields:
            left_out[FAILED] += 1
            continue
        if isinstance(record, BadRecord):
            reason = record.reason if "result" in fields else f"{record.reason.partition('. ')[0]}. {_GIVE}"
            raise UIEError(f"{record.place}: {reason}")
        if fault := _fault(fields.get("result"), record.text, text_column):
            raise UIEError(f"{record.place}: {fault}")
        yield Answered(_name(fields) or record.place, record.text, fields["result"])


def _name(fields: dict[str, Any]) -> str:
    for column in ("id", "ID", "Id"):
        if isinstance(fields.get(column), str | int):
            return str(fields[column])
    if isinstance(path := fields.get("path"), str):
        return f"{path}, line {fields['line']}" if "line" in fields else path
    return ""


def _fault(result: Any, text: str, text_column: str) -> str | None:
    if not isinstance(result, dict):
        return f"it has {shorten(result)} where the answers belong, under 'result'. {_GIVE}"
    for label, answers in result.items():
        for answer in answers if isinstance(answers, list) else [None]:
            if not (label.strip() and isinstance(answer, dict) and _is_whole(answer)):
                return f"{shorten(label)} has {shorten(answer or answers)}, which is not an answer. {_GIVE}"
            if "start" in answer and text[answer["start"] : answer["end"]] != answer["text"]:
                return (
                    f"its {text_column!r} does not have {shorten(answer['text'])} at {answer['start']}-{answer['end']}."
                    " Give the --text_column that `uie extract` was given."
                )
            if "relations" in answer and (fault := _fault(answer["relations"], text, text_column)):
                return fault
    return None


def _is_whole(answer: dict[str, Any]) -> bool:
    words, probability, start, end = map(answer.get, ("text", "probability", "start", "end"))
    if not (isinstance(words, str) and isinstance(probability, float | int) and 0 <= probability <= 1):
        return False
    if "start" not in answer:
        return "relations" not in answer
    return isinstance(start, int) and isinstance(end, int) and 0 <= start < end == start + len(words)
