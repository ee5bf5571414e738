"""Prediction, beside the real Taskflow on the same weights."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from benchmarks.setting import MARKS, TINY, Setting
from uie import UIE
from uie.core.cores import usable_cores
from uie.core.document import Document
from uie.core.schema import Schema
from uie.evaluation.speed import seconds
from uie.prediction.interface import Architecture, Candidate, Question, Reading

TUNED = {"max_seq_len": 64, "num_threads": usable_cores()}
SHORT_TEXT = "昨天下午，作家李明在杭州图书馆为新书《山河》举办了签售会。"
FOUR_LABELS = ["时间", "人物", "地点", "书名"]
NESTED = {"书名": ["作者", "出版社"]}
_CHARACTERS_PER_PARENT = 500


@dataclass(frozen=True)
class Measured:
    first_answer: float
    seconds: list[float]
    results: list[list[dict[str, Any]]]
    peaks: list[float]


def measure(
    folder: Path, schema: Any, calls: list[list[str]], taskflow: bool = False, repeats: int = 0, **keywords: Any
) -> Measured:
    """Each call is timed, after a first one that warms the predictor up."""
    path = folder.with_name("job.json")
    job = {"taskflow": taskflow, "first": SHORT_TEXT, "calls": calls, "repeats": repeats, "started": time.time()}
    path.write_text(json.dumps(job | {"keywords": keywords | {"schema": schema, "task_path": str(folder)}}))
    # A tuned Taskflow also gets the setting that makes Paddle's MKL fast on AMD processors.
    environment = os.environ | ({"MKL_DEBUG_CPU_TYPE": "5"} if taskflow and keywords else {})
    command = [sys.executable, str(Path(__file__).with_name("worker.py")), str(path)]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return Measured(**json.loads(path.read_bytes()))


def spans(measured: Measured) -> dict[tuple[int, str, int, int], float]:
    """The top-level answers of the first call."""
    return {
        (number, label, answer["start"], answer["end"]): answer["probability"]
        for number, result in enumerate(measured.results[0])
        for label, answers in result.items()
        for answer in answers
    }


def agreement(ours: Measured, theirs: Measured) -> str:
    found, expected = spans(ours), spans(theirs)
    if not expected or expected.keys() - found.keys():
        raise SystemExit(
            f"The answers differ. Taskflow has {len(expected)}, and ours lack {expected.keys() - found.keys()}."
        )
    gap = max(abs(found[place] - probability) for place, probability in expected.items())
    return f"has Taskflow's {len(expected)} spans and {len(found) - len(expected)} more, within {gap:.0e}"


def ten_labels(setting: Setting) -> Iterator[str]:
    """cluener's test texts with its 10 labels, at 12 x 768."""
    texts = [document.text for document in setting.documents("cluener")][::42]
    schema, folder = setting.schema("cluener").to_json(), setting.folder()
    measure(folder, schema[:1], [], taskflow=True, **TUNED)  # both sides prepare their graphs once, unmeasured
    defaults = measure(folder, schema, [texts[:2]], taskflow=True)
    tuned = measure(folder, schema, [texts], taskflow=True, **TUNED)
    default_rate, tuned_rate = 2 / defaults.seconds[0], len(texts) / tuned.seconds[0]
    yield f"Taskflow, defaults, timed on 2 texts: {default_rate:.3f} texts/s, peak {defaults.peaks[0]:.0f} MB"
    yield f"Taskflow, tuned, on {len(texts)} texts: {tuned_rate:.2f} texts/s, peak {tuned.peaks[0]:.0f} MB"
    for precision in ("fp32", "int8"):
        rates = {}
        for name, model in (("prompt", folder), ("joint", setting.folder(joint_for="cluener"))):
            UIE(task_path=model, precision=precision)
            ours = measure(model, schema, [texts] * (1 if name == "prompt" else 5), precision=precision)
            rate = rates[name] = len(texts) / median(ours.seconds)
            yield (
                f"{name}, {precision}: {rate:.2f} texts/s, {rate / default_rate:.1f}x defaults, "
                f"{rate / tuned_rate:.2f}x tuned; "
                f"peak {ours.peaks[0]:.0f} MB, {ours.peaks[0] / tuned.peaks[0]:.0%} of tuned; "
                + (agreement(ours, tuned) if name == "prompt" else f"{rate / rates['prompt']:.1f}x prompt")
            )
    yield f"Python's share, prompt, fp32: {python_share(UIE(schema, task_path=folder), texts[:8]):.1%}"


def tagger(setting: Setting) -> Iterator[str]:
    """The tagger on cluener's test texts, beside tuned Taskflow at 12 x 768 on a sample of them."""
    texts, schema = [document.text for document in setting.documents("cluener")], setting.schema("cluener").to_json()
    tuned = len(texts[::42]) / measure(setting.folder(), schema, [texts[::42]], taskflow=True, **TUNED).seconds[0]
    for precision in ("fp32", "int8"):
        ours = measure(setting.tagger, schema, [texts] * 7, precision=precision)
        rate = len(texts) / median(ours.seconds)
        yield f"{precision}: {rate:,.0f} texts/s, {rate / tuned:,.0f}x tuned ({tuned:.2f}); peak {ours.peaks[0]:.0f} MB"
    yield f"Python's share, fp32: {python_share(UIE(task_path=setting.tagger), texts):.0%}"
    alone = measure(setting.tagger, schema, [[text] for text in texts[:500]])
    yield f"one text a call: {1000 * median(alone.seconds):.2f} ms"
    whole = "".join(document.text for document in setting.documents("cluener", "train"))
    taken = measure(setting.tagger, schema, [[whole[:30_000]], [whole[:300_000]]] * 3).seconds
    yield f"a text of 30,000 characters: {min(taken[::2]):.2f} s; ten times that, {min(taken[1::2]):.2f} s"


