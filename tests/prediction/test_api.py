"""The planted model answers every label with each `<...>` in the text, so the right answers are known."""

import itertools
import re
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from uie import UIE, UIEError
from uie.checkpoints.settings import Settings
from uie.core.schema import Schema
from uie.core.windows import Habit
from uie.engine.session import Engine
from uie.prediction.api import MAX_TEXT_LENGTH

AWKWARD = ["ann", "É", "e\u0301", "İ", "ß", "😀", "👩‍👩‍👧", "𠮷", "中", "한", "２", "ﬁ", "[SEP]", "\ud83d", "x" * 120]
GAPS = [" ", "\r\n", "\n\n", "\t", "\u3000", "\u2028", "\u200b", "\x00", "\ufeff", "。", "？”", ". A"]
inside = st.lists(st.sampled_from(AWKWARD), max_size=2).map(lambda parts: f"<{' '.join(parts)}>")
texts = st.lists(st.one_of(inside, st.sampled_from(AWKWARD), st.sampled_from(GAPS)), max_size=60).map("".join)


def places(answers):
    return [(answer["start"], answer["end"], answer["text"]) for answer in answers]


def marked(text):
    return [(*match.span(), match.group()) for match in re.finditer("<[^<>]*>", text)]


@pytest.fixture
def rows_run(monkeypatch):
    """The length of each row that any engine runs."""
    lengths, run = [], Engine.run

    def counted(engine, graph, packing, inputs):
        lengths.extend(packing.lengths.tolist())
        return run(engine, graph, packing, inputs)

    monkeypatch.setattr(Engine, "run", counted)
    return lengths


@pytest.fixture(scope="module", params=[{}, {"max_seq_len": 20}, {"max_seq_len": 20, "split_sentence": True}], ids=str)
def any_windows(request, planted):
    return UIE("a", task_path=planted, num_threads=1, **request.param)


@given(texts)
def test_offsets_are_exact_and_no_edge_loses_or_doubles_a_span(any_windows, text):
    assert places(any_windows(text)[0].get("a", [])) == marked(text)


def test_a_span_keeps_the_accent_of_its_last_letter(tmp_path):
    ie = UIE("a", task_path=tiny.write_planted(tmp_path, starts=["dee"], ends=["dee"]))
    assert places(ie("met DEE\u0301 in")[0]["a"]) == [(4, 8, "DEE\u0301")]


def test_results_nest_to_any_depth_and_leave_out_what_has_no_answer(planted):
    ie = UIE({"a": {"b": {"c": "d"}}}, task_path=planted)
    span = {"text": "<ann>", "start": 4, "end": 9, "probability": pytest.approx(1, abs=1e-3)}
    expected = {
        "a": [span | {"relations": {"b": [span | {"relations": {"c": [span | {"relations": {"d": [span]}}]}}]}}]
    }
    assert ie(["met <ann>", "nothing", "", " "]) == [expected, {}, {}, {}]
    assert ie([]) == []


def test_a_text_that_fits_is_asked_whole_and_a_repeated_prompt_runs_once(planted, rows_run):
    text = "<ann> " + "met " * 400 + "<ann>"
    ie = UIE({"a": "b"}, task_path=planted)
    rows_run.clear()
    for result in ie([text, text]):
        assert [places(parent["relations"]["b"]) for parent in result["a"]] == [marked(text)] * 2
    assert len(rows_run) == 2


def test_in_a_long_text_a_child_is_asked_around_its_parent_and_reach_widens_that(planted):
    text = ("met " * 100).join(["<ann>", "<bob>", "<cy>", "<dee>"])

    def seen_from_bob(**keywords):
        bob = UIE({"a": "b"}, task_path=planted, max_seq_len=64, **keywords)(text)[0]["a"][1]
        return [child["text"] for child in bob["relations"]["b"]]

    assert seen_from_bob() == ["<bob>"]
    assert seen_from_bob(reach=110) == ["<ann>", "<bob>", "<cy>"]


def test_ten_times_the_text_runs_about_ten_times_the_tokens(planted, rows_run):
    ie, tokens = UIE({"a": ["b", "c"]}, task_path=planted, max_seq_len=64), []
    for repeats in (10, 100):
        rows_run.clear()
        assert len(ie(("<ann> " + "met " * 40) * repeats)[0]["a"]) == repeats
        tokens.append(sum(rows_run))
    assert tokens[1] < 11 * tokens[0]


@pytest.mark.parametrize("filler", [0, 900])
@pytest.mark.parametrize("text", ["ann", "ann met bob " * 300])
def test_a_class_gets_every_option_that_holds_best_first(tmp_path, filler, text):
    model = tiny.random_model(tmp_path)
    words = model.weights["embeddings.word_embeddings.weight"]
    words[:, 2] = 3
    words[[model.vocabulary.ids["bad"], model.vocabulary.ids["good"]], 0] = 1.5, 3
    for side in ("start", "end"):
        model.weights[f"linear_{side}.weight"][0], model.weights[f"linear_{side}.bias"][:] = 2, -3
    model.write(tmp_path)
    label = f"mood[bad,{''.join(f'o{number},' for number in range(filler))}good,oslo]"
    answers = UIE(label, task_path=tmp_path)(text)[0][label]
    assert [answer["text"] for answer in answers] == ["good", "bad"]
    assert all(answer.keys() == {"text", "probability"} for answer in answers)


