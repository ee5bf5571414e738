"""One tiny joint model learns every kind of task from made-up sentences, and is then asked about new ones."""

import itertools
import json
import random

import numpy as np
import pytest

from tests import tiny
from uie import UIE, UIEError
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.settings import Settings
from uie.cli.main import main
from uie.core.document import Choice, Document, Relation, Span
from uie.core.schema import Schema
from uie.engine.session import Engine
from uie.models.optimizer import Optimizer
from uie.models.runtime import seed_everything
from uie.prediction.interface import Question
from uie.training.joint import JointLearner
from uie.training.recipe import rate_factor
from uie.training.snapshots import complete_snapshot, take_snapshot

MOOD, TOPICS, FIRST = "mood[good,bad]", "topics[acme,zeta]", "has[oslo,rome]"
SCHEMA = [{"person": [{"works for": "in"}, MOOD]}, "company", TOPICS, FIRST]


def made_up(chance):
    """Such as `oslo ann for acme city , bob ,`. The company `acme` is nested in the company `acme city`."""
    text, entities, relations, choices = "", [], [], []
    city = chance.choice(["oslo", "rome"])

    def write(word, label=None):
        nonlocal text
        text += f"{word} "
        if label:
            entities.append(Span.of(text, len(text) - len(word) - 1, len(text) - 1, label))
            return entities[-1]
        return None

    write(city)
    for _ in range(chance.randint(1, 3)):
        for _ in range(chance.randint(0, 2)):
            write("the")
        person = write(chance.choice(["ann", "bob"]), "person")
        choices.append(Choice("good" if person.text == "ann" else "bad", person))
        if chance.random() < 0.7:
            write("for")
            company = write(chance.choice(["acme", "zeta"]), "company")
            relations.append(Relation(person, "works for", company))
            choices.append(Choice(company.text))
            if chance.random() < 0.5:
                relations.append(Relation(company, "in", write("city", "place")))
                entities.append(Span.of(text, company.start, len(text) - 1, "company"))
        write(",")
    return Document(text, tuple(entities), tuple(relations), (*choices, Choice(city)))


def train(start, folder, schema=SCHEMA, parent_layers=1, steps=300):
    chance, random_state = random.Random(0), np.random.default_rng(0)
    seed_everything(0)
    settings = Settings("joint", "en", Schema.parse(schema), max_seq_len=32)
    documents = [made_up(chance) for _ in range(200)]
    learner = JointLearner(Checkpoint.open(start).load(), settings, documents, parent_layers)
    optimizer = Optimizer([(learner.network.parameters(), 4e-3)])
    for step in range(steps):
        learner.loss(random_state.choice(len(documents), 8), random_state).backward()
        optimizer.step(rate_factor(step, steps))
    complete_snapshot(folder, take_snapshot(folder, learner))  # which checks the engine against the network
    return folder


@pytest.fixture(scope="module", params=[0, 1], ids=["lstm", "top layer"])
def folder(request, encoder, tmp_path_factory):
    return train(encoder, tmp_path_factory.mktemp("joint") / "model", parent_layers=request.param)


@pytest.fixture(scope="module")
def ie(folder):
    return UIE(task_path=folder, num_threads=1)


def words(result):
    return {
        label: [(it["text"], words(it["relations"])) if "relations" in it else it["text"] for it in answers]
        for label, answers in result.items()
    }


def test_all_the_tasks_are_answered_together_and_each_mention_has_its_own_arguments(ie):
    found = words(ie("rome the ann for acme city , the ann for zeta , the bob ,")[0])
    assert sorted(found.pop(TOPICS)) == ["acme", "zeta"]
    assert found == {
        "person": [
            ("ann", {"works for": [("acme", {"in": ["city"]})], MOOD: ["good"]}),
            ("ann", {"works for": ["zeta"], MOOD: ["good"]}),
            ("bob", {MOOD: ["bad"]}),
        ],
        "company": ["acme", "acme city", "zeta"],
        FIRST: ["rome"],
    }


def test_a_false_subject_gets_no_objects(ie):
    text = "oslo the ann for acme ,"
    reading, person = ie.architecture.read([text]), ie.schema.roots[0]
    reading.answer([Question(0, (person,), None)], 0.5)
    parents = [Span.of(text, 9, 12, "person"), Span.of(text, 0, 4, "person"), Span.of(text, 17, 21, "person")]
    found = reading.answer([Question(0, (person, person.children[0]), parent) for parent in parents], 0.5)
    assert [[candidate.answer.text for candidate in candidates] for candidates in found] == [["acme"], [], []]


