import os
import runpy
import sys

import pytest

from uie.core.errors import UIEError
from uie.models import runtime
from uie.models.runtime import paddle, paddlenlp, select_device


def test_a_missing_paddle_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "paddle", None)
    with pytest.raises(UIEError, match=r'pip install "\.\[cpu\]" in a clone.*paddle is not installed'):
        runpy.run_path(runtime.__file__)


def test_the_users_thread_count_is_kept(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "77")
    runpy.run_path(runtime.__file__)
    assert os.environ["OMP_NUM_THREADS"] == "77"


def test_the_usage_request_is_off():
    assert paddlenlp.taskflow.utils.DOWNLOAD_CHECK
    assert paddlenlp.utils.downloader.DOWNLOAD_CHECK


def test_without_a_gpu_only_the_cpu_can_be_selected(monkeypatch):
    monkeypatch.setattr(paddle, "is_compiled_with_cuda", lambda: False)
    assert select_device(None) == "cpu"
    with pytest.raises(UIEError, match="no GPU support"):
        select_device("gpu")
    with pytest.raises(UIEError, match="not 'cuda'"):
        select_device("cuda")
