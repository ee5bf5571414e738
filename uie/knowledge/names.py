"""When two spellings name the same entity."""

import re
import unicodedata

import regex

from uie.core.patterns import SPACED_LETTER

_NOT_XML = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\ufffd]")
_IDLE_SPACE = regex.compile(rf"(?<!{SPACED_LETTER}) | (?!{SPACED_LETTER})", regex.VERSION1)


def tidy(name: str) -> str:
    """The spelling on one line, with a stand-in for each character that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", " ".join(name.split())) or "\ufffd"


def name_key(name: str) -> str:
    """Equal for spellings that differ in width, case, invisible characters, or spaces that part no two words."""
    shown = tidy(name)
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", _INVISIBLE.sub("", shown)).casefold())
    return _IDLE_SPACE.sub("", " ".join(folded.split())) or shown
