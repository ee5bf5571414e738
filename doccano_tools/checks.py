"""What would spoil training on a set of documents, each finding with examples and their lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from doccano_tools.counting import Label, count_labels, labels_of
from doccano_tools.inference import infer_language, infer_schema
from doccano_tools.reading import Export
from doccano_tools.records import Place
from doccano_tools.sampling import Sampling
from doccano_tools.typos import likely_typos
from doccano_tools.words import count_words, cuts_word, likeness
from uie.core.document import Document, Span
from uie.core.errors import shorten
from uie.core.pointers import pair_pointers

RARE = 5  # a label with fewer examples
_WINDOW = 512  # tokens; a word takes at least one


class Finding(NamedTuple):
    title: str
    advice: str
    examples: list[str]
    is_for_prompts: bool = False  # the other architectures can nest spans


def find_faults(export: Export) -> list[Finding]:
    """The findings that have any examples."""
    placed = list(zip(export.places, export.documents, strict=True))
    findings = [
        *_label_findings(placed),
        Finding(
            "Equal texts with conflicting labels",
            "They are merged into one. Correct the wrong copy.",
            list(map(str, export.disagreements)),
        ),
        Finding(
            "Spans that cut a word",
            "A model answers in whole tokens, so it may miss these edges. Move them to the ends of the words.",
            list(_cut_spans(placed)),
        ),
        Finding(
            "Gold that the prompt model could never return",
            "It pairs each end with the nearest start, in one window. --arch joint can nest spans; or relabel these.",
            list(_unreturnable(export)),
            is_for_prompts=True,
        ),
    ]
    return [finding for finding in findings if finding.examples]


def find_leaks(exports: Sequence[Export]) -> list[Finding]:
    """Texts that occur in more than one of the files, whatever their case and spacing."""
    seen: dict[str, tuple[int, Place]] = {}
    leaks = []
    for number, export in enumerate(exports):
        for place, document in zip(export.places, export.documents, strict=True):
            first_number, first = seen.setdefault(likeness(document.text), (number, place))
            if first_number != number:
                leaks.append(f"{first} and {place}: {shorten(document.text)}")
    advice = "A score on texts that the model trained on is too high. Keep each text in one file."
    return [Finding("Leaks between splits", advice, leaks)] if leaks else []


def _label_findings(placed: list[tuple[Place, Document]]) -> list[Finding]:
    counts = count_labels([document for _, document in placed])
    firsts: dict[Label, str] = {}
    for place, document in placed:
        for label in labels_of(document):
            if label not in firsts:
                firsts[label] = (
                    f"{place}: {label.kind} {label.name!r} ({counts[label]:,}) in {shorten(document.text, 40)}"
                )
    typos = [
        f"{firsts[rarer]} is close to {commoner.name!r} ({counts[commoner]:,})"
        for rarer, commoner in likely_typos(counts)
    ]
    return [
        Finding(
            f"Rare labels, with fewer than {RARE} examples",
            "Label more of them, or fold them into others.",
            [first for label, first in firsts.items() if counts[label] < RARE],
        ),
        Finding("Labels that look like typos of each other", "If two mean the same, rename one.", typos),
    ]


def _cut_spans(placed: list[tuple[Place, Document]]) -> Iterator[str]:
    for place, document in placed:
        text = document.text
        for (start, end), span in {(span.start, span.end): span for span in document.distinct_spans()}.items():
            if cuts_word(text, start) or cuts_word(text, end):
                around = text[max(0, start - 12) : end + 12]
                yield f"{place}: {span.label} {shorten(span.text)} in {shorten(around, 90)}"


def _unreturnable(export: Export) -> Iterator[str]:
    documents = export.documents
    if all(document.is_empty for document in documents):
        return
    language = infer_language(documents)
    places = {document.text: place for place, document in zip(export.places, documents, strict=True)}
    reported: dict[str, set[Span]] = defaultdict(set)
    for sample in Sampling(documents, infer_schema(documents, language), language, negative_ratio=0, seed=0):
        returned = _decoded(sample.spans)
        for span in sample.spans:
            is_too_long = len(span.text) > _WINDOW and count_words(span.text) > _WINDOW
            if (is_too_long or (span.start, span.end) not in returned) and span not in reported[sample.content]:
                reported[sample.content].add(span)
                cause = "is longer than a window" if is_too_long else "overlaps another answer"
                yield f"{places[sample.content]}: {shorten(span.text)} {cause} for {shorten(sample.prompt.text)}"


def _decoded(spans: tuple[Span, ...]) -> set[tuple[int, int]]:
    """What the decoder makes of perfect pointers. Only the characters at an edge need a row."""
    if len(spans) < 2:
        return {(span.start, span.end) for span in spans}
    edges = sorted({at for span in spans for at in (span.start, span.end - 1)})
    rows = {at: row for row, at in enumerate(edges)}
    pointers = np.zeros((len(edges), 2))
    for span in spans:
        pointers[rows[span.start], 0] = pointers[rows[span.end - 1], 1] = 1
    return {(edges[pair.first], edges[pair.last] + 1) for pair in pair_pointers(pointers, floor=0.5)}
