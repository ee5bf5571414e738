"""Which unit a file's offsets count, decided from evidence: the span's own, then its record's, then the file's."""

from collections import Counter
from typing import NamedTuple

from doccano_tools.log import Log
from doccano_tools.options import Unit
from doccano_tools.records import RawSpan, Record
from doccano_tools.units import UNIT_NAMES, Ruler, has_astral
from doccano_tools.words import is_inside_run, likeness
from uie.core.errors import shorten

_IMPOSSIBLE = 3  # worse than a reading that cuts a word at both ends
_MIXED: tuple[Unit, Unit] = ("utf16", "codepoints")


class _Evidence(NamedTuple):
    """How badly each span of a record fits its text, in each unit that one file may mix."""

    misfits: list[dict[Unit, int]]
    votes: Counter[Unit]


def decide_units(records: list[Record], log: Log) -> list[list[Unit]]:
    """The unit of each span of each record."""
    evidence = [_weigh(record) for record in records]
    if _fits_graphemes(records, evidence):
        log.remark("Offsets were read as graphemes, the only unit that fits the texts. --offsets overrides this.")
        return [["graphemes"] * len(record.spans) for record in records]
    decided = Counter(unit for found in evidence if (unit := _winner(found.votes)))
    units = []
    examples: dict[str, str] = {}
    for record, found in zip(records, evidence, strict=True):
        own, of_file = _winner(found.votes), _winner(decided)
        unit = own or of_file or record.origin.unit or "codepoints"
        units.append([_clean_unit(misfit) or unit for misfit in found.misfits])
        if example := _telling_span(record, unit):
            reason = "as their spans show" if own else "as other records show" if of_file else "the tool's default"
            what = f"Records whose offsets were read as {UNIT_NAMES[unit]}, {reason}"
            log.tally(what, record.place)
            if not own:
                examples.setdefault(what, f"{record.place} does not show the unit of its offsets: {example}")
    for example in examples.values():
        log.remark(example)
    return units


def _weigh(record: Record) -> _Evidence:
    if not has_astral(record.text):
        misfits = [dict.fromkeys(_MIXED, misfit) for misfit in _misfits(record, "codepoints")]
        return _Evidence(misfits, Counter())
    pairs = zip(*(_misfits(record, unit) for unit in _MIXED), strict=True)
    misfits = [dict(zip(_MIXED, pair, strict=True)) for pair in pairs]
    votes: Counter[Unit] = Counter()
    for misfit in misfits:
        votes[min(_MIXED, key=misfit.__getitem__)] += abs(misfit["utf16"] - misfit["codepoints"])
    return _Evidence(misfits, votes)


def _misfits(record: Record, unit: Unit) -> list[int]:
    """For each span: 0 if it fits, else the number of words that it cuts, or more if it cannot be right."""
    text, ruler = record.text, Ruler(record.text, unit)
    misfits = []
    for span in record.spans:
        edges = ruler.code_points(span.start, span.end)
        if edges is None or not agrees(span, text[slice(*edges)]):
            misfits.append(_IMPOSSIBLE)
        else:
            misfits.append(0 if span.text else is_inside_run(text, edges[0]) + is_inside_run(text, edges[1]))
    return misfits


def agrees(span: RawSpan, found: str) -> bool:
    """Label Studio stores a span as displayed: spaces collapse, and a line break may be a backslash and an n."""
    if not span.text or span.text == found:
        return True
    return likeness(span.text.replace("\\n", "")) == likeness(found.replace("\\n", ""))


def _winner(votes: Counter[Unit]) -> Unit | None:
    return None if votes["utf16"] == votes["codepoints"] else max(_MIXED, key=votes.__getitem__)


def _clean_unit(misfit: dict[Unit, int]) -> Unit | None:
    """The unit of a span that fits in one and is plainly wrong in the other, as when drawn beside imported spans."""
    best, worst = sorted(_MIXED, key=misfit.__getitem__)
    return best if misfit[best] == 0 and misfit[worst] > 1 else None


def _fits_graphemes(records: list[Record], evidence: list[_Evidence]) -> bool:
    """Graphemes are a setting of the whole project, so they must fit the whole file, and far better."""
    others = sum(min(misfit.values()) for found in evidence for misfit in found.misfits)
    if others < _IMPOSSIBLE:
        return False
    total = 0
    for record, found in zip(records, evidence, strict=True):
        plain = record.text.isascii() and "\r\n" not in record.text
        total += sum([misfit["codepoints"] for misfit in found.misfits] if plain else _misfits(record, "graphemes"))
        if 4 * total >= others:
            return False
    return True


def _telling_span(record: Record, unit: Unit) -> str | None:
    """Describes the first span that the other unit would read differently."""
    if not has_astral(record.text):
        return None
    other = _MIXED[unit == "utf16"]
    rulers = Ruler(record.text, unit), Ruler(record.text, other)
    for span in record.spans:
        ours, theirs = (ruler.code_points(span.start, span.end) for ruler in rulers)
        if ours != theirs:
            read, unread = (shorten(record.text[slice(*edges or (0, 0))]) for edges in (ours, theirs))
            return f"{span.start}-{span.end} was read as {read}. If it should be {unread}, pass --offsets {other}."
    return None
