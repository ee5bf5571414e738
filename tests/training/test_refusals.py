"""Bad input gets one error, soon, and nothing is lost."""

import shutil
import subprocess
import sys

import pytest

from tests.tiny import ROOT
from tests.training.runs import arguments, files, finetune, records, write_lines
from uie import UIE
from uie.core.errors import ModelError
from uie.training.options import TrainingOptions
from uie.training.run_folder import RunFolder


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"num_epochs": 0}, "--num_epochs is 0, but must be at least 1"),
        ({"learning_rate": 1e5}, "--learning_rate is 100000.0"),
        ({"learning_rate": "nan"}, "--learning_rate is nan"),
        ({"seed": -1}, "--seed is -1"),
        ({"seed": 2**63}, "but must be smaller"),
        ({"arch": "tagger", "model": "uie-base"}, "--arch tagger cannot start from uie-base"),
        ({"arch": "tagger", "model": None, "max_seq_len": 4097}, "a tagger has 4096 positions"),
        ({"max_seq_len": 4}, "--max_seq_len is 4"),
        ({"max_seq_len": 513}, "has 512 positions"),
        ({"layers": 3}, "has only 2 layers"),
        ({"parent_layers": 1}, "--arch joint"),
        ({"train_path": "missing.jsonl"}, "missing.jsonl"),
        ({"model": "uie-bsae"}, "Did you mean 'uie-base'"),
        ({"init_from_ckpt": "missing.pdparams"}, "missing.pdparams does not exist"),
        ({"schema": ["animal"]}, "nothing to learn. Check --schema"),
        ({"keep_schema": ["animal"]}, "--keep_schema needs a starting model that already answers"),
    ],
)
def test_bad_flags_leave_nothing_behind(quick, tmp_path, refusal, flags, message):
    assert message in refusal(quick | flags, save_dir=tmp_path / "deep/run")
    assert not list(tmp_path.iterdir())


def test_a_dev_set_with_nothing_to_find_is_refused(quick, tmp_path, refusal):
    dev_path = write_lines(tmp_path / "dev.jsonl", records(4, labels=["person"]))
    error = refusal(quick, dev_path=dev_path, schema=["city"], save_dir=tmp_path / "run")
    assert "every model would score zero" in error


def test_without_paddle_the_install_command_comes_before_the_model_is_looked_for(quick, tmp_path):
    script = "import sys; sys.modules['paddle'] = None; from uie.cli.main import main; sys.exit(main())"
    flags = arguments(quick | {"model": tmp_path / "missing", "save_dir": tmp_path / "run"})
    done = subprocess.run([sys.executable, "-c", script, "finetune", *flags], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith('error: Training needs the extra "cpu"')


def test_cheap_errors_do_not_import_paddle(quick, unbroken, tmp_path):
    mistakes = [{"save_dir": unbroken}, {"save_dir": tmp_path, "model": "./typo"}, {"save_dir": tmp_path, "layers": 9}]
    script = f"""
import sys
from uie.cli.main import run_command
assert [run_command("finetune", flags) for flags in {[arguments(quick | flags) for flags in mistakes]}] == [1, 1, 1]
assert "paddle" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_an_earlier_run_is_replaced_only_when_asked_and_only_by_a_run_that_starts(quick, unbroken, tmp_path, refusal):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    for name in ("notes.txt", "model_best/README.md", "model_best/engine/notes.txt"):
        (folder / name).write_text("mine")
    before = files(folder)
    assert "holds an earlier run" in refusal(quick, save_dir=folder)
    assert "--parent_layers is 7" in refusal(quick, save_dir=folder, overwrite=True, arch="joint", parent_layers=7)
    assert files(folder) == before

    assert finetune(quick, save_dir=folder, overwrite=True, arch="joint") == 0
    assert sum(content == b"mine" for content in files(folder).values()) == 3
    assert not (folder / "model_best/engine/pointers.onnx").exists()
    assert len(UIE(task_path=folder / "model_best")("ann")) == 1


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("save_dir", "metrics.jsonl"),
        ("save_dir", "run.json"),
        ("save_dir", "model_best/model_state.pdparams"),
        ("output_dir", "config.json"),
        ("output_dir", "engine/main.py"),
    ],
)
def test_overwrite_never_replaces_a_file_that_a_run_did_not_write(quick, tmp_path, refusal, flag, name):
    write_lines(tmp_path / name, [{"mine": True}])
    before = files(tmp_path)
    assert "was not written by a training run" in refusal(quick, overwrite=True, **{flag: tmp_path})
    assert files(tmp_path) == before


def test_weights_that_something_else_put_in_our_folder_are_not_ours(quick, unbroken, encoder, tmp_path, refusal):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    shutil.copy(encoder / "model_state.pdparams", folder / "model_best")
    assert "model_state.pdparams was not written" in refusal(quick, save_dir=folder, overwrite=True)


def test_the_starting_model_is_never_replaced(quick, unbroken, tmp_path, refusal):
    best = shutil.copytree(unbroken, tmp_path / "run") / "model_best"
    flags = quick | {"overwrite": True}
    assert "is the starting model" in refusal(flags, model=best, save_dir=best.parent)
    assert "is the starting model" in refusal(flags, init_from_ckpt=best / "model_state.pdparams", output_dir=best)


def test_a_file_cannot_be_the_folder(quick, refusal):
    assert "as a folder" in refusal(quick, save_dir=quick["train_path"])


def test_a_second_run_is_kept_out_of_a_folder_in_use(quick, tmp_path, refusal):
    options = TrainingOptions(quick["train_path"], quick["dev_path"], save_dir=tmp_path)
    with RunFolder.of(options).claimed(options):
        assert "Another run is writing" in refusal(quick, save_dir=tmp_path, overwrite=True)
        assert "Another run is writing" in refusal(quick, output_dir=tmp_path / "model_best", overwrite=True)


def test_a_default_model_that_cannot_be_had_names_the_other_ways_to_start(quick, tmp_path, monkeypatch, refusal):
    def unreachable(*_):
        raise ModelError("Cannot download it.")

    monkeypatch.setattr("uie.training.start.locate", unreachable)
    assert "--arch tagger" in refusal(quick, save_dir=tmp_path, model=None)
    assert refusal(quick, save_dir=tmp_path) == "error: Cannot download it."
