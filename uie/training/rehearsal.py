"""`--keep_schema`: the starting model labels the training texts, so that training does not erase what it knew."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from doccano_tools.labelled import Labelled
from doccano_tools.sampling import build_samples
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.settings import LabelPath
from uie.core.document import Document
from uie.core.errors import ModelError, UIEError, shorten
from uie.core.schema import Schema
from uie.engine.build import load_complete
from uie.evaluation.label_paths import count_answers, labels, without_paths
from uie.prediction.api import UIE
from uie.training.data import TrainingData, samples_asking, texts_of
from uie.training.snapshots import write_snapshot
from uie.training.teacher import add_answers

log = logging.getLogger(__name__)


def with_rehearsal(data: TrainingData, keep: Schema, start: Checkpoint, device: str | None, seed: int) -> TrainingData:
    """A label that the user's data answers anywhere is left wholly to that data."""
    gold = _labelled_paths(data, keep)
    kept = [path for path in keep.walk() if labels(path) not in gold]
    if not kept:
        log.info("The data has its own labels for all of --keep_schema, so there is nothing to rehearse.")
        return data if data.schema is None else replace(data, schema=_merged(data.schema, keep))
    documents = data.train.documents or [Document(text) for text in texts_of(data.train)]
    with TemporaryDirectory() as folder:
        documents = add_answers(_teacher(start, keep, Path(folder), data, device), documents, keep, gold)
    found = count_answers(documents, keep)
    counts = {" > ".join(path): found[path] for path in map(labels, kept)}
    if absent := [name for name, count in counts.items() if not count]:
        raise UIEError(
            f"The starting model finds no {shorten(absent, 200)} in the training texts, so rehearsal would only teach "
            "it never to. Add texts that have them, or take them out of --keep_schema."
        )
    log.info("Rehearsing answers of the starting model: %s.", ", ".join(f"{name} {n:,}" for name, n in counts.items()))
    if data.train.documents:
        train = Labelled(documents)
    else:
        rehearsed = samples_asking(build_samples(documents, keep, data.language, seed=seed), kept, data.language)
        own = data.train.samples or []
        replaced = set(samples_asking(own, kept, data.language))  # negatives, of a label that nobody marked
        train = Labelled(samples=[*(sample for sample in own if sample not in replaced), *rehearsed])
    if data.schema is None:
        return replace(data, train=train)
    unmarked = frozenset(map(labels, kept))
    scored = without_paths(data.schema, unmarked)
    return replace(data, train=train, schema=_merged(data.schema, keep), scored_schema=scored, model_labelled=unmarked)


def _labelled_paths(data: TrainingData, keep: Schema) -> set[LabelPath]:
    gold: set[LabelPath] = set()
    for part in (data.train, data.dev):
        if part.documents:
            gold.update(count_answers(part.documents, keep))
        else:
            answered = [sample for sample in part.samples or [] if not sample.is_negative]
            gold.update(labels(path) for path in keep.walk() if samples_asking(answered, [path], data.language))
    return gold


def _teacher(start: Checkpoint, keep: Schema, folder: Path, data: TrainingData, device: str | None) -> UIE:
    try:
        model = load_complete(start)
    except ModelError as error:
        raise ModelError(f"--keep_schema needs a starting model that already answers those labels. {error}") from None
    write_snapshot(folder, model)
    return UIE(keep, task_path=folder, schema_lang=model.settings.language or data.language, device=device)


def _merged(schema: Schema, keep: Schema) -> Schema:
    return Schema.parse([*schema.to_json(), *keep.to_json()])
