"""A teacher's labelling, kept among a run's files so that it is done once."""

import logging
from typing import Any

import xxhash
from tqdm import tqdm

from uie.bulk.identity import model_digest, settings_of
from uie.bulk.journal import Journal
from uie.core.document import Document
from uie.core.errors import DataError
from uie.prediction.api import UIE
from uie.training.options import TrainingOptions
from uie.training.run_folder import RunFolder
from uie.training.soft_labels import FLOOR, label_line, soft_document

log = logging.getLogger(__name__)

_FOLDER = "teacher_labels"


def labelled_by(teacher: UIE, keywords: dict[str, Any], texts: list[str], options: TrainingOptions) -> list[Document]:
    """`keywords` are those that the teacher was made with."""
    identity = {
        "the teacher": model_digest(keywords),
        "the texts": xxhash.xxh3_128_hexdigest(ascii(texts).encode()),
        **settings_of(keywords),
    }
    with Journal.locked(RunFolder.of(options).path / _FOLDER) as journal:
        journal.begin(identity, options.overwrite)
        if done := journal.tally.records:
            log.info("The teacher has already labelled %d of the %d texts.", done, len(texts))
        else:
            log.info("The teacher labels %d texts.", len(texts))
        found, hidden = teacher.extractions(texts[done:], floor=FLOOR), options.disable_tqdm or None
        shown = tqdm(found, "Labelling", len(texts), leave=False, initial=done, unit="text", disable=hidden)
        journal.extend((label_line(extraction, teacher.threshold), False) for extraction in shown)
        try:
            return [soft_document(text, line) for text, line in zip(texts, journal, strict=True)]
        except (ValueError, TypeError, LookupError, DataError):
            raise DataError(f"{journal.folder} is damaged. Delete it, and the teacher labels again.") from None
