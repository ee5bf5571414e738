"""What to score when no schema is given. A label that nobody was asked to mark has no gold to be right against."""

import logging
from collections.abc import Sequence

from uie.core.document import Document
from uie.core.schema import Schema
from uie.evaluation.label_paths import label_paths, listed, unanswered, without_paths
from uie.prediction.api import UIE

log = logging.getLogger(__name__)


def marked_part(model: UIE, documents: Sequence[Document], converted_with: Schema | None = None) -> Schema | None:
    """Of the model's schema. `converted_with` is the one that was saved beside the documents."""
    schema = model.schema
    if schema is None:
        return None
    absent = unanswered(documents, schema)
    if len(absent) == len(label_paths(schema)):
        return schema  # which the command refuses, with what the file has instead
    asked = set(label_paths(converted_with or schema)) - model.settings.model_labelled
    if unmarked := [path for path in absent if path not in asked]:
        log.info("Not scoring %s, which nobody marked. --schema chooses what to score.", listed(unmarked))
    if rare := [path for path in absent if path in asked]:
        log.info(
            "The test data has no answer to %s, so each answer there counts as wrong. "
            "If nobody marked them, give a --schema without them.",
            listed(rare),
        )
    return without_paths(schema, unmarked)
