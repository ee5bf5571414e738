"""The report, opened in a real browser."""

from hypothesis import given
from hypothesis import strategies as st

from tests.evaluation.scripted import labelled, scripted_model, write_documents
from tests.pages.browsing import MARKUP
from uie.cli.main import run_command
from uie.evaluation.curves import FLOOR
from uie.evaluation.evaluate import evaluate
from uie.evaluation.excerpts import CONTEXT, Mark, excerpt
from uie.evaluation.report import write_report


def test_errors_are_highlighted_filtered_and_shown_a_few_at_a_time(planted, tmp_path, visit):
    documents = [labelled(f"😀😀 ann {number}", ("person", "ann")) for number in range(70)]
    documents += [labelled("😀 <bob cy> met", ("person", "cy> met")), labelled("dee oslo", ("city", "oslo"))]
    data, report = write_documents(tmp_path / "test.jsonl", documents), tmp_path / "report.html"
    assert (
        run_command("evaluate", ["--model_path", str(planted), "--test_path", str(data), "--report", str(report)]) == 0
    )
    page = visit(report.as_uri())
    assert page.inner_text("#count") == "Showing 50 of 73"
    assert set(page.locator("article mark.gold").all_inner_texts()) == {"ann"}
    page.click("#more")
    assert page.locator("article").count() == 73 and page.is_hidden("#more")

    page.select_option("#cause", "wrong boundary")
    assert page.locator("article .highlighted").all_inner_texts() == ["😀 <bob cy> met"]
    assert "".join(page.locator("article mark.gold").all_text_contents()) == "cy> met"
    assert "".join(page.locator("article mark.predicted").all_text_contents()) == "<bob cy>"
    page.select_option("#label", "city")
    assert page.locator("article").count() == 0
    page.select_option("#cause", "below the threshold")
    assert page.locator("article mark").all_inner_texts() == ["oslo"]


def test_scores_curves_and_confusion_show_markup_as_text(planted, tmp_path, visit):
    documents = [
        labelled(f"{MARKUP} ann", (MARKUP, "ann"), (MARKUP, "img"), ("other", "src"), (None, None, "<b>")),
        labelled("bob", (None, None, "<b>")),
        labelled("cy", (None, None, "__proto__")),
    ]
    script = {document.text: {"topic": {"<b>": 0.9}} for document in documents}
    script[documents[0].text][MARKUP] = {"ann": 0.9, "img": 0.3}
    model = scripted_model(planted, [MARKUP, "topic[<b>,__proto__]"], script)
    write_report(tmp_path / "report.html", evaluate(model, documents=documents, floor=FLOOR), title=MARKUP)
    page = visit((tmp_path / "report.html").as_uri())

    def cells(selector):
        return [row.split("\t") for row in page.locator(f"{selector} tr:visible").all_inner_texts()]

    assert page.title() == MARKUP and page.locator("img").count() == 0
    assert page.locator("article .highlighted").first.inner_text() == documents[0].text
    assert [MARKUP, "100.0", "50.0", "66.7 (66.7–66.7)", "", "1", "1", "2"] in cells("#scores")
    assert cells("#unasked")[1:] == [["other", "entity", "1"]]
    assert cells(".confusion")[1:] == [["<b>", "2", "·", "·"], ["__proto__", "1", "·", "·"], ["(none)", "·", "·", "·"]]

    assert "topic: <b>" not in page.inner_text("#scores")
    page.click("summary:text('classification')")
    assert "topic: <b>" in page.inner_text("#scores")

    entities, classes = page.locator("figure").all()
    assert "Threshold 0.25: precision 100.0, recall 100.0" in entities.locator("title").all_text_contents()
    assert "Threshold 0.5: precision 66.7, recall 66.7" in classes.locator("title").all_text_contents()
    classes.locator("select").select_option(label="topic: <b>")
    assert "Threshold 0.5: precision 66.7, recall 100.0" in classes.locator("title").all_text_contents()


@given(st.lists(st.tuples(st.integers(0, 2999), st.integers(1, 400)), max_size=3))
def test_an_excerpt_keeps_each_mark_on_its_words_and_little_else(places):
    text = "".join(chr(0x4E00 + number) for number in range(3000))
    marks = [Mark(start, min(start + length, len(text)), "", "") for start, length in places]
    shown, moved = excerpt(text, marks)
    assert [shown[mark.start : mark.end] for mark in moved] == [text[mark.start : mark.end] for mark in sorted(marks)]
    assert 0 < len(shown) <= sum(length for _, length in places) + max(len(marks), 1) * (2 * CONTEXT + 6)
