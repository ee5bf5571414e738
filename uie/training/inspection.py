"""What is checked before step one, so that a run never sits at a dev score of zero with no explanation."""

import logging
from pathlib import Path

from doccano_tools.checking import check_files
from doccano_tools.labelled import Labelled
from doccano_tools.words import likeness
from uie.checkpoints.vocabulary import Vocabulary
from uie.core.errors import DataError, shorten
from uie.core.schema import Schema
from uie.evaluation.label_paths import count_answers, listed, unanswered
from uie.training.data import TrainingData, texts_of
from uie.training.options import TrainingOptions

log = logging.getLogger(__name__)

_MOST_UNKNOWN_SHARE = 0.1
_TEXTS_TO_TOKENIZE = 200
_FEWEST_DEV_TEXTS = 20


def require_usable(data: TrainingData, options: TrainingOptions) -> None:
    if options.arch != "prompt":
        data.documents()
    asked = f" to the schema {shorten(data.schema.to_json(), 200)}" if data.schema else ""
    remedy = "Check --schema, or give" if options.schema else "Give"
    if not _has_answers(data.train, data.schema):
        raise DataError(
            f"{options.train_path} has no answer{asked}, so there is nothing to learn. {remedy} labelled texts."
        )
    if not _has_answers(data.dev, data.schema):
        raise DataError(
            f"{options.dev_path} has no answer{asked}, so every model would score zero on it. "
            f"{remedy} a dev set with labelled texts."
        )


def _has_answers(data: Labelled, schema: Schema | None) -> bool:
    if data.documents and schema:
        return bool(count_answers(data.documents, schema))
    return any(not sample.is_negative for sample in data.samples or [])


def report_doubts(data: TrainingData, options: TrainingOptions, vocabulary: Vocabulary) -> None:
    """What lowers or flatters the scores, but may be meant."""
    documents, schema = data.train.documents, data.scored_schema
    if documents and schema and (untaught := unanswered(documents, schema)):
        log.warning("No training text answers %s, so the model will learn not to.", listed(untaught))
    if documents and options.train_path and not data.teaching:
        _report_findings(options.train_path, options)
    if documents and all(document.entities for document in documents):
        log.warning(
            "Every training text has an answer, so the model will tend to find one in any text. If it will read "
            "unrelated texts, add some with no labels, and give --empty keep."
        )
    if (dev_texts := len(texts_of(data.dev))) < _FEWEST_DEV_TEXTS:
        log.warning("With only %d dev texts, the dev score and the choice of the best step are rough.", dev_texts)
    if shared := set(map(likeness, texts_of(data.train))).intersection(map(likeness, texts_of(data.dev))):
        log.warning("%d dev texts are also training texts, so the dev score will be too high.", len(shared))
    if not options.is_new_tagger:
        _report_unknown_tokens(texts_of(data.train)[:_TEXTS_TO_TOKENIZE], vocabulary)


def _report_findings(path: Path, options: TrainingOptions) -> None:
    found = check_files([path], options.reading).findings
    if findings := [finding for finding in found if options.arch == "prompt" or not finding.is_for_prompts]:
        titles = "".join(f"\n  {finding.title}: {len(finding.examples):,}" for finding in findings)
        log.warning("`uie check %s` has the details of:%s", path, titles)


def _report_unknown_tokens(texts: list[str], vocabulary: Vocabulary) -> None:
    ids = [number for tokens in vocabulary.tokenizer().encode_all(texts) for number in tokens.ids.tolist()]
    share = ids.count(vocabulary.ids["[UNK]"]) / max(len(ids), 1)
    if share > _MOST_UNKNOWN_SHARE:
        log.warning(
            "%.0f%% of the tokens are unknown to this model. Choose a --model of the texts' language.", 100 * share
        )
