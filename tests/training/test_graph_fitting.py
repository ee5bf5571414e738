"""Learning constraints and weights, from scripted candidates and at the end of a real run."""

import random
import shutil
from dataclasses import replace

import pytest

from tests import tiny
from tests.evaluation.scripted import Scripted, labelled
from tests.training.runs import CITIES, COMPANIES, PEOPLE, finetune, write_lines
from uie import UIE
from uie.checkpoints.settings import Settings
from uie.core.schema import Schema
from uie.training.graph_constraints import learn_constraints
from uie.training.graph_fitting import fit_graph

SCHEMA = Schema.parse([{"person": ["works for", "spouse"]}, {"company": "works for"}, "city"])


def family(count):
    facts = [("person", "ann", "works for", "acme", "company"), ("city", "oslo")]
    facts += [("person", "ann", "spouse", "bob", "person"), ("person", "bob", "spouse", "ann", "person")]
    return [labelled("ann bob acme oslo", *facts)] * count


def test_constraints_come_only_from_enough_links_and_one_exception_lifts_them():
    graph = learn_constraints(family(60), SCHEMA)
    assert graph.symmetric == {"spouse"}
    assert {pattern for pattern in graph.forbidden if "works for" in pattern} == {
        ("subject", "works for", "company"),
        ("object", "works for", "person"),
        ("object", "works for", "city"),
        ("itself", "works for"),
        ("each other", "works for", "works for"),
    }
    assert ("each other", "spouse", "spouse") not in graph.forbidden
    few = learn_constraints(family(9), SCHEMA)
    assert not few.forbidden | few.symmetric
    exception = labelled("ann for oslo", ("person", "ann", "works for", "oslo", "city"))
    assert graph.forbidden - learn_constraints([*family(60), exception], SCHEMA).forbidden == {
        ("object", "works for", "city")
    }


def test_a_label_too_rare_to_be_missed_is_not_forbidden():
    documents = [replace(it, entities=tuple(span for span in it.entities if span.label != "city")) for it in family(60)]
    assert ("object", "works for", "city") not in learn_constraints(documents + family(3), SCHEMA).forbidden


@pytest.fixture
def misled(tmp_path, monkeypatch):
    """A model's folder, and a maker of labelled texts on which its network gives a person a second company."""
    script, chance = {}, random.Random(0)
    monkeypatch.setattr("uie.prediction.api.architecture_of", lambda *_: Scripted(script))
    folder = shutil.copytree(tiny.ROOT / "tests" / "fixtures" / "joint_v1", tmp_path / "model")

    def documents(count, errs=True):
        for _ in range(count):
            text = f"ann {' '.join(chance.sample(COMPANIES, 2))} {len(script)}"
            right, wrong = chance.sample(COMPANIES, 2)
            sure = chance.uniform(0.6, 0.99)  # so no threshold tells the two apart
            script[text] = {"person": {"ann": 0.99}, ("ann", "works for"): {right: sure, wrong: errs * (sure - 0.09)}}
            yield labelled(text, ("person", "ann", "works for", right, "company"))

    return folder, lambda *arguments: list(documents(*arguments))


def test_a_pattern_that_helps_is_learnt_and_makes_graph_decoding_the_default(misled):
    folder, documents = misled
    fit = fit_graph(folder, documents(10), documents(120))
    assert fit.local_scores["relation"] == pytest.approx(2 / 3)
    assert fit.graph_scores["relation"] > 0.95
    assert Settings.read(folder).graph == fit.graph
    assert fit.graph.weights["role twice", "works for"] < 0
    new = documents(20)
    found = [result["person"][0]["relations"]["works for"] for result in UIE(task_path=folder)(it.text for it in new)]
    assert [[answer["text"] for answer in own] for own in found] == [[it.relations[0].object.text] for it in new]
    assert fit_graph(folder, documents(10), documents(120)).local_scores == fit.local_scores


