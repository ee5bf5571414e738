"""Graph decoding with weights that a test dictates, over scripted candidates and over a real stored model."""

import itertools
import json
import math
import random
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from tests.evaluation.scripted import Scripted, labelled, write_documents
from uie import UIE, UIEError
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.learnt_graph import LearntGraph
from uie.checkpoints.settings import Settings
from uie.cli.main import main
from uie.core.schema import Schema
from uie.core.windows import Habit
from uie.engine.session import Engine
from uie.prediction.graph_decoding import GraphArchitecture
from uie.prediction.graph_search import best_graph

FIXTURES = tiny.ROOT / "tests" / "fixtures"
STORED = FIXTURES / "learnt_graph_v1"
SCHEMA = [{"person": ["kill", "spouse", {"works for": "in"}, "mood[bad,good]"]}, "company", "city"]
TEXT = "ann met bob of acme and zeta in oslo"
NAMES = {"person": {"ann": 0.99, "bob": 0.95}, "company": {"acme": 0.9, "zeta": 0.9}, "city": {"oslo": 0.9}}
SENTENCE = "ann works for acme in oslo"


def scripted(script, graph, **keywords):
    model = UIE(task_path=FIXTURES / "joint_v1", num_threads=1, **keywords)
    model.architecture = GraphArchitecture(Scripted({TEXT: NAMES | script}), Schema.parse(SCHEMA), graph, model.divider)
    model.set_schema(SCHEMA)
    return model


def links(model, schema=None, text=TEXT):
    (extraction,) = model.extractions(text, schema)
    found = extraction.to_document().relations
    return {f"{link.subject.text} {link.label} {link.object.text}": link.object.probability for link in found}


def with_graph(folder, graph, **settings):
    shutil.copytree(FIXTURES / "joint_v1", folder, dirs_exist_ok=True)
    replace(Settings.read(folder), graph=graph, **settings).write(folder)
    return folder


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = shutil.copytree(FIXTURES / "joint_v1", tmp_path_factory.mktemp("graph") / "model")
    shutil.copy(STORED / "uie.json", folder)
    return folder


def test_with_no_weights_the_answers_are_the_networks():
    script = {("ann", "works for"): {"acme": 0.6, "zeta": 0.4}, ("acme", "in"): {"oslo": 0.7}}
    assert links(scripted(script, LearntGraph())) == pytest.approx({"ann works for acme": 0.6, "acme in oslo": 0.7})


def test_a_role_filled_twice_keeps_its_likelier_answer():
    script = {("ann", "works for"): {"acme": 0.9, "zeta": 0.7}, ("bob", "works for"): {"zeta": 0.7}}
    found = links(scripted(script, LearntGraph({("role twice", "works for"): -2})))
    assert found.keys() == {"ann works for acme", "bob works for zeta"}


def test_a_link_that_shares_an_end_with_a_sure_one_is_lifted_and_then_asked_about():
    script = {("ann", "works for"): {"acme": 0.99}, ("bob", "works for"): {"acme": 0.3, "zeta": 0.3}}
    script["acme", "in"] = {"oslo": 0.9}
    found = links(scripted(script, LearntGraph({("shared object",): 2})))
    assert found.keys() == {"ann works for acme", "bob works for acme", "acme in oslo"}


def test_what_is_forbidden_never_comes_back_however_sure_the_network_is():
    script = {("ann", "kill"): {"bob": 1.0, "oslo": 1.0, "ann": 1.0, "met": 0.9}, ("bob", "kill"): {"ann": 0.99}}
    never = {("object", "kill", "city"), ("itself", "kill"), ("each other", "kill", "kill")}
    for threshold in (None, 0.0):
        found = links(scripted(script, LearntGraph(forbidden=frozenset(never)), position_prob=threshold))
        assert found.keys() == {"ann kill bob", "ann kill met"}


@pytest.mark.parametrize(("there", "back", "holds"), [(0.99, None, True), (0.9, 0.3, True), (0.6, 0.2, False)])
def test_a_symmetric_relation_holds_both_ways_or_not_at_all(there, back, holds):
    script = {("ann", "spouse"): {"bob": there}, ("bob", "spouse"): {"ann": back} if back else {}}
    found = links(scripted(script, LearntGraph(symmetric=frozenset({"spouse"}))))
    assert found.keys() == ({"ann spouse bob", "bob spouse ann"} if holds else set())
    assert len(set(found.values())) <= 1


