"""Records in groups. A group is the same in one process, on a cluster and after a resume, and so are its batches."""

import queue
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from uie.bulk.inputs import read_sources
from uie.bulk.records import GoodRecord, Record, record_of
from uie.bulk.sources import Source

PARCEL_RECORDS, PARCEL_CHARACTERS = 512, 65_536  # as far as `UIE.stream` reads ahead on a GPU
_SKIPPED_PER_SIGN = 16
_PATIENCE = 0.1  # seconds that a record from a pipe waits for others


class Parcel(NamedTuple):
    start: int  # how many records come before it
    records: list[Record]
    done: int = 0  # how many of its own an earlier run has answered


@dataclass(frozen=True)
class Inputs:
    texts: tuple[str, ...]
    sources: tuple[Source, ...]
    text_column: str = "text"
    encoding: str | None = None

    def records(self) -> Iterator[Record]:
        given = (
            record_of(f"text {number}", {self.text_column: text}, self.text_column)
            for number, text in enumerate(self.texts, 1)
        )
        return chain(given, read_sources(self.sources, self.text_column, self.encoding))

    def parcels(self, done: int = 0) -> Iterator[Parcel]:
        """Those with a record past the first `done`. Empty ones before them show Ray that the job is alive."""
        is_live = any(source.is_pipe for source in self.sources)
        start = 0
        for number, records in enumerate(_groups(_with_pauses(self.records()) if is_live else self.records()), 1):
            if start + len(records) > done:
                yield Parcel(start, records, max(0, done - start))
            elif number % _SKIPPED_PER_SIGN == 0:
                yield Parcel(done, [])
            start += len(records)


def _groups(records: Iterable[Record | None]) -> Iterator[list[Record]]:
    """None ends a group early."""
    group: list[Record] = []
    size = 0
    for record in records:
        if record is not None:
            group.append(record)
            size += len(record.text) if isinstance(record, GoodRecord) else len(repr(record.fields))
        if group and (record is None or len(group) == PARCEL_RECORDS or size >= PARCEL_CHARACTERS):
            yield group
            group, size = [], 0
    if group:
        yield group


def _with_pauses(records: Iterator[Record]) -> Iterator[Record | None]:
    """The records, with None wherever the writer has kept the reader waiting."""
    arrived: queue.Queue[Record | Exception] = queue.Queue(PARCEL_RECORDS)

    def read() -> None:
        try:
            while True:
                arrived.put(next(records))
        except Exception as error:  # StopIteration too
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    waited = None
    while True:
        started = time.monotonic()
        try:
            item = arrived.get(timeout=None if waited is None else max(0, _PATIENCE - waited))
        except queue.Empty:
            waited = None
            yield None
            continue
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        waited = 0.0 if waited is None else waited + time.monotonic() - started
        yield item
