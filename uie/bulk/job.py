"""One run of `uie extract`, from its inputs to its output."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from uie.bulk import identity
from uie.bulk.answering import Answer, Answerer
from uie.bulk.formats import FORMATS
from uie.bulk.journal import Journal, Tally
from uie.bulk.parcels import Inputs
from uie.bulk.progress import reported
from uie.bulk.selection import Selection
from uie.bulk.sources import UNFINISHED
from uie.bulk.unreadable import require_a_text
from uie.core.errors import UIEError
from uie.core.files import remove_leftovers, replacing_file
from uie.prediction.api import UIE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    keywords: dict[str, Any]  # of `UIE`
    format: str = "jsonl"
    most_uncertain: int | None = None

    def answerer(self) -> Answerer:
        return Answerer(UIE(**self.keywords), self.format, self.inputs.text_column, bool(self.most_uncertain))


# Gives the answers to a job's records, but for a number of them that are done.
Runner = Callable[[Job, int], AbstractContextManager[Iterable[Answer]]]


def in_this_process(job: Job, done: int) -> AbstractContextManager[Iterable[Answer]]:
    answerer = job.answerer()
    return nullcontext(answer for parcel in job.inputs.parcels(done) for answer in answerer.answer(parcel))


def write_file(job: Job, output: Path, overwrite: bool, runner: Runner) -> Tally:
    """The output appears whole or not at all. Until it does, the same job goes on from where it was stopped."""
    target = output.resolve()
    with Journal.locked(target.with_name(target.name + UNFINISHED)) as journal:
        if not overwrite and target.exists():
            raise UIEError(f"{output} exists. Add --overwrite to replace it, or give another --output.")
        job = _without_pipes(job, journal.folder)
        require_a_text(job.inputs)
        survey = identity.survey(job.inputs)
        journal.begin(_identify(job, survey), overwrite)
        if journal.tally.records:
            log.info("Resuming after %s records.", f"{journal.tally.records:,}")
        lines = _fill(journal, job, runner, survey.records)
        if not overwrite and target.exists():
            raise UIEError(f"{output} was made during the run. Move it or add --overwrite, and run again to finish.")
        if lines is journal and not FORMATS[job.format].render:
            journal.lines_file.replace(target)
        else:
            remove_leftovers(target)
            with replacing_file(target) as staged, staged.open("wb") as file:
                FORMATS[job.format].write(lines, file)
        journal.clear()
        return journal.tally


def write_stream(job: Job, file: BinaryIO, runner: Runner) -> Tally:
    """Each record is written as soon as it is answered, where the job allows that."""
    with tempfile.TemporaryDirectory(prefix="uie-") as scratch:
        journal = Journal(Path(scratch))
        waits = job.most_uncertain or FORMATS[job.format].reads_twice
        if waits or runner is not in_this_process or not all(source.can_stream for source in job.inputs.sources):
            job = _without_pipes(job, journal.folder)
        if not any(source.is_pipe for source in job.inputs.sources):
            require_a_text(job.inputs)
        if waits:
            journal.begin({}, overwrite=False)
            FORMATS[job.format].write(_fill(journal, job, runner, None), file)
            return journal.tally
        tally = Tally()

        def lines(answers: Iterable[Answer]) -> Iterator[bytes]:
            for line, problem in reported(answers, 0, None, quiet=file.isatty()):
                tally.records += 1
                tally.bad += problem is not None
                yield line

        with runner(job, 0) as answers:
            FORMATS[job.format].write(lines(answers), file, at_once=True)
        return tally


def _identify(job: Job, survey: identity.Survey) -> dict[str, Any]:
    return {
        "the inputs": survey.digest,
        "the model": identity.model_digest(job.keywords),
        **identity.settings_of(job.keywords),
        "--text_column": job.inputs.text_column,
        "--encoding": job.inputs.encoding,
        "--format": job.format,
        "--most_uncertain": job.most_uncertain,
    }


def _without_pipes(job: Job, folder: Path) -> Job:
    """A copy of what a pipe holds can be compared with an earlier job's, and read by another process."""
    sources = list(job.inputs.sources)
    for number, source in enumerate(sources):
        if source.is_pipe:
            sources[number] = source._replace(path=folder / f"pipe-{number}")
            with source.open() as pipe, sources[number].path.open("wb") as copy:
                shutil.copyfileobj(pipe, copy)
    return replace(job, inputs=replace(job.inputs, sources=tuple(sources)))


def _fill(journal: Journal, job: Job, runner: Runner, total: int | None) -> Iterable[bytes]:
    """Answer the records that the journal lacks, and return the lines of the output."""
    selection = Selection(job.most_uncertain, journal) if job.most_uncertain else None
    done = journal.tally.records
    with runner(job, done) as answers:
        journal.extend(
            (line if line and (not selection or selection.offer(line)) else b"", problem is not None)
            for line, problem in reported(answers, done, total, quiet=False)
        )
    if 0 < journal.tally.bad == journal.tally.records:  # the model has refused every text
        journal.clear()
        raise UIEError("No text could be answered, so nothing was written.")
    return selection.lines() if selection else journal
