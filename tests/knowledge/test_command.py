import csv
import json

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.knowledge.results import linked, span, write
from uie.cli.main import main
from uie.core.errors import UIEError
from uie.knowledge.evidence import evidence_of
from uie.knowledge.graphml import read_graphml
from uie.knowledge.names import name_key


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(records, *flags, output="out.graphml"):
        write(tmp_path / "results.jsonl", records)
        return main(["graph", "results.jsonl", "--output", output, *flags])

    return run


@pytest.fixture
def build(run, tmp_path):
    def build(records, *flags):
        assert run(records, "--overwrite", *flags) == 0
        return read_graphml(tmp_path / "out.graphml")

    return build


def triples(graph):
    return sorted((graph.nodes[edge.source].name, edge.label, graph.nodes[edge.target].name) for edge in graph.edges)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_what_extract_writes_becomes_a_graph(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("id,body\n7,Ann met <bob>\n8,<BOB> met ANN\n9\n")
    (tmp_path / "schema.yaml").write_text("person: {$words: ann, $ignore_case: true, met: }")
    flags = ["--text_column", "body", "--output"]
    assert main(["extract", "in.csv", f"--model={planted}", "--schema=schema.yaml", *flags, "results.jsonl"])
    assert not main(["graph", "results.jsonl", *flags, "out.graphml"])
    graph = read_graphml(tmp_path / "out.graphml")
    assert triples(graph) == [("ANN", "met", "<BOB>")]
    assert sorted((one["record"], one["target_start"]) for one in graph.edges[0].evidence) == [("7", 8), ("8", 0)]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Ｎew\u00a0\nYORK", "new york", True),
        ("Weiß , Minn .", "WEISS, Minn.", True),
        ("北京 大\u200b学（A）", "北京大学(a)", True),
        ("cafe\u0301", "café", True),
        ("a part", "apart", False),
        ("C++", "C", False),
        ("1 2", "12", False),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other, same):
    assert (name_key(one) == name_key(other)) == same


def test_mentions_merge_and_each_edge_keeps_its_evidence(build, capsys):
    text = "Oslo, Rome"
    records = [linked("Ann", "in", "oslo", 0.6, ID=1), linked("ANN", "in", "Oslo", 0.8), linked("Ann", "from", "x")]
    typed = {"city": [span(text, "Oslo"), span(text, "Rome")], "tone[a,b]": [{"text": "a", "probability": 1}]}
    graph = build([*records, {"text": text, "result": typed}, {"error": "bad"}])
    nodes = {node.name: (node.labels, node.count, node.aliases) for node in graph.nodes.values()}
    assert nodes == {
        "Ann": (["thing"], 3, ["ANN"]),
        "Oslo": (["city"], 3, ["oslo"]),
        "x": ([], 1, []),
        "Rome": (["city"], 1, []),
    }
    [edge] = (edge for edge in graph.edges if edge.label == "in")
    assert edge.probability == 0.8
    assert [(one["record"], one["text"], one["target_start"], one["target_end"]) for one in edge.evidence] == [
        ("results.jsonl, line 2", "ANN / Oslo", 6, 10),
        ("1", "Ann / oslo", 6, 10),
    ]
    assert "hold an error: 1" in capsys.readouterr().err


def test_a_span_under_two_labels_is_one_mention(build):
    record = linked("Ann", "in", "Oslo")
    record["result"]["person"] = record["result"]["thing"]
    graph = build([record])
    assert [(node.labels, node.count) for node in graph.nodes.values()] == [(["person", "thing"], 1), ([], 1)]
    assert len(graph.edges[0].evidence) == 1


@pytest.mark.parametrize(
    ("label", "flags", "count"),
    [("地震触发词", [], 2), ("sale trigger", [], 2), ("sale", ["--event=sale"], 2), ("a trigger", ["--event="], 1)],
)
def test_events_with_one_trigger_word_stay_apart(build, label, flags, count):
    texts = ["Ann sold", "Bob sold"]
    graph = build([{"text": it, "result": {label: [span(it, "sold", by=[span(it, it[:3])])]}} for it in texts], *flags)
    assert len({edge.source for edge in graph.edges}) == count


def test_a_class_of_a_span_is_an_edge_to_its_option(build):
    text = "good food"
    below = {"opinion": [span(text, "good")], "mood [good, bad]": [{"text": "good", "probability": 0.7}]}
    graph = build([{"text": text, "result": {"aspect": [span(text, "food", **below)]}}])
    assert [(edge.label, graph.nodes[edge.target].kind) for edge in graph.edges] == [
        ("opinion", "entity"),
        ("mood", "class"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\ufeffAlias;Name\r\nNO;Norway\r\n\r\nnoreg;Norway\r\n"),
        ("a.yaml", "Norway: [NO, noreg]"),
        ("a.json", '{"Norway": "NO", "Norway": ["noreg"]}'),
    ],
)
def test_an_alias_file_merges_names(build, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    graph = build([linked("Oslo", "in", "no"), linked("Oslo", "in", "Noreg")], "--aliases", name)
    assert triples(graph) == [("Oslo", "in", "Norway")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "A: [x]\nB: [X]", "both 'A' and 'B'"),
        ("a.csv", "IBM,Big Blue", "name and alias"),
        ("a.json", "[", ""),
    ],
)
def test_an_unclear_alias_file_is_refused(run, tmp_path, capsys, name, content, cause):
    (tmp_path / name).write_text(content)
    assert run([linked("a", "b", "c")], "--aliases", name) == 1
    assert (error := capsys.readouterr().err).startswith(f"error: {name}")
    assert cause in error


