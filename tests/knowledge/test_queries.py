import json

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import tiny
from tests.knowledge.results import linked, span
from uie import UIEError
from uie.knowledge import paths
from uie.knowledge.building import GraphBuilder
from uie.knowledge.queries import GraphIndex, UnknownEntity
from uie.knowledge.results import Answered

STORED = tiny.ROOT / "tests/fixtures/graph_v1/graph.graphml"


def index_of(records):
    return GraphIndex(GraphBuilder().build(Answered("", record["text"], record["result"]) for record in records))


def id_of(index, name):
    return index.search(name, 1)[0]["id"]


def names(nodes):
    return [node["name"] for node in nodes]


def test_a_graph_stored_in_format_1_opens_whole():
    index = GraphIndex.load(str(STORED))
    found = index.neighbours(id_of(index, "big blue"), 10)
    stored = json.loads(STORED.with_name("neighbours.json").read_bytes())
    assert {key: found[key] for key in stored} == stored
    assert sorted(node["kind"] for node in index.search("", 10)) == ["class", "entity", "entity", "entity", "event"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (">1</data>", ">2</data>", "Upgrade"),
        ("uie_graph_format", "other", "another program"),
        ("</graphml>", "", "not GraphML"),
        ('"evidence"', '"other"', "damaged"),
    ],
)
def test_another_file_is_refused_with_its_cause(tmp_path, old, new, cause):
    (tmp_path / "graph").write_text(STORED.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(UIEError, match=cause):
        GraphIndex.load(tmp_path / "graph")


def test_search_puts_the_whole_name_first_then_its_start():
    index = index_of([linked("New York", "in", "Yorkshire"), linked("New York", "in", "York"), linked("a", "b", "c")])
    assert names(index.search(" ＹORK", 9)) == ["York", "Yorkshire", "New York"]
    assert names(index.search("york", 2)) == ["York", "Yorkshire"]
    assert names(index.search("", 1)) == ["New York"]
    assert index.search("york\n\nyork", 9) == index.search(".*", 9) == []


def test_a_hub_gives_its_best_attested_edges_within_the_limit():
    index = index_of([*(linked("hub", "has", f"n{n}") for n in range(50)), *[linked("fan", "likes", "hub")] * 9])
    found = index.neighbours(id_of(index, "hub"), 3)
    assert (found["total"], len(found["edges"]), names(found["nodes"])[0]) == (51, 3, "fan")
    assert (found["edges"][0]["count"], len(found["edges"][0]["evidence"])) == (9, 5)
    with pytest.raises(UnknownEntity):
        index.neighbours("hub", 3)
    with pytest.raises(UIEError, match="max_hops"):
        index.paths(found["entity"]["id"], found["nodes"][0]["id"], 7, 1)


def test_neighbours_of_one_relation_are_found_behind_a_commoner_one():
    signs = [linked("flu", "sign", f"n{n}") for n in range(60)] * 2
    index = index_of([*signs, linked("flu", "drug", "tea"), linked("cold", "like", "flu"), linked("a", "cause", "b")])
    flu = id_of(index, "flu")
    assert {edge["label"] for edge in index.neighbours(flu)["edges"]} == {"sign"}
    found = index.neighbours(flu, label="drug")
    assert (names(found["nodes"]), found["total"]) == (["tea"], 1)
    assert [(it["label"], it["count"]) for it in found["relations"]] == [("sign", 60), ("drug", 1), ("like", 1)]
    assert names(index.neighbours(flu, label=["like", "drug"])["nodes"]) == ["tea", "cold"]
    assert index.neighbours(flu, label="cause")["edges"] == []
    with pytest.raises(UIEError, match=r"no relation 'drugs'\. Did you mean 'drug'"):
        index.neighbours(flu, label="drugs")
    assert len(index.paths(*(index.search(name)[0]["id"] for name in ("tea", "cold")))["paths"]) == 1


@given(st.lists(st.tuples(*map(st.sampled_from, ("abcdef", "rs", "abcdef"))), max_size=11), st.integers(1, 5))
def test_paths_are_those_that_networkx_finds(edges, hops):
    edges = sorted({("a", "r", "c"), ("b", "r", "d"), *edges})
    index = index_of(linked(*edge) for edge in edges)
    found = index.paths(id_of(index, "a"), id_of(index, "b"), hops, 1000)
    expected = networkx.all_simple_paths(networkx.MultiGraph([edge[::2] for edge in edges]), "a", "b", hops)
    ways = [names(path["nodes"]) for path in found["paths"]]
    assert (sorted(ways), found["complete"]) == (sorted(expected), True)
    assert ways == sorted(ways, key=len)
    for path in found["paths"]:
        for edge, near, far in zip(path["edges"], path["nodes"], path["nodes"][1:], strict=False):
            assert {edge["source"], edge["target"]} == {near["id"], far["id"]}


def test_a_shared_class_is_no_path():
    below = {"mood[good,bad]": [{"text": "good", "probability": 1}]}
    index = index_of({"text": text, "result": {"aspect": [span(text, text, **below)]}} for text in ("tea", "rice"))
    tea, rice, good = (id_of(index, name) for name in ("tea", "rice", "good"))
    assert (len(index.paths(tea, rice, 4, 9)["paths"]), len(index.paths(tea, good, 4, 9)["paths"])) == (0, 1)


def test_a_search_among_countless_dead_ends_gives_up_and_says_so(monkeypatch):
    monkeypatch.setattr(paths, "WORK", 50_000)
    clique = [linked(f"n{one}", "r", f"n{other}") for one in range(40) for other in range(one)]
    index = index_of([*clique, linked("a", "r", "n0"), linked("n0", "r", "b")])
    found = index.paths(id_of(index, "a"), id_of(index, "b"), 6, 9)
    assert ([names(path["nodes"]) for path in found["paths"]], found["complete"]) == ([["a", "n0", "b"]], False)
