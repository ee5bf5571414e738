import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from uie import UIE, UIEError
from uie.checkpoints.settings import Settings
from uie.cli.main import main
from uie.core.rules import Rule
from uie.core.schema import Schema
from uie.engine.joint import head_shapes
from uie.prediction import matching


@pytest.fixture
def file(tmp_path):
    def file(written):
        (tmp_path / "schema.yaml").write_text(written, encoding="utf-8")
        return tmp_path / "schema.yaml"

    return file


@pytest.fixture(scope="module")
def ie(planted):
    return UIE(task_path=planted)


@pytest.fixture(scope="module")
def joint(tmp_path_factory):
    """Random heads, which give many arbitrary answers."""
    folder = tmp_path_factory.mktemp("joint")
    model = tiny.random_model(folder, heads=False, spread=0.1)
    settings = Settings("joint", "en", Schema.parse([{"person": ["city", "mood[good,bad]"]}, "company"]), 32)
    settings = replace(settings, parent_layers=1)
    random = np.random.default_rng(0)
    for name, size in head_shapes(model.config, settings).items():
        model.weights[name] = random.normal(0, 0.2, size).astype(np.float32)
    replace(model, settings=settings).write(folder)
    return UIE(task_path=folder, position_prob=0.3)


def words(found):
    return [answer["text"] for answer in found]


def matched(text, *listed, **more):
    return [span.text for span in matching.find(Rule(words="\n".join(listed), **more), "a", text)]


def test_rule_answers_are_marked_and_are_parents_of_model_questions(planted, file):
    schema = file("order:\n  $patterns: 'no (?P<answer>\\d+)'\n  item:\nname:")
    [result] = UIE(schema, task_path=planted)("😀 no 12 <ann>")
    [name] = result["name"]
    assert name.keys() == {"text", "start", "end", "probability"}
    relations = tiny.approximately({"item": [name]}, 0.05)
    assert result["order"] == [
        {"text": "12", "start": 5, "end": 7, "probability": 1.0, "source": "rule", "relations": relations}
    ]


def test_with_both_the_model_adds_what_no_rule_found(ie, file):
    text = "<ann> <bob> cy"
    assert words(ie(text, file("a: {$words: [ann, cy]}"))[0]["a"]) == ["ann", "cy"]
    assert words(ie(text, file("a: {$words: [ann, cy], $model: yes}"))[0]["a"]) == ["ann", "<bob>", "cy"]
    assert words(ie(text, file("a: {$words: [ann, cy], $model: yes, $threshold: 1}"))[0]["a"]) == ["ann", "cy"]


def test_a_threshold_in_the_file_wins_over_a_saved_one(ie, file):
    strict = ie.with_thresholds({("a",): 1.0, ("b",): 1.0})
    assert list(strict("<ann>", file("a: {$threshold: 0.5}\nb:\nc: {$threshold: 1}\nd:"))[0]) == ["a", "d"]


@pytest.mark.parametrize(
    ("reach", "expected"), [("", [["1", "7"], ["22"]]), (0, [["7"], []]), (30, [["1", "7", "22"]] * 2)]
)
def test_a_rule_child_is_looked_for_near_its_parent(ie, file, reach, expected):
    schema = file(f"a:\n  b:\n    $patterns: '\\d+'\n    {'' if reach == '' else f'$reach: {reach}'}")
    [result] = ie("1 <ann 7> left. Then <bob> had 22", schema)
    assert [words(parent.get("relations", {}).get("b", [])) for parent in result["a"]] == expected


def test_a_word_is_found_right_after_an_emoji():
    assert [it.text for it in matching.find(Rule(words="Ann"), "a", "❤\ufe0fAnn 1\ufe0f\u20e3Ann")] == ["Ann"] * 2


def test_words_match_whole_in_spaced_scripts_and_anywhere_in_chinese():
    assert matched("Romeo, Rome's Rome2 xRome Rome\u0301 在Rome市", "Rome") == ["Rome", "Rome"]
    assert matched("去北京大学生活，北京", "北京", "北京大学", "大学生") == ["北京大学", "北京"]
    assert matched("New Yorker, New\nYork City", "New York", "New", "York City x") == ["New", "New\nYork"]
    assert matched("İİ ROME cafe\u0301 \ud800", "rome", "Café", ignore_case=True) == ["ROME", "cafe\u0301"]
    assert matched("ab 12", "ab", patterns=(r"b \d+", "x*")) == ["b 12"]


