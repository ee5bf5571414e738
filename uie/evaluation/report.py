"""The report: one page that holds its own data, style and script."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from uie.core.document import Choice, Span
from uie.core.files import replacing_file
from uie.evaluation import tables
from uie.evaluation.causes import Error
from uie.evaluation.curves import THRESHOLDS, curves
from uie.evaluation.evaluate import Evaluation
from uie.evaluation.excerpts import Mark, excerpt
from uie.evaluation.facts import Fact
from uie.pages.assembly import HIGHLIGHTING, assemble, embedded

GENERATOR = "uie evaluate report"  # near the top of the file, to tell an earlier report from other files


def write_report(path: Path, evaluation: Evaluation, title: str) -> None:
    """The evaluation must hold its candidates down to the curves' floor."""
    data = {
        "title": title,
        "heading": tables.heading(len(evaluation.cases), evaluation.per_prompt, evaluation.match),
        "measures": [name for name, counted in evaluation.counts.items() if counted.labels],
        "scores": evaluation.to_json(),
        "thresholds": THRESHOLDS.tolist(),
        "curves": [
            {"kind": kind, "label": label, "points": [[round(one.precision, 4), round(one.recall, 4)] for one in curve]}
            for (kind, label), curve in curves(evaluation.cases).items()
        ],
        "errors": [_describe(error) for error in evaluation.errors],
    }
    own = files("uie.evaluation") / "page"
    page = assemble(own / "report.html", HIGHLIGHTING, [own / "report.css", own / "report.js"], generator=GENERATOR)
    with replacing_file(path) as staged:
        staged.write_text(page.opening + embedded(data) + page.closing, encoding="utf-8")


def _describe(error: Error) -> dict[str, Any]:
    sides = error.sides
    marks = [
        Mark(fact.answer.start, fact.answer.end, fact.label, side)
        for side, fact in sides.items()
        if isinstance(fact.answer, Span)
    ]
    kind, path, subject = error.fact.slot
    if parent := error.fact.parent:
        marks.append(Mark(parent.start, parent.end, path[-2], "subject"))
        subject = parent.text
    text, marks = excerpt(error.case.text, marks)
    return {
        "kind": kind,
        "labels": list(dict.fromkeys(fact.label for fact in sides.values())),
        "cause": error.cause,
        "detail": error.detail,
        "subject": subject,
        **{side: _words(fact) for side, fact in sides.items()},
        "text": text,
        "marks": [mark._asdict() for mark in marks],
    }


def _words(fact: Fact) -> str:
    return fact.answer.option if isinstance(fact.answer, Choice) else fact.answer.text