@pytest.mark.parametrize("dev", [(20, True), (120, False)], ids=["few texts", "nothing to gain"])
def test_local_decoding_stays_the_default_without_a_gain_that_can_be_trusted(misled, dev):
    folder, documents = misled
    fit_graph(folder, documents(10), documents(*dev))
    assert UIE(task_path=folder).decoding == "local"
    assert UIE(task_path=folder, decoding="graph").decoding == "graph"


def test_labels_that_the_dev_set_is_not_labelled_for_teach_nothing(misled):
    folder, documents = misled
    unlinked = [replace(document, relations=()) for document in documents(120)]
    weights = fit_graph(folder, [], unlinked, scored=Schema.parse("person")).graph.weights
    assert weights
    assert all(pattern[0].startswith("top") for pattern in weights)


def test_a_schema_with_no_links_and_a_prompt_model_get_no_graph(misled, planted):
    folder, documents = misled
    replace(Settings.read(folder), schema=Schema.parse([{"person": "mood[bad,good]"}, "city"])).write(folder)
    for model in (folder, planted):
        before = (model / "uie.json").read_bytes()
        assert fit_graph(model, documents(5), documents(5)) is None
        assert (model / "uie.json").read_bytes() == before


def oneie_rows(count, seed):
    """Such as `the good met acme in oslo`, with an event, a relation, and each mention's type."""
    chance = random.Random(seed)
    people = [*(([name], "NAM") for name in PEOPLE), (["the", "good"], "NOM"), (["i"], "PRO"), (["u"], "PRO")]
    for number in range(count):
        person, kind = chance.choice(people)
        before = chance.choices("nopqrst", k=chance.randint(0, 2))
        tokens = [*before, *person, "met", chance.choice(COMPANIES), "in", chance.choice(CITIES)]
        met = len(before) + len(person)
        mentions = [("PER", kind, len(before), met), ("ORG", "NAM", met + 1, met + 2), ("GPE", "NAM", met + 3, met + 4)]
        ends = [{"entity_id": "ORG", "role": "Arg-1"}, {"entity_id": "GPE", "role": "Arg-2"}]
        trigger, roles = {"text": "met", "start": met, "end": met + 1}, [{"entity_id": "PER", "role": "Entity"}]
        yield {
            "doc_id": str(number),
            "tokens": tokens,
            "entity_mentions": [
                {"id": label, "entity_type": label, "mention_type": kind, "start": start, "end": end}
                for label, kind, start, end in mentions
            ],
            "relation_mentions": [{"id": "R", "relation_type": "PHYS", "arguments": ends}],
            "event_mentions": [{"id": "E", "event_type": "Meet", "trigger": trigger, "arguments": roles}],
        }


def test_fine_tuning_on_oneies_lines_learns_mention_types_and_a_graph(encoder, tmp_path, capsys):
    flags = {
        "train_path": write_lines(tmp_path / "train.json", oneie_rows(80, seed=0)),
        "dev_path": write_lines(tmp_path / "dev.json", oneie_rows(10, seed=1)),
    }
    assert finetune(flags, model=encoder, arch="joint", save_dir=tmp_path, num_epochs=20, learning_rate=4e-3) == 0
    assert "The default is local" in capsys.readouterr().err
    model = UIE(task_path=tmp_path / "model_best", decoding="graph")
    assert ("object", "PHYS", "PER") in model.architecture.graph.forbidden
    for person, kind in (("dee", "name"), ("the good", "nominal"), ("u", "pronoun")):
        (extraction,) = model.extractions(f"q r {person} met zeta in rome")
        found = extraction.to_document()
        assert {(it.subject.text, it.option) for it in found.choices} == {
            (person, kind),
            ("zeta", "name"),
            ("rome", "name"),
        }
        assert {(it.subject.text, it.label, it.object.text) for it in found.relations} == {
            ("zeta", "PHYS", "rome"),
            ("met", "Entity", person),
        }
