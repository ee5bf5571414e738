"""Rules, and the knowledge graph."""

import json
import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.setting import MINI, Setting
from benchmarks.timing import timed
from uie import UIE
from uie.cli.main import main
from uie.core.document import Document, Span
from uie.core.schema import Schema
from uie.knowledge.queries import MAX_HOPS, GraphIndex
from uie.prediction.matching import find

PATTERNS = [r"\d{4}年\d{1,2}月(?:\d{1,2}日)?", r"\d+(?:\.\d+)?[万亿]?元", r"[\w.]+@\w+\.\w+", r"(?<!\d)1[3-9]\d{9}"]


def rules(setting: Setting, texts_used: int = 1000) -> Iterator[str]:
    """Four patterns and 100,000 words on cluener, beside a six-layer joint model with ten labels."""
    training = setting.documents("cluener", "train")
    prose, chance = "".join(document.text for document in training), random.Random(0)
    words = {span.text for document in training for span in document.entities}
    while len(words) < 100_000:
        words.add(prose[(start := chance.randrange(len(prose))) : start + chance.randint(3, 8)])
    (setting.scratch / "words.txt").write_text("\n".join(words), encoding="utf-8")
    ruled = {"pattern": {"$patterns": PATTERNS}, "word": {"$words_file": "words.txt"}}
    paths = [setting.scratch / name for name in ("rules.json", "both.json")]
    for path, labels in zip(paths, ([], setting.schema("cluener").to_json()), strict=True):
        path.write_text(json.dumps([*labels, ruled]))

    model = UIE(task_path=setting.folder(MINI, "cluener"))
    texts = [document.text for document in setting.documents("cluener")[:texts_used]]
    model(texts[:8])
    started = time.perf_counter()
    alone = Schema.load(paths[0])
    model(texts[0], alone)
    yield f"reading and indexing the list: {time.perf_counter() - started:.2f} s"
    for name, schema in (("the model", None), ("the rules", alone), ("both", Schema.load(paths[1]))):
        yield f"{name}: {len(texts) / timed(partial(model, texts, schema)):,.0f} texts/s"
    rule = alone.roots[1].rule
    assert rule
    short, long = (timed(partial(find, rule, "word", (prose * 3)[:size])) for size in (100_000, 1_000_000))
    yield f"the list on 100,000 characters: {short:.2f} s; ten times as many cost {long / short:.1f} times that"


def graph(setting: Setting, copies: tuple[int, ...] = (2, 20)) -> Iterator[str]:
    """`uie graph` and the queries on copies of cmeie's gold. Subjects recur in each copy, so hubs grow with it."""
    documents = setting.documents("cmeie", "train")
    for count in copies:
        results, output = setting.scratch / "results.jsonl", setting.scratch / f"graph{count}.graphml"
        with results.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(_record(one, copy))}\n" for copy in range(count) for one in documents)
        building = timed(partial(main, ["graph", str(results), f"--output={output}"]))
        yield f"{count * len(documents):,} texts: built in {building:.1f} s, {output.stat().st_size / 1e6:.0f} MB"
        yield from _queries(output)


def _queries(path: Path) -> Iterator[str]:
    started = time.perf_counter()
    index = GraphIndex.load(path)
    yield f"  loaded in {time.perf_counter() - started:.1f} s"
    hubs, chance = index.search("", 1000), random.Random(0)
    pairs = [hubs[:2], *(chance.sample(hubs, 2) for _ in range(99))]
    asked: dict[str, Callable[[dict[str, Any], dict[str, Any]], object]] = {
        "search": lambda one, _: index.search(one["name"][1:], 20),
        "neighbours": lambda one, _: index.neighbours(one["id"], 50),
        "paths": lambda one, other: index.paths(one["id"], other["id"], MAX_HOPS, 10),
    }
    for name, ask in asked.items():
        taken = sorted(1000 * timed(partial(ask, *pair)) for pair in pairs)
        yield f"  {name}, of the 1,000 most mentioned: median {taken[50]:.1f} ms, slowest of 100 {taken[-1]:.1f} ms"


def _record(document: Document, copy: int) -> dict[str, Any]:
    """The gold as a result. Each copy has objects of its own, which are added to the end of the text."""
    text = document.text
    answers = {span: _answer(span) for span in dict.fromkeys(one.subject for one in document.relations)}
    for relation in document.relations:
        name = f"{relation.object.text}{copy or ''}"
        renamed = replace(relation.object, start=len(text), end=len(text) + len(name), text=name)
        text += name
        answers[relation.subject].setdefault("relations", {}).setdefault(relation.label, []).append(_answer(renamed))
    result: dict[str, list[dict[str, Any]]] = {}
    for span, answer in answers.items():
        result.setdefault(span.label, []).append(answer)
    return {"text": text, "result": result}


def _answer(span: Span) -> dict[str, Any]:
    return {"text": span.text, "start": span.start, "end": span.end, "probability": 1.0}
