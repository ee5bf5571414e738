"""Stretches of texts as the inputs of a network that reads a text once. A row is `[CLS] stretch [SEP]`."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from uie.core.packing import Arrays, Packing
from uie.core.tokens import Tokenizer, Tokens, WordTokenizer, code_points

CASES = 4
CHARACTERS = 1280  # Latin, Greek and Cyrillic have a row each; other scripts share them
SPELLING = 14  # the characters that are read of a word: a longer one loses its middle
_LAST_CAPITAL = 0x1FFFF


class Stretch(NamedTuple):
    tokens: Tokens
    read: range


def text_inputs(rows: Sequence[Stretch], tokenizer: Tokenizer) -> tuple[Packing, Arrays]:
    """`cases` tells which of a token's first two characters are capitals. They mark names, and `ids` may not."""
    packing = Packing([len(read) + 2 for _, read in rows])
    ids = np.full(len(packing.rows), tokenizer.sep_id)
    ids[packing.starts] = tokenizer.cls_id
    ids[packing.inner] = np.concatenate([tokens.ids[read.start : read.stop] for tokens, read in rows])
    characters, starts, ends = _characters(rows, packing)
    capitals = _capitals()[np.minimum(characters, _LAST_CAPITAL)]
    cases = np.zeros_like(ids)
    cases[packing.inner] = capitals[starts] + 2 * capitals[starts + 1]
    inputs = {"ids": ids, "types": np.zeros_like(ids), "cases": cases}
    if isinstance(tokenizer, WordTokenizer):
        inputs |= _spellings(characters, starts, ends, packing) | _neighbours(packing)
        inputs["pairs"] = _pair_rows(ids, ids[inputs["after"]], tokenizer.size)
    return packing, inputs


def _characters(rows: Sequence[Stretch], packing: Packing) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The code points of all the rows in one array, and where in it each token starts and ends."""
    starts = np.concatenate([tokens.starts[read.start : read.stop] for tokens, read in rows])
    ends = np.concatenate([tokens.ends[read.start : read.stop] for tokens, read in rows])
    counts = packing.lengths - 2
    stops = np.cumsum(counts)
    firsts, lasts = starts[stops - counts], ends[stops - 1]
    places = zip(rows, firsts.tolist(), lasts.tolist(), strict=True)
    pieces = [f"{row.tokens.text[first : last + 1]} " for row, first, last in places]
    sizes = np.fromiter(map(len, pieces), np.int64)
    shifts = np.repeat(np.cumsum(sizes) - sizes - firsts, counts)
    return code_points("".join(pieces)), starts + shifts, ends + shifts


@cache
def _capitals() -> np.ndarray:
    return np.fromiter(map(str.isupper, map(chr, range(_LAST_CAPITAL + 1))), np.int8)


def _spellings(characters: np.ndarray, starts: np.ndarray, ends: np.ndarray, packing: Packing) -> Arrays:
    """`spellings` is [words, SPELLING + 2], with blanks at both ends. `spelt` gives each token its row.

    A token of one character, as nearly all are in Chinese, has the blank first row: its own vector says it all.
    """
    longer = np.flatnonzero(ends - starts > 1)
    lengths, columns = (ends - starts)[longer, None], np.arange(SPELLING)
    skipped = np.maximum(lengths - SPELLING, 0) * (columns >= SPELLING // 2)
    found = characters[starts[longer, None] + np.minimum(columns + skipped, lengths - 1)]
    spellings = np.zeros((len(longer) + 1, SPELLING + 2), np.int64)
    spellings[1:, 1:-1] = (found % (CHARACTERS - 1) + 1) * (columns < lengths)
    spelt = np.zeros_like(packing.rows)
    spelt[packing.inner[longer]] = np.arange(1, len(spellings))
    return {"spellings": spellings, "spelt": spelt}


def _neighbours(packing: Packing) -> Arrays:
    """[CLS] and [SEP] are their own."""
    before, after = np.tile(np.arange(len(packing.rows)), (2, 1))
    before[packing.inner] -= 1
    after[packing.inner] += 1
    return {"before": before, "after": after}


def count_pair_rows(words: int) -> int:
    return 1 + min(16 * words, 1 << 16)


def _pair_rows(left: np.ndarray, right: np.ndarray, words: int) -> np.ndarray:
    """Two tokens in a row share a vector, found by a hash. Row 0 is for a pair that training hides.

    Most Chinese words are two characters, and a convolution alone is slow to tell them apart.
    """
    return 1 + (left * words + right) * 48_271 % (2**31 - 1) % (count_pair_rows(words) - 1)
