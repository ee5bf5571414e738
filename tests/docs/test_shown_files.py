"""The manual's JSON and YAML: an input is read by the real reader, and an output has the keys of a real one."""

import json
from pathlib import Path

import pytest

from doccano_tools.auto_labelling import auto_labels
from doccano_tools.labelled import load_labelled
from tests.docs.pages import PAGES, blocks
from tests.docs.running import keys_in
from tests.serving import servers
from uie import UIE
from uie.cli.main import main
from uie.core.document import Choice, Document, Relation, Span
from uie.core.schema import Schema
from uie.knowledge.aliases import Aliases

MODEL = "checkpoint/model_best"


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def samples(path):
    spans, classes = load_labelled(path).samples
    assert ([span.text for span in spans.spans], classes.options) == (["kind"], ("staff",))
    assert keys_in(lines_of(path)) == keys_in(lines_of("data/train.txt"))


def documents(path):
    (document,) = load_labelled(path).documents
    hosts, kind = document.entities
    assert document.relations == (Relation(hosts, "opinion", kind),)
    assert set(document.choices) == {Choice("staff", question="topic"), Choice("positive", hosts)}


def rules(path):
    assert Schema.load(path).has_rules


def aliases(path):
    assert ["北京大学", "北大"] in map(list, Aliases.load(path).spellings.values())


def result(path):
    (real,) = UIE({"company": "founder"}, task_path=MODEL)("ann met acme")
    shown = json.loads(path.read_bytes())
    assert keys_in(shown["company"]) == keys_in(real["company"])
    assert Schema.parse(list(shown)).roots[1].option_names == ("neutral", "angry")


def extracted(path):
    shown = lines_of(path)
    Path("in.jsonl").write_text("".join(json.dumps({"id": row["id"], "text": row["text"]}) + "\n" for row in shown))
    assert main(["extract", "in.jsonl", "--model", MODEL, "--schema", "person", "--output", "out.jsonl"]) == 1
    real = lines_of("out.jsonl")
    assert (keys_in(shown[0]), shown[1]) == (keys_in(real[0]), real[1])


def auto_labelled(path):
    document = Document("So Ann won", (Span(3, 6, "Ann", "person"),), choices=(Choice("sport"),))
    assert json.loads(path.read_bytes()) == auto_labels(document)


def auto_labelling_request(path):
    shown = json.loads(path.read_bytes())
    with servers.threaded(UIE(task_path=MODEL)) as client:
        route = shown["url"].removeprefix("http://127.0.0.1:8000")
        assert route.startswith("/")
        assert client.request(shown["method"], route, json=shown["body"]).status_code == 200


# One for each of the page's blocks, in order.
CHECKS = {
    "docs/data.md": [samples, documents],
    "docs/doccano.md": [auto_labelled, auto_labelling_request],
    "docs/extract.md": [extracted],
    "docs/graph.md": [aliases],
    "docs/prediction.md": [result],
    "docs/rules.md": [rules],
}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "json", "yaml") or page in CHECKS])
def test_shown_files_are_like_real_ones(page, at_work):
    for (language, block), check in zip(blocks(page, "json", "yaml"), CHECKS[page], strict=True):
        path = Path(f"shown.{language}")
        path.write_text(block, encoding="utf-8")
        check(path)
