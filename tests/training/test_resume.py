"""Whatever ends a run, its saved model is unharmed, and `--resume` gives what an unbroken run gives."""

import errno
import os
import shutil
import signal
import subprocess
import time
from itertools import count
from pathlib import Path

import pytest

from tests.tiny import ROOT
from tests.training.runs import command, dev_scores, files, finetune, records, small_environment, weights, write_lines
from uie import UIE
from uie.core.errors import UIEError
from uie.models import ops
from uie.training.model_folder import ModelFolder
from uie.training.progress import read_state

FIXTURES = ROOT / "tests" / "fixtures"
RESULTS = ("metrics.jsonl", "model_best/model_state.pdparams", "model_best/model_card.md", "model_best/uie.json")


def assert_same_run(folder, other):
    ours, theirs = files(folder), files(other)
    assert ours.keys() == theirs.keys()
    assert [name for name in RESULTS if ours[name] != theirs[name]] == []


@pytest.fixture
def interrupted(quick, tmp_path, break_at):
    """The flags of a run that was interrupted after its save at step 6, in the middle of an epoch."""
    flags = quick | {"save_dir": tmp_path / "run", "save_steps": 3}
    break_at(8, KeyboardInterrupt())
    assert finetune(flags) == 130
    return flags


def test_a_killed_process_resumes_to_the_result_of_an_unbroken_run(quick, tmp_path, capsys):
    flags = quick | {"arch": "joint", "batch_size": 3, "num_epochs": 12, "valid_steps": 6, "learning_rate": 5e-3}
    killed = tmp_path / "killed"
    with subprocess.Popen(command(flags | {"save_dir": killed}), env=small_environment()) as process:
        # Kill it while it stages a model, with an earlier one in place.
        while not ((killed / "model_best/model_card.md").exists() and any(killed.glob("model_best/.snapshot*"))):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    UIE(task_path=killed / "model_best")("ann")
    assert 0 < read_state(killed / "resume.state")[0].step < 48

    assert finetune(flags, save_dir=killed, resume=True) == 0
    assert "Resuming after step" in capsys.readouterr().err
    assert finetune(flags, save_dir=tmp_path / "unbroken") == 0
    assert_same_run(killed, tmp_path / "unbroken")


def test_ctrl_c_resumes_in_the_middle_of_an_epoch(interrupted, unbroken, tmp_path, capsys, refusal):
    folder = interrupted["save_dir"]
    assert "add --resume" in refusal(interrupted)
    (folder / ".resume.state.0123abcd.partial").write_text("cut short")
    write_lines(folder / "model_best/.snapshot.0123abcd.partial/uie.json", [])
    moved = shutil.copy(interrupted["train_path"], tmp_path)
    assert finetune(interrupted, resume=True, train_path=moved, save_steps=None) == 0
    assert "Resuming after step 6 of 12" in capsys.readouterr().err
    assert_same_run(folder, unbroken)


@pytest.mark.parametrize(("presses", "said"), [(1, "Resuming after step 1 of 12"), (2, "starts afresh")])
def test_ctrl_c_in_a_backward_pass_saves_the_step_unless_it_is_repeated(
    quick, unbroken, tmp_path, monkeypatch, capsys, presses, said
):
    left, backward = list(range(presses)), ops._Linear.backward

    def interrupted_backward(*given):
        while left:
            left.pop()
            signal.raise_signal(signal.SIGINT)
        return backward(*given)

    monkeypatch.setattr(ops._Linear, "backward", staticmethod(interrupted_backward))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for a job in the background
    try:
        assert finetune(quick, save_dir=tmp_path) == 130
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    assert finetune(quick, save_dir=tmp_path, resume=True) == 0
    assert said in capsys.readouterr().err
    assert_same_run(tmp_path, unbroken)


@pytest.mark.parametrize("full_at", ["uie.training.progress.np.save", "uie.training.model_folder.flush_folder"])
def test_a_full_disk_harms_nothing(interrupted, unbroken, monkeypatch, refusal, full_at):
    """It fills up while the state is written, or between that and the best model."""

    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    best = interrupted["save_dir"] / "model_best"
    before = files(best)
    with monkeypatch.context() as patch:
        patch.setattr(full_at, fail)
        assert "The disk is full" in refusal(interrupted, resume=True)
    assert files(best) == before
    assert finetune(interrupted, resume=True) == 0
    assert_same_run(interrupted["save_dir"], unbroken)


