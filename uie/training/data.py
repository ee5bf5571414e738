"""The data of a run, and the schema and language that follow from it."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from doccano_tools.inference import infer_language, infer_schema
from doccano_tools.labelled import Labelled, load_labelled
from doccano_tools.options import ReadOptions
from doccano_tools.sampling import build_samples
from uie.checkpoints.settings import LabelPath
from uie.core.document import Document
from uie.core.errors import DataError
from uie.core.prompts import Language, build_prompt
from uie.core.samples import Sample
from uie.core.schema import Node, Schema
from uie.evaluation.facts import Match
from uie.training.options import TrainingOptions

log = logging.getLogger(__name__)


class Teaching(NamedTuple):
    """Where the labels of a distillation come from."""

    teacher: str
    texts: int  # of the training texts, those that it labelled
    holds_out: bool  # it labelled the dev texts too


@dataclass(frozen=True)
class TrainingData:
    train: Labelled
    dev: Labelled
    language: Language
    schema: Schema | None  # what is learnt; None for plain sample files
    scored_schema: Schema | None  # the part of it that the dev set is scored on
    teaching: Teaching | None = None
    model_labelled: frozenset[LabelPath] = frozenset()  # the part of it that only a model has labelled

    @classmethod
    def load(cls, options: TrainingOptions) -> "TrainingData":
        assert options.train_path and options.dev_path
        train = load_part(options.train_path, options.reading)
        dev = load_part(options.dev_path, replace(options.reading, empty="keep"))
        language = options.language or train.language or infer_language(train.documents or [])
        named = options.schema and options.schema.without_rules()  # a run scores its model, not the rules
        schema = named or train.schema or (None if train.documents else dev.schema)
        if schema is None and (train.documents or dev.documents):
            schema = infer_schema([*(train.documents or []), *(dev.documents or [])], language)
        if named:
            train, dev = (_within(part, named, language) for part in (train, dev))
        return cls(train, dev, language, schema, schema)

    @property
    def texts(self) -> int:
        return len(texts_of(self.train))

    @property
    def match(self) -> Match:
        return "offsets" if self.dev.has_offsets else "text"

    @property
    def measure(self) -> str:
        """What a dev score is called. Against a teacher's answers it says nothing about being right."""
        return "agreement" if self.teaching and self.teaching.holds_out else "F1"

    def documents(self) -> list[Document]:
        if not (self.train.documents and self.dev.documents):
            raise DataError(
                "Plain sample files have no parent spans, so they train only --arch prompt. "
                "Give the annotation export, or the train.jsonl and dev.jsonl that `uie convert` writes."
            )
        return self.train.documents

    def samples(self, seed: int) -> list[Sample]:
        """Those of the file, unless another schema or language is asked for and there are documents to use."""
        train = self.train
        as_converted = (self.schema, self.language) == (train.schema, train.language)
        if train.documents and self.schema and not (train.samples and as_converted):
            return build_samples(train.documents, self.schema, self.language, seed=seed)
        return train.samples or []


def load_part(path: Path, reading: ReadOptions) -> Labelled:
    part = load_labelled(path, reading)
    for note in part.notes:
        log.info(note)
    return part


def texts_of(data: Labelled) -> list[str]:
    if data.documents:
        return [document.text for document in data.documents]
    return list(dict.fromkeys(sample.content for sample in data.samples or []))


def samples_asking(samples: Sequence[Sample], paths: Iterable[tuple[Node, ...]], language: Language) -> list[Sample]:
    """Those whose prompt asks one of these questions, about any parent and with any options."""
    frames = [
        build_prompt(Node(node.label, node.label, node.label), "\0" if above else None, language).text.partition("\0")
        for *above, node in paths
    ]

    def asks(words: str) -> bool:
        return any(
            words.startswith(before) and words.endswith(after) if parent else words == before
            for before, parent, after in frames
        )

    return [sample for sample in samples if asks(sample.prompt.text) or asks(Node.parse(sample.prompt.text).label)]


def _within(data: Labelled, schema: Schema, language: Language) -> Labelled:
    """Documents are read through the schema anyway. Plain samples have only their prompts to go by."""
    return (
        data if data.documents else replace(data, samples=samples_asking(data.samples or [], schema.walk(), language))
    )