def test_fewer_labels_and_other_batches_change_no_answer(ie):
    chance = random.Random(1)
    texts = [made_up(chance).text for _ in range(12)] + [" ".join(chance.choices(tiny.WORDS, k=12)) for _ in range(12)]
    whole = ie([*texts, ""])
    assert whole.pop() == {}
    assert [ie(text)[0] for text in texts] == tiny.approximately(whole, 1e-5)
    assert ie(texts, "company") == [{label: it[label] for label in it.keys() & {"company"}} for it in whole]
    only_zeta = [[answer for answer in result.get(TOPICS, []) if answer["text"] == "zeta"] for result in whole]
    assert [result.get("topics[zeta]", []) for result in ie(texts, "topics[zeta]")] == only_zeta


def test_the_text_is_read_once_and_each_parent_once(ie, monkeypatch):
    rows, run = [], Engine.run

    def counted(engine, graph, packing, inputs):
        rows.extend([graph] * len(packing.lengths) if packing else [])
        return run(engine, graph, packing, inputs)

    monkeypatch.setattr(Engine, "run", counted)
    ie("oslo the ann for acme , the bob ,")
    assert rows == ["text", "parent", "parent", "parent"]


def assert_each_of_sixty_people_has_the_next_company(ie, text):
    people = ie(text, {"person": "works for"})[0]["person"]
    assert [text[person["start"] : person["end"]] for person in people] == ["ann", "bob"] * 30
    best = [max(person["relations"]["works for"], key=lambda it: it["probability"]) for person in people]
    assert [it["start"] - person["start"] for it, person in zip(best, people, strict=True)] == [len("ann for ")] * 60


@pytest.mark.parametrize("split_sentence", [False, True])
def test_a_long_text_is_windowed(folder, split_sentence):
    text = "oslo the ann for acme , the bob for zeta ,\n" * 30
    ie = UIE(task_path=folder, max_seq_len=20, split_sentence=split_sentence)
    assert_each_of_sixty_people_has_the_next_company(ie, text)


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("persn", r"Did you mean 'person'\? There it knows: person, company, topics\[acme,zeta\], has\[oslo,rome\]"),
        ({"company": "works for"}, "'works for' under 'company', but as a child, .* There it knows: nothing"),
        ("works for", r"'works for' alone, but as a child, as in {'person': \['works for'\]}"),
        ("topics[acme,dee]", "option 'dee' of 'topics'. It knows: acme, zeta"),
        ("person[good]", "not trained on 'person\\[good\\]'"),
    ],
)
def test_a_label_that_was_not_trained_is_an_error_that_lists_the_known_ones(ie, schema, message):
    with pytest.raises(UIEError, match=message):
        ie("ann", schema)


@pytest.mark.parametrize("precision", ["int8", "fp16"])
def test_a_smaller_export_gives_the_same_answers(ie, folder, tmp_path, precision):
    assert main(["export", "--model_path", str(folder), "--output", str(tmp_path), "--precision", precision]) == 0
    text = "oslo the bob for zeta city , the ann ,"
    assert UIE(task_path=tmp_path)(text) == tiny.approximately(ie(text), 0.05)


def test_training_on_with_another_schema_keeps_what_the_shared_labels_learnt(ie, folder, tmp_path):
    schema = ["place", "company", {"person": [MOOD, "lives in", "works for"]}]
    moved = UIE(task_path=train(folder, tmp_path / "model", schema, parent_layers=None, steps=0))
    text, shared = "oslo the bob for zeta city , the ann ,", ["company", {"person": ["works for", MOOD]}]
    assert moved(text, shared) == tiny.approximately(ie(text, shared), 1e-5)


def test_a_schema_edited_after_training_is_refused(folder, tmp_path):
    for path in folder.iterdir():
        (tmp_path / path.name).symlink_to(path)
    settings = json.loads((folder / "uie.json").read_bytes())
    (tmp_path / "uie.json").unlink()
    (tmp_path / "uie.json").write_text(json.dumps(settings | {"schema": ["company"]}))
    with pytest.raises(UIEError, match="has the shape"):
        UIE(task_path=tmp_path)


def test_a_raised_threshold_applies_to_a_classs_own_probability(ie, folder):
    texts = [" ".join(words) for words in itertools.permutations(["oslo", "rome", "the", "ann"], 3)]
    chances = sorted(result[FIRST][0]["probability"] for result in ie(texts, FIRST))
    threshold = (chances[0] + chances[-1]) / 2
    kept = UIE(FIRST, task_path=folder, position_prob=threshold)(texts)
    assert 0 < sum(map(bool, kept)) == sum(chance > threshold for chance in chances) < len(texts)


def test_reach_is_refused(folder):
    with pytest.raises(UIEError, match="raise max_seq_len"):
        UIE(task_path=folder, reach=1000)
