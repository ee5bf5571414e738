"""The words that a new tagger knows, and their first vectors: from a word2vec file, or trained on the user's texts."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uie.core.errors import DataError
from uie.core.tokens import split_words

log = logging.getLogger(__name__)

Vectors = dict[str, np.ndarray]

MOST_WORDS = 50_000
MOST_FILE_WORDS = 500_000  # such files list the commonest words first
_LEAST_COUNT = 2  # a rarer word teaches the model what to do with an unknown one
_TOKENS_TO_SEE, _MOST_EPOCHS = 6_000_000, 30


def word_vectors(texts: Sequence[str], file: Path | None, width: int, seed: int) -> Vectors:
    """With no part that all of them share, and components of about 1."""
    sentences = [split_words(text) for text in texts]
    counts = Counter(word for words in sentences for word in words)
    common = [word for word, count in counts.most_common(MOST_WORDS) if count >= _LEAST_COUNT]
    if file is None:
        return _standardised(_trained(sentences, common, width, seed)) if common else {}
    known = _standardised(_read(file))
    covered = sum(count for word, count in counts.items() if word in known) / counts.total()
    if covered < 0.5:
        raise DataError(
            f"{file} has a vector for only {covered:.0%} of the training texts' tokens. Give vectors of their language "
            "(for Chinese, of characters), or leave --word_vectors out."
        )
    log.info("%s has a vector for %.0f%% of the tokens.", file, 100 * covered)
    unknown = np.zeros_like(next(iter(known.values())))
    words = dict.fromkeys([*common, *(word for word in counts if word in known), *known])
    return {word: known.get(word, unknown) for word in list(words)[:MOST_WORDS]}


def _trained(sentences: list[list[str]], words: list[str], width: int, seed: int) -> Vectors:
    from gensim.models import Word2Vec

    logging.getLogger("gensim").setLevel(logging.ERROR)
    epochs = min(max(_TOKENS_TO_SEE // sum(map(len, sentences)), 1), _MOST_EPOCHS)
    log.info("Training vectors for %d words.", len(words))
    seed %= 2**32  # all that gensim takes
    # One worker gives the same vectors every time, which --resume relies on.
    model = Word2Vec(sentences, vector_size=width, min_count=_LEAST_COUNT, sg=1, epochs=epochs, workers=1, seed=seed)
    return {word: model.wv[word] for word in words}


def _read(file: Path) -> Vectors:
    """Only the entries that are one token. Of two spellings of a word, the first stays."""
    from gensim.models import KeyedVectors

    logging.getLogger("gensim").setLevel(logging.ERROR)
    try:
        stored = KeyedVectors.load_word2vec_format(
            str(file.resolve()), binary=".bin" in file.suffixes, unicode_errors="replace", limit=MOST_FILE_WORDS
        )
        if not (stored.vectors.size and np.isfinite(stored.vectors).all()):
            raise ValueError("it has no vectors, or some that are not finite")
    except Exception as error:  # of gensim, NumPy or a decompressor
        raise DataError(
            f"Cannot read {file} as word2vec vectors: {str(error)[:200]}. It must be UTF-8 with no byte order mark, "
            "and begin with a line of the number of words and their width. Name a binary file *.bin."
        ) from None
    vectors: Vectors = {}
    for entry, vector in zip(stored.index_to_key, stored.vectors, strict=False):
        if entry and len(words := split_words(entry)) == 1:
            vectors.setdefault(words[0], vector)
    return vectors


def _standardised(vectors: Vectors) -> Vectors:
    if not vectors:
        return vectors
    table = np.stack(list(vectors.values()))
    table -= table.mean(axis=0)
    return dict(zip(vectors, table / max(float(table.std()), 1e-6), strict=True))
