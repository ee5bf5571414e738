"""Distillation: a teacher labels texts, and a fine-tuning run learns from those labels and any gold."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from doccano_tools.inference import infer_language
from doccano_tools.labelled import Labelled
from doccano_tools.options import ReadOptions
from uie.bulk.inputs import read_inputs
from uie.core.document import Document
from uie.core.errors import DataError, SchemaError, UIEError, shorten
from uie.core.schema import Schema
from uie.evaluation.label_paths import count_answers, label_paths, listed, unanswered, without_paths
from uie.prediction.api import UIE
from uie.training.comparison import Contender, comparison_table
from uie.training.data import Teaching, TrainingData, load_part, texts_of
from uie.training.finetune import finetune, require_paddle
from uie.training.launch import Launch
from uie.training.options import TrainingOptions
from uie.training.run_folder import RunFolder
from uie.training.soft_labels import without_doubts
from uie.training.start import require_start
from uie.training.teacher import add_answers
from uie.training.teacher_labels import labelled_by
from uie.training.unlabelled import sample_texts

log = logging.getLogger(__name__)

_FEWEST_TEXTS = 10
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1000


@dataclass
class Distillation:
    keywords: dict[str, Any]  # of the teacher's `UIE`
    unlabelled: list[Path]
    options: TrainingOptions
    text_column: str
    lines: bool
    max_texts: int

    def run(self) -> tuple[Path, str]:
        """The student's folder, and a table of both models."""
        if Launch.find().processes > 1:
            raise UIEError("uie distill runs in one process. Start it without paddle.distributed.launch.")
        if self.max_texts < _FEWEST_TEXTS:
            raise UIEError(f"--max_texts is {self.max_texts}, but must be at least {_FEWEST_TEXTS}.")
        run_folder = RunFolder.of(self.options)
        if Path(self.keywords["model"]).expanduser().resolve() == run_folder.model.path.resolve():
            raise UIEError(f"The student would replace its teacher. Give another {run_folder.flag}.")
        require_paddle(self.options.device)
        folder = finetune(self.options, lambda _: self._data)
        keywords: dict[str, Any] = {"model": folder, "device": self.options.prediction_device}
        teacher, student = Contender.of(self.keywords, self._teacher), Contender.of(keywords, UIE(**keywords))
        return folder, comparison_table(teacher, student, self._data)

    @cached_property
    def _teacher(self) -> UIE:
        teacher = UIE(**self.keywords)
        if teacher.schema is None:
            raise SchemaError("The teacher has no schema of its own. Name the labels with --schema.")
        return teacher

    @cached_property
    def _data(self) -> TrainingData:
        """All that can fail comes before the labelling, which may take hours."""
        train_path, dev_path, reading = self.options.train_path, self.options.dev_path, self.options.reading
        gold, dev = self._gold(train_path, reading), self._gold(dev_path, replace(reading, empty="keep"))
        records = read_inputs(self.unlabelled, self.text_column, reading.encoding, self.lines)
        texts = sample_texts(records, self.max_texts, [*texts_of(gold), *texts_of(dev)], reading.skip_invalid)
        if len(texts) < _FEWEST_TEXTS:
            raise DataError(
                f"--unlabelled has {len(texts)} distinct texts that are not labelled already. "
                f"Give at least {_FEWEST_TEXTS}; a student needs thousands."
            )
        require_start(self.options)
        assert self._teacher.schema is not None
        schema = self._teacher.schema.without_rules()  # the student learns what rules find, too
        for path, part in ((train_path, gold), (dev_path, dev)):
            if path and not count_answers(part.documents or [], schema):
                raise DataError(f"{path} has no answer to the schema {shorten(schema.to_json(), 200)}. Check --schema.")
        taught = labelled_by(self._teacher, self.keywords, texts, self.options)
        self._require_answers(taught, schema)
        train, scored = gold.documents or [], schema
        unmarked = unanswered([*train, *(dev.documents or [])], schema)
        if unmarked and (marked := set(label_paths(schema)).difference(unmarked)):
            # Nobody was asked to mark these, so their absence is no reason to unlearn them.
            log.warning(
                "The labelled texts never answer %s. The teacher does that for them, and no F1 counts it.",
                listed(unmarked),
            )
            train = add_answers(self._teacher, train, self._teacher.schema, marked)
            scored = without_paths(schema, unmarked) if dev_path else schema
        if not dev_path:
            held, taught = _held_out(taught)
            dev = Labelled(held)
            log.info(
                "There is no --dev_path, so scores are agreement with the teacher on %d held-out texts.", len(held)
            )
        train = [*train, *taught]
        teaching = Teaching(Path(self.keywords["model"]).name, len(taught), holds_out=not dev_path)
        language = self.options.language or infer_language(train)
        return TrainingData(Labelled(train), dev, language, schema, scored, teaching, frozenset(unmarked))

    @staticmethod
    def _gold(path: Path | None, reading: ReadOptions) -> Labelled:
        if path is None:
            return Labelled([])
        part = load_part(path, reading)
        if not part.documents:
            raise DataError(f"{path} has plain samples, with no parent spans. Give the export or its converted .jsonl.")
        return part

    @staticmethod
    def _require_answers(taught: list[Document], schema: Schema) -> None:
        found = count_answers(map(without_doubts, taught), schema)
        if not found:
            raise DataError(
                f"The teacher finds nothing in the {len(taught):,} texts, so there is nothing to learn. "
                "Check --schema and the texts' language, or lower --position_prob."
            )
        counts = (f"{' > '.join(path)} {found[path]:,}" for path in label_paths(schema))
        log.info("The teacher's answers: %s.", ", ".join(counts))


def _held_out(taught: list[Document]) -> tuple[list[Document], list[Document]]:
    """Some of the texts with answers and as large a share of the others, and the rest. They come in random order."""
    answered: list[Document] = []
    empty: list[Document] = []
    for document in taught:
        (empty if without_doubts(document).is_empty else answered).append(document)
    if len(answered) < 2:
        raise DataError("The teacher finds answers in only one text, too few to learn from and score on. Add texts.")
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(taught))
    first, second = max(round(share * len(answered)), 1), round(share * len(empty))
    return list(map(without_doubts, answered[:first] + empty[:second])), answered[first:] + empty[second:]
