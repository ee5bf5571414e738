"""Taggers with each kind of head, trained by `finetune.py` on made-up sentences and then asked about new ones."""

import gzip
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest

from doccano_tools.formats.document_file import document_lines
from tests import tiny
from tests.prediction.test_joint import FIRST, MOOD, assert_each_of_sixty_people_has_the_next_company, made_up, words
from tests.training.runs import finetune, weights, write_data
from uie import UIE, UIEError
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.tagger_config import WORD_TABLE
from uie.cli.main import main
from uie.core.document import Document, Relation, Span
from uie.core.names import TAGGER_HEADS

SCHEMA = [{"person": [{"works for": "in"}, MOOD]}, "company", FIRST]
TEXT = "rome the ann for acme city , the ann for zeta , the bob ,"


def write_documents(path, documents):
    path.write_text("".join(document_lines(documents)), encoding="utf-8")
    return path


def unnested(document):
    return replace(document, entities=tuple(span for span in document.entities if " " not in span.text))


@pytest.fixture(scope="module", params=TAGGER_HEADS)
def flags(request, tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("tagger"), random.Random(0)
    flags = {
        f"{part}_path": write_documents(folder / f"{part}.jsonl", [unnested(made_up(chance)) for _ in range(count)])
        for part, count in (("train", 200), ("dev", 20))
    }
    flags |= {"arch": "tagger", "schema": SCHEMA, "save_dir": folder, "num_epochs": 12, "max_seq_len": 32}
    assert finetune(flags, tagger_head=request.param) == 0
    return flags


@pytest.fixture(scope="module")
def folder(flags):
    return flags["save_dir"] / "model_best"


@pytest.fixture(scope="module")
def ie(folder):
    return UIE(task_path=folder, num_threads=1, position_prob=0.5)


@pytest.fixture
def brief(tmp_path):
    """The flags of a run of a few steps."""
    return write_data(tmp_path) | {"arch": "tagger", "num_epochs": 2, "batch_size": 4, "save_dir": tmp_path / "run"}


def test_entities_relations_and_classes_are_answered_together(ie):
    found = words(ie(TEXT)[0])
    assert found["person"][1:] == [("ann", {"works for": ["zeta"], MOOD: ["good"]}), ("bob", {MOOD: ["bad"]})]
    assert (found["company"], found[FIRST]) == (["acme", "zeta"], ["rome"])


def test_padding_and_fewer_labels_change_no_answer(ie):
    chance = random.Random(1)
    texts = [made_up(chance).text for _ in range(12)] + [" ".join(chance.choices(tiny.WORDS, k=n)) for n in range(12)]
    whole = ie(texts)
    assert [ie(text)[0] for text in texts] == tiny.approximately(whole, 1e-4)
    assert ie(texts, "company") == [{label: it[label] for label in it.keys() & {"company"}} for it in whole]
    doubting = ie.extractions(texts, floor=0.01)
    assert [extraction.to_result() for extraction in doubting] == tiny.approximately(whole, 1e-6)


@pytest.mark.parametrize("split_sentence", [False, True])
def test_a_long_text_is_windowed(folder, split_sentence):
    text = "oslo the ann for acme , the the bob for zeta ,\n" * 30
    ie = UIE(task_path=folder, max_seq_len=32, split_sentence=split_sentence)
    assert_each_of_sixty_people_has_the_next_company(ie, text)


def test_a_rules_answer_is_a_parent(ie, tmp_path):
    (tmp_path / "schema.json").write_text('{"person": {"$words": ["ann"], "works for": null}}')
    people = ie("oslo the bob , the ann for zeta ,", tmp_path / "schema.json")[0]["person"]
    assert [(it["source"], it["relations"]["works for"][0]["text"]) for it in people] == [("rule", "zeta")]


@pytest.mark.parametrize("precision", ["int8", "fp16"])
def test_a_smaller_export_gives_the_same_answers(ie, folder, tmp_path, precision):
    assert main(["export", "--model_path", str(folder), "--output", str(tmp_path), "--precision", precision]) == 0
    text = "oslo the bob for zeta , the ann ,"
    assert UIE(task_path=tmp_path, position_prob=0.5)(text) == tiny.approximately(ie(text), 0.05)


def test_training_on_with_another_schema_keeps_what_the_shared_labels_learnt(flags, folder, tmp_path):
    more = {"model": folder, "save_dir": tmp_path, "num_epochs": 1, "learning_rate": 1e-9}
    assert finetune(flags, **more, schema=["place", "company", {"person": ["lives in", "works for"]}]) == 0
    found = UIE(task_path=tmp_path / "model_best")("oslo the bob for zeta ,", ["company", {"person": "works for"}])
    assert words(found[0]) == {"company": ["zeta"], "person": [("bob", {"works for": ["zeta"]})]}


def test_a_folder_without_its_settings_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("uie.json"))
    with pytest.raises(UIEError, match=r"uie\.json is missing"):
        UIE("person", task_path=copy)