@given(st.lists(st.text("ab北京😀", min_size=1, max_size=3), min_size=1), st.text("ab 北京😀İ", max_size=30))
def test_words_are_found_as_a_plain_search_finds_them(listed, text):
    def is_edge(place):
        return not (place and re.fullmatch("[abİ]{2}", text[place - 1 : place + 1]))

    expected = []
    for length in (3, 2, 1):
        for start, end in zip(range(len(text)), range(length, len(text) + 1), strict=False):
            is_free = all(end <= first or last <= start for first, last in expected)
            if text[start:end] in listed and is_edge(start) and is_edge(end) and is_free:
                expected.append((start, end))
    spans = matching.find(Rule(words="\n".join(listed), ignore_case=True), "a", text)
    assert [(span.start, span.end) for span in spans] == sorted(expected)


@pytest.mark.parametrize("text", ["a" * 60 + "!", ("a" * 16 + "! b ") * 5000], ids=["once", "at each of many matches"])
def test_a_runaway_pattern_is_stopped_and_named(ie, file, monkeypatch, text):
    monkeypatch.setattr(matching, "SECONDS", 0.1)
    with pytest.raises(UIEError, match="rule for 'code' passed its limit"):
        ie(text, file("code: {$patterns: '(a|aa|a)+$|b'}"))


def test_a_joint_model_answers_about_a_rule_parent_as_about_its_own(joint, file):
    text = "ann works for acme in oslo , bob lives in rome . " * 8  # several windows
    own = [parent for parent in joint(text)[0]["person"] if "relations" in parent][-1]
    pattern = f"(?<=^.{{{own['start']}}}).{{{len(own['text'])}}}"
    schema = file(f"person:\n  $patterns: '{pattern}'\n  city:\n  mood[good,bad]:\nnew: {{$words: zeta}}")
    other, result = joint(["zeta", text], schema)
    assert words(other["new"]) == ["zeta"]
    assert result == {"person": [tiny.approximately(own, 1e-5) | {"probability": 1.0, "source": "rule"}]}


@pytest.mark.parametrize("model", ["ie", "joint"])
def test_a_parent_may_hold_no_token_or_more_than_a_window(request, model, file):
    schema = file("top:\n  $words: cy\n  person:\n    $patterns: ['\\u200b', '(ann )+']\n    $reach: 9\n    city:")
    texts = ["cy \u200b <bob>", "cy\u200b", f"cy {'ann ' * 600}<bob>"]
    found = [result["top"][0]["relations"]["person"] for result in request.getfixturevalue(model)(texts, schema)]
    assert [len(person["text"]) for [person] in found] == [1, 1, 2400]
    assert "relations" not in found[0][0]


def test_a_joint_model_refuses_what_it_cannot_answer(joint, file):
    with pytest.raises(UIEError, match=r"rule answers of 'company'.*parents are: person"):
        joint.set_schema(file("company: {$words: acme, city: }"))
    with pytest.raises(UIEError, match="not trained on 'new'"):
        joint.set_schema(file("new: {$words: acme, $model: true}"))


def test_rules_are_scored_as_they_answer(planted, file, tmp_path):
    gold = {"text": "ann met bob in 2024", "label": [[0, 3, "person"], [8, 11, "person"], [15, 19, "year"]]}
    (tmp_path / "test.jsonl").write_text(json.dumps(gold))
    schema = file("person: {$words: [ann, met]}\nyear: {$patterns: '\\d{4}'}")
    flags = [f"--model_path={planted}", f"--test_path={tmp_path / 'test.jsonl'}", f"--schema={schema}"]
    assert not main(["evaluate", *flags, f"--json={tmp_path / 'scores.json'}", f"--report={tmp_path / 'report.html'}"])
    assert json.loads((tmp_path / "scores.json").read_text())["overall"] == pytest.approx(2 / 3)
