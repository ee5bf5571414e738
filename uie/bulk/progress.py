"""Telling how far a job is, and which records are bad, on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator

from tqdm import tqdm

from uie.bulk.answering import Answer
from uie.bulk.terminal import harmless

_SECONDS_BETWEEN_LINES = 30  # where there is no terminal to draw a bar on

log = logging.getLogger(__name__)


def reported(answers: Iterable[Answer], done: int, total: int | None, quiet: bool) -> Iterator[Answer]:
    """`quiet` leaves only the bad records."""
    has_bar = not quiet and sys.stderr.isatty()
    started = last_line = 0.0
    with tqdm(total=total, initial=done, unit=" texts", disable=not has_bar, leave=False, smoothing=0.02) as bar:
        for count, answer in enumerate(answers, done + 1):
            if not started:  # a cluster's start is no part of the rate
                started = last_line = time.monotonic()
            if answer.problem:
                bar.write(harmless(answer.problem), sys.stderr)
            if has_bar:
                bar.update()
            elif not quiet and (now := time.monotonic()) - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = now
                of = f" of about {total:,}" if total else ""
                log.info("%s%s records, %.1f a second.", f"{count:,}", of, (count - done) / (now - started))
            yield answer
