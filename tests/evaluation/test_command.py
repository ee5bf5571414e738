import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests import tiny
from tests.evaluation.scripted import labelled, write_documents, write_lines
from uie import UIE
from uie.checkpoints.settings import Settings
from uie.cli.main import run_command
from uie.core.schema import Schema
from uie.engine import joint
from uie.evaluation.evaluate import evaluate

DOCUMENTS = [
    labelled("<ann> works for <acme>", ("person", "<ann>", "works", "<acme>", "company")),
    labelled("bob works for <zeta>", ("person", "bob", "works", "<zeta>", "company")),
    labelled("<cy> met dee", ("person", "<cy>"), ("person", "dee")),
]


@pytest.fixture
def data(tmp_path):
    return write_documents(tmp_path / "test.jsonl", DOCUMENTS)


@pytest.fixture
def converted(data, tmp_path):
    folder = tmp_path / "converted"
    flags = ["--doccano_file", str(data), "--save_dir", str(folder), "--negative_ratio", "-1", "--splits"]
    assert run_command("convert", flags) == 0
    return folder


def run(model, test_path, *flags):
    return run_command("evaluate", list(map(str, ["--model_path", model, "--test_path", test_path, *flags])))


@pytest.fixture
def scores(planted, tmp_path):
    def scores(test_path, *flags, model=planted):
        assert run(model, test_path, "--json", tmp_path / "out/scores.json", *flags) == 0
        return json.loads((tmp_path / "out/scores.json").read_text(encoding="utf-8"))

    return scores


def counted(score):
    return score["right"], score["predicted"], score["gold"]


def test_the_script_scores_with_progress_and_without_paddle(planted, data):
    command = [sys.executable, "-X", "importtime", "evaluate.py", "--model_path", planted, "--test_path", data]
    done = subprocess.run(command, cwd=tiny.ROOT, capture_output=True, text=True, check=True)
    assert "end to end" in done.stdout and "parent missed" in done.stdout
    assert "Scoring:" in done.stderr
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines() if "|" in line}
    assert "onnxruntime" in imported and not imported & {"paddle", "paddlenlp", "sklearn", "matplotlib"}


def holds(new, old):
    """Later releases may add keys. The random draws behind an interval may change with NumPy."""
    if isinstance(old, dict):
        return all(key in new and (key == "f1_interval" or holds(new[key], value)) for key, value in old.items())
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def test_the_json_keeps_all_that_its_first_format_has(scores, data):
    found = scores(data)
    assert counted(found["entity"]) == (4, 8, 6)
    assert counted(found["relation"]) == (1, 6, 2)
    assert holds(found, json.loads(Path(__file__).with_name("scores_v1.json").read_text(encoding="utf-8")))


def test_a_sample_file_is_scored_per_prompt(scores, converted, tmp_path, capsys):
    own = scores(converted / "train.txt")
    assert "train.jsonl to score end to end" in capsys.readouterr().err
    assert own["mode"] == "per prompt"
    assert counted(own["relation"]) == (2, 5, 2)
    plain = scores(shutil.copy(converted / "train.txt", tmp_path / "plain.txt"))
    assert plain == own
    assert scores(converted / "train.jsonl")["mode"] == "end to end"
    assert scores(converted / "train.txt", "--schema", '"person"')["unasked"]


def test_class_samples_get_an_accuracy(scores, tmp_path):
    rows = [
        {"content": "好", "prompt": "情感倾向[正向,负向]", "result_list": [{"text": "正向", "start": -7, "end": -5}]}
    ]
    found = scores(write_lines(tmp_path / "classes.txt", rows), "--position_prob", "0")
    assert counted(found["classification"]) == (1, 2, 1)
    assert found["classes"][0]["path"] == ["情感倾向"] and found["accuracy"]["gold"] == 1


@pytest.mark.parametrize(
    "flags",
    [
        "--batch_size 16 --max_seq_len 512",
        "--batch_size 16 --max_seq_len 512 --multilingual",
        "--debug --schema_lang en --device cpu",
        "--per_device_eval_batch_size 2 --max_seq_length 64 --multilingual True",
    ],
)
def test_paddlenlp_command_lines(planted, converted, flags, capsys):
    assert run(planted, converted / "train.txt", *flags.split()) == 0
    assert ("\n  works " in capsys.readouterr().out) == ("--debug" in flags)


def test_help_hides_the_aliases(capsys):
    with pytest.raises(SystemExit):
        run_command("evaluate", ["--help"])
    shown = capsys.readouterr().out
    assert "--max_seq_len" in shown
    assert not any(flag in shown for flag in ("--multilingual", "--per_device", "--max_seq_length", "--empty"))


