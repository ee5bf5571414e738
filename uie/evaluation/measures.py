"""What each score counts: from the facts of a text to the items that must match."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from uie.checkpoints.settings import LabelPath
from uie.core.document import Span
from uie.core.labels import TRIGGER
from uie.core.schema import Node, Schema
from uie.evaluation.classes import ClassReport
from uie.evaluation.facts import KINDS, Case, Fact, Identity
from uie.evaluation.label_paths import labels
from uie.evaluation.tallies import Counts, Item

Measure = Callable[[Sequence[Fact]], Iterable[Item]]

_OPINION = re.compile("opinion|观点", re.IGNORECASE)
_POLARITY = re.compile("sentiment|polarity|情感", re.IGNORECASE)


def count_kinds(cases: Sequence[Case]) -> dict[str, Counts]:
    """The three scores that every evaluation has."""
    return {kind: _count(cases, partial(_of_kind, kind)) for kind in KINDS}


def count_structures(cases: Sequence[Case], schema: Schema) -> dict[str, Counts]:
    """Those scores of relations, events and opinions for which the data has gold."""
    counts = {"relation_boundaries": _count(cases, _by_boundaries)}
    if any(label for case in cases for _, label in _gold_object_labels(case.gold)):
        counts["relation_strict"] = Counts(
            (_strict(_gold_object_labels(case.gold)), _strict(_predicted_object_labels(case.predicted)))
            for case in cases
        )
    if any(TRIGGER.search(root.label) for root in schema.roots):
        counts |= {name: _count(cases, measure) for name, measure in _EVENT_MEASURES.items()}
    if pairs := dict(_opinions_and_polarities(schema)):
        counts["triplet"] = _count(cases, partial(_triplets, pairs))
    return {name: counted for name, counted in counts.items() if counted.micro.gold}


def count_accuracy(reports: Iterable[ClassReport], texts: int) -> Counts:
    """One gold and one predicted item for each text and question, so that F1 is the accuracy."""
    items: list[tuple[set[Item], set[Item]]] = [(set(), set()) for _ in range(texts)]
    for report in reports:
        if len(report.path) == 1:
            for decision in report.decisions:
                gold, predicted = items[decision.text]
                gold.add((report.path[0], frozenset(decision.gold)))
                predicted.add((report.path[0], frozenset(decision.predicted)))
    return Counts(items)


def _count(cases: Sequence[Case], measure: Measure) -> Counts:
    return Counts((set(measure(case.gold)), set(measure(case.predicted))) for case in cases)


def _only(kind: str, facts: Sequence[Fact]) -> Iterator[Fact]:
    return (fact for fact in facts if fact.slot.kind == kind)


def _of_kind(kind: str, facts: Sequence[Fact]) -> Iterator[Item]:
    return ((fact.label, fact) for fact in _only(kind, facts))


def _by_boundaries(facts: Sequence[Fact]) -> Iterator[Item]:
    return ((fact.label, (fact.slot.subject, fact.value)) for fact in _only("relation", facts))


def _strict(relations: Iterable[tuple[Fact, str]]) -> set[Item]:
    return {(fact.label, (fact, label)) for fact, label in relations}


def _gold_object_labels(facts: Sequence[Fact]) -> Iterator[tuple[Fact, str]]:
    """A label that the schema does not ask for could never be predicted, so it counts as none."""
    entities = {fact.answer for fact in _only("entity", facts)}
    for fact in _only("relation", facts):
        yield fact, fact.answer.label if isinstance(fact.answer, Span) and fact.answer in entities else ""


def _predicted_object_labels(facts: Sequence[Fact]) -> Iterator[tuple[Fact, str]]:
    """That of the most probable entity in the object's place. The gold never helps to choose."""
    entities = sorted(_only("entity", facts), key=lambda fact: fact.answer.probability)
    labels = {fact.value: fact.label for fact in entities}
    return ((fact, labels.get(fact.value, "")) for fact in _only("relation", facts))


def _events(kind: str, item: Callable[[Fact], Item], facts: Sequence[Fact]) -> Iterator[Item]:
    """Triggers are the entities of events, and arguments their relations."""
    return (item(fact) for fact in _only(kind, facts) if len(fact.slot.path) < 3 and TRIGGER.search(fact.slot.path[0]))


_EVENT_MEASURES: dict[str, Measure] = {
    "trigger_identified": partial(_events, "entity", lambda fact: ("trigger", fact.value)),
    "trigger_classified": partial(_events, "entity", lambda fact: (fact.label, fact.value)),
    "argument_identified": partial(_events, "relation", lambda fact: (fact.slot.path[0], fact.value)),
    "argument_classified": partial(_events, "relation", lambda fact: (fact.label, (fact.slot.path[0], fact.value))),
}


def _opinions_and_polarities(schema: Schema) -> Iterator[tuple[LabelPath, LabelPath]]:
    """The two questions of each aspect: a label with a span child and a class child, one of them named for its part."""
    for path in schema.walk():
        children, above = path[-1].children, labels(path)
        opinion = _named_or_only([child for child in children if not child.options], _OPINION)
        polarity = _named_or_only([child for child in children if child.options], _POLARITY)
        if opinion and polarity and (_OPINION.search(opinion) or _POLARITY.search(polarity)):
            yield (*above, opinion), (*above, polarity)


def _named_or_only(nodes: list[Node], name: re.Pattern[str]) -> str | None:
    named = [node for node in nodes if name.search(node.label)]
    return (named or nodes)[0].label if named or len(nodes) == 1 else None


def _triplets(polarity_of: dict[LabelPath, LabelPath], facts: Sequence[Fact]) -> Iterator[Item]:
    polarities: dict[tuple[LabelPath, Identity | None], set[Identity]] = defaultdict(set)
    for fact in _only("classification", facts):
        polarities[fact.slot.path, fact.slot.subject].add(fact.value)
    for fact in _only("relation", facts):
        if path := polarity_of.get(fact.slot.path):
            yield from ((str(one), (fact.slot.subject, fact.value)) for one in polarities[path, fact.slot.subject])
