"""A model's files, damaged or edited by hand, give the right answers or one clear error."""

import json
import pickle
import random
import shutil
import struct
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from tests import tiny
from uie import UIE, UIEError
from uie.checkpoints.weights import read_weights

FIXTURES = tiny.ROOT / "tests" / "fixtures"
TEXT = "Ann works for acme in oslo"
TENSORS = {"a": np.arange(6, dtype="f").reshape(2, 3), "b": np.arange(6, dtype=">f2").reshape(2, 3).T}


def answers(folder):
    return UIE(task_path=folder, num_threads=1)(TEXT)


def copy(name, tmp_path):
    return shutil.copytree(FIXTURES / name, tmp_path / name)


@pytest.mark.parametrize(
    ("file", "changes", "cause"),
    [
        ("joint_v1/config.json", {"num_hidden_layers": 10**7}, "num_hidden_layers is 10000000"),
        ("joint_v1/config.json", {"num_attention_heads": True}, "num_attention_heads is True"),
        ("joint_v1/config.json", {"pad_token_id": 178}, "pad_token_id is 178"),
        ("joint_v1/config.json", {"use_task_id": True, "task_type_vocab_size": 3, "task_id": 3}, "task_id is 3"),
        ("joint_v1/config.json", {"use_task_id": "false"}, "must be true or false"),
        ("joint_v1/config.json", {"type_vocab_size": 1}, "type_vocab_size of 1"),
        ("joint_v1/config.json", {"max_position_embeddings": 2}, "max_position_embeddings is 2"),
        ("joint_v1/tokenizer_config.json", {"do_lower_case": "false"}, "must be true or false"),
        ("joint_v1/uie.json", {"max_seq_len": 0}, "max_seq_len is 0"),
        ("joint_v1/uie.json", {"max_seq_len": float("inf")}, "max_seq_len is inf"),
        ("joint_v1/uie.json", {"parent_layers": -1}, "parent_layers is -1"),
        ("joint_v1/uie.json", {"thresholds": [{"path": ["city"], "threshold": 50}]}, "from 0 to 1"),
        ("joint_v1/uie.json", {"thresholds": [{"path": "city", "threshold": 0.9}]}, "a list of strings"),
        ("joint_v1/uie.json", {"multi_label": "mood"}, "a list of strings"),
        ("joint_v1/uie.json", {"habit": {"tokens": 8}}, "it lacks 'single_sentences'"),
        ("joint_v1/uie.json", {"schema": ["city"]}, "has the shape"),
        ("tagger_tags_v1/config.json", {"width": 0}, "width is 0"),
        ("tagger_tags_int8_v1/uie.json", {"schema": ["city"]}, "does not fit the engine"),
        ("tagger_tags_int8_v1/engine/engine.json", {"files": 3}, "a list of strings"),
        ("tagger_tags_int8_v1/engine/engine.json", {"precision": "int4"}, "precision is 'int4'"),
        ("tagger_tags_int8_v1/engine/engine.json", {"format": 2}, "Upgrade"),
        ("joint_int8_v1/uie.json", {"architecture": "prompt"}, "do not fit each other"),
    ],
)
def test_a_wrong_value_is_named(tmp_path, file, changes, cause):
    folder, path = copy(file.partition("/")[0], tmp_path), tmp_path / file
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))
    with pytest.raises(UIEError, match=cause):
        answers(folder)


def test_an_export_that_lost_a_file_says_so(tmp_path):
    folder = copy("joint_int8_v1", tmp_path)
    (folder / "engine/tensors.bin").unlink()
    with pytest.raises(UIEError, match="Copy the whole folder"):
        answers(folder)


def test_a_vocabulary_saved_on_windows_is_the_same_and_a_shifted_one_is_refused(tmp_path):
    folder = copy("joint_v1", tmp_path)
    expected, content = answers(folder), (folder / "vocab.txt").read_bytes()
    (folder / "vocab.txt").write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n \r\n")
    assert answers(folder) == expected
    (folder / "vocab.txt").write_bytes(b"\n" + content.removesuffix(b"##9\n"))
    with pytest.raises(UIEError, match="blank lines"):
        answers(folder)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_arrays_are_read_in_any_protocol_order_and_byte_order(tmp_path, protocol):
    (tmp_path / "weights.pdparams").write_bytes(pickle.dumps(TENSORS, protocol))
    found = read_weights(tmp_path / "weights.pdparams")
    assert {name: it.tolist() for name, it in found.items()} == {name: it.tolist() for name, it in TENSORS.items()}


@pytest.mark.parametrize(
    "content",
    [
        pickle.NONE + pickle.LONG_BINPUT + struct.pack("<I", 10**7) + pickle.STOP,
        pickle.dumps({1: TENSORS["a"]}),
        pickle.dumps({"a": np.array([None])}),
        b"version https://git-lfs.github.com/spec/v1\n",
    ],
)
def test_a_pickle_that_is_not_weights_is_refused_in_little_memory(tmp_path, content):
    (tmp_path / "weights.pdparams").write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(UIEError, match="Cannot read the weights"):
            read_weights(tmp_path / "weights.pdparams")
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("source", ["paddle", "zip.bin", "stream.bin"])
def test_cut_weights_are_refused_and_changed_ones_raise_nothing_else(tmp_path, source):
    path, content = tmp_path / "model_state.pdparams", pickle.dumps(TENSORS, 4)
    if source != "paddle":
        path, content = tmp_path / "pytorch_model.bin", (FIXTURES / "pytorch" / source).read_bytes()
    chance = random.Random(0)
    for place in chance.sample(range(len(content)), 150):
        path.write_bytes(content[:place])
        with pytest.raises(UIEError):
            read_weights(path)
        path.write_bytes(content[:place] + chance.randbytes(1) + content[place + 1 :])
        with suppress(UIEError):
            read_weights(path)
