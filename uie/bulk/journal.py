"""The folder beside an output in which a job keeps its lines until they are all there."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from uie.core.errors import UIEError
from uie.core.files import read_json_object, remove_leftovers, write_json

FORMAT = 1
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
        with self.lines_file.open("ab") as file:
            file.truncate(self.tally.size)

    def _earlier_tally(self) -> Tally:
        if not self._state.exists():
            return Tally()
        try:
            stored = read_json_object(self._state)
            if stored["format"] != FORMAT:
                raise KeyError
            tally, earlier = Tally(**stored["tally"]), stored["job"]
            if self.lines_file.stat().st_size < tally.size:
                raise KeyError
        except (UIEError, KeyError, TypeError, FileNotFoundError):
            raise UIEError(f"{self.folder} is damaged, or is from a later release: {_START_AGAIN}.") from None
        if changed := [name for name, value in self._identity.items() if earlier.get(name) != value]:
            raise UIEError(
                f"{self.folder} holds {tally.records:,} records of a job that differs in {' and '.join(changed)}. "
                f"Run that job's command to finish it, or {_START_AGAIN}."
            )
        return tally

    def extend(self, lines: Iterable[tuple[bytes, bool]]) -> None:
        """Each is a record's line, and whether the record is bad."""
        tally, due = self.tally, 0.0
        with self.lines_file.open("ab") as file:

            def save() -> None:
                file.flush()
                os.fsync(file.fileno())
                write_json(self._state, {"format": FORMAT, "job": self._identity, "tally": asdict(tally)})

            for line, is_bad in lines:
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
