"""What a run learns, reports and leaves."""

import json
import shutil
from dataclasses import replace

import pytest

from tests import tiny
from tests.training.runs import dev_scores, files, finetune, metrics, records, weights, write_data, write_lines
from uie import UIE
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.settings import Settings
from uie.cli.main import run_command
from uie.training.data import TrainingData
from uie.training.options import TrainingOptions
from uie.training.prompt import PromptLearner
from uie.training.scoring import DevScorer


def evaluated(model, test_path, folder, *more):
    flags = ["--model_path", str(model), "--test_path", str(test_path), "--json", str(folder / "scores.json"), *more]
    assert run_command("evaluate", flags) == 0
    return json.loads((folder / "scores.json").read_text())


def plain_samples(count, seed=0):
    """As PaddleNLP writes them."""
    for record in records(count, seed):
        for span in record["entities"]:
            start, end = span["start_offset"], span["end_offset"]
            answer = {"text": record["text"][start:end], "start": start, "end": end}
            yield {"content": record["text"], "result_list": [answer], "prompt": span["label"]}


def test_the_model_answers_its_saved_schema_in_the_language_that_it_learnt(trained):
    model = UIE(task_path=trained["save_dir"] / "model_best")
    (result,) = model("c dee works for zeta in rome z z")
    assert model.language == "en"
    assert [(it["text"], it["relations"]["works"][0]["text"]) for it in result["person"]] == [("dee", "zeta")]
    assert [it["text"] for it in result["city"]] == ["rome"]


def test_the_dev_score_is_the_one_that_users_get_end_to_end(quick, tmp_path):
    """The planted model finds no person, so it loses their relations too, though it would answer those prompts."""
    model = tiny.write_planted(tmp_path / "start", starts=["acme", "zeta"], ends=["acme", "zeta"])
    export = write_lines(tmp_path / "export.jsonl", records(16))
    assert run_command("convert", ["--doccano_file", str(export), "--save_dir", str(tmp_path / "data")]) == 0
    paths = {"train_path": tmp_path / "data/train.txt", "dev_path": tmp_path / "data/dev.txt"}
    assert finetune(quick | paths, model=model, save_dir=tmp_path / "run", num_epochs=1, learning_rate=1e-9) == 0

    best, last = tmp_path / "run/model_best", metrics(tmp_path / "run")[-1]
    end_to_end = evaluated(best, tmp_path / "data/dev.jsonl", tmp_path)
    assert last["dev_f1"] == end_to_end["overall"] > 0
    assert last["dev_relation_f1"] == end_to_end["relation"]["f1"] == 0
    assert evaluated(best, paths["dev_path"], tmp_path)["relation"]["f1"] == 1