def test_a_resumed_run_equals_an_unbroken_one(brief, break_at, tmp_path):
    brief |= {"seed": 2**40}  # more than gensim takes
    assert finetune(brief, save_dir=tmp_path / "whole") == 0
    break_at(5, KeyboardInterrupt())
    assert finetune(brief) == 130
    assert finetune(brief, resume=True) == 0
    assert np.array_equal(weights(tmp_path / "run/model_best"), weights(tmp_path / "whole/model_best"))


def test_the_gold_that_tags_cannot_hold_is_reported(brief, tmp_path, capsys):
    text = "ann of acme in oslo city"
    ann, acme, oslo, longer = (Span.of(text, *it) for it in [(0, 3, "a"), (7, 11, "b"), (15, 19, "c"), (15, 24, "c")])
    links = Relation(ann, "works for", acme), Relation(ann, "lives in", longer)
    path = write_documents(tmp_path / "overlaps.jsonl", [Document(text, (ann, acme, oslo, longer), links)])
    assert finetune(brief, train_path=path, dev_path=path, tagger_head="tags") == 0
    said = capsys.readouterr().err
    assert "cannot hold 1 of the 4 training entities (25.0%)" in said
    assert "cannot hold 1 of the 2 training relations (50.0%)" in said


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "vectors.vec.gz"])
def test_word_vectors_come_from_a_word2vec_file(brief, tmp_path, name):
    known = ["Unseen", "ann", "ANN", "new_york", "bob", "works", "for", "in", "acme", "zeta", "oslo", "rome", *"nopqr"]
    table = np.random.default_rng(0).normal(size=(len(known), 8)).astype("f")
    table[0] = table[1]
    rows = [row.tobytes() if ".bin" in name else " ".join(map(str, row)).encode() for row in table]
    content = b"%d 8\n" % len(known) + b"".join(b"%s %s\n" % (a.encode(), b) for a, b in zip(known, rows, strict=True))
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert finetune(brief, word_vectors=tmp_path / name, learning_rate=1e-9) == 0
    model = Checkpoint.open(tmp_path / "run/model_best").load()
    unseen, ann, bob = model.weights[WORD_TABLE][[model.vocabulary.ids[word] for word in ("unseen", "ann", "bob")]]
    assert unseen.shape == (8,)
    assert unseen == pytest.approx(ann, abs=1e-5)
    assert unseen != pytest.approx(bob, abs=0.1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "Cannot read"),
        ("3 2\nann 1 2\n", "Cannot read"),
        ("1 2\nann nan 2\n", "not finite"),
        ("2 2\n北 1 2\n京 2 1\n", "a vector for only 0% of the training texts' tokens"),
    ],
)
def test_unusable_word_vectors_are_refused(brief, refusal, tmp_path, content, message):
    (tmp_path / "vectors.txt").write_text(content, encoding="utf-8")
    assert message in refusal(brief, word_vectors=tmp_path / "vectors.txt")


def test_a_tagger_and_a_transformer_do_not_start_from_each_other(brief, refusal, encoder, folder):
    assert "--arch tagger cannot start from" in refusal(brief, model=encoder)
    assert "--arch joint cannot start from" in refusal(brief, model=folder, arch="joint")
    assert "--word_vectors is x, but must be given with --arch tagger" in refusal(brief, arch="joint", word_vectors="x")
