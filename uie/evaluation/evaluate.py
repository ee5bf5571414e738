"""Running a model over labelled data, and all that can be said about how it did."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from tqdm import tqdm

from doccano_tools.counting import Label
from uie.core.document import Document
from uie.core.errors import SchemaError, UIEError, shorten
from uie.core.samples import Sample
from uie.core.schema import Schema
from uie.evaluation import tables
from uie.evaluation.causes import Cause, Error, find_errors
from uie.evaluation.classes import ClassReport, class_reports
from uie.evaluation.facts import KINDS, Case, Match
from uie.evaluation.marked import marked_part
from uie.evaluation.measures import count_accuracy, count_kinds, count_structures
from uie.evaluation.obstacles import Obstacles
from uie.evaluation.prompts import sample_cases
from uie.evaluation.tallies import Counts, Tally
from uie.evaluation.unasked import count_unasked
from uie.prediction.api import UIE

FORMAT_KEY, FORMAT = "uie_scores_format", 1


@dataclass(frozen=True)
class Evaluation:
    """Each part is worked out when it is first asked for."""

    model: UIE
    cases: list[Case]
    match: Match
    schema: Schema | None  # None where samples were scored per prompt
    unasked: Counter[Label]

    @property
    def per_prompt(self) -> bool:
        return self.schema is None

    @cached_property
    def counts(self) -> dict[str, Counts]:
        """Always entity, relation and classification, and whichever other measures the data has gold for."""
        counts = count_kinds(self.cases) | (count_structures(self.cases, self.schema) if self.schema else {})
        accuracy = count_accuracy(self.classes, len(self.cases))
        return counts | ({"accuracy": accuracy} if accuracy.micro.gold else {})

    @cached_property
    def scores(self) -> dict[str, Tally]:
        return {name: counted.micro for name, counted in self.counts.items()}

    @property
    def overall(self) -> float:
        """The mean F1 of those of entity, relation and classification that have gold."""
        scores = [self.scores[kind].f1 for kind in KINDS if self.scores[kind].gold]
        return sum(scores) / len(scores) if scores else 0.0

    @cached_property
    def classes(self) -> list[ClassReport]:
        return class_reports(self.cases)

    @cached_property
    def errors(self) -> list[Error]:
        obstacles = Obstacles(self.model)
        return [error for case in self.cases for error in find_errors(case, obstacles, self.per_prompt)]

    @property
    def causes(self) -> dict[str, dict[str, int]]:
        """For each kind, the number of errors with each cause."""
        found = Counter((error.fact.slot.kind, error.cause) for error in self.errors)
        return {kind: {cause.value: found[kind, cause] for cause in Cause} for kind in KINDS}

    def to_json(self) -> dict[str, Any]:
        return {
            FORMAT_KEY: FORMAT,
            "mode": "per prompt" if self.per_prompt else "end to end",
            "match": self.match,
            "texts": len(self.cases),
            "overall": self.overall,
            **{name: counted.to_json() for name, counted in self.counts.items()},
            "classes": [report.to_json() for report in self.classes],
            "causes": self.causes,
            "unasked": [{"kind": kind, "label": name, "count": count} for (kind, name), count in self.unasked.items()],
        }

    def table(self, per_label: bool = False) -> str:
        """The scores for a terminal, and any gold that they leave out."""
        parts = [
            tables.heading(len(self.cases), self.per_prompt, self.match),
            tables.score_table(self.counts, per_label),
            *map(tables.class_table, self.classes if per_label else []),
            *([tables.unasked_note(self.unasked)] if self.unasked else []),
        ]
        return "\n\n".join(parts)


def evaluate(
    model: UIE,
    *,
    documents: Sequence[Document] | None = None,
    samples: Sequence[Sample] | None = None,
    schema: Schema | None = None,
    match: Match = "offsets",
    floor: float = 1.0,
    progress: bool = False,
) -> Evaluation:
    """Scores documents end to end or, where there are none, samples per prompt.

    The schema is by default the model's, less what nobody marked. For samples it only helps to tell which label a
    prompt asks about. Candidates are kept down to `floor`, which curves need.
    """
    if match not in get_args(Match):
        raise UIEError(f"match is {shorten(match)}, but must be one of {', '.join(get_args(Match))}.")
    schema = marked_part(model, documents or ()) if schema is None else Schema.parse(schema)

    def collect(cases: Iterable[Case], texts: int) -> list[Case]:
        return list(tqdm(cases, "Scoring", texts, leave=False, unit="text", disable=not progress))

    if documents:
        if schema is None:
            raise SchemaError("This model has no schema of its own. Give the one to score.")
        pairs = zip(documents, model.extractions((one.text for one in documents), schema, floor), strict=True)
        cases = collect((Case.of_document(*pair, schema, match) for pair in pairs), len(documents))
        return Evaluation(model, cases, match, schema, count_unasked(documents, cases))
    if not samples:
        raise UIEError("There is nothing to score. Give documents or samples.")
    cases = collect(sample_cases(model, samples, schema, match, floor), len({one.content for one in samples}))
    return Evaluation(model, cases, match, None, Counter())
