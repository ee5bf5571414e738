"""From a record whose offsets count code points to a document."""

from collections import defaultdict
from collections.abc import Iterable

from doccano_tools.limits import require_few_enough
from doccano_tools.log import BadRecord, Log
from doccano_tools.records import RawSpan, Record
from doccano_tools.words import trimmed
from uie.core.document import Choice, Document, Relation, Span
from uie.core.errors import shorten
from uie.core.nodes import tidy_name
from uie.core.schema_parsing import MAX_LABEL_LENGTH
from uie.core.surrogates import SURROGATE


def build_document(record: Record, separator: str, log: Log) -> Document:
    return _Builder(record, separator, log).build()


def tidy_document(
    text: str, entities: Iterable[Span], relations: Iterable[Relation], choices: Iterable[Choice]
) -> Document:
    """Without repeats and in one order, so that equal annotations give equal documents."""
    ordered = sorted(set(choices), key=lambda c: ((c.subject,) if c.subject else (), c.question, c.option))
    return Document(text, tuple(sorted(set(entities))), tuple(sorted(set(relations))), tuple(ordered))


def require_whole_characters(text: str) -> None:
    if half := SURROGATE.search(text):
        raise BadRecord(f"{half[0]!r} is half of a character, as when a text is cut inside an emoji", "Remove it.")


class _Builder:
    def __init__(self, record: Record, separator: str, log: Log) -> None:
        self.record = record
        self.separator = separator
        self.log = log
        self.entities: list[Span] = []
        self.choices: list[Choice] = []
        self.by_id: dict[str | None, set[Span]] = defaultdict(set)
        self.edges_by_id: dict[str | None, set[tuple[int, int]]] = defaultdict(set)
        self.blank_ids: set[str | None] = set()

    def build(self) -> Document:
        record = self.record
        require_whole_characters(record.text)
        for span in record.spans:
            self._add(span)
        relations: list[Relation] = []
        for source, label, target in record.relations:
            if self._has_words(source, target):
                subjects, name, objects = self._spans(source, label), self._name(label), self._spans(target, label)
                require_few_enough(len(relations) + len(subjects) * len(objects))
                relations += (Relation(subject, name, one) for subject in subjects for one in objects)
        for option, about, question in record.choices:
            if about is None or self._has_words(about):
                name, question = self._name(option), question.strip() and self._name(question)
                spans = [None] if about is None else self._spans(about, option)
                self.choices += (Choice(name, span, question) for span in spans)
                require_few_enough(len(self.choices))
        return tidy_document(record.text, self.entities, relations, self.choices)

    def _add(self, raw: RawSpan) -> None:
        start, end = trimmed(self.record.text, raw.start, raw.end)
        if start == end:
            self.log.tally("Spans of nothing but white space, left out", self.record.place)
            self.blank_ids.add(raw.id)
            return
        if (start, end) != raw[:2]:
            self.log.tally("Spans trimmed of white space", self.record.place)
        label, _, option = raw.label.partition(self.separator)
        # The converter's own files have their classes apart already.
        if not (label.strip() and option.strip()) or self.record.origin.empties == "kept":
            label, option = raw.label, ""
        span = Span.of(self.record.text, start, end, self._name(label))
        self.by_id[raw.id].add(span)
        self.edges_by_id[raw.id].add((start, end))
        if raw.is_entity:
            self.entities.append(span)
        if option:
            self.choices.append(Choice(self._name(option), span))

    def _has_words(self, *span_ids: str) -> bool:
        if self.blank_ids.isdisjoint(span_ids):
            return True
        self.log.tally("Relations and classes of such spans, left out with them", self.record.place)
        return False

    def _spans(self, span_id: str, asker: str) -> set[Span]:
        """Several where one span has several labels."""
        spans = self.by_id.get(span_id)
        if not spans:
            raise BadRecord(
                f"{shorten(asker)} points at the entity id {shorten(span_id)}, which no span of this record has",
                "Delete the link, or label that span again.",
            )
        if len(self.edges_by_id[span_id]) > 1:
            raise BadRecord(f"{shorten(asker)} points at the entity id {shorten(span_id)}, which several spans have")
        return spans

    def _name(self, label: str) -> str:
        name = tidy_name(label)
        if not name:
            raise BadRecord(f"the label {label!r} is blank")
        if len(name) > MAX_LABEL_LENGTH:
            raise BadRecord(f"the label {shorten(name)} is longer than the limit of {MAX_LABEL_LENGTH} characters")
        require_whole_characters(name)
        if label != label.strip():
            self.log.tally("Label names trimmed of white space", self.record.place)
        return name
