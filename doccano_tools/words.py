"""Facts about writing: where words end, what is Chinese, and when two texts are the same."""

import re
import unicodedata
from collections.abc import Iterable

_HAN = re.compile(r"[\u2e80-\u2fdf\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
# The letters of scripts that put spaces between words: Latin to Sinhala, and extended Latin and Greek.
_SPACED_LETTERS = r"A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u0dff\u1e00-\u1fff"
_SPACED_WORD = re.compile(f"[{_SPACED_LETTERS}]+")
_JOINED = re.compile(rf"(?:(?=[^\W_])[\d{_SPACED_LETTERS}]){{2}}")


def is_inside_run(text: str, at: int) -> bool:
    """Whether an edge has letters or digits on both sides, in a script that marks where words end."""
    return 0 < at < len(text) and bool(_JOINED.match(text, at - 1))


def cuts_word(text: str, at: int) -> bool:
    """Whether an edge lies inside a word or a number. "500|mg" and "oak|Table" are two words each."""
    if not is_inside_run(text, at):
        return False
    pair = text[at - 1 : at + 1]
    return pair.isdecimal() or (pair.isalpha() and not (pair[0].islower() and pair[1].isupper()))


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """The offsets without the white space at either end."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def count_words(text: str) -> int:
    """A Chinese character counts as a word."""
    return len(_HAN.findall(text)) + len(_SPACED_WORD.findall(text))


def is_chinese(text: str) -> bool:
    opening = text[:500]
    characters = len(_HAN.findall(opening))
    return characters > 0 and characters >= len(_SPACED_WORD.findall(opening))


def mostly_chinese(texts: Iterable[str]) -> bool:
    votes = [is_chinese(text) for text in texts]
    return 2 * sum(votes) > len(votes)


def likeness(text: str) -> str:
    """Equal for texts that differ only in case, character width or white space."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def join_tokens(tokens: list[str], chinese: bool) -> tuple[str, list[int]]:
    """The text of a list of tokens, and where each starts. Chinese gets spaces only between foreign words."""
    pieces, starts, length, before = [], [], 0, ""
    for token in tokens:
        foreign = min(len(before), len(token)) > 1 and _SPACED_WORD.fullmatch(before[-1] + token[0])
        gap = " " if before and (foreign or not chinese) else ""
        pieces.append(gap + token)
        starts.append(length + len(gap))
        length += len(pieces[-1])
        before = token
    return "".join(pieces), starts
