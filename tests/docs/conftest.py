import shutil

import pytest
from huggingface_hub import constants

from tests.docs import scratch


@pytest.fixture(scope="session")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    scratch.furnish(folder / "work")
    scratch.cache_uie_base(folder / "cache")
    return folder


@pytest.fixture
def at_work(furnished, tmp_path, monkeypatch):
    """In a fresh copy of the scratch folder. Only a tiny uie-base is cached, and nothing may be downloaded."""
    monkeypatch.chdir(shutil.copytree(furnished / "work", tmp_path / "work"))
    monkeypatch.setenv("UIE_CACHE", str(furnished / "cache"))
    for name, value in {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setattr(constants, name, value)
