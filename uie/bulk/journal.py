"""The folder beside an output in which a job keeps its lines until they are all there."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

import xxhash
from filelock import FileLock, Timeout

from uie.core.errors import UIEError
from uie.core.files import read_json_object, remove_leftovers, write_json

FORMAT = 2
_SECONDS_BETWEEN_SAVES = 1.0
_START_AGAIN = "add --overwrite to start again"


@dataclass
class Tally:
    records: int = 0
    bad: int = 0
    size: int = 0  # of their lines. What follows those in the file was cut off by a kill


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder, self.lines_file, self._state = folder, folder / "lines", folder / "job.json"
        self.tally = Tally()
        self._identity: dict[str, Any] = {}
        self._hash = xxhash.xxh3_64()  # of the lines that the tally counts

    @classmethod
    @contextmanager
    def locked(cls, folder: Path) -> Iterator["Journal"]:
        """The folder is removed afterwards, unless it holds something to resume."""
        journal, lock = cls(folder), FileLock(folder / "lock", timeout=0)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise UIEError(f"Another run is at work in {folder}. Wait for it, or give another --output.") from None
        try:
            yield journal
        finally:
            for copy in folder.glob("pipe-*"):
                copy.unlink()
            if not journal._state.exists():
                journal.clear()
                with suppress(OSError):  # Windows keeps an open file
                    (folder / "lock").unlink()
                    folder.rmdir()
            lock.release()

    def begin(self, identity: dict[str, Any], overwrite: bool) -> None:
        """Take up the earlier job if it is this one."""
        self._identity = identity
        remove_leftovers(self._state)
        try:
            self.tally = self._earlier_tally()
        except UIEError:
            if not overwrite:
                raise
            self.clear()
            self._hash.reset()
        with self.lines_file.open("ab") as file:
            file.truncate(self.tally.size)

    def _earlier_tally(self) -> Tally:
        if not self._state.exists():
            return Tally()
        try:
            stored = read_json_object(self._state)
            tally, earlier = Tally(**stored["tally"]), dict(stored["job"])
            with self.lines_file.open("rb") as file:
                while file.tell() < tally.size and (block := file.read(min(1 << 20, tally.size - file.tell()))):
                    self._hash.update(block)
            is_whole = stored["format"] == FORMAT and stored["checksum"] == self._checksum(tally)
        except (ValueError, KeyError, TypeError, FileNotFoundError):
            is_whole = False
        if not is_whole:
            raise UIEError(f"{self.folder} is damaged, or is from another release: {_START_AGAIN}.")
        if changed := [name for name, value in self._identity.items() if earlier.get(name) != value]:
            raise UIEError(
                f"{self.folder} holds {tally.records:,} records of a job that differs in {' and '.join(changed)}. "
                f"Run that job's command to finish it, or {_START_AGAIN}."
            )
        return tally

    def _checksum(self, tally: Tally) -> str:
        return xxhash.xxh3_64_hexdigest(self._hash.digest() + ascii(astuple(tally)).encode())

    def extend(self, lines: Iterable[tuple[bytes, bool]]) -> None:
        """Each is a record's line, and whether the record is bad."""
        tally, due = self.tally, 0.0
        with self.lines_file.open("ab") as file:

            def save() -> None:
                file.flush()
                os.fsync(file.fileno())
                progress = {"tally": asdict(tally), "checksum": self._checksum(tally)}
                write_json(self._state, {"format": FORMAT, "job": self._identity, **progress})

            for line, is_bad in lines:
                self._hash.update(line)
                tally.size += file.write(line)
                tally.records += 1
                tally.bad += is_bad
                if time.monotonic() >= due:
                    save()
                    due = time.monotonic() + _SECONDS_BETWEEN_SAVES
            save()

    def __iter__(self) -> Iterator[bytes]:
        with self.lines_file.open("rb") as file:
            yield from file

    def clear(self) -> None:
        self._state.unlink(missing_ok=True)
        self.lines_file.unlink(missing_ok=True)