def test_a_parent_that_the_graph_left_out_is_answered_and_changes_no_other_answer():
    script = {"person": {"ann": 0.99, "bob": 0.3}, ("bob", "mood"): {"bad": 0.8}}
    script |= {(name, "works for"): {"acme": 0.8} for name in ("ann", "bob")}
    graph = LearntGraph({("shared object",): -3, ("link",): math.log(2)})
    lowered = scripted(script, graph, position_prob=0.2)
    assert links(lowered) == pytest.approx({"ann works for acme": 8 / 9, "bob works for acme": 8 / 9})
    assert lowered(TEXT)[0]["person"][1]["relations"]["mood[bad,good]"][0]["text"] == "bad"


def test_a_floor_adds_the_weak_candidates_as_the_network_scored_them():
    model = scripted({("ann", "works for"): {"acme": 0.2, "zeta": 0.06}}, LearntGraph({("link",): math.log(2)}))
    (extraction,) = model.extractions(TEXT, {"person": "works for"}, floor=0.05)
    found = {one.answer.text: one.strength for inquiry in extraction.inquiries() for one in inquiry.candidates}
    assert found == pytest.approx({"ann": 0.99, "bob": 0.95, "acme": 1 / 3, "zeta": 0.06})


@pytest.mark.parametrize("seed", range(15))
def test_fewer_labels_and_a_floor_change_no_answer_and_a_threshold_only_filters(seed):
    chance = random.Random(seed)
    words = TEXT.split()
    script = {
        (subject, label): {word: chance.random() for word in chance.sample(words, 3)}
        for subject, label in itertools.product(words, ("kill", "spouse", "works for", "in"))
    }
    names = ("role twice", "two roles", "shared object", "chain", "each other", "object", "neighbours", "top")
    graph = LearntGraph({(name,): chance.gauss(0, 1) for name in names}, symmetric=frozenset({"spouse"}))
    model = scripted(script, graph)
    whole = links(model)
    assert all(0.5 < probability <= 1 for probability in whole.values())
    for label in ("kill", "spouse", "works for"):
        assert links(model, {"person": label}) == {link: it for link, it in whole.items() if f" {label} " in link}
    assert [extraction.to_result() for extraction in model.extractions(TEXT, floor=0.01)] == model(TEXT)
    raised = links(model.with_thresholds({("person", "kill"): 0.8}))
    assert raised == {link: it for link, it in whole.items() if it > 0.8 or " kill " not in link}


@given(st.data(), st.integers(1, 9))
def test_the_beam_finds_the_best_graph_of_a_few_candidates_and_one_that_no_change_improves_of_more(data, size):
    values = st.integers(-6, 6)
    own, ties = [data.draw(values) for _ in range(size)], [{} for _ in range(size)]
    for one, other in itertools.combinations(range(size), 2):
        ties[one][other] = ties[other][one] = data.draw(values)

    def score(chosen):
        held = [number for number in range(size) if chosen >> number & 1]
        return sum(own[it] for it in held) + sum(ties[one][other] for one, other in itertools.combinations(held, 2))

    found = best_graph(own, ties)
    rivals = range(2**size) if size <= 4 else (found ^ 1 << number for number in range(size))
    assert score(found) >= max(map(score, rivals))


def test_the_beam_gives_up_the_likeliest_candidate_for_two_that_it_excludes():
    assert best_graph([3, 2, 2], [{1: -9, 2: -9}, {0: -9}, {0: -9}]) == 0b110


def test_a_stored_graph_gives_its_stored_answers(stored):
    expected = json.loads((STORED / "answers.json").read_bytes())
    assert UIE(task_path=stored)(expected["texts"]) == tiny.approximately(expected["results"], 1e-4)
    # The script shows every pattern, so this fails if one is renamed or changes its meaning.
    script = {key if isinstance(key, str) else tuple(key): answers for key, answers in expected["script"]}
    model = scripted(script, Settings.read(stored).graph, position_prob=0)
    assert links(model) == pytest.approx(expected["links"])


def test_a_graph_changes_neither_the_fingerprint_nor_local_decoding(stored):
    plain = FIXTURES / "joint_v1"
    assert Checkpoint.open(stored).fingerprint() == Checkpoint.open(plain).fingerprint()
    local = UIE(task_path=stored, decoding="local")(SENTENCE)
    assert local == UIE(task_path=plain)(SENTENCE) != UIE(task_path=stored)(SENTENCE)


