"""Texts with their answers, to be read on a terminal."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, TextIO

from uie.bulk.rows import read_entries
from uie.prediction.walk import Result

# What a terminal would obey: C0 and C1 controls, and the marks that reverse the direction of a line.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = (36, 33, 32, 35, 34, 31)
_DIM, _UNDERLINED = "2", "1;4"


def harmless(text: str, one_line: bool = True) -> str:
    shown = _CONTROL.sub(lambda control: ascii(control.group())[1:-1], text)
    return shown.replace("\n", r"\n") if one_line else shown


def harmless_json(line: bytes) -> bytes:
    """JSON escapes only the C0 controls by itself."""
    return _CONTROL.sub(lambda control: f"\\u{ord(control.group()):04x}", line.decode()).encode()


class Found(NamedTuple):
    label: str
    answer: dict[str, Any]
    depth: int


def _flatten(result: Result, depth: int = 0) -> Iterator[Found]:
    """Every answer, each before its children."""
    for label, answers in result.items():
        for answer in answers:
            yield Found(label, answer, depth)
            yield from _flatten(answer.get("relations", {}), depth + 1)


def write_text(file: TextIO, lines: Iterable[bytes]) -> None:
    in_colour = file.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    colours: dict[str, int] = {}

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if in_colour and style else text

    for entry in read_entries(lines):
        answers = list(_flatten(entry.result))
        for found in answers:
            colours.setdefault(found.label, _COLOURS[len(colours) % len(_COLOURS)])
        shown = [paint(harmless(entry.caption), _DIM)]
        if columns := entry.columns:
            shown.append(paint(harmless(" · ".join(f"{name}: {value}" for name, value in columns)), _DIM))
        if entry.text:
            pieces = _pieces(entry.text.rstrip("\n"), answers)
            styled = ((piece, label and f"{_UNDERLINED};{colours[label]}") for piece, label in pieces)
            shown.append("".join(paint(harmless(piece, one_line=False), style) for piece, style in styled))
        for found in answers:
            label = paint(harmless(found.label), str(colours[found.label]))
            shown.append(
                f"{'  ' * (found.depth + 1)}{label}: {harmless(found.answer['text'])}  {paint(_details(found), _DIM)}"
            )
        file.write("\n".join(shown) + "\n\n")


def _details(found: Found) -> str:
    answer = found.answer
    offsets = f"{answer['start']}-{answer['end']}, " if "start" in answer else ""
    return f"({offsets}{answer.get('source') or format(answer['probability'], '.2f')})"


def _pieces(text: str, answers: list[Found]) -> Iterator[tuple[str, str]]:
    """The text in runs, each with its label or none. Where spans overlap, a top-level and then a shorter one shows."""
    labels = [""] * len(text)
    spans = [
        (found.depth, found.answer["start"], found.answer["end"], found.label)
        for found in answers
        if "start" in found.answer
    ]
    for _, start, end, label in sorted(spans, key=lambda span: (span[0], span[2] - span[1]), reverse=True):
        labels[start:end] = [label] * len(labels[start:end])
    start = 0
    for label, run in groupby(labels):
        end = start + len(list(run))
        yield text[start:end], label
        start = end
