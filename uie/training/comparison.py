"""A teacher beside its student: scores, speed and size."""

from typing import Any, NamedTuple

from doccano_tools.counting import aligned
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.locate import locate
from uie.engine.store import find_engine
from uie.evaluation.evaluate import evaluate
from uie.evaluation.facts import KINDS
from uie.evaluation.label_paths import label_paths, without_paths
from uie.evaluation.speed import texts_per_second
from uie.prediction.api import UIE
from uie.training.data import TrainingData, texts_of


class Contender(NamedTuple):
    model: UIE
    size: int  # of the engine, in bytes: what an export holds

    @classmethod
    def of(cls, keywords: dict[str, Any], model: UIE) -> "Contender":
        checkpoint = Checkpoint.open(locate(keywords["model"], keywords.get("source")))
        return cls(model, sum(it.stat().st_size for it in find_engine(checkpoint, keywords.get("precision")).iterdir()))


def comparison_table(teacher: Contender, student: Contender, data: TrainingData) -> str:
    """On held-out texts the teacher's own answers are the reference, so it has no score."""
    assert data.teaching is not None
    scores = {"student": _scores(student.model, data)}
    scores["teacher"] = {} if data.teaching.holds_out else _scores(teacher.model, data)
    kinds, texts = list(scores["student"]), texts_of(data.dev)
    rows = [["", *(f"{kind} {data.measure}" for kind in kinds), "texts/s", "MB on disk"]]
    for name, (model, size) in (("teacher", teacher), ("student", student)):
        shown = (f"{100 * scores[name][kind]:.1f}" if scores[name] else "-" for kind in kinds)
        rows.append([name, *shown, f"{texts_per_second(model, texts):,.1f}", f"{size / 1e6:,.1f}"])
    where = "held-out texts" if data.teaching.holds_out else "dev texts"
    return f"{aligned(rows)}\n\nOn {len(texts):,} {where}, which also chose the student's best step and thresholds."


def _scores(model: UIE, data: TrainingData) -> dict[str, float]:
    assert model.schema and data.scored_schema
    asked = set(label_paths(data.scored_schema))
    scored = without_paths(model.schema, set(label_paths(model.schema)) - asked)  # a teacher keeps its rules
    scores = evaluate(model, documents=data.dev.documents, schema=scored, match=data.match).scores
    return {kind: scores[kind].f1 for kind in KINDS if scores[kind].gold}
