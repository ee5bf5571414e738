"""A knowledge graph from `uie graph`, served with no model."""

import json

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import MARKUP, cut_off
from tests.serving.servers import command
from uie.cli.main import run_command

FACTS = [("Ann", "works for", MARKUP), ("Bob", "works for", MARKUP), ("Bob", "lives in", "Oslo")]
FAR = ("Oslo", "is the capital and the largest city of", "The Kingdom of Norway")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("graph"), []
    for subject, relation, thing in [*FACTS, FAR]:
        text = f"😀 {subject} \ud83d {relation} {thing}"
        below = {"text": thing, "start": len(text) - len(thing), "end": len(text), "probability": 0.75}
        above = {"text": subject, "start": 2, "end": 2 + len(subject), "probability": 1}
        above["relations"] = {relation: [below]}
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
    for labels, total in ((["lives in"], 1), (["lives in", "works for"], 2)):
        assert client.get("/graph/neighbours", params={"id": bob["id"], "label": labels}).json()["total"] == total
    assert client.get("/graph/neighbours", params={"id": bob["id"], "label": "药物治疗"}).status_code == 422
    ends = {"source": ann["id"], "target": oslo["id"]}
    (path,) = client.get("/graph/paths", params=ends).json()["paths"]
    assert [node["name"] for node in path["nodes"]] == ["Ann", MARKUP, "Bob", "Oslo"]
    assert client.get("/graph/paths", params=ends | {"max_hops": 2}).json() == {"paths": [], "complete": True}


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/graph/neighbours?id=absent", 404, "no entity with the id"),
        ("/graph/neighbours", 422, "'query.id': Field required"),
        ("/graph/neighbours?id=a&relation=b", 422, "no parameter 'relation'. This route takes id, limit, label."),
        ("/graph/search?query=a", 422, "takes q, limit"),
        ("/graph/paths?source=a&target=b&hops=2", 422, "no parameter 'hops'"),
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


def pick(page, name):
    page.fill("#query", name)
    page.click(f"#matches button:has-text('{name}')")


def test_the_page_filters_by_relation(client, visit):
    page = visit(str(client.base_url))
    pick(page, "Bob")
    expect(page.locator("#relations button")).to_have_text(["All 2", "works for 1", "lives in 1"], timeout=30_000)
    for chip, names in (("lives in", ["Oslo"]), ("All", [MARKUP, "Oslo"])):
        page.click(f"#relations button:has-text('{chip}')")
        page.wait_for_selector(f"#relations [aria-pressed=true]:has-text('{chip}')")
        shown = page.locator("#edges summary").all_text_contents()
        assert len(shown) == len(names) and all(name in "".join(shown) for name in names)


@pytest.mark.parametrize("width", [375, 1000, 1280])
def test_neighbours_and_long_paths_show_whole(client, visit, width):
    page = visit(str(client.base_url))
    page.set_viewport_size({"width": width, "height": 800})
    for name in ("Oslo", "Ann"):
        pick(page, name)
        page.wait_for_selector(f"#focus:text-is('{name}')")
        assert cut_off(page, "#drawing .node") == []
    page.click("#connect")
    pick(page, "Norway")
    page.wait_for_selector("#focus:has-text('Ann to')")
    assert page.locator("#drawing .node").all_text_contents() == ["Ann", MARKUP, "Bob", "Oslo", FAR[2]]
    assert page.locator("#drawing .back").all_text_contents() == ["works for"]
    assert cut_off(page, "#drawing .node") == []
