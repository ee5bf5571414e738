"""Regular expressions from a schema file."""

import regex

# A letter or digit of a script that puts spaces between words. It needs regex.VERSION1.
SPACED_LETTER = (
    r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\p{Variation_Selector}\u20e3]]"  # `\w` takes these marks, with which many an emoji ends
)
# An escape with its braces, a set, a quantifier with its least count, or any other character.
_PIECE = regex.compile(
    r"""\\[pPN]\{[^}]*\}? | \\. | \[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*+\]?
    | \{(?P<least>[\d\s]*+)(?:,[\d\s]*+)?\}[+?]? | (?P<plus>\+)[+?]? | [*?][+?]? | \S""",
    regex.VERBOSE | regex.DOTALL,
)


def compile_pattern(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)


def unrolled_size(pattern: str, limit: int) -> int:
    """About how many steps the pattern compiles to, and at least its length, counted until they pass the limit.

    `regex` copies a repeated part once for each time that it must match, and its timeout does not cover that:
    `((a{999}){999}){999}` would fill the memory.
    """
    if len(pattern) > limit:
        return len(pattern)
    outer: list[int] = []  # what stands before each open bracket
    total = last = 0
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            outer.append(total)
            last = 0
        elif piece[0] == ")" and outer:
            last = total - outer.pop()
        elif piece["plus"] or piece["least"] is not None:
            copies = 1 if piece["plus"] else int("".join(piece["least"].split()).lstrip("0")[:12] or 0)
            total += last * copies
        elif piece[0][0] not in "*?":
            total, last = total + 1, 1
        if total > limit:
            break
    return max(total, len(pattern))
