"""Where a run writes, what an earlier run left there, and the lock that keeps two runs apart."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from uie.core.errors import UIEError, shorten
from uie.core.files import remove_leftovers, write_json
from uie.training.model_folder import ModelFolder
from uie.training.options import TrainingOptions

FORMAT = 1
_LOCK = ".training.lock"

Identity = dict[str, Any]  # all that decides a run's result, by flag


class Record(NamedTuple):
    identity: Identity
    finished: bool


@dataclass(frozen=True)
class RunFolder:
    path: Path
    model: ModelFolder
    flag: str  # that named it

    @classmethod
    def of(cls, options: TrainingOptions) -> "RunFolder":
        if options.output_dir:
            return cls(options.output_dir / "training", ModelFolder(options.output_dir), "--output_dir")
        return cls(options.save_dir, ModelFolder(options.save_dir / "model_best"), "--save_dir")

    @property
    def record_file(self) -> Path:
        return self.path / "run.json"

    @property
    def state(self) -> Path:
        return self.path / "resume.state"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.jsonl"

    @property
    def curves(self) -> Path:
        return self.path / "curves.png"

    @contextmanager
    def claimed(self, options: TrainingOptions) -> Iterator[None]:
        """Hold the folder, if this run may write to it."""
        with ExitStack() as held:
            for folder in sorted((self.path, self.model.path)):
                held.enter_context(self._locked(folder))
            self._require_free(options)
            for path in self._own_files:
                remove_leftovers(path)
            self.model.remove_leftovers()
            yield

    def record(self) -> Record | None:
        """None where there is none, or some other file of that name."""
        try:
            stored = json.loads(self.record_file.read_bytes())
            if stored["uie_format"] <= FORMAT:
                return Record(dict(stored["identity"]), bool(stored["finished"]))
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return None
        raise UIEError(f"{self.record_file} was written by a newer release. Upgrade, or give another {self.flag}.")

    def resumed_record(self, identity: Identity) -> Record | None:
        """That of the run to go on with, if it saved anything. It must be the same run."""
        record = self.record()
        if record is None or not self._holds_work(record):
            return None
        remedy = "or use --overwrite in place of --resume to start again"
        for flag, now in identity.items():
            if (then := record.identity.get(flag)) != now:
                raise UIEError(
                    f"The run in {self.path} cannot be resumed, since {flag} has changed: it was {_shown(then)}, "
                    f"and is now {_shown(now)}. Put that back, {remedy}."
                )
        if record.finished and not self.model.holds_model:
            raise UIEError(f"The run in {self.path} has finished, but {self.model.path} is gone. Restore it, {remedy}.")
        return record

    def begin(self, identity: Identity) -> None:
        """An earlier model stays until this run has one to put in its place."""
        self.state.unlink(missing_ok=True)
        self._write(Record(identity, finished=False))
        self.curves.unlink(missing_ok=True)

    def finish(self, identity: Identity) -> None:
        self._write(Record(identity, finished=True))
        self.state.unlink(missing_ok=True)

    @property
    def _own_files(self) -> tuple[Path, ...]:
        return self.record_file, self.state, self.metrics, self.curves

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        """The system frees the lock of a process that dies. A folder made for the lock goes again if it stays empty."""
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        lock = FileLock(folder / _LOCK, timeout=0)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise UIEError(f"Another run is writing to {folder}. Wait for it, or give another {self.flag}.") from None
        except OSError as error:
            raise UIEError(f"Cannot use {folder} as a folder: {error.strerror}. Give another {self.flag}.") from None
        try:
            yield
        finally:
            with suppress(OSError):
                (folder / _LOCK).unlink()
            lock.release()
            with suppress(OSError):
                for path in made:
                    path.rmdir()

    def _write(self, record: Record) -> None:
        write_json(self.record_file, {"uie_format": FORMAT, **record._asdict()})

    def _holds_work(self, record: Record | None) -> bool:
        return self.model.holds_model or self.state.exists() or bool(record and record.finished)

    def _require_free(self, options: TrainingOptions) -> None:
        weights = options.init_from_ckpt
        start = Path(options.model_name) if weights is None else weights.parent if weights.is_file() else weights
        if self.model.holds_model and start.expanduser().resolve() == self.model.path.resolve():
            raise UIEError(f"{start} is the starting model, which the run would replace. Give another {self.flag}.")
        record = self.record()
        unrecorded = [] if record else [path for path in self._own_files if path.exists()]
        if foreign := [*self.model.foreign_files(), *unrecorded]:
            raise UIEError(
                f"{foreign[0]} was not written by a training run, or is damaged, so it is never replaced. "
                f"Move it away, or give another {self.flag}."
            )
        if self._holds_work(record) and not (options.overwrite or (options.resume and record)):
            resume = "add --resume to go on with it, " if record and not record.finished else ""
            raise UIEError(
                f"{options.output_dir or options.save_dir} holds an earlier run. Give another {self.flag}, "
                f"{resume}or add --overwrite to replace it."
            )


def _shown(value: object) -> str:
    return "the default" if value is None else shorten(value)