def test_an_answer_does_not_depend_on_its_batch(noisy):
    texts = [" ".join(tiny.WORDS[start:stop]) for start in range(4) for stop in range(5, 19, 3)]
    schema = ["city", {"person": "works for"}]
    together = UIE(schema, task_path=noisy)(texts)
    alone = UIE(schema, task_path=noisy, batch_size=1)
    assert sum(map(bool, together)) > 10
    assert [alone(text)[0] for text in texts] == tiny.approximately(together, 1e-5)


def test_threads_share_one_object_each_with_its_own_schema(noisy):
    ie = UIE("city", task_path=noisy, num_threads=1)
    calls = [(" ".join(tiny.WORDS[number % 7 :]), {label: "of"}) for number, label in enumerate(tiny.WORDS * 4)]
    expected = [ie(*call) for call in calls]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: ie(*call), calls)) == expected
    assert len(set(map(str, expected))) > 30
    assert ie.schema.to_json() == ["city"]


def test_stream_reads_only_a_little_ahead_and_keeps_nothing(planted):
    numbers = itertools.count()
    results = UIE("a", task_path=planted, num_threads=1).stream(f"<{number}>" for number in numbers)
    tracemalloc.start()
    held = []
    for _ in range(3):
        assert all(itertools.islice(results, 1024))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert next(numbers) <= 3 * 1024 + 512
    assert held[2] - held[0] < 100_000


def test_set_schema_and_position_prob(planted):
    ie = UIE(task_path=planted)
    with pytest.raises(UIEError, match="no schema"):
        ie("<ann>")
    ie.set_schema("b")
    assert list(ie("<ann>")[0]) == ["b"]
    assert UIE("b", task_path=planted, position_prob=1)("<ann>") == [{}]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"task_path": "checkpoint/model_bset"}, "no model folder at checkpoint/model_bset"),
        ({"task_path": None, "model": "uie-bsae"}, "Did you mean 'uie-base'"),
        ({"task_path": None, "model": "tests/absent"}, "no model folder"),
        ({"task_path": None, "model": "elsewhere/model_best"}, "no model folder"),
        ({"task_path": None, "model": "uie-x-base"}, "UIE-X"),
        ({"task_path": None, "model": "paddlenlp/PP-UIE-0.5B"}, "generative"),
        ({"task_path": None, "source": "mirror"}, "huggingface, baidu"),
        ({"schema_lang": "fr"}, "ch, zh, en"),
        ({"position_prob": 50}, "from 0 to 1"),
        ({"max_seq_len": 513}, "only 512"),
        ({"max_seq_len": "64"}, "whole number"),
        ({"batch_size": 0}, "at least 1"),
        ({"precision": "int4"}, "fp32, fp16, int8"),
        ({"device": "cuda"}, "'gpu:N'"),
        ({"device": "gpu"}, "onnxruntime-gpu"),
    ],
)
def test_a_wrong_keyword_is_an_error_and_never_another_model(planted, keywords, cause):
    with pytest.raises(UIEError, match=cause):
        UIE(**{"schema": "a", "task_path": planted} | keywords)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (None, "Give a text"),
        (b"ann", "Give a text"),
        (["ann", 3], "index 1 is 3"),
        (["a" * (MAX_TEXT_LENGTH + 1)], "limit"),
    ],
)
def test_what_is_not_a_text_is_refused(planted, texts, cause):
    with pytest.raises(UIEError, match=cause):
        UIE("a", task_path=planted)(texts)


def test_predicting_imports_no_paddle_and_turns_telemetry_off(planted, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = (
        "import os, sys, uie; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1' and 'onnxruntime' not in sys.modules;"
        "print(uie.UIE('a', task_path=sys.argv[1])('<ann>')[0]['a'][0]['text'], 'paddle' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, planted], text=True) == "<ann> False\n"


@pytest.mark.parametrize(
    ("habit", "keywords", "children"),
    [
        (Habit(8, single_sentences=True), {}, [["<ann>"], ["<Bob>", "<cy>"], ["<Bob>", "<cy>"]]),
        (Habit(8, single_sentences=True), {"max_seq_len": 512}, [["<ann>", "<Bob>", "<cy>"]] * 3),
        (Habit(80, single_sentences=True), {}, [["<ann>"], ["<Bob>", "<cy>"], ["<Bob>", "<cy>"]]),
        (Habit(8, single_sentences=False), {}, [["<ann>", "<Bob>", "<cy>"]] * 3),
    ],
)
def test_a_model_of_single_sentences_reads_by_sentence(tmp_path, habit, keywords, children):
    Settings(habit=habit).write(tiny.write_planted(tmp_path))
    parents = UIE({"a": "b"}, task_path=tmp_path, **keywords)("Met <ann> in Oslo. The <Bob> met <cy>.")[0]["a"]
    assert [[child["text"] for child in parent["relations"]["b"]] for parent in parents] == children


@pytest.mark.parametrize(("tokens", "rows"), [(60, 1), (4, 2)])
def test_a_model_that_only_classifies_reads_a_short_text_whole(tmp_path, rows_run, tokens, rows):
    settings = Settings(schema=Schema.parse("a[b,c]"), habit=Habit(tokens, single_sentences=True))
    settings.write(tiny.write_planted(tmp_path))
    model = UIE(task_path=tmp_path)
    rows_run.clear()
    model("Met ann in Oslo. Bob left.")
    assert len(rows_run) == rows


def test_a_model_of_short_texts_reads_in_short_windows(tmp_path, rows_run):
    Settings(habit=Habit(60, single_sentences=False)).write(tiny.write_planted(tmp_path))
    text = "<ann> met " * 100
    assert places(UIE("a", task_path=tmp_path)(text)[0]["a"]) == marked(text)
    assert 60 < max(rows_run) <= 90 + len(["[CLS]", "a", "[SEP]", "[SEP]"])
