"""`uie extract`, beside the API and on Ray."""

import json
import pickle
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.setting import MINI, Setting
from uie import UIE
from uie.bulk.parcels import Inputs
from uie.bulk.sources import find_sources
from uie.core.cores import usable_cores

ON_LOOPBACK = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_MEASURED = """
import sys, time
from benchmarks.worker import peak_megabytes
{}
print(time.process_time(), peak_megabytes())
"""
_COMMAND = "from uie.cli.main import main; assert not main(['extract', *sys.argv[1:]])"
# The texts are in memory before the clock starts, so reading them counts against the command alone.
_API = """
import json
from uie import UIE
texts, ie = [json.loads(line)["text"] for line in open(sys.argv[1], "rb")], UIE(task_path=sys.argv[2])
started = time.perf_counter()
sum(1 for _ in ie.stream(texts))
print(time.perf_counter() - started)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the process itself, without Ray's others
    megabytes: float
    written: Path


def _python(code: str, words: Sequence[object], prefix: Sequence[str] = ()) -> list[float]:
    command = [*prefix, sys.executable, "-c", code, *map(str, words)]
    finished = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return [float(word) for word in finished.stdout.splitlines()[-1].split()]


def _texts(setting: Setting, count: int) -> Path:
    """cluener's test texts, over and over, each with an id."""
    path = setting.scratch / f"texts{count}.jsonl"
    if not path.exists():
        documents = enumerate(islice(cycle(setting.documents("cluener")), count))
        rows = (json.dumps({"id": number, "text": it.text}, ensure_ascii=False) + "\n" for number, it in documents)
        path.write_text("".join(rows), encoding="utf-8")
    return path


def _extract(setting: Setting, model: Path, count: int, *flags: object) -> Run:
    on_ray = "--ray" in flags
    output = setting.scratch / ("on_ray" if on_ray else "extracted")
    words = [_texts(setting, count), "--model", model, "--output", output, "--overwrite", *flags]
    started = time.perf_counter()
    cpu_seconds, megabytes = _python(_MEASURED.format(_COMMAND), words, ON_LOOPBACK if on_ray else ())
    return Run(time.perf_counter() - started, cpu_seconds, megabytes, output)


def _model(setting: Setting, is_tagger: bool) -> Path:
    folder = setting.tagger if is_tagger else setting.folder(MINI, joint_for="cluener")
    UIE(task_path=folder)  # builds its engine
    return folder


def beside_the_api(setting: Setting, counts: tuple[int, int] = (2_000, 40_000)) -> Iterator[str]:
    """`uie extract` from JSONL, less its start, as a share of `UIE.stream`'s rate. The target is 90%."""
    for is_tagger, count in zip((False, True), counts, strict=True):
        model = _model(setting, is_tagger)
        (seconds,) = _python(f"import sys, time\n{_API}", [_texts(setting, count), model])
        start = _extract(setting, model, 1).seconds
        shares = (
            f"{name} {seconds / (_extract(setting, model, count, '--format', name).seconds - start):.0%}"
            for name in ("jsonl", "csv")
        )
        yield (
            f"{'tagger' if is_tagger else 'joint, 6 x 384'}: the API reads {count / seconds:,.0f} texts/s; "
            f"the command starts in {start:.1f} s, and reaches {', '.join(shares)}"
        )


def ten_times(setting: Setting, count: int = 8_000) -> Iterator[str]:
    """`uie extract` with the tagger, on some texts and on ten times as many."""
    model = _model(setting, is_tagger=True)
    for flags in (["--format", "jsonl"], ["--format", "csv"], ["--most_uncertain", "1000"]):
        usual, large = (_extract(setting, model, size, *flags) for size in (count, 10 * count))
        yield (
            f"{' '.join(flags)}: {count:,} texts take {usual.seconds:.1f} s and {usual.megabytes:.0f} MB; "
            f"ten times as many {large.seconds / usual.seconds:.1f} times that, and {large.megabytes:.0f} MB"
        )


def on_ray(setting: Setting, counts: tuple[int, int] = (4_096, 80_000)) -> Iterator[str]:
    """A local Ray with a worker on each core, beside one process on all of them, each less its start."""
    if not shutil.which("unshare") or subprocess.run([*ON_LOOPBACK, "true"]).returncode:
        yield "not run: it needs `unshare` and `ip`, and the right to make a network namespace"
        return
    for is_tagger, count in zip((False, True), counts, strict=True):
        model = _model(setting, is_tagger)
        start, ray_start = _extract(setting, model, 1), _extract(setting, model, 1, "--ray")
        alone, ray = _extract(setting, model, count), _extract(setting, model, count, "--ray")
        rate, ray_rate = count / (alone.seconds - start.seconds), count / (ray.seconds - ray_start.seconds)
        is_equal = alone.written.read_bytes() == ray.written.read_bytes()
        yield (
            f"{'tagger' if is_tagger else 'joint, 6 x 384'}: Ray starts in {ray_start.seconds:.0f} s, and reads "
            f"{ray_rate / usable_cores():,.0f} texts/s a worker, {ray_rate / rate:.0%} of one process's rate in all; "
            f"{'equal' if is_equal else 'DIFFERENT'} output, {ray.written.stat().st_size / count:.0f} bytes a text"
        )
    inputs, started = Inputs((), tuple(find_sources([_texts(setting, count)]))), time.process_time()
    for parcel in inputs.parcels():
        pickle.dumps(parcel)
    yield (
        f"for each text the reader spends {1e6 * (time.process_time() - started) / count:.0f} µs, "
        f"and the driver {1e6 * (ray.cpu_seconds - ray_start.cpu_seconds) / count:.0f} µs"
    )