def test_a_finished_run_leaves_a_model_a_log_curves_and_a_card_even_at_zero(unbroken, quick):
    assert dev_scores(unbroken) == {0: 0, 4: 0, 8: 0, 12: 0}
    assert {path.name for path in unbroken.iterdir()} == {"model_best", "run.json", "metrics.jsonl", "curves.png"}
    assert (unbroken / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert [row["step"] for row in metrics(unbroken) if "loss" in row] == [10, 12]
    assert UIE(task_path=unbroken / "model_best")("ann") == [{}]
    card = (unbroken / "model_best/model_card.md").read_text()
    assert all(fact in card for fact in ("step 12 of 12", "train.jsonl, 12 texts", "0.002", '{"person": ["works"]}'))
    assert str(quick["model"].parent) not in card
    assert not [name for name in files(unbroken) if "/." in name]


def test_the_best_model_is_kept_and_a_run_with_no_gain_stops(quick, tmp_path, monkeypatch, capsys):
    scores, seen = iter([0.9, 0.2, 0.6, 0.5, 0.4, 0.7]), []
    score = DevScorer.score

    def scripted(self, folder):
        seen.append((folder / "engine/tensors.bin").read_bytes())
        evaluation = score(self, folder)
        monkeypatch.setattr(type(evaluation), "overall", next(scores))
        return evaluation

    monkeypatch.setattr(DevScorer, "score", scripted)
    assert finetune(quick, save_dir=tmp_path, valid_steps=2, early_stopping_patience=2) == 0
    assert dev_scores(tmp_path) == {0: 0.9, 2: 0.2, 4: 0.6, 6: 0.5, 8: 0.4}
    assert seen.index((tmp_path / "model_best/engine/tensors.bin").read_bytes()) == 2
    assert "stopped early, at step 8" in (tmp_path / "model_best/model_card.md").read_text()
    assert "The starting model scored more, 0.9000" in capsys.readouterr().err


def test_thresholds_are_fitted_last_and_do_not_flatter_the_reported_score(tmp_path, capsys):
    start = tiny.write_planted(tmp_path / "start", starts=["oslo", "rome"], ends=["oslo", "rome"])
    timid = Checkpoint.open(start).load()
    for side in ("start", "end"):  # it is right, but only 40% sure
        timid.weights[f"linear_{side}.weight"] = timid.weights[f"linear_{side}.weight"] / 4
        timid.weights[f"linear_{side}.bias"] = timid.weights[f"linear_{side}.bias"] * 0 - 5.8
    timid.write(tmp_path / "timid")
    flags = write_data(tmp_path, dev=60, labels=["city"]) | {"model": tmp_path / "timid", "learning_rate": 1e-9}
    assert finetune(flags, save_dir=tmp_path / "run", num_epochs=1) == 0

    best = tmp_path / "run/model_best"
    assert "The best dev F1 is 0.0000" in capsys.readouterr().err
    assert Settings.read(best).thresholds["city",] < 0.5
    assert "## Thresholds" in (best / "model_card.md").read_text()
    assert UIE(task_path=best)("in oslo")[0]["city"][0]["text"] == "oslo"
    assert UIE(task_path=best, position_prob=0.5)("in oslo") == [{}]


def test_accumulated_batches_count_as_one(quick, tmp_path, monkeypatch):
    monkeypatch.setattr("uie.models.encoder.dropout", lambda values, *_: values)
    flags = quick | {"num_epochs": 2, "logging_steps": 1}
    assert finetune(flags, save_dir=tmp_path / "whole", batch_size=48) == 0
    assert finetune(flags, save_dir=tmp_path / "parts", batch_size=20, gradient_accumulation_steps=3) == 0
    whole, parts = metrics(tmp_path / "whole"), metrics(tmp_path / "parts")
    assert parts == [pytest.approx(row, rel=1e-3) for row in whole]


def test_a_prompt_run_drops_the_heads_of_a_joint_start(trained, quick, tmp_path):
    start = trained["save_dir"] / "model_best"
    assert finetune(quick, model=start, save_dir=tmp_path, layers=1, num_epochs=1) == 0
    model = Checkpoint.open(tmp_path / "model_best").load()
    heads = {name.split(".")[0] for name in model.weights} - {"embeddings", "encoder", "pooler"}
    assert heads == {"linear_start", "linear_end"}
    assert (model.settings.architecture, model.config.layers) == ("prompt", 1)


def test_init_from_ckpt_takes_a_weights_file_of_any_name(quick, unbroken, tmp_path):
    shutil.copy(unbroken / "model_best/model_state.pdparams", tmp_path / "mine.pdparams")
    flags = quick | {"init_from_ckpt": tmp_path / "mine.pdparams", "num_epochs": 1, "learning_rate": 1e-9}
    assert finetune(flags, save_dir=tmp_path / "run") == 0
    assert weights(tmp_path / "run/model_best") == pytest.approx(weights(unbroken / "model_best"), abs=1e-6)


def test_plain_samples_are_scored_per_prompt_and_only_where_the_schema_asks(quick, tmp_path, capsys, refusal):
    flags = quick | {
        "train_path": write_lines(tmp_path / "train.txt", plain_samples(8)),
        "dev_path": write_lines(tmp_path / "dev.txt", plain_samples(4, seed=1)),
        "save_dir": tmp_path / "run",
    }
    assert "only --arch prompt" in refusal(flags, arch="joint")
    assert finetune(flags, schema=["city"], num_epochs=1) == 0
    printed = capsys.readouterr().err
    assert "8 texts, 8 examples" in printed
    assert "per prompt" in printed


def test_plain_samples_with_dev_documents_are_scored_end_to_end(quick, tmp_path, capsys):
    train_path = write_lines(tmp_path / "train.txt", plain_samples(8))
    assert finetune(quick, train_path=train_path, save_dir=tmp_path / "run", num_epochs=1) == 0
    assert "end to end" in capsys.readouterr().err


def test_dev_data_without_offsets_is_matched_by_text(tmp_path):
    marked = {"text": "oslo or oslo", "label": [[0, 4, "city"]]}
    path = write_lines(tmp_path / "dev.jsonl", [marked])
    data = TrainingData.load(TrainingOptions(path, path))
    model = tiny.write_planted(tmp_path / "model", starts=["oslo"], ends=["oslo"])
    assert DevScorer(data, "cpu", None).score(model).overall < 1
    data = replace(data, dev=replace(data.dev, has_offsets=False))
    assert DevScorer(data, "cpu", None).score(model).overall == 1


@pytest.mark.parametrize("arch", ["prompt", "joint"])
def test_an_answer_longer_than_the_window_is_reported_and_passed_over(quick, tmp_path, capsys, arch):
    long = {
        "text": "the " * 40 + "city",
        "entities": [{"id": 1, "label": "city", "start_offset": 0, "end_offset": 164}],
    }
    path = write_lines(tmp_path / "train.jsonl", [*records(4), long | {"relations": []}])
    assert finetune(quick, train_path=path, save_dir=tmp_path / "run", max_seq_len=24, num_epochs=1, arch=arch) == 0
    assert "1 answers" in capsys.readouterr().err


def test_a_score_of_zero_is_explained(quick, tmp_path, capsys):
    foreign = [{"text": f"Ωμέγα σίγμα {number}", "label": [[0, 5, "person"]]} for number in range(4)]
    path = write_lines(tmp_path / "greek.jsonl", foreign)
    flags = quick | {"train_path": path, "dev_path": path, "schema": ["person", "persno"], "num_epochs": 1}
    assert finetune(flags, save_dir=tmp_path / "run") == 0
    printed = capsys.readouterr().err
    reasons = ["No training text answers ['persno']", "4 dev texts are also training", "67% of the tokens are unknown"]
    reasons += ["Every training text has an answer", "With only 4 dev texts"]
    assert all(0 <= printed.find(reason) < printed.index("Before training: dev F1 0.0000") for reason in reasons)
    assert "The model finds nothing yet" in printed


def test_the_findings_of_the_data_check_are_summed_up(quick, tmp_path, capsys):
    train_path = write_lines(tmp_path / "few.jsonl", records(3))
    assert finetune(quick, train_path=train_path, save_dir=tmp_path / "run", num_epochs=1) == 0
    assert "Rare labels, with fewer than 5 examples: 4" in capsys.readouterr().err


def test_a_nan_stops_the_run_with_its_likely_cause_and_spares_the_saved_model(quick, tmp_path, monkeypatch, refusal):
    factors, loss = iter([1, 1, 1, 1, 1, float("nan")]), PromptLearner.loss
    monkeypatch.setattr(PromptLearner, "loss", lambda *given: loss(*given) * next(factors))
    error = refusal(quick, save_dir=tmp_path)
    assert "NaN at step 6" in error
    assert "--learning_rate 0.0004" in error
    assert UIE(task_path=tmp_path / "model_best")("ann") == [{}]
    assert (tmp_path / "curves.png").exists()