def test_the_schema_and_thresholds_are_the_models_unless_given(scores, planted, data, tmp_path):
    model = shutil.copytree(planted, tmp_path / "model")
    Settings(schema=Schema.parse("person"), thresholds={("person",): 1.0}).write(model)
    assert counted(scores(data, model=model)["entity"]) == (0, 0, 4)
    assert counted(scores(data, "--position_prob", "0.5", model=model)["entity"]) == (2, 4, 4)
    assert counted(scores(data, "--schema", '["company"]', model=model)["entity"]) == (2, 4, 2)


def test_a_label_that_nobody_marked_is_not_scored_unless_it_is_asked_for(scores, planted, data, converted, tmp_path):
    model, schema = shutil.copytree(planted, tmp_path / "model"), Schema.parse(["person", "company", "city"])
    with_city, without_city = (4, 12, 6), (4, 8, 6)
    Settings(schema=schema, model_labelled=frozenset({("company",), ("city",)})).write(model)
    assert counted(scores(data, model=model)["entity"]) == without_city
    assert counted(scores(data, "--schema", "person,company,city", model=model)["entity"]) == with_city
    assert counted(evaluate(UIE(task_path=model), documents=DOCUMENTS).to_json()["entity"]) == without_city
    Settings(schema=schema).write(model)
    assert counted(scores(data, model=model)["entity"]) == with_city  # these texts may just have no city
    assert counted(scores(converted / "train.jsonl", model=model)["entity"]) == without_city  # by its schema.json


def test_prompts_are_in_the_language_of_the_data_when_the_model_names_none(scores, noisy, near_gold, tmp_path):
    path = write_documents(tmp_path / "english.jsonl", near_gold[:8])
    default, english, chinese = (
        scores(path, *flags, model=noisy) for flags in ([], ["--schema_lang", "en"], ["--schema_lang", "ch"])
    )
    assert default == english != chinese


def test_data_without_offsets_is_matched_by_text(scores, tmp_path):
    documents = [labelled("<ann> met <ann>", ("person", "<ann>"))]
    searched = write_documents(tmp_path / "searched.jsonl", documents, has_offsets=False)
    exact = write_documents(tmp_path / "exact.jsonl", documents)
    assert counted(scores(searched)["entity"]) == counted(scores(exact, "--match", "text")["entity"]) == (1, 1, 1)
    assert counted(scores(exact)["entity"]) == (1, 2, 1)


def test_a_long_run_of_empty_records_is_scored(scores, tmp_path):
    rows = [{"text": f"<ann> {number}", "label": [[0, 5, "person"]] * (number < 10)} for number in range(30)]
    assert counted(scores(write_lines(tmp_path / "export.jsonl", rows))["entity"]) == (10, 30, 10)


def test_a_joint_model_is_scored_on_the_documents_beside_a_sample_file(scores, converted, tmp_path):
    model = tiny.random_model(tmp_path / "joint", heads=False)
    settings = Settings("joint", "en", Schema.load(converted / "schema.json"), parent_layers=1)
    chance = np.random.default_rng(0)
    shapes = joint.head_shapes(model.config, settings)
    heads = {name: chance.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    replace(model, settings=settings, weights=model.weights | heads).write(tmp_path / "joint")
    found = scores(converted / "train.txt", "--report", tmp_path / "report.html", model=tmp_path / "joint")
    assert found["mode"] == "end to end" and found["entity"]["predicted"] > 0
    assert sum(found["causes"]["entity"].values()) >= found["entity"]["gold"] - found["entity"]["right"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model_path checkpont/model_best", "no model folder at checkpont/model_best"),
        ("--test_path nowhere.jsonl", "Cannot read nowhere.jsonl"),
        ('--schema ["animal"]', "entity person (4)"),
        ("--schema missing.json", "Cannot read the schema"),
        ("--position_prob 2", "from 0 to 1"),
        ("--device tpu", "must be 'cpu'"),
        ("--json converted/train.txt", "would overwrite"),
        ("--json converted/train.jsonl", "would overwrite"),
        ("--report converted/../converted/schema.json", "would overwrite"),
        ("--json model/vocab.txt", "would overwrite"),
        ("--json converted", "is a folder"),
        ("--json test.jsonl/scores.json", "not a folder"),
        ("--json same --report ./same", "the same file"),
    ],
)
def test_bad_input_is_one_error_and_changes_nothing(planted, converted, tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(planted, "model")

    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = contents()
    assert run("model", "converted/train.txt", "--json", "scores.json", *flags.split()) == 1
    assert message in capsys.readouterr().err
    assert contents() == before


def test_outputs_in_the_models_folder_can_be_written_again(planted, data, tmp_path):
    model = shutil.copytree(planted, tmp_path / "model")
    long_schema = json.dumps(["person", *(f"label {number}" for number in range(40))])  # longer than a file's name
    flags = ["--json", model / "scores.json", "--report", model / "report.html", "--schema", long_schema]
    assert [run(model, data, *flags) for _ in range(2)] == [0, 0]
