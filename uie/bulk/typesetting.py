"""Undoing what typesetting did to the text of a PDF's page, so that a model reads what its author wrote."""

import re
import unicodedata
from itertools import pairwise

# A font has one glyph for 人 and for the radical ⼈, and a PDF often names the radical. NFKC mends the Kangxi radicals
# and the ligatures. It leaves those below, and would make 戶 of the last.
_LOOK_ALIKES = {
    point: unicodedata.normalize("NFKC", chr(point)) for point in (*range(0x2F00, 0x2FD6), *range(0xFB00, 0xFB07))
} | str.maketrans(
    "⺒⺓⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳⼾",
    "巳幺母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟户",
)
_WIDE = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"  # Chinese and Japanese, which take two columns and no spaces
_WIDE_CHARACTER = re.compile(_WIDE)
_FIRST_WORD = re.compile(rf"{_WIDE}|(?:(?!{_WIDE})\S)+")
_WHOLE_LINE = re.compile(rf"[。！？.!?]$|{_WIDE} +{_WIDE}")  # it ends a sentence, or is the row of a table
_NARROWEST_PARAGRAPH = 40  # in columns
_FULL = 0.85  # of the page's widest line. Letters differ in width


def as_written(page: str) -> str:
    """With plain characters, and without the breaks of lines that were only wrapped."""
    lines = page.translate(_LOOK_ALIKES).split("\n")
    full = max(_FULL * max(_width(line.rstrip()) for line in lines), _NARROWEST_PARAGRAPH)
    return "".join(_ended(line, following, full) for line, following in pairwise(lines)) + lines[-1]


def _ended(line: str, following: str, full: float) -> str:
    """A line was wrapped if the next word would not have fitted on it."""
    words, next_word = line.rstrip(), _FIRST_WORD.match(following)
    if not words or not next_word or _width(words + next_word[0]) < full or _WHOLE_LINE.search(words):
        return f"{line}\n"
    return words if words.endswith("-") or _WIDE_CHARACTER.search(words[-1] + following[0]) else f"{words} "


def _width(text: str) -> int:
    return len(text) + len(_WIDE_CHARACTER.findall(text))
