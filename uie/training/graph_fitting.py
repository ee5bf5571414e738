"""Giving a finished model its graph, and deciding by cross-validation whether graph decoding is its default."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uie.checkpoints.learnt_graph import LearntGraph
from uie.checkpoints.settings import Settings
from uie.core.document import Document
from uie.core.schema import Schema
from uie.evaluation.evaluate import Evaluation
from uie.evaluation.facts import KINDS, Case, Match
from uie.evaluation.label_paths import labels
from uie.prediction.api import UIE
from uie.prediction.graph_decoding import CHOSEN, GraphArchitecture
from uie.prediction.graph_patterns import LEAST_PROBABILITY
from uie.prediction.interface import Architecture
from uie.prediction.walk import Thresholds, walk
from uie.training.graph_constraints import learn_constraints
from uie.training.graph_lessons import Marked, Replay, hidden, miss_costs
from uie.training.graph_ranking import Ranking
from uie.training.soft_labels import without_doubts

LEAST_DEV_TEXTS = 100  # with links; fewer cannot tell a gain from chance
_LEAST_GAINS = {"joint": 0.0025, "tagger": 0.01}  # the search costs a tagger a good part of its speed
_FOLDS = 5
_MOST_TRAIN_TEXTS, _MOST_DEV_TEXTS = 1000, 2000
_TRAIN_SHARE = 0.2  # what a training text counts for beside a dev text, whose errors are the real ones
_JUDGED = (*KINDS, "argument_classified")


class GraphFit(NamedTuple):
    """Dev F1 by measure. Each text's graph was decoded with weights that were fitted without it."""

    graph: LearntGraph
    local_scores: dict[str, float]
    graph_scores: dict[str, float]

    def summary(self) -> str:
        compared = (f"{name} {self.graph_scores[name]:.4f} against {it:.4f}" for name, it in self.local_scores.items())
        default = "graph" if self.graph.is_default else "local"
        return f"Graph against local decoding, cross-validated on dev: {', '.join(compared)}. The default is {default}."


def fit_graph(
    folder: str | os.PathLike[str],
    train: Sequence[Document],
    dev: Sequence[Document],
    *,
    scored: Schema | None = None,
    match: Match = "offsets",
    device: str | None = None,
    batch_size: int | None = None,
) -> GraphFit | None:
    """Saves the graph in the folder's `uie.json`. A prompt model gets none, and nor does a schema with no links.

    `scored` is the part of the model's schema that the dev documents are labelled for, by default all of it.
    """
    folder = Path(folder).expanduser()
    settings = Settings.read(folder)
    schema = settings.schema
    if settings.architecture == "prompt" or not schema or not _has_links(schema) or not dev:
        return None
    model = UIE(task_path=folder, decoding="local", device=device, batch_size=batch_size)
    fit = _fit(
        model,
        schema,
        list(map(without_doubts, train)),
        dev,
        scored or schema,
        match,
        _LEAST_GAINS[settings.architecture],
    )
    replace(settings, graph=fit.graph).write(folder)
    return fit


def _has_links(schema: Schema) -> bool:
    return any(above and not node.options for *above, node in schema.walk())


def _fit(
    model: UIE,
    schema: Schema,
    train: Sequence[Document],
    dev: Sequence[Document],
    scored: Schema,
    match: Match,
    least_gain: float,
) -> GraphFit:
    graph, random = learn_constraints(train, schema), np.random.default_rng(0)
    dev, train = _some(dev, _MOST_DEV_TEXTS, random), _some(train, _MOST_TRAIN_TEXTS, random)
    # Every parent that a graph could choose, or that a saved threshold does, is asked about.
    floors = {labels(path): min(model.threshold(path), LEAST_PROBABILITY) for path in schema.walk()}
    texts = [document.text for document in dev] + [hidden(it.text, model.tokenizer, random) for it in train]
    extractions = list(model.with_thresholds(floors).extractions(texts, schema))
    marked = [
        Marked.of(document, extraction, scored, model.divider, graph.symmetric)
        for document, extraction in zip((*dev, *train), extractions, strict=True)
    ]
    costs = miss_costs(marked[: len(dev)])
    ranking = Ranking([text.lessons(costs) for text in marked])
    shares = np.array([1.0] * len(dev) + [_TRAIN_SHARE] * len(train))
    replay = Replay(extractions[: len(dev)])

    def cases(architecture: Architecture, documents: Sequence[Document], thresholds: Thresholds) -> list[Case]:
        found = walk(architecture, [document.text for document in documents], scored, thresholds)
        return [Case.of_document(*pair, scored, match) for pair in zip(documents, found, strict=True)]

    held_out: list[Case] = []
    for fold in range(_FOLDS):
        others = shares.copy()
        others[fold : len(dev) : _FOLDS] = 0
        trial = GraphArchitecture(replay, schema, replace(graph, weights=ranking.fit(others)), model.divider)
        held_out += cases(trial, dev[fold::_FOLDS], lambda _: CHOSEN)
    before, after = (
        _scores(Evaluation(model, own, match, scored, Counter()))
        for own in (cases(replay, dev, model.threshold), held_out)
    )
    linked = sum(any(fact.slot.kind == "relation" for fact in case.gold) for case in held_out)
    is_better = linked >= LEAST_DEV_TEXTS and np.mean([after[name] - before[name] for name in before]) >= least_gain
    return GraphFit(replace(graph, weights=ranking.fit(shares), is_default=bool(is_better)), before, after)


def _some(documents: Sequence[Document], most: int, random: np.random.Generator) -> list[Document]:
    return [documents[number] for number in sorted(random.permutation(len(documents))[:most])]


def _scores(evaluation: Evaluation) -> dict[str, float]:
    return {name: tally.f1 for name, tally in evaluation.scores.items() if name in _JUDGED and tally.gold}
