"""Adding a model's answers to labelled documents, without touching what the user labelled."""

from collections.abc import Sequence
from dataclasses import replace

from tqdm import tqdm

from uie.checkpoints.settings import LabelPath
from uie.core.answers import AnswerIndex
from uie.core.document import Choice, Document, Relation, Span
from uie.core.schema import Schema
from uie.evaluation.label_paths import labels
from uie.prediction.api import UIE
from uie.prediction.interface import Candidate, Question
from uie.prediction.walk import Extraction, walk

_TEXTS_AT_ONCE = 128


def add_answers(teacher: UIE, documents: Sequence[Document], schema: Schema, gold: set[LabelPath]) -> list[Document]:
    """The documents answer the questions at the `gold` paths of the schema, and the teacher the others."""
    labelled: list[Document] = []
    for first in tqdm(range(0, len(documents), _TEXTS_AT_ONCE), "Labelling", leave=False, disable=None):
        chunk = documents[first : first + _TEXTS_AT_ONCE]
        reader = _GoldFirst(teacher, schema, chunk, gold)
        extractions = walk(reader, [document.text for document in chunk], schema, teacher.threshold)
        labelled += map(reader.completed, range(len(chunk)), extractions)
    return labelled


class _GoldFirst:
    """Stands between the schema walk and the teacher, so that the teacher is asked about the user's own parents."""

    def __init__(self, teacher: UIE, schema: Schema, documents: Sequence[Document], gold: set[LabelPath]) -> None:
        self._model = teacher.answering(schema)
        self.check = self._model.check
        self._teacher = teacher
        self._documents = documents
        self._gold = gold
        self._indexes = [AnswerIndex(document) for document in documents]
        # A model names a span by the question that it answers, but the data names an object by its entity label.
        self._as_labelled: dict[tuple[int, Span | None], Span] = {}

    def read(self, texts: Sequence[str]) -> "_GoldFirst":
        self._reading = self._model.read(texts)
        return self

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        return [
            self._gold_answers(question) if labels(question.path) in self._gold else candidates
            for question, candidates in zip(questions, self._reading.answer(questions, floor), strict=True)
        ]

    def completed(self, number: int, extraction: Extraction) -> Document:
        document = self._documents[number]
        entities, relations, choices = list(document.entities), list(document.relations), list(document.choices)
        for inquiry in extraction.inquiries():
            parent = self._parent(inquiry.question)
            for answer in () if labels(inquiry.question.path) in self._gold else inquiry.chosen:
                if isinstance(answer, Choice):
                    choices.append(replace(answer, subject=parent))
                elif parent is None:
                    entities.append(answer)
                else:
                    relations.append(Relation(parent, answer.label, answer))
        return Document(document.text, tuple(entities), tuple(relations), tuple(choices))

    def _parent(self, question: Question) -> Span | None:
        return self._as_labelled.get((question.text, question.parent), question.parent)

    def _gold_answers(self, question: Question) -> list[Candidate]:
        candidates = []
        for span in self._indexes[question.text].spans(question.node, self._parent(question)):
            if len(self._teacher.tokenizer.encode(span.text)):  # a model cannot be asked about a span of no tokens
                renamed = replace(span, label=question.node.label)
                self._as_labelled[question.text, renamed] = span
                candidates.append(Candidate(renamed, strength=1.0))
        return candidates
