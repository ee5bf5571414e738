"""`uie distill`, from a planted teacher that has no schema of its own and finds each `<...>`."""

import random
import shutil

import numpy as np
import pytest

from tests import tiny
from tests.training.runs import arguments, write_lines
from tests.training.test_tagger import write_documents
from uie import UIE
from uie.bulk.records import GoodRecord
from uie.checkpoints.settings import Settings
from uie.cli.main import run_command
from uie.core.document import Document, Span
from uie.core.names import TAGGER_HEADS
from uie.core.schema import Schema
from uie.training.data import Labelled, Teaching, TrainingData
from uie.training.finetune import finetune
from uie.training.options import TrainingOptions
from uie.training.soft_labels import FLOOR, label_line, soft_document, without_doubts
from uie.training.unlabelled import sample_texts


def texts(count, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.choices(tiny.WORDS, k=5)).replace(" ", " <", 1) + "> x" for _ in range(count)]


def marked(text):
    return Document(text, (Span.of(text, text.index("<"), text.index(">") + 1, "thing"),))


@pytest.fixture
def flags(planted, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(texts(150)), encoding="utf-8")
    paths = {"unlabelled": tmp_path / "texts.txt", "save_dir": tmp_path / "run"}
    return paths | {"teacher": planted, "schema": "thing", "num_epochs": 5}


def distill(flags, **more):
    return run_command("distill", arguments(flags | more))


def table(capsys):
    header, *rows = capsys.readouterr().out.split("\n\n")[0].splitlines()
    return header.split(), {name: cells for name, *cells in map(str.split, rows)}


def test_with_only_a_schema_the_student_learns_and_agreement_is_reported(flags, capsys):
    assert distill(flags) == 0
    header, rows = table(capsys)
    assert header[:3] == ["entity", "agreement", "texts/s"]
    assert (rows["teacher"][0], rows["student"][0]) == ("-", "100.0")
    assert all(float(cell.replace(",", "")) > 0 for cell in rows["student"])
    student = flags["save_dir"] / "model_best"
    assert [it["text"] for it in UIE(task_path=student)("met <the good bad cy> x")[0]["thing"]] == ["<the good bad cy>"]
    card = (student / "model_card.md").read_text()
    assert "135 texts model-labelled by" in card
    assert "Dev agreement" in card


def test_gold_is_learnt_from_and_scored_on_and_never_sent_to_the_teacher(flags, encoder, tmp_path, capsys):
    gold = write_documents(tmp_path / "gold.jsonl", map(marked, texts(20)))
    dev = write_documents(tmp_path / "dev.jsonl", map(marked, texts(30)[20:]))
    joint = {"arch": "joint", "model": encoder, "learning_rate": 4e-3, "num_epochs": 10}
    assert distill(flags, train_path=gold, dev_path=dev, **joint) == 0
    header, rows = table(capsys)
    assert header[:2] == ["entity", "F1"]
    assert (rows["teacher"][0], rows["student"][0]) == ("100.0", "100.0")
    assert "120 texts model-labelled" in (card := (tmp_path / "run/model_best/model_card.md").read_text())
    assert "and 20 of gold.jsonl" in card


def test_a_label_that_the_gold_lacks_is_learnt_from_the_teacher_and_not_scored(flags, tmp_path, capsys):
    (tmp_path / "schema.json").write_text('["thing", {"letter": {"$words": ["x"]}}]')
    gold = write_documents(tmp_path / "gold.jsonl", map(marked, texts(200, seed=1)))
    dev = write_documents(tmp_path / "dev.jsonl", map(marked, texts(10, seed=2)))
    assert distill(flags, schema=tmp_path / "schema.json", train_path=gold, dev_path=dev, num_epochs=3) == 0
    assert [cells[0] for cells in table(capsys)[1].values()] == ["100.0", "100.0"]
    (found,) = UIE(task_path=tmp_path / "run/model_best")("met <the good bad cy> x")[0]["letter"]
    assert (found["text"], found["probability"]) == ("x", pytest.approx(1, abs=0.2))
    assert Settings.read(tmp_path / "run/model_best").model_labelled == {("letter",)}


def test_a_rare_label_is_in_both_the_held_out_texts_and_the_rest(flags, tmp_path, capsys):
    lines = [{"text": text} for text in (*texts(2), *(f"a {number}" for number in range(60)))]
    assert distill(flags, unlabelled=write_lines(tmp_path / "texts.jsonl", lines), num_epochs=1) == 0
    assert "on 7 held-out texts" in capsys.readouterr().err


def test_the_teacher_is_never_replaced(flags, planted, tmp_path, capsys):
    teacher = shutil.copytree(planted, tmp_path / "run/model_best")
    assert distill(flags, teacher=teacher, overwrite=True) == 1
    assert "would replace its teacher" in capsys.readouterr().err


