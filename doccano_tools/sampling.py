"""From documents to the prompt model's samples."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, islice

from uie.core.answers import AnswerIndex
from uie.core.document import Document, Span
from uie.core.errors import DataError
from uie.core.prompts import Language, build_prompt
from uie.core.samples import Sample
from uie.core.schema import Node, Schema

ALL_NEGATIVES = -1
_Key = tuple[str, str | None]  # a question, and the words of its parent
_Asked = tuple[Node, tuple[Span, ...]]  # a question, and the mentions that it is asked of


def build_samples(
    documents: Sequence[Document], schema: Schema, language: Language, negative_ratio: int = 5, seed: int = 1000
) -> list[Sample]:
    return list(Sampling(documents, schema, language, negative_ratio, seed))


class Sampling:
    """One sample for each text and prompt that has answers, and negatives from among the other prompts.

    The negatives are questions that prediction asks: a label that the text lacks, or a relation that a real subject
    lacks. Each of the two kinds gets up to `negative_ratio` times as many as it has positives in all the documents.

    The prompts are counted first, and put into words one text at a time, since there are far more of them than texts.
    """

    def __init__(
        self, documents: Sequence[Document], schema: Schema, language: Language, negative_ratio: int, seed: int
    ) -> None:
        if negative_ratio < ALL_NEGATIVES:
            raise DataError(f"--negative_ratio is {negative_ratio}, but must be 0 or more, or -1 for every negative.")
        self._schema = schema
        self._language = language
        self._by_text: dict[str, list[Document]] = defaultdict(list)
        for document in documents:
            self._by_text[document.text].append(document)
        counts = [_Prompts(copies, schema).counts() for copies in self._by_text.values()]
        self.characters = 0  # of the texts of all samples
        self._drawn: list[bytes] = []  # for each kind, whether each of its negatives is kept
        chance = random.Random(seed)
        for kind in range(2):
            own = [of_text[kind] for of_text in counts]
            budget = negative_ratio * max(1, sum(positives for positives, _ in own))
            self._drawn.append(_draw(budget, sum(negatives for _, negatives in own), chance))
            drawn = iter(self._drawn[kind])
            for text, (positives, negatives) in zip(self._by_text, own, strict=True):
                self.characters += len(text) * (positives + sum(islice(drawn, negatives)))

    def __iter__(self) -> Iterator[Sample]:
        drawn = list(map(iter, self._drawn))
        for text, copies in self._by_text.items():
            prompts = _Prompts(copies, self._schema)
            samples: dict[str, Sample] = {}
            unanswered: tuple[list[_Asked], list[_Asked]] = [], []
            for key, asked in prompts.asked.items():
                if key in prompts.answers:
                    spans, options = prompts.answers[key]
                    add_sample(samples, self._sample(text, asked, _distinct(spans), tuple(sorted(options))))
                else:
                    unanswered[key[1] is not None].append(asked)
            for negatives, kept in zip(unanswered, drawn, strict=True):
                for asked in compress(negatives, kept):
                    add_sample(samples, self._sample(text, asked, (), ()))
            yield from samples.values()

    def _sample(self, text: str, asked: _Asked, spans: tuple[Span, ...], options: tuple[str, ...]) -> Sample:
        node, parents = asked
        prompt = build_prompt(node, parents[0].text if parents else None, self._language)
        return Sample(text, prompt, spans, options, parents)


def add_sample(samples: dict[str, Sample], sample: Sample) -> None:
    """Add to one text's samples, by prompt. Equal prompts are one sample, so none is both answered and a negative."""
    known = samples.setdefault(sample.prompt.text, sample)
    if known is not sample:
        samples[sample.prompt.text] = Sample(
            sample.content,
            known.prompt if known.prompt.options else sample.prompt,
            _distinct((*known.spans, *sample.spans)),
            tuple(sorted({*known.options, *sample.options})),
            _distinct((*known.parents, *sample.parents)),
        )


class _Prompts:
    """What is asked of one text, and the answers where there are any. Mentions with the same words share a prompt."""

    def __init__(self, copies: list[Document], schema: Schema) -> None:
        self.asked: dict[_Key, _Asked] = {}
        self.answers: dict[_Key, tuple[list[Span], set[str]]] = {}
        self._top_level = len(schema.roots)
        for document in copies:
            self._ask(AnswerIndex(document), schema.roots, {None: ()})

    def counts(self) -> tuple[tuple[int, int], tuple[int, int]]:
        """The positives and the negatives, of the prompts with no parent and of those with one."""
        top = sum(words is None for _, words in self.answers)
        below = len(self.answers) - top
        return (top, self._top_level - top), (below, len(self.asked) - self._top_level - below)

    def _ask(self, index: AnswerIndex, nodes: tuple[Node, ...], parents: dict[str | None, tuple[Span, ...]]) -> None:
        asked, labels = self.asked, index.labels
        for node in nodes:
            for words, mentions in parents.items():
                if (key := (node.source, words)) in asked:
                    asked[key] = asked[key][0], _distinct((*asked[key][1], *mentions))
                else:
                    asked[key] = node, mentions
            if node.options or node.label in labels:
                self._answer(index, node, parents)

    def _answer(self, index: AnswerIndex, node: Node, parents: dict[str | None, tuple[Span, ...]]) -> None:
        found: dict[str | None, list[Span]] = defaultdict(list)
        for words, mentions in parents.items():
            for parent in mentions or [None]:
                spans, choices = index.spans(node, parent), index.choices(node, parent)
                if spans or choices:
                    answers, options = self.answers.setdefault((node.source, words), ([], set()))
                    # An answer has no label: the prompt says all that was asked.
                    answers += (Span(span.start, span.end, span.text) for span in spans)
                    options.update(choice.option for choice in choices)
                    for span in spans:
                        found[span.text].append(span)
        if found and node.children:
            self._ask(index, node.children, {words: _distinct(spans) for words, spans in found.items()})


def _draw(budget: int, count: int, chance: random.Random) -> bytes:
    """Marks `budget` of `count` places, or all of them for a budget below 0."""
    if not 0 <= budget < count:
        return b"\1" * count
    marks = bytearray(count)
    for place in chance.sample(range(count), budget):
        marks[place] = 1
    return bytes(marks)


def _distinct(spans: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(spans if len(spans) < 2 else sorted(set(spans)))
