"""Running `uie extract`, in this process or in its own."""

import json
import subprocess
import sys

from tests.tiny import ROOT
from uie.cli.main import run_command

_MAIN = "import sys; from uie.cli.main import main; sys.exit(main())"
# Saves a number of records, writes one more and half a line, and then dies as `kill -9` would have it.
_KILLED = """
import os, signal
from uie.bulk import journal
extend = journal.Journal.extend
def extend_and_die(self, lines):
    extend(self, (next(lines) for _ in range({after})))
    with self.lines_file.open("ab") as file:
        file.write(next(lines)[0] + next(lines)[0][:9])
    os.kill(os.getpid(), signal.SIGKILL)
journal.Journal.extend = extend_and_die
"""


def extract(*words):
    return run_command("extract", [*map(str, words)])


def command(*words, before=""):
    return [
        sys.executable,
        "-c",
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{before}\n{_MAIN}",
        "extract",
        *map(str, words),
    ]


def kill_after(records, *words, **options):
    assert subprocess.run(command(*words, before=_KILLED.format(after=records)), **options).returncode == -9


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def varied_rows(count):
    """Of many lengths, so that the batches matter, with a repeated text and a bad record now and then."""
    words = ["ann", "met", "bob", "in", "rome", "the", "acme"]
    texts = (
        " ".join(words[number * at % 7] for at in range(1 + number % 5)) + f" {number % 300}" for number in range(count)
    )
    return [{"id": number, "text": None if number % 400 == 7 else text} for number, text in enumerate(texts)]