def test_a_class_teacher_passes_on_its_second_choice():
    teacher = UIE(task_path=tiny.ROOT / "tests/fixtures/tagger_pointers_v1")
    (extraction,) = teacher.extractions("ann works for acme in oslo", floor=FLOOR)
    soft = soft_document(extraction.text, label_line(extraction, teacher.threshold))
    assert {it.option: it.probability for it in soft.choices} == pytest.approx({"good": 0.53, "bad": 0.47}, abs=0.01)
    assert [it.option for it in without_doubts(soft).choices] == ["good"]


def test_labelling_goes_on_where_it_was_cut_off(flags, monkeypatch, tmp_path, capsys):
    labelled = []

    def counted(extraction, thresholds):
        if len(labelled) == 70:
            labelled.append(None)
            raise KeyboardInterrupt
        labelled.append(extraction.text)
        return label_line(extraction, thresholds)

    monkeypatch.setattr("uie.training.teacher_labels.label_line", counted)
    monkeypatch.setattr("uie.bulk.journal._SECONDS_BETWEEN_SAVES", 0)
    assert distill(flags, num_epochs=1) == 130
    assert distill(flags, schema="other") == 1
    assert "differs in --schema" in capsys.readouterr().err
    assert distill(flags, num_epochs=1) == 0
    assert distill(flags, num_epochs=1, overwrite=True, tagger_head="tags") == 0
    assert sorted(filter(None, labelled)) == sorted(texts(150))


@pytest.mark.parametrize(
    ("lines", "more", "message"),
    [
        ([{"text": "<a>"}] * 50, {}, "has 1 distinct texts"),
        ([{"text": f"a {number}"} for number in range(50)], {}, "The teacher finds nothing in the 50 texts"),
        ([{"text": "<a>"}, {"text": 5}], {}, "line 2: its 'text' is 5, not a text. Or add --skip_invalid"),
        ([{"text": f"<{number}>"} for number in range(50)], {"schema": None}, "Name the labels with --schema"),
    ],
)
def test_unusable_input_is_one_error(flags, tmp_path, capsys, lines, more, message):
    assert distill(flags, unlabelled=write_lines(tmp_path / "texts.jsonl", lines), **more) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run/model_best").exists()


def test_a_wrong_student_is_refused_before_the_labelling(flags, encoder, capsys):
    assert distill(flags, model=encoder) == 1
    assert "--arch tagger cannot start from" in capsys.readouterr().err
    assert not flags["save_dir"].exists()


def test_a_sample_has_no_repeats_and_does_not_depend_on_the_order():
    many = [*texts(300), " ", *(text.upper() for text in texts(5, seed=1))] * 2
    first, second = (
        sample_texts((GoodRecord("", text, {}) for text in order), 100, texts(5, seed=1), skip_invalid=False)
        for order in (many, many[::-1])
    )
    assert first == second
    assert len(set(first)) == 100
    assert set(first) <= set(texts(300))


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("name", ["prompt_v1", "joint_v1"])
def test_soft_labels_without_their_doubts_are_the_teachers_answers(name, threshold):
    teacher = UIE(task_path=tiny.ROOT / "tests/fixtures" / name, position_prob=threshold)
    chance, doubted = random.Random(0), 0
    for extraction in teacher.extractions([" ".join(chance.choices(tiny.WORDS, k=8)) for _ in range(40)], floor=FLOOR):
        soft = soft_document(extraction.text, label_line(extraction, teacher.threshold))
        sure, given = without_doubts(soft), extraction.to_document()
        assert [set(getattr(sure, part)) for part in Document.__slots__] == [
            set(getattr(given, part)) for part in Document.__slots__
        ]
        doubted += soft != sure
    assert doubted


@pytest.mark.parametrize("head", TAGGER_HEADS)
def test_a_student_learns_the_teachers_probabilities_and_not_only_its_answers(head, tmp_path):
    shares = {"ann": 1.0, "bob": 0.7, "cy": 0.25}
    documents = [
        Document(text := f"{before} {name} x", (Span.of(text, 2, 2 + len(name), "person", share),))
        for before in "abcdefghijklmnop"
        for name, share in shares.items()
    ]
    schema = Schema.parse("person")
    dev = Labelled([Document("q ann x", documents[0].entities)])
    data = TrainingData(Labelled(documents), dev, "en", schema, schema, Teaching("teacher", len(documents), True))
    options = TrainingOptions(save_dir=tmp_path, arch="tagger", tagger_head=head, num_epochs=50)
    student = UIE(task_path=finetune(options, lambda _: data), position_prob=0.05)
    found = [result["person"][0]["probability"] for result in student([f"a {name} x" for name in shares])]
    assert np.array(found) == pytest.approx(list(shares.values()), abs=0.15)
