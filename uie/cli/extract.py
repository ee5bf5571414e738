"""`uie extract`."""

import argparse
import logging
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from uie.bulk.sources import INPUT_FORMATS, STANDARD_INPUT, find_sources
from uie.cli.predicting import add_model_arguments, model_keywords
from uie.core.errors import UIEError

if TYPE_CHECKING:
    from uie.bulk.job import Runner

_FORMAT_OF = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".txt": "text",
}
_CLOSED_PIPE = 141  # what a shell shows for a program that SIGPIPE has ended

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add("inputs", nargs="*", type=Path, metavar="INPUT", help="files and folders, or - (default: standard input)")
    add("--text", action="append", default=[], help="a text itself; may be repeated")
    add("--text_column", default="text", help="in JSON, CSV and Parquet (default: %(default)s)")
    add("--lines", action=argparse.BooleanOptionalAction, help="a text on each line (default: only on standard input)")
    add("--input_format", choices=INPUT_FORMATS, help="default: by each file's ending, else text")
    add("--encoding", help="of the files, such as gbk or cp1252 (default: utf-8)")

    add = parser.add_argument_group("output").add_argument
    add("--output", type=Path, help="a file; the same command resumes an unfinished one (default: standard output)")
    add(
        "--format",
        choices=("jsonl", "csv", "wide_csv", "html", "text", "doccano"),
        help="csv has a row for each answer, and wide_csv one for each record. "
        "Default: by the output's ending; else text on a terminal, and jsonl elsewhere",
    )
    add("--overwrite", action="store_true", help="replace the output, and the progress of a different job")
    add("--most_uncertain", type=_count, metavar="N", help="write only the N texts that are most worth labelling")
    add_model_arguments(parser)

    add = parser.add_argument_group("a cluster").add_argument
    add("--ray", nargs="?", const="local", metavar="ADDRESS", help="run on Ray (default: a private, local one)")
    add("--workers", type=_count, help="each has a model and --num_threads CPUs, by default 1 (default: all that fit)")


def _count(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of at least 1")
    return int(word)


def run(arguments: argparse.Namespace) -> int:
    from uie.bulk.identity import model_files
    from uie.bulk.job import Job, write_file, write_stream
    from uie.bulk.parcels import Inputs
    from uie.evaluation.outputs import check_outputs

    output = None if arguments.output == Path("-") else arguments.output
    if not arguments.inputs and not arguments.text and os.isatty(0):
        raise UIEError("Give files, folders or --text. To type texts here, give - as the input.")
    paths = arguments.inputs or ([] if arguments.text else [STANDARD_INPUT])
    sources = find_sources(paths, arguments.lines, INPUT_FORMATS.get(arguments.input_format))
    inputs = Inputs(tuple(arguments.text), tuple(sources), arguments.text_column, arguments.encoding)
    inputs.records()  # refuses an unknown encoding or a missing library, and reads nothing
    job = Job(inputs, model_keywords(arguments), arguments.format or _format_of(output), arguments.most_uncertain)
    runner = _runner(arguments)
    files = [Path("/dev/stdin") if source.path == STANDARD_INPUT else source.path for source in sources]
    if output:
        check_outputs({"--output": output}, [*files, Path(arguments.schema or ""), *model_files(job.keywords)], [])
        tally = write_file(job, output, arguments.overwrite, runner)
        log.info("Wrote %s from %s records.", output, f"{tally.records:,}")
    else:
        _check_redirection(files)
        try:
            with _standard_output(alone=arguments.ray is not None) as file:
                tally = write_stream(job, file, runner)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
            return _CLOSED_PIPE
    if tally.bad:
        log.error("Bad records: %s of %s.", f"{tally.bad:,}", f"{tally.records:,}")
    return 1 if tally.bad else 0


def _format_of(output: Path | None) -> str:
    if output is None:
        return "text" if sys.stdout.isatty() else "jsonl"
    if output.suffix and output.suffix.lower() not in _FORMAT_OF:
        raise UIEError(f"{output} does not end in .jsonl, .csv, .html or .txt. Rename it, or give --format.")
    return _FORMAT_OF.get(output.suffix.lower(), "jsonl")


def _runner(arguments: argparse.Namespace) -> "Runner":
    from uie.bulk.job import in_this_process

    if arguments.ray is None:
        if arguments.workers:
            raise UIEError("--workers needs --ray. One process takes --num_threads.")
        return in_this_process
    if arguments.ray not in ("local", "auto") and (":" not in arguments.ray or Path(arguments.ray).exists()):
        raise UIEError(f"--ray takes auto or HOST:PORT, not {arguments.ray!r}. Put the inputs before --ray.")
    from uie.bulk.cluster import Cluster

    return Cluster(arguments.ray, arguments.workers)


def _check_redirection(files: list[Path]) -> None:
    """`>> input` would feed the results back in without end."""
    with suppress(OSError):  # such as a stream that is no file
        written = os.fstat(sys.stdout.fileno())
        if stat.S_ISREG(written.st_mode) and any(os.path.samestat(written, file.stat()) for file in files):
            raise UIEError("Standard output goes to one of the inputs. Send it to another file.")


@contextmanager
def _standard_output(alone: bool) -> Iterator[BinaryIO]:
    """Ray prints its notices there. `alone` sends them to standard error, for the rest of the process's life."""
    if alone:
        with os.fdopen(os.dup(1), "wb") as file:
            os.dup2(2, 1)
            yield file
    else:
        yield sys.stdout.buffer
        sys.stdout.flush()
