"""The language and the schema that a set of documents implies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from doccano_tools.counting import Question, labels_of
from doccano_tools.words import mostly_chinese
from uie.core.document import Document
from uie.core.errors import DataError, SchemaError, shorten, suggestion
from uie.core.nodes import tidy_name
from uie.core.prompts import Language
from uie.core.schema import Schema, class_question, escape

DEFAULT_PREFIXES: dict[Language, str] = {"ch": "情感倾向", "en": "Sentiment classification"}
_TEXTS_TO_JUDGE = 500


def language_of(texts: Sequence[str], labels: Iterable[str]) -> Language:
    """Chinese if most labels or most texts are."""
    spread = texts[:: len(texts) // _TEXTS_TO_JUDGE + 1]
    return "ch" if mostly_chinese(labels) or mostly_chinese(spread) else "en"


def infer_language(documents: Sequence[Document]) -> Language:
    labels = {label.name for document in documents for label in labels_of(document)}
    return language_of([document.text for document in documents], labels)


def infer_schema(
    documents: Sequence[Document],
    language: Language,
    prompt_prefix: str | None = None,
    options: Sequence[str] | None = None,
) -> Schema:
    """Every span label, with the relations and classes that its spans have, and then the classes of whole texts.

    `prompt_prefix` and `options` are for the class questions that the data does not name.
    """
    relations: dict[str, set[str]] = defaultdict(set)
    questions: dict[str | None, set[Question]] = defaultdict(set)
    seen: dict[Question, set[str]] = defaultdict(set)
    for document in documents:
        for relation in document.relations:
            relations[relation.subject.label].add(relation.label)
        for choice in document.choices:
            question = Question.of(choice)
            questions[choice.subject.label if choice.subject else None].add(question)
            seen[question].add(choice.option)
    offered = _offered(seen, options)
    prefix = (prompt_prefix or "").strip() or DEFAULT_PREFIXES[language]

    def classes(label: str | None) -> list[str]:
        return [class_question(asked.name or prefix, offered[asked], language) for asked in sorted(questions[label])]

    labels = sorted({span.label for document in documents for span in document.entities})
    children = {escape(label): [*map(escape, sorted(relations[label])), *classes(label)] for label in labels}
    roots = [{label: below} if below else label for label, below in children.items()]
    if not roots and not seen:
        raise DataError("The documents hold no labels to build a schema from. Label some texts, or give a schema.")
    try:
        return Schema.parse([*roots, *classes(None)])
    except SchemaError as error:
        raise DataError(f"The data's labels do not make a schema. {error} Merge or rename labels.") from None


def _offered(seen: dict[Question, set[str]], options: Sequence[str] | None) -> dict[Question, list[str]]:
    offered = {question: sorted(found) for question, found in seen.items()}
    if not options or not seen:
        return offered
    given = list(dict.fromkeys(map(tidy_name, options)))
    # With several questions, the options are for those that they are plainly about.
    meant = [question for question, found in seen.items() if not found.isdisjoint(given)] or list(seen)
    for question in meant:
        if missing := sorted(seen[question].difference(given)):
            raise DataError(
                f"The data has classes that --options lacks: {shorten(missing, 200)}.{suggestion(missing[0], given)} "
                "Add them, or leave --options out to take the options from the data."
            )
        offered[question] = given
    return offered
