"""The page of results and the renderer behind it, in a real browser."""

import random

import pytest

from tests.bulk.commands import extract, write_rows
from tests.pages.browsing import MARKUP, cut_off
from uie.pages.results import write_results_page


@pytest.fixture
def show(tmp_path, visit):
    def show(entries):
        with (tmp_path / "results.html").open("w", encoding="utf-8") as file:
            write_results_page(file, ((*entry, []) for entry in entries))
        return visit((tmp_path / "results.html").as_uri())

    return show


def span(text, words, **fields):
    start = text.index(words)
    return {"text": words, "start": start, "end": start + len(words), "probability": 0.5, **fields}


def cells(page, selector):
    return [row.split("\t") for row in page.locator(f"{selector} tr").all_inner_texts()]


def test_classes_relations_events_and_rules_show_markup_as_text(show):
    text = f"😀 \ud83d ann hired bob on monday {MARKUP}"
    below = {"<i>": [span(text, MARKUP)], "mood[<u>,b]": [{"text": "<u>", "probability": 0.25}]}
    roles = {"who": [span(text, "bob")], "when": [span(text, "monday", source="rule")]}
    result = {
        "__proto__": [span(text, "ann", relations=below)],
        "hire trigger": [span(text, "hired", relations=roles)],
        "topic [<b>, c]": [{"text": "<b>", "probability": 0.75}],
    }
    page = show([(MARKUP, text, result)])
    assert page.inner_text("article > .hint") == MARKUP and page.locator("img, i, u").count() == 0
    assert page.text_content(".highlighted") == text.replace("\ud83d", "\ufffd")
    assert page.locator("mark").all_text_contents() == ["ann", "hired", "bob", "monday", MARKUP]
    tags = page.locator(".tag").evaluate_all("tags => tags.map((tag) => tag.dataset.label)")
    assert tags == ["__proto__", "hire trigger", "who", "when · rule"]
    assert page.inner_text(".choice").split() == ["topic", "<b>", "0.75"]
    assert page.text_content(".arcs text") == "<i>"
    assert cells(page, ".relations")[1:] == [["ann", "<i>", MARKUP, "0.50"], ["ann", "mood", "<u>", "0.25"]]
    assert cells(page, ".event") == [
        ["hire trigger", "hired", "0.50"],
        ["who", "bob", "0.50"],
        ["when", "monday", "rule"],
    ]


def test_spans_that_nest_and_cross_each_cover_their_own_characters(show):
    chance, entries = random.Random(0), []
    for _ in range(40):
        text = "".join(chance.choices("ab 时😀\n<&\u0301", k=30))
        places = [sorted(chance.sample(range(31), 2)) for _ in range(6)]
        found = [{"text": text[start:end], "start": start, "end": end, "probability": 1} for start, end in places]
        entries.append(("", text, {f"label{number}": [one] for number, one in enumerate(found)}))
    shown = show(entries).evaluate(
        """() => [...document.querySelectorAll(".highlighted")].map((text) =>
            [text.textContent, [...text.querySelectorAll("mark")].map((mark) => [mark.title, mark.textContent])])"""
    )
    for (_, text, result), (whole, pieces) in zip(entries, shown, strict=True):
        assert whole == text
        for label, (answer,) in result.items():
            assert "".join(words for title, words in pieces if label in title) == answer["text"]


def test_an_arc_joins_its_spans_however_the_lines_wrap(show):
    text = "ann " + "and so on " * 8 + "oslo"
    page = show([("", text, {"person": [span(text, "ann", relations={"lives in": [span(text, "oslo")]})]})])
    joined = """(lines) => {
        const [arc, origin] = [document.querySelector(".arc"), document.querySelector(".arcs").getBoundingClientRect()];
        const boxes = [...document.querySelectorAll("mark")].map((mark) => mark.getClientRects()[0]);
        return arc && new Set(boxes.map((box) => box.top)).size === lines && boxes.every((box, end) => {
            const { x, y } = arc.getPointAtLength(end * arc.getTotalLength());
            return box.left < origin.left + x && origin.left + x < box.right && Math.abs(origin.top + y - box.top) < 8;
        });
    }"""
    for width, lines in ((1200, 1), (400, 2), (1200, 1)):
        page.set_viewport_size({"width": width, "height": 600})
        page.wait_for_function(joined, arg=lines)


def test_ten_thousand_texts_are_shown_a_few_at_a_time_and_filtered(show):
    texts = (f"Text {number}." for number in range(10_000))
    page = show(("", text, {"rare" if "777" in text else "usual": [span(text, "Text")]}) for text in texts)
    page.click("#more")
    assert page.inner_text("#count") == "Showing 100 of 10,000"
    page.select_option("#label", "rare")
    assert page.locator("article").count() == 19
    page.fill("#words", "text 9")
    assert page.locator(".highlighted").all_text_contents() == ["Text 9777."]


def test_tables_follow_the_text_and_fit_a_phone(show):
    drug = "methylprednisolone" * 4
    text = f"Her rash was treated with {drug}, which caused fever."
    roles = {"combination drug": [span(text, drug)], "treatment disorder": [span(text, "rash")]}
    result = {
        "adverse event trigger": [span(text, "caused", relations={"effect": [span(text, "fever")]})],
        "potential therapeutic event trigger": [span(text, "treated", relations=roles)],
        "drug": [span(text, drug, relations={"is given as a treatment for": [span(text, "rash")]})],
    }
    page = show([("", text, result)])
    assert [row[1] for row in cells(page, ".event")] == ["treated", "rash", drug, "caused", "fever"]
    for width in (320, 375, 560, 1280):
        page.set_viewport_size({"width": width, "height": 600})
        assert cut_off(page, "td, .event th") == []


def test_a_records_other_columns_are_shown_as_text_and_searched(planted, tmp_path, visit):
    rows = [{"id": 2**70, MARKUP: MARKUP, "text": "<ann>", "note": None}, {"id": "00123", "text": "<bob>", "sum": 0}]
    (tmp_path / "plain.txt").write_text("<cy>")
    inputs = write_rows(tmp_path / "in.jsonl", rows), tmp_path / "plain.txt"
    assert extract(*inputs, "--model", planted, "--schema", "a", "--output", tmp_path / "out.html") == 0
    page = visit((tmp_path / "out.html").as_uri())
    assert page.locator("dt, dd").all_text_contents() == ["id", str(2**70), MARKUP, MARKUP, "id", "00123", "sum", "0"]
    page.fill("#words", "00123")
    assert page.locator(".highlighted").all_text_contents() == ["<bob>"]
