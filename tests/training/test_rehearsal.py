"""`--keep_schema`."""

import json

import pytest

from doccano_tools.labelled import load_labelled
from tests import tiny
from tests.training.runs import finetune, records, write_data, write_lines
from uie import UIE
from uie.checkpoints.checkpoint import Checkpoint
from uie.cli.main import run_command
from uie.core.errors import SchemaError
from uie.core.schema import Schema
from uie.evaluation.evaluate import evaluate
from uie.training.data import TrainingData
from uie.training.options import TrainingOptions
from uie.training.rehearsal import with_rehearsal

TEXT = "c dee works for zeta in rome z z"


def rehearsed(folder, path, keep, schema=None, found=("oslo", "rome")):
    """With a starting model that answers every question with these words."""
    start = Checkpoint.open(tiny.write_planted(folder / "start", starts=found, ends=found))
    data = TrainingData.load(TrainingOptions(path, path, schema=schema and Schema.parse(schema)))
    return with_rehearsal(data, Schema.parse(keep), start, "cpu", seed=0)


def test_labels_are_forgotten_unless_they_are_kept(trained, tmp_path):
    start, old = trained["save_dir"] / "model_best", ["city", "company", {"person": "works"}]
    flags = write_data(tmp_path, train=32, labels=["first"]) | {"model": start, "arch": trained["arch"]}
    flags |= {"num_epochs": 20, "learning_rate": 1e-2}
    assert finetune(flags, save_dir=tmp_path / "without") == 0
    assert finetune(flags, save_dir=tmp_path / "with", keep_schema=old) == 0
    forgetful, mindful = (UIE(task_path=tmp_path / name / "model_best") for name in ("without", "with"))

    def old_score(model):
        return evaluate(model, documents=load_labelled(trained["dev_path"]).documents, schema=old).overall

    assert min(old_score(UIE(task_path=start)), old_score(mindful)) > 0.9
    assert [it["text"] for it in mindful(TEXT)[0]["first"]] == ["c"]
    scoring = [f"--model_path={tmp_path}/with/model_best", f"--test_path={flags['dev_path']}", f"--json={tmp_path}/s"]
    assert run_command("evaluate", scoring) == 0
    assert list(json.loads((tmp_path / "s").read_bytes())["entity"]["labels"]) == ["first"]
    if trained["arch"] == "joint":
        with pytest.raises(SchemaError, match="not trained on"):
            old_score(forgetful)
    else:
        assert old_score(forgetful) < 0.7


def test_either_architecture_is_asked_about_a_parent_that_only_the_user_marked(trained, tmp_path):
    path = write_lines(tmp_path / "train.jsonl", [{"text": TEXT, "label": [[0, 5, "person"]]}])
    data = TrainingData.load(TrainingOptions(path, path))
    start = Checkpoint.open(trained["save_dir"] / "model_best")
    (document,) = with_rehearsal(data, Schema.parse({"person": "works"}), start, "cpu", seed=0).train.documents
    assert [span.text for span in document.entities] == ["c dee"]
    assert {(it.subject.text, it.label) for it in document.relations} == {("c dee", "works")}


def test_the_users_labels_stand_and_are_the_parents_of_kept_ones(tmp_path):
    path = write_lines(tmp_path / "train.jsonl", records(1, labels=["person", "company"]))
    data = rehearsed(tmp_path, path, ["company", {"person": {"works": "in"}}])
    (document,), (original,) = data.train.documents, data.dev.documents
    assert document.entities == original.entities
    works, located = document.relations
    assert (works,) == original.relations
    assert (located.subject, located.label) == (works.object, "in")
    assert located.object.text in ("oslo", "rome")
    assert data.schema.to_json() == ["company", {"person": [{"works": ["in"]}]}]
    assert data.scored_schema.to_json() == ["company", {"person": ["works"]}]


def test_a_kept_label_that_the_schema_lists_but_nobody_marked_is_rehearsed_and_not_scored(tmp_path):
    path = write_lines(tmp_path / "train.jsonl", records(3, labels=["person"]))
    data = rehearsed(tmp_path, path, ["city"], schema=["person", "city"])
    assert [len(sample.spans) for sample in data.samples(seed=0) if sample.prompt.text == "city"] == [1, 1, 1]
    assert data.scored_schema.to_json() == ["person"]


def test_plain_samples_gain_the_kept_prompts(tmp_path):
    own = {"content": "ann in oslo", "result_list": [{"text": "ann", "start": 0, "end": 3}], "prompt": "person"}
    data = rehearsed(tmp_path, write_lines(tmp_path / "train.txt", [own]), ["person", "city"])
    answers = [(sample.prompt.text, [span.text for span in sample.spans]) for sample in data.samples(seed=0)]
    assert answers == [("person", ["ann"]), ("city", ["oslo"])]


def test_a_label_that_the_starting_model_never_finds_cannot_be_rehearsed(quick, planted, tmp_path, refusal):
    assert "finds no ['animal']" in refusal(quick, model=planted, keep_schema=["animal"], save_dir=tmp_path)
