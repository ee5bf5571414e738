"""Several annotators' work on one text, or repeats of it, merged into one document."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from doccano_tools.building import tidy_document
from doccano_tools.counting import Question
from doccano_tools.records import Place, Record
from uie.core.document import Choice, Document, Relation, Span
from uie.core.errors import shorten


class Version(NamedTuple):
    """A document, and the record that it came from."""

    record: Record
    document: Document


class Disagreement(NamedTuple):
    place: Place
    other: Place
    what: str

    def __str__(self) -> str:
        if self.other == self.place:
            return f"{self.place}, two annotators: {self.what}"
        return f"{self.place} and {str(self.other).removeprefix(self.place.file + ', ')}: {self.what}"


def merge_versions(versions: list[Version]) -> tuple[list[Version], list[Disagreement]]:
    """One version for each text, in order of first appearance."""
    by_text: dict[str, list[Version]] = defaultdict(list)
    for version in versions:
        by_text[version.document.text].append(version)
    if len(by_text) == len(versions):
        return versions, []
    multi_label = {question for version in versions for question in _multi_label_questions(version.document)}
    merged, disagreements = [], []
    for group in by_text.values():
        # An empty copy that its annotator may never have opened says nothing.
        heard = [one for one in group if not one.document.is_empty or one.record.origin.empties != "doubtful"] or group
        voters = [one for one in heard if one.record.is_ground_truth] or heard
        first = voters[0]
        if differing := next((one for one in heard if one.document != first.document), None):
            document = _vote([one.document for one in voters], multi_label)
            what = _describe(first.document, differing.document, document)
            disagreements.append(Disagreement(first.record.place, differing.record.place, what))
            first = Version(first.record, document)
        merged.append(first)
    return merged, disagreements


def _multi_label_questions(document: Document) -> Iterator[Question]:
    """A question takes several options if any one annotator gave it several."""
    asked = set()
    for choice in document.choices:
        if (choice.subject, choice.question) in asked:
            yield Question.of(choice)
        asked.add((choice.subject, choice.question))


def _vote(documents: list[Document], multi_label: set[Question]) -> Document:
    winners = _settle_edges(documents)
    entities = [winners[span] for document in documents for span in document.entities]
    relations = [
        Relation(winners[relation.subject], relation.label, winners[relation.object])
        for document in documents
        for relation in document.relations
    ]
    ballots: dict[tuple[Span | None, str], dict[Choice, set[int]]] = defaultdict(lambda: defaultdict(set))
    for voter, document in enumerate(documents):
        for choice in document.choices:
            subject = choice.subject and winners[choice.subject]
            ballots[subject, choice.question][replace(choice, subject=subject)].add(voter)
    choices = []
    for ballot in ballots.values():
        best = max(ballot, key=lambda choice: len(ballot[choice]))  # the first, in a tie
        choices += list(ballot) if Question.of(best) in multi_label else [best]
    return tidy_document(documents[0].text, entities, relations, choices)


def _settle_edges(documents: list[Document]) -> dict[Span, Span]:
    """The span that stands for each: itself, or a rival that more annotators, or an earlier one, drew."""
    voters: dict[Span, set[int]] = defaultdict(set)
    for voter, document in enumerate(documents):
        for span in document.distinct_spans():
            voters[span].add(voter)
    winners: dict[Span, Span] = {}
    # By label and character. Of the spans there with the same voters, only the first can beat a later one.
    standing: dict[tuple[str, int], dict[frozenset[int], Span]] = defaultdict(dict)
    for span in sorted(voters, key=lambda span: (-len(voters[span]), min(voters[span]), span)):
        own = frozenset(voters[span])
        covered = [standing[span.label, at] for at in range(span.start, span.end)]
        # Two spans that one annotator drew both of are nested, not rivals.
        rivals = (other for there in covered for theirs, other in there.items() if own.isdisjoint(theirs))
        winners[span] = next(rivals, span)
        if winners[span] is span:
            for there in covered:
                there.setdefault(own, span)
    return winners


def _describe(first: Document, second: Document, merged: Document) -> str:
    ours, theirs, kept = map(_annotations, (first, second, merged))
    differences = [
        f"only the {which} has {own[item]} ({'kept' if item in kept else 'outvoted'})"
        for which, own, other in (("first", ours, theirs), ("second", theirs, ours))
        if (item := next((item for item in own if item not in other), None))
    ]
    return ", and ".join(differences)


def _annotations(document: Document) -> dict[object, str]:
    described: dict[object, str] = {span: f"{span.label} {shorten(span.text)}" for span in document.entities}
    for link in document.relations:
        described[link] = f"{shorten(link.subject.text)} {link.label} {shorten(link.object.text)}"
    for choice in document.choices:
        about = f" for {shorten(choice.subject.text)}" if choice.subject else ""
        described[choice] = f"the class {choice.option!r}{about}"
    return described
