"""Texts as token ids, with each token's offsets. An ERNIE's ids equal those of PaddleNLP's tokenizers."""

import re
import sys
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
import regex
import tokenizers

from uie.core.document import Span
from uie.core.surrogates import SURROGATE

SPECIAL_TOKENS = {"unk": "[UNK]", "sep": "[SEP]", "pad": "[PAD]", "cls": "[CLS]", "mask": "[MASK]"}
_MARKS = regex.compile(r"\p{Mn}+")
_LETTER = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}]]"  # of a script that puts spaces between words
_WORD = regex.compile(rf"({_LETTER}[{_LETTER}\p{{M}}]*|\d+|[^\s\p{{C}}\p{{M}}]\p{{M}}*)", regex.V1)
_Split = tuple[Iterable[int], Iterable[int]]  # the ids, and each token's start and end in turn


@dataclass(frozen=True, slots=True, eq=False)
class Tokens:
    """A text with its token ids, and the offsets at which each token starts and ends."""

    text: str
    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, start: int, end: int) -> range:
        """The tokens that touch these offsets; empty if the tokenizer dropped all of their characters."""
        return range(int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end, "left")))

    def span(self, first: int, last: int, label: str, probability: float) -> Span:
        """The span from one token to another, inclusive."""
        end = int(self.ends[last])
        if accents := _MARKS.match(self.text, end):  # a tokenizer strips them, but they belong to the last letter
            end = accents.end()
        return Span.of(self.text, int(self.starts[first]), end, label, probability)


class Tokenizer(ABC):
    separators: int  # how many [SEP] stand between a prompt and its text

    def __init__(self, vocabulary: Mapping[str, int]) -> None:
        self.cls_id = vocabulary["[CLS]"]
        self.sep_id = vocabulary["[SEP]"]

    def encode(self, text: str) -> Tokens:
        # A lone surrogate cannot cross into the native tokenizers; its stand-in keeps the offsets.
        ids, edges = self._split(SURROGATE.sub("\ufffd", text))
        starts, ends = np.fromiter(edges, np.int64).reshape(-1, 2).T.copy()  # or each search would copy them
        return Tokens(text, np.fromiter(ids, np.int32), starts, ends)

    def encode_all(self, texts: Sequence[str]) -> list[Tokens]:
        """Equal texts get the same object, which lets a model read them once."""
        distinct = {text: self.encode(text) for text in dict.fromkeys(texts)}
        return [distinct[text] for text in texts]

    @abstractmethod
    def _split(self, text: str) -> _Split: ...


class WordPieceTokenizer(Tokenizer):
    """BERT's scheme, except that ERNIE also sets every symbol apart."""

    separators = 1
    _APART = r"[\p{P}\p{S}\u00b2\u00b5\u00ba\u00d8\u014b\u01b1\u3007]"

    def __init__(self, vocabulary: dict[str, int], lowercase: bool) -> None:
        super().__init__(vocabulary)
        split = tokenizers.pre_tokenizers
        self._native = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
        self._native.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=lowercase)
        self._native.pre_tokenizer = split.Sequence(
            [split.WhitespaceSplit(), split.Split(tokenizers.Regex(self._APART), "isolated")]
        )

    def _split(self, text: str) -> _Split:
        encoding = self._native.encode(text, add_special_tokens=False)
        return encoding.ids, chain.from_iterable(encoding.offsets)


class SentencePieceTokenizer(Tokenizer):
    """ERNIE-M's scheme: pieces are cut again at Chinese characters, some punctuation and the edges of numbers."""

    separators = 2
    _APART = "\u4e00-\u9fff,;:.?!~，；：。？！《》【】"
    _PARTS = re.compile(rf"([{_APART}]|\d+)|▁?([^{_APART}\d▁]+)")

    def __init__(self, vocabulary: dict[str, int], model: bytes) -> None:
        import sentencepiece

        super().__init__(vocabulary)
        self._vocabulary = vocabulary
        self._native = sentencepiece.SentencePieceProcessor(model_proto=model)

    def _split(self, text: str) -> _Split:
        _, origins = self._native.normalize(text, with_offsets=True)
        unknown = self._vocabulary["[UNK]"]
        ids, offsets, place = [], [], 0
        for piece in self._native.encode(text, out_type=str):  # the pieces add up to the normalised text
            for part in self._PARTS.finditer(piece):
                first, stop = part.span(part.lastindex or 0)
                ids.append(self._vocabulary.get(part.group(), unknown))
                offsets.append((origins[place + first], max(origins[place + stop], origins[place + stop - 1] + 1)))
            place += len(piece)
        return ids, chain.from_iterable(offsets)


class WordTokenizer(Tokenizer):
    """The tagger's scheme: runs of letters, runs of digits, and any other character alone, so each Chinese one."""

    def __init__(self, vocabulary: dict[str, int]) -> None:
        super().__init__(vocabulary)
        self.size = len(vocabulary)
        self._ids = _WordIds(vocabulary)

    def _split(self, text: str) -> _Split:
        parts = _WORD.split(text)  # gaps and words in turn
        return map(self._ids.__getitem__, parts[1::2]), accumulate(map(len, parts[:-1]))


class _WordIds(dict[str, int]):
    """Most words are already plain, and are found without a call to Python code."""

    def __missing__(self, word: str) -> int:
        return self.get(_plain(word), self["[UNK]"])


def split_words(text: str) -> list[str]:
    """As a tagger's vocabulary spells them."""
    return [sys.intern(_plain(word)) for word in _WORD.findall(SURROGATE.sub("\ufffd", text))]


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