@pytest.mark.parametrize(("count", "single_sentences"), [(50, True), (2, True), (2, False)])
def test_each_sentence_that_is_read_alone_is_a_graph_of_its_own(stored, tmp_path, count, single_sentences):
    folder = with_graph(tmp_path, Settings.read(stored).graph, habit=Habit(60, single_sentences))
    model, sentence = UIE(task_path=folder, split_sentence=not single_sentences), f"{SENTENCE}\n"
    (alone,), (joined,) = model(sentence), model(sentence * count)
    for label in ("person", "city"):
        expected = [alone[label][0]["probability"]] * count
        assert [answer["probability"] for answer in joined[label]] == pytest.approx(expected, abs=1e-4)
    assert model(["", " "]) == [{}, {}]


def test_it_runs_the_network_no_more_than_local_decoding(stored, monkeypatch):
    runs, run = [], Engine.run
    monkeypatch.setattr(Engine, "run", lambda self, name, *more: runs.append(name) or run(self, name, *more))
    model = UIE(task_path=stored)
    model(SENTENCE, "person")
    assert "parent" not in runs
    model(SENTENCE)
    assert (runs.count("text"), runs.count("parent")) == (2, 1)


def test_a_rules_answer_is_asked_about(stored, tmp_path):
    (tmp_path / "schema.yaml").write_text("person:\n  $words: [ann]\n  works for:\n")
    (person,) = UIE(tmp_path / "schema.yaml", task_path=stored)(SENTENCE)[0]["person"]
    assert (person["source"], person["relations"]["works for"][0]["text"]) == ("rule", "acme")


def test_the_saved_default_holds_unless_one_is_asked_for_and_saved_thresholds_are_local_decodings(tmp_path):
    graph, no_cities = LearntGraph({("link",): -30}), {("city",): 1.0}
    for is_default, asked, used in [(False, None, "local"), (False, "graph", "graph"), (True, None, "graph")]:
        folder = with_graph(tmp_path, replace(graph, is_default=is_default), thresholds=no_cities)
        model = UIE(task_path=folder, decoding=asked)
        assert model.decoding == used
        assert ("city" in model(SENTENCE)[0]) == (not links(model, text=SENTENCE)) == (used == "graph")


def test_the_commands_take_the_decoding(tmp_path, capsys):
    folder = str(with_graph(tmp_path / "model", LearntGraph({("link",): -30})))
    gold = write_documents(tmp_path / "dev.jsonl", [labelled(SENTENCE, ("person", "ann", "works for", "acme", "firm"))])
    for decoding, right in (("local", 1), ("graph", 0)):
        scores = tmp_path / f"{decoding}.json"
        flags = ["--model_path", folder, "--test_path", str(gold), "--json", str(scores), "--decoding", decoding]
        assert main(["evaluate", *flags]) == 0
        assert json.loads(scores.read_bytes())["relation"]["right"] == right
        capsys.readouterr()
        assert main(["extract", "--model", folder, "--decoding", decoding, "--text", SENTENCE]) == 0
        assert capsys.readouterr().out.count('"works for"') == right


def test_a_model_with_no_graph_and_an_unknown_decoding_are_refused(planted):
    for folder in (planted, FIXTURES / "joint_v1"):
        with pytest.raises(UIEError, match="no learnt graph"):
            UIE(task_path=folder, decoding="graph")
    with pytest.raises(UIEError, match="must be one of graph, local"):
        UIE(task_path=planted, decoding="beam")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade"),
        ({"weights": [{"pattern": ["link"], "weight": math.nan}]}, "damaged"),
        ({"forbidden": 3}, "damaged"),
        ({"forbidden": ["itself"]}, "damaged"),
        ({"symmetric": "knows"}, "damaged"),
        ({"default": "no"}, "damaged"),
    ],
)
def test_a_later_or_damaged_graph_is_refused(change, message, tmp_path):
    settings = json.loads((STORED / "uie.json").read_bytes())
    settings["graph"] |= change
    (tmp_path / "uie.json").write_text(json.dumps(settings))
    with pytest.raises(UIEError, match=message):
        Settings.read(tmp_path)
