"""Each feature through each interface, on trained models, since the cost of real answers counts."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.knowledge import PATTERNS
from benchmarks.serving import serving
from benchmarks.setting import Setting
from benchmarks.timing import timed
from uie import UIE
from uie.core.names import DECODINGS
from uie.evaluation.speed import seconds

_TEXTS_PER_REQUEST = 100


class Feature(NamedTuple):
    row: str  # of accuracy.py
    data: str
    texts: int  # the usual size: about half a second of work
    patterns: bool = False


FEATURES = {
    "relations, prompt": Feature("conll04-prompt", "conll04", 10),
    "entities": Feature("cluener", "cluener", 40),
    "relations": Feature("conll04", "conll04", 40),
    "events": Feature("phee", "phee", 60),
    "opinions": Feature("aste14res", "aste14res", 100),
    "classes": Feature("thucnews", "thucnews", 60),
    "entities, tagger": Feature("cluener-pointers", "cluener", 1200),
    "relations, tagger": Feature("cmeie-pointers", "cmeie", 100),
    "relations, tags": Feature("cmeie-tags", "cmeie", 100),
    "rules beside a tagger": Feature("cluener-pointers", "cluener", 1000, patterns=True),
}


def _command(*words: object) -> float:
    command = [sys.executable, "-m", "uie", *map(str, words)]
    return timed(partial(subprocess.run, command, check=True, capture_output=True))


def _growth(usual: float, large: float) -> str:
    return f"{usual:.2f} s, then {large / usual:.1f}x"


def every_interface(setting: Setting) -> Iterator[str]:
    """Test texts and ten times as many, apart and as one document. Shares are of the API's rate at ten times."""
    for name, feature in FEATURES.items():
        yield from (f"{name}, {line}" for line in _through_each(setting, feature))


def _through_each(setting: Setting, feature: Feature) -> Iterator[str]:
    folder, schema = setting.trained(feature.row), setting.scratch / "schema.json"
    ruled = [{"pattern": {"$patterns": PATTERNS}}] * feature.patterns
    schema.write_text(json.dumps([*setting.schema(feature.data).to_json(), *ruled]))
    model = UIE(schema, task_path=folder)
    texts = [it.text for it in islice(cycle(setting.documents(feature.data)), 10 * feature.texts)]
    apart = texts[: feature.texts], texts

    def command(texts: list[str]) -> float:
        source, output = setting.scratch / "texts.jsonl", setting.scratch / "results.jsonl"
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return _command("extract", source, "--model", folder, "--schema", schema, "--output", output, "--overwrite")

    with serving(folder, "--schema", str(schema)) as server:

        def http(texts: list[str]) -> float:
            starts = range(0, len(texts), _TEXTS_PER_REQUEST)
            return server.load([{"texts": texts[at : at + _TEXTS_PER_REQUEST]} for at in starts], clients=1)[0]

        api = partial(seconds, model)
        for warmed in (api, http):
            warmed(texts[:1])
        start = command(texts[:1])
        for shape, sizes in (("apart", apart), ("one document", [[" ".join(part)] for part in apart])):
            direct, run, served = ([interface(size) for size in sizes] for interface in (api, command, http))
            yield (
                f"{shape}, {sum(map(len, sizes[0])):,} characters: API {_growth(*direct)}; "
                f"command {_growth(*run)}, {direct[1] / (run[1] - start):.0%} after its start of {start:.1f} s; "
                f"HTTP {_growth(*served)}, {direct[1] / served[1]:.0%}"
            )


def other_commands(setting: Setting) -> Iterator[str]:
    """From process start to exit, on cluener's training file and a tenth of it, with the tagger."""
    folder, scratch = setting.trained("cluener-pointers"), setting.scratch
    lines = (setting.data / "cluener" / "train.jsonl").read_bytes().splitlines(keepends=True)
    paths = [scratch / f"{name}.jsonl" for name in ("tenth", "whole")]
    for path, count in zip(paths, (len(lines) // 10, len(lines)), strict=True):
        path.write_bytes(b"".join(lines[:count]))
    commands: dict[str, Callable[[Path], list[object]]] = {
        "check": lambda path: [path],
        "evaluate": lambda path: ["--model_path", folder, "--test_path", path, "--report", path.with_suffix(".html")],
    }
    for name, words in commands.items():
        yield f"{name}: {_growth(*(_command(name, *words(path)) for path in paths))}"
    joint = setting.trained("conll04")
    taken = _command("export", "--model_path", joint, "--output", scratch / "export", "--precision", "int8")
    yield f"export, 6 x 384 in int8: {taken:.1f} s"
    yield f"--help: {median(_command('--help') for _ in range(5)):.2f} s"


def decodings(setting: Setting, rounds: int = 5) -> Iterator[str]:
    """Graph decoding beside local decoding, on conll04's test texts. The target is under 10% of the speed."""
    texts = [document.text for document in setting.documents("conll04")]
    for row in ("conll04", "conll04-pointers"):
        models = {name: UIE(task_path=setting.trained(row), decoding=name) for name in DECODINGS}
        # In turns, so that a slow spell of the machine falls on both.
        taken = [{name: seconds(model, texts) for name, model in models.items()} for _ in range(rounds)]
        graph, local = (len(texts) / median(turn[name] for turn in taken) for name in ("graph", "local"))
        yield f"{row}: local {local:.1f} texts/s, graph {graph:.1f}: {graph / local - 1:+.1%}"