def test_any_character_survives_every_format(run, tmp_path):
    name, label = '=cmd|"<a>&\x00\x0b\ud800\uffff\\"\r\n\u2028;😀', "@is(]]>\x01"
    records = [linked(name, label, "-5°C", id="+a\ud800")]
    for output in ("out.graphml", "out.jsonl", "out.csv"):
        assert not run(records, output=output)
    assert not run(records, "--format=neo4j", output="neo")
    [(_, _, stored)] = networkx.read_graphml(tmp_path / "out.graphml").edges(data=True)
    [line] = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    [relationship], nodes = rows(tmp_path / "neo/relationships.csv"), rows(tmp_path / "neo/nodes.csv")
    for [evidence] in (json.loads(stored["evidence"]), line["evidence"], json.loads(relationship["evidence"])):
        assert evidence["text"][evidence["source_start"] : evidence["source_end"]] == name
    [row] = rows(tmp_path / "out.csv")
    assert [row[column][:2] for column in ("subject", "relation", "object", "record", "text")] == [
        *("'=", "'@", "'-", "'+", "'=")
    ]
    assert (int(row["object_start"]), row["probability"]) == (len(name) + 3, "0.9")
    assert [(node["name"][:4], node[":LABEL"]) for node in nodes] == [("'=cm", "Entity;thing"), ("-5°C", "Entity")]
    assert [relationship[":START_ID"], relationship[":END_ID"]] == [node["id:ID"] for node in nodes]
    assert len((tmp_path / "neo/relationships.csv").read_text(encoding="utf-8").splitlines()) == 2


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 400)), min_size=2, max_size=2))
def test_the_evidence_from_a_long_text_is_short_and_holds_both_spans(places):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 5400)))
    spans = [{"start": start, "end": start + length, "probability": 1} for start, length in places]
    evidence = evidence_of("", text, *spans)
    assert len(evidence["text"]) <= 2600
    for side, (start, length) in zip(("source", "target"), places, strict=True):
        assert evidence["text"][evidence[f"{side}_start"] : evidence[f"{side}_end"]] == text[start : start + length]
        assert evidence[f"{side}_offset"] == start


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "a"}, "uie extract"),
        ({"body": "a", "result": {}}, "--text_column"),
        (linked("a", "b", "c") | {"text": "other"}, "--text_column"),
        ({"text": "a", "result": {"x": [{"text": "a", "start": 0, "probability": 1}]}}, "not an answer"),
        ({"text": "a", "result": {"x": "a"}}, "not an answer"),
        ([], "not a JSON object"),
    ],
)
def test_a_record_that_is_no_result_stops_the_run(run, tmp_path, capsys, record, cause):
    assert run([linked("a", "b", "c"), record]) == 1
    assert (error := capsys.readouterr().err).startswith("error: results.jsonl, line 2")
    assert cause in error
    assert not (tmp_path / "out.graphml").exists()


@pytest.mark.parametrize(
    ("whole", "damaged"),
    [
        ('["thing"]', "[1]"),
        ('["thing"]', '"thing"'),
        (">entity<", ">other<"),
        ('attr.name="count" attr.type="long"', 'attr.name="count"'),
        ('"directed"', '"undirected"'),
        ('"source_start": 0', '"source_start": NaN'),
        ('"probability": 0.9', '"probability": 2.0'),
        ('"text": ', '"texts": '),
    ],
)
def test_a_damaged_graph_is_refused_as_it_loads(run, tmp_path, whole, damaged):
    assert not run([linked("a", "b", "c")])
    path = tmp_path / "out.graphml"
    path.write_text(path.read_text().replace(whole, damaged))
    with pytest.raises(UIEError, match="`uie graph` wrote"):
        read_graphml(path)


def test_no_file_is_lost_to_the_output(run, tmp_path):
    records = [linked("a", "b", "c")]
    (tmp_path / "nodes.csv").write_text("mine")
    assert run(records, "--overwrite", output="results.jsonl") == run(records, "--format=neo4j", output=".") == 1
    assert json.loads((tmp_path / "results.jsonl").read_text()) == records[0]
    assert (tmp_path / "nodes.csv").read_text() == "mine"


def test_unlikely_answers_can_be_left_out(build, run, capsys):
    records = [linked("a", "r", "b", 0.8), linked("a", "r", "b", 0.6), linked("a", "r", "c", 0.6)]
    doubted = {"text": "d e", "result": {"thing": [span("d e", "d", 0.6, r=[span("d e", "e", 1)])]}}
    graph = build([*records, doubted], "--min_probability", "0.8")
    assert (triples(graph), len(graph.edges[0].evidence), len(graph.nodes)) == ([("a", "r", "b")], 1, 2)
    assert "with its children: 3" in capsys.readouterr().err
    for value, message in (("80", "from 0 to 1"), ("1", "Lower it")):
        assert run(records, "--overwrite", "--min_probability", value) == 1
        assert message in capsys.readouterr().err