def python_share(model: UIE, texts: list[str]) -> float:
    from onnxruntime import InferenceSession

    inside, run = [], InferenceSession.run

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        outputs = run(*arguments)
        inside.append(time.perf_counter() - started)
        return outputs

    with patch.object(InferenceSession, "run", timed):
        total = seconds(model, texts)
    return 1 - sum(inside) / total


def one_short_text(setting: Setting) -> Iterator[str]:
    """One text of 29 characters with 4 labels, at 12 x 768."""
    theirs = measure(setting.folder(), FOUR_LABELS, [[SHORT_TEXT]] * 2, taskflow=True)
    ours = measure(setting.folder(), FOUR_LABELS, [[SHORT_TEXT]] * 9)
    slow, fast = median(theirs.seconds), median(ours.seconds)
    yield f"Taskflow's defaults {slow:.2f} s, ours {fast:.3f} s: {slow / fast:.1f}x; {agreement(ours, theirs)}"


def long_document(setting: Setting) -> Iterator[str]:
    """20,000 characters with a parent in every 500, and two child labels, at 12 x 768."""
    text = _marked_text(setting)
    theirs = measure(setting.folder(), "书名", [[text[:20_000]]], taskflow=True, num_threads=usable_cores())
    ours = measure(setting.folder(), NESTED, [[text[:20_000]], [text[:2_000]]])
    prompts = 1 + 2 * len(spans(theirs))
    slow, (fast, tenth) = prompts * theirs.seconds[0], ours.seconds
    yield f"Taskflow, timed on one of its {prompts} prompts, which each read the whole text: {slow:.0f} s in all"
    yield f"ours {fast:.1f} s: {slow / fast:.1f}x; {agreement(ours, theirs)}"
    yield f"20,000 characters cost {fast / tenth:.1f} times 2,000"


def longer_document(setting: Setting) -> Iterator[str]:
    """The same at ten times the length, with a 1 x 32 model, where Python's part would show."""
    text = _marked_text(setting)
    ours = measure(setting.folder(TINY), NESTED, [[text[:200_000]], [text[:20_000]]] * 3)
    ratio = min(ours.seconds[::2]) / min(ours.seconds[1::2])
    yield f"200,000 characters with {len(spans(ours))} parents cost {ratio:.1f} times 20,000"


def _marked_text(setting: Setting) -> str:
    plain = "".join(document.text for document in setting.documents("cluener", "train")).translate(
        dict.fromkeys(map(ord, MARKS))
    )
    pieces = (
        plain[start : start + _CHARACTERS_PER_PARENT - 2] for start in range(0, len(plain), _CHARACTERS_PER_PARENT)
    )
    return "".join(f"{piece[:200]}{MARKS[0]}{piece[200:204]}{MARKS[1]}{piece[204:]}" for piece in pieces)


def first_answer(setting: Setting) -> Iterator[str]:
    """From the start of the process to the first answer, at 12 x 768, with each side's graph already on disk."""
    slow = min(measure(setting.folder(), FOUR_LABELS, [], taskflow=True, **TUNED).first_answer for _ in range(2))
    fast = min(measure(setting.folder(), FOUR_LABELS, []).first_answer for _ in range(2))
    yield f"Taskflow, tuned {slow:.2f} s, ours {fast:.2f} s: {slow / fast:.1f}x"


def long_stream(setting: Setting) -> Iterator[str]:
    """Peak memory while streaming 100,000 texts through a 1 x 32 model."""
    texts = [document.text for document in setting.documents("cluener")][:1000]
    UIE(task_path=setting.folder(TINY))
    peaks = measure(setting.folder(TINY), "书名", [texts] * 10, repeats=10).peaks
    yield f"{peaks[0]:.0f} MB after 10,000 texts, {peaks[-1]:.0f} MB after 100,000"


@dataclass
class GoldParents:
    """Does all of a model's work, but then passes on the gold entities as its top-level answers."""

    model: Architecture
    gold: Sequence[Document]
    reading: Reading | None = None

    def check(self, schema: Schema) -> None:
        self.model.check(schema)

    def read(self, texts: Sequence[str]) -> "GoldParents":
        return replace(self, reading=self.model.read(texts))

    def answer(self, questions: Sequence[Question], floor: float) -> list[list[Candidate]]:
        assert self.reading
        found = self.reading.answer(questions, floor)
        if questions[0].parent:
            return found
        return [
            [Candidate(it, 1) for it in self.gold[text].entities if it.label == node.label]
            for text, (node,), _ in questions
        ]


def many_relations(setting: Setting) -> Iterator[str]:
    """cmeie's test texts with its 44 relations, asked of each gold entity, at 12 x 768."""
    gold, schema = setting.documents("cmeie")[::120], setting.schema("cmeie")
    taken = []
    for folder in (setting.folder(), setting.folder(joint_for="cmeie")):
        model = UIE(schema, task_path=folder)
        model.architecture = GoldParents(model.architecture, gold)
        taken.append(seconds(model, [document.text for document in gold]))
    slow, fast = taken
    parents = sum(
        span.label == root.label for it in gold for span in it.entities for root in schema.roots if root.children
    )
    yield f"{len(gold)} texts, {parents} parents: prompt {slow:.1f} s, joint {fast:.2f} s: {slow / fast:.0f}x"
