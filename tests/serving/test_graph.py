"""A knowledge graph from `uie graph`, served with no model."""

import json

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import MARKUP
from tests.serving.servers import command
from uie.cli.main import run_command

FACTS = [("Ann", "works for", MARKUP), ("Bob", "works for", MARKUP), ("Bob", "lives in", "Oslo")]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("graph"), []
    for subject, relation, thing in FACTS:
        text = f"😀 {subject} \ud83d {relation} {thing}"
        below = {"text": thing, "start": len(text) - len(thing), "end": len(text), "probability": 0.75}
        above = {"text": subject, "start": 2, "end": 5, "probability": 1, "relations": {relation: [below]}}
        lines.append(json.dumps({"text": text, "result": {"person": [above]}}))
    (folder / "results.jsonl").write_text("\n".join(lines))
    assert run_command("graph", [str(folder / "results.jsonl"), "--output", str(folder / "graph.graphml")]) == 0
    with command("--graph", folder / "graph.graphml", HF_HUB_OFFLINE="1") as (client, _):
        yield client


def test_search_neighbours_and_paths(client):
    ann, bob, oslo = (
        client.get("/graph/search", params={"q": name}).json()["nodes"][0] for name in ("AN", "bob", "osl")
    )
    around = client.get("/graph/neighbours", params={"id": bob["id"]}).json()
    assert {node["name"] for node in around["nodes"]} == {MARKUP, "Oslo"}
    ends = {"source": ann["id"], "target": oslo["id"]}
    (path,) = client.get("/graph/paths", params=ends).json()["paths"]
    assert [node["name"] for node in path["nodes"]] == ["Ann", MARKUP, "Bob", "Oslo"]
    assert client.get("/graph/paths", params=ends | {"max_hops": 2}).json() == {"paths": [], "complete": True}


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/graph/neighbours?id=absent", 404, "no entity with the id"),
        ("/graph/neighbours", 422, "'query.id': Field required"),
        ("/graph/search?limit=0", 422, "limit is 0"),
        ("/graph/search?limit=many", 422, "valid integer"),
    ],
)
def test_bad_queries_are_told_why(client, address, status, said):
    refused = client.get(address)
    assert refused.status_code == status and said in refused.json()["detail"]


def test_no_model_is_loaded(client):
    assert client.get("/info").json() == {"model": False, "graph": True, "schema": None}
    refused = client.post("/extract", json={"texts": ["a"], "schema": "a"})
    assert refused.status_code == 404 and "--model" in refused.text


def test_the_page_walks_the_graph_and_shows_the_evidence(client, visit):
    page = visit(str(client.base_url))
    page.fill("#query", "<img")
    expect(page.locator("#matches li")).to_have_text([MARKUP], timeout=30_000)
    page.click("#matches button")
    page.click(".node:has-text('Ann')")
    page.wait_for_selector("#focus:text-is('Ann')")
    page.click("#edges summary")
    page.wait_for_selector("#edges .arc")
    assert page.locator("#edges mark").all_text_contents() == ["Ann", MARKUP]

    page.click("#connect")
    page.fill("#query", "oslo")
    page.click("#matches button:has-text('Oslo')")
    page.wait_for_selector("#focus:text-is('Ann to Oslo')")
    shown = [" ".join(line.split()) for line in page.locator("#edges summary").all_text_contents()]
    assert shown == [f"{' '.join(fact)} 1 mention · 0.75" for fact in FACTS]
    assert page.locator("img").count() == 0 and page.is_hidden("#extract")
