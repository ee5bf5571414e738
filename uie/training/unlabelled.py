"""Choosing the texts that a teacher will label."""

import heapq
import logging
from collections.abc import Iterable, Iterator

import xxhash

from doccano_tools.words import likeness
from uie.bulk.records import BadRecord, Record
from uie.bulk.terminal import harmless
from uie.core.errors import DataError

log = logging.getLogger(__name__)


def sample_texts(records: Iterable[Record], most: int, labelled: Iterable[str], skip_invalid: bool) -> list[str]:
    """Distinct texts that are not `labelled`, at most `most`, in an order that looks random and depends on them alone.

    Memory grows with `most`, not with the input.
    """
    taken = {_rank("")} | set(map(_rank, labelled))
    best: list[tuple[int, str]] = []
    for text in _texts(records, skip_invalid):
        if (rank := _rank(text)) not in taken:
            taken.add(rank)
            heapq.heappush(best, (rank, text))
            if len(best) > most:
                taken.remove(heapq.heappop(best)[0])
    return [text for _, text in sorted(best)]


def _rank(text: str) -> int:
    return xxhash.xxh3_64_intdigest(likeness(text).encode(errors="surrogatepass"))


def _texts(records: Iterable[Record], skip_invalid: bool) -> Iterator[str]:
    for record in records:
        if not isinstance(record, BadRecord):
            yield record.text
        elif skip_invalid:
            log.warning("Skipped %s", harmless(f"{record.place}: {record.reason}"))
        else:
            raise DataError(
                f"{harmless(f'{record.place}: {record.reason}')} Or add --skip_invalid to go on without it."
            )
