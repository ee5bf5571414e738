"""Which tokens of a text a question reads, and how they are cut to fit the encoder."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from uie.core.document import Span
from uie.core.tokens import Tokens

MIN_SEQ_LEN = 16
OVERLAP = 64
_SENTENCE_END = re.compile(
    r"(?=[。！？?….!\n])"  # only for speed
    r"""(?:(?:[。！？]|\?(?![?"”’') ]{0,4}[a-z,])|…{2}|\.{6})+[”’」』"')）]*"""
    r"""|\n|[.!]["”’')]*(?=\s+["“‘'`( ]{0,4}[A-Z]))"""
)
_TITLES = "Mrs?|Ms|Dr|Prof|St|Gen|Sen|Rep|Gov|Lt|Col|Capt|Maj|Sgt|Adm|Cmdr|Rev|Hon|Mt|Ft"
_ABBREVIATION = re.compile(rf"\b(?:[A-Z]|{_TITLES}|vs|cf|e\.g|i\.e)$")


class Window(NamedTuple):
    """The tokens that one row reads, and those of them for which its answer counts."""

    read: range
    own: range

    def of(self, values: np.ndarray) -> np.ndarray:
        """Of one value per token of the text, those of the tokens read."""
        return values[self.read.start : self.read.stop]

    def owned(self, values: np.ndarray) -> np.ndarray:
        """Of one value per token read, those of the tokens owned."""
        return values[self.own.start - self.read.start : self.own.stop - self.read.start]


Passage = Sequence[Window]  # neighbours that together own an unbroken run of tokens; no span leaves its passage


def cut(tokens: range, room: int) -> Passage:
    """Overlapping windows of one size. Each token is owned by the window in which it is furthest from an edge."""
    if len(tokens) <= room:
        return [Window(tokens, tokens)]
    overlap = min(OVERLAP, room // 4)
    count = math.ceil((len(tokens) - overlap) / (room - overlap))
    size = math.ceil((len(tokens) - overlap) / count) + overlap
    starts = [tokens.start + (len(tokens) - size) * index // (count - 1) for index in range(count)]
    edges = [tokens.start, *((left + size + right) // 2 for left, right in pairwise(starts)), tokens.stop]
    return [Window(range(start, start + size), range(*own)) for start, own in zip(starts, pairwise(edges), strict=True)]


class Habit(NamedTuple):
    """The texts that a model was trained on. It finds little in a longer one, unless that is cut to suit."""

    tokens: int  # which nearly all of them stay within
    single_sentences: bool

    @classmethod
    def of(cls, texts: Sequence[Tokens]) -> "Habit":
        lengths = sorted(map(len, texts))
        single = sum(not text or len(_sentences(text, range(len(text)))) == 1 for text in texts)
        return cls(lengths[int(0.98 * len(lengths))], single >= 0.9 * len(texts))

    def widened(self, other: "Habit") -> "Habit":
        return Habit(max(self.tokens, other.tokens), self.single_sentences and other.single_sentences)

    @property
    def room(self) -> int:
        return max(self.tokens * 3 // 2, 64)


@dataclass(frozen=True)
class Windowing:
    max_seq_len: int
    reach: int = 0  # the tokens on each side of a parent that its children read, if more than one window's
    split_sentence: bool = False
    needs_parent: bool = False  # a sentence is no use to a child unless its parent is in it
    habit: Habit | None = None
    only_classifies: bool = False  # a class is of the whole text, so a short one is not worth cutting

    def usable(self, room: int) -> int:
        return min(room, self.habit.room) if self.habit else room

    def passages(self, tokens: Tokens, room: int, parent: Span | None = None) -> list[Passage]:
        """What to read for one question, with `room` text tokens in a row."""
        habit = self.habit
        by_habit = habit and habit.single_sentences and not (self.only_classifies and len(tokens) <= habit.tokens)
        room = self.usable(room)
        region = range(len(tokens))
        centre = tokens.covering(parent.start, parent.end) if parent else region
        if parent and len(tokens) > room:
            size = min(max(room, len(centre) + 2 * self.reach), len(tokens))
            start = min(max((centre.start + centre.stop - size) // 2, 0), len(tokens) - size)
            region = range(start, start + size)
        if not region:
            return []
        parts = _sentences(tokens, region) if self.split_sentence or by_habit else [region]
        if self.needs_parent or by_habit:
            parts = [part for part in parts if part.start < centre.stop and centre.start < part.stop]
        return [cut(part, room) for part in parts]


def _sentences(tokens: Tokens, region: range) -> list[range]:
    text = tokens.text
    ends = [
        end.end()
        for end in _SENTENCE_END.finditer(text, tokens.starts[region[0]], tokens.ends[region[-1]])
        if not (end.group() == "." and _ABBREVIATION.search(text, max(end.start() - 5, 0), end.start()))
    ]
    edges = sorted({region.start, *tokens.starts.searchsorted(ends).tolist(), region.stop})
    return [range(*pair) for pair in pairwise(edges)]
