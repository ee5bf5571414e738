"""Data parallel and mixed precision."""

import subprocess
from contextlib import contextmanager

import pytest

from tests.loopback import ON_LOOPBACK, require_namespace
from tests.training.runs import command, finetune, metrics, records, small_environment, weights, write_lines
from uie.models.precision import has_bfloat16
from uie.models.runtime import paddle
from uie.training.prompt import PromptLearner

# Whatever addresses it is given, Paddle listens on every interface. So it gets a network that has only loopback.
LAUNCHER = "-m paddle.distributed.launch --nproc_per_node 2 --host 127.0.0.1 --ips 127.0.0.1 --start_port 6170"


def test_two_processes_learn_what_one_does_from_the_same_batches(quick, tmp_path):
    """Most texts have no parent, so the parent layers often get a gradient in only one process, or in none.

    The last step of an epoch has a batch for only one of them.
    """
    require_namespace()
    path = write_lines(tmp_path / "train.jsonl", [*records(3), *records(6, seed=2, labels=["city"])])
    flags = quick | {"train_path": path, "arch": "joint", "batch_size": 1, "num_epochs": 2, "logging_steps": 1}
    environment = small_environment(PADDLE_DISTRI_BACKEND="gloo", GLOO_SOCKET_IFNAME="lo")
    two = flags | {"save_dir": tmp_path / "two", "device": "cpu"}
    subprocess.run([*ON_LOOPBACK, *command(two, *LAUNCHER.split())], cwd=tmp_path, env=environment, check=True)

    assert finetune(flags, save_dir=tmp_path / "one", gradient_accumulation_steps=2) == 0
    assert metrics(tmp_path / "two") == [pytest.approx(row, rel=1e-3) for row in metrics(tmp_path / "one")]
    assert weights(tmp_path / "two/model_best") == pytest.approx(weights(tmp_path / "one/model_best"), abs=1e-3)
    assert "2 x CPU" in (tmp_path / "two/model_best/model_card.md").read_text()


def test_only_a_recent_gpu_has_bfloat16(monkeypatch):
    for capability, expected in (((7, 5), False), ((8, 0), True)):
        monkeypatch.setattr(paddle.device.cuda, "get_device_capability", lambda found=capability: found)
        assert has_bfloat16("gpu") == expected
    assert not has_bfloat16("cpu")


@pytest.mark.parametrize(("flag", "expected"), [(None, ["bfloat16"]), ("False", [])])
def test_the_loss_is_computed_in_bfloat16_where_there_is_that(quick, tmp_path, monkeypatch, flag, expected):
    casting, seen, loss = [], [], PromptLearner.loss

    @contextmanager
    def auto_cast(level, dtype):
        casting.append(dtype)
        yield
        casting.pop()

    monkeypatch.setattr("uie.training.stepping.has_bfloat16", lambda device: True)
    monkeypatch.setattr(paddle.amp, "auto_cast", auto_cast)
    monkeypatch.setattr(PromptLearner, "loss", lambda *given: seen.append(casting.copy()) or loss(*given))
    assert finetune(quick, save_dir=tmp_path, num_epochs=1, mixed_precision=flag) == 0
    assert seen == [expected] * 4
