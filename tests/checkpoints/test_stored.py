"""What users stored opens in every later release. These fixtures are never regenerated: a new format adds its own."""

import json
import shutil
import tarfile

import pytest

from tests import tiny
from uie import UIE
from uie.checkpoints.settings import Settings

FIXTURES = tiny.ROOT / "tests" / "fixtures"
STORED = json.loads((FIXTURES / "answers_v1.json").read_bytes())
for more in ("tagger_answers_v1.json", "more_answers_v1.json"):  # to the same texts
    STORED["results"] |= json.loads((FIXTURES / more).read_bytes())
CHECKPOINTS = ["prompt_v1", "joint_v1", "joint_lstm_v1", "tagger_pointers_v1", "tagger_tags_v1"]


def stored(name, tmp_path):
    """The LSTM of a joint model with no parent layers takes megabytes, so its weights repeat and are packed."""
    if name != "joint_lstm_v1":
        return FIXTURES / name
    with tarfile.open(FIXTURES / f"{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / name


@pytest.mark.parametrize("name", STORED["results"])
def test_a_stored_model_gives_its_stored_answers_from_its_own_engine(name, tmp_path, monkeypatch):
    monkeypatch.setenv("UIE_CACHE", str(tmp_path / "cache"))
    found = UIE(task_path=stored(name, tmp_path))(STORED["texts"])
    assert found == tiny.approximately(STORED["results"][name], 1e-4 if name in CHECKPOINTS else 0.02)
    assert found[0]["person"][0]["relations"]["works for"][0]["text"].endswith("acme")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_stored_weights_give_the_same_answers_through_a_new_engine(name, tmp_path):
    folder = shutil.copytree(stored(name, tmp_path), tmp_path / "copy", ignore=shutil.ignore_patterns("engine"))
    assert UIE(task_path=folder)(STORED["texts"]) == tiny.approximately(STORED["results"][name], 1e-4)


def test_a_stored_model_tells_which_labels_nobody_marked():
    assert Settings.read(FIXTURES / "tagger_tags_int8_v1").model_labelled == {("city",)}
    assert Settings.read(FIXTURES / "tagger_tags_v1").model_labelled == set()
