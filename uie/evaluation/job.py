"""One run of `evaluate.py`: from the paths that the user gave to the scores."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from doccano_tools.converted import MANIFEST, Manifest
from doccano_tools.inference import infer_language, infer_schema
from doccano_tools.labelled import Labelled, load_labelled
from doccano_tools.options import ReadOptions
from uie.checkpoints import official
from uie.checkpoints.locate import locate
from uie.checkpoints.settings import Settings
from uie.core.errors import DataError, shorten
from uie.core.schema import Schema
from uie.evaluation.evaluate import Evaluation, evaluate
from uie.evaluation.facts import Match
from uie.evaluation.marked import marked_part
from uie.evaluation.prompts import answers_prompts
from uie.evaluation.tables import unasked_note
from uie.prediction.api import UIE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """The fields are the command's flags."""

    model_path: str
    test_path: Path
    reading: ReadOptions
    schema: str | None
    match: Match | None
    schema_lang: str | None
    position_prob: float | None
    decoding: str | None
    precision: str | None
    device: str | None
    batch_size: int | None
    max_seq_len: int | None

    def run(self, floor: float) -> Evaluation:
        given = None if self.schema is None else Schema.load(self.schema)
        data = load_labelled(self.test_path, self.reading)
        for note in data.notes:
            log.info(note)
        language = data.language or infer_language(data.documents or [])
        folder = locate(self.model_path) if self._is_official else Path(self.model_path).expanduser()
        settings = Settings.read(folder)
        model = UIE(
            given,
            task_path=folder,
            schema_lang=self.schema_lang or settings.language or language,
            position_prob=self.position_prob,
            decoding=self.decoding,
            precision=self.precision,
            device=self.device,
            batch_size=self.batch_size,
            max_seq_len=self.max_seq_len,
        )
        documents = data.documents if self._end_to_end(data, model) else None
        schema = model.schema or data.schema or (infer_schema(documents, model.language) if documents else None)
        if documents and given is None:
            schema = marked_part(model, documents, data.schema) or schema
        evaluation = evaluate(
            model,
            documents=documents,
            samples=data.samples,
            schema=schema,
            match=self.match or ("offsets" if data.has_offsets else "text"),
            floor=floor,
            progress=True,
        )
        if not any(case.gold for case in evaluation.cases):
            raise DataError(self._nothing_to_find(evaluation))
        return evaluation

    def inputs(self) -> Iterator[Path]:
        """Every file that the run may read."""
        yield self.test_path
        yield from (Path(path) for path in (self.reading.label_file, self.schema) if path)
        yield from Schema.load(self.schema).word_files() if self.schema else ()
        if manifest := Manifest.find(self.test_path.parent):
            yield from (manifest.folder / name for name in (MANIFEST, *manifest.digests))
        if not self._is_official:
            folder = Path(self.model_path).expanduser()
            yield from (*folder.glob("*"), *folder.glob("*/*"))

    @property
    def _is_official(self) -> bool:
        """Any other name is a folder's, so that a slip in a path is never looked up on a hub."""
        return official.is_official(self.model_path)

    def _end_to_end(self, data: Labelled, model: UIE) -> bool:
        if data.samples is None:
            return True
        document_file = self.test_path.with_suffix(".jsonl")
        if data.documents and (self.schema or not answers_prompts(model)):
            why = "--schema is given" if self.schema else "this model reads no prompts"
            log.info("Scoring %s, which holds the same texts as documents, since %s.", document_file, why)
            return True
        if model.schema and model.schema.has_rules:
            raise DataError(
                f"{self.test_path} has plain samples, which rules cannot answer. Give the annotation export."
            )
        better = f"Give {document_file}" if data.documents else "Give the annotation export"
        log.info("A sample file is scored per prompt, with every subject given. %s to score end to end.", better)
        return False

    def _nothing_to_find(self, evaluation: Evaluation) -> str:
        if not (evaluation.schema and evaluation.unasked):
            return f"{self.test_path} holds no answers, so there is nothing to score. Give a file with labelled texts."
        return (
            f"{self.test_path} holds no answer to the schema {shorten(evaluation.schema.to_json(), 200)}. "
            f"{unasked_note(evaluation.unasked)} Give a --schema that asks about them."
        )
