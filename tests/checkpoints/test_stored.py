"""What users stored opens in every later release. These fixtures are never regenerated: a new format adds its own."""

import json
import shutil

import pytest

from tests import tiny
from uie import UIE

FIXTURES = tiny.ROOT / "tests" / "fixtures"
STORED = json.loads((FIXTURES / "answers_v1.json").read_bytes())
STORED["results"] |= json.loads((FIXTURES / "tagger_answers_v1.json").read_bytes())  # to the same texts


@pytest.mark.parametrize("name", STORED["results"])
def test_a_stored_model_gives_its_stored_answers_from_its_own_engine(name, tmp_path, monkeypatch):
    monkeypatch.setenv("UIE_CACHE", str(tmp_path / "cache"))
    found = UIE(task_path=FIXTURES / name)(STORED["texts"])
    assert found == tiny.approximately(STORED["results"][name], 0.02 if "int8" in name else 1e-4)
    assert found[0]["person"][0]["relations"]["works for"][0]["text"] == "acme"
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("name", ["prompt_v1", "joint_v1", "tagger_pointers_v1", "tagger_tags_v1"])
def test_stored_weights_give_the_same_answers_through_a_new_engine(name, tmp_path):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name, ignore=shutil.ignore_patterns("engine"))
    assert UIE(task_path=folder)(STORED["texts"]) == tiny.approximately(STORED["results"][name], 1e-4)