def test_a_changed_run_is_not_resumed(interrupted, planted, tmp_path, refusal):
    flags, folder = interrupted | {"resume": True, "overwrite": True}, interrupted["save_dir"]
    before = files(folder)
    other = write_lines(tmp_path / "other.jsonl", records(12, seed=5))
    assert "--learning_rate has changed: it was 0.002, and is now 0.001" in refusal(flags, learning_rate=1e-3)
    assert "the training data has changed" in refusal(flags, train_path=other)
    assert "the dev data has changed" in refusal(flags, dev_path=other)
    assert "the starting model has changed" in refusal(flags, model=planted)
    assert "the schema has changed" in refusal(flags, schema=["city"])
    assert files(folder) == before

    shutil.rmtree(folder / "model_best")
    assert "no longer holds this run's best model" in refusal(flags)
    (folder / "resume.state").write_bytes(before["resume.state"][:-100])
    assert "resume.state is damaged" in refusal(flags)


def test_with_nothing_saved_resume_starts_afresh_and_says_so(quick, unbroken, tmp_path, break_at, capsys):
    break_at(2, KeyboardInterrupt())
    assert finetune(quick, save_dir=tmp_path, seed=1, resume=True) == 130
    assert finetune(quick, save_dir=tmp_path, resume=True) == 0
    assert capsys.readouterr().err.count("starts afresh") == 2
    assert_same_run(tmp_path, unbroken)


def test_resuming_a_finished_run_says_so_and_changes_nothing(quick, unbroken, tmp_path, capsys, refusal):
    folder = shutil.copytree(unbroken, tmp_path / "run")
    assert finetune(quick, save_dir=folder, resume=True) == 0
    assert "has already finished" in capsys.readouterr().err
    assert "--num_epochs has changed" in refusal(quick, save_dir=folder, resume=True, num_epochs=9)
    assert files(folder) == files(unbroken)


@pytest.fixture
def stored_run(tmp_path):
    """The flags that began a run in an earlier release. It was saved at step 4 of 12."""
    folder, start = shutil.copytree(FIXTURES / "run_v1", tmp_path / "run"), FIXTURES / "run_v1_start"
    data = {f"{part}_path": start / f"{part}.jsonl" for part in ("train", "dev")}
    return data | {"model": start, "save_dir": folder, "num_epochs": 3, "batch_size": 12, "valid_steps": 4}


def test_a_stored_run_of_the_first_format_resumes(stored_run, capsys):
    assert finetune(stored_run, resume=True) == 0
    assert "Resuming after step 4 of 12" in capsys.readouterr().err
    assert list(dev_scores(stored_run["save_dir"])) == [0, 4, 8, 12]
    assert len(UIE(task_path=stored_run["save_dir"] / "model_best")("ann")) == 1


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("resume.state", b"(32, 4)", b"(32, 4("),
        ("resume.state", b"(32, 4)", b"(4, 32)"),
        ("resume.state", b'"0.mean"', b'"0.meat"'),
        ("run.json", b"false", b"false,"),
    ],
)
def test_a_damaged_run_is_refused(stored_run, refusal, name, old, new):
    path = stored_run["save_dir"] / name
    path.write_bytes(path.read_bytes().replace(old, new))
    error = refusal(stored_run, resume=True)
    assert name in error and "is damaged" in error


@pytest.mark.parametrize("same_run", [True, False])
def test_a_model_is_never_mixed_with_another_wherever_its_replacement_ends(
    unbroken, quick, tmp_path, monkeypatch, same_run
):
    changes = {"seed": 1} if same_run else {"schema": ["city"], "layers": 1}
    assert finetune(quick | changes, save_dir=tmp_path / "new", num_epochs=1) == 0
    old, new = unbroken / "model_best", tmp_path / "new/model_best"

    def seen(folder):
        model = UIE(task_path=folder, position_prob=0.0)
        return model.schema, weights(folder).tobytes(), model("ann in oslo")

    whole = seen(old), seen(new)
    for allowed in count():
        target, staged = (shutil.copytree(path, tmp_path / f"{allowed}{id(path)}") for path in (old, new))
        moves, move = iter(range(allowed)), Path.replace
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", lambda *paths, moves=moves, move=move: (next(moves), move(*paths)))
            try:
                ModelFolder(target).install(staged)
                break
            except StopIteration:
                pass
        assert ModelFolder(target).foreign_files() == []
        if same_run or ModelFolder(target).holds_model:
            assert seen(target) in whole
        else:
            with pytest.raises(UIEError, match="no weights"):
                seen(target)
    assert allowed > 5
    assert files(target) == files(new)
