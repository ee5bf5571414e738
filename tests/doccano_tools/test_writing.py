import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from doccano_tools.auto_labelling import auto_labels
from doccano_tools.building import tidy_document
from doccano_tools.writing import doccano_line, doccano_record
from uie.core.document import Choice, Document, Relation, Span

# One prediction, imported into each type of project of doccano 1.8.4, corrected there and exported.
EXPORTS = Path(__file__).parent.parent / "fixtures" / "doccano_predicted_v1"
TEXT = "😀 Ann works for Acme"
ANN, ACME = Span.of(TEXT, 2, 5, "person"), Span.of(TEXT, 16, 20, "company")
EMPLOYED = Relation(ANN, "employer", replace(ACME, label="employer"))
WORDS = ["Ann", "500", "北京", "𠮷", "😀", "👨‍👩‍👧", "e\u0301", '"\\', "<b>"]
GAPS = [" ", "  ", "\r\n", "\n", "\u2028", "\t", "，", "🎉"]


def shown(text, start, end):
    """What a browser cuts from the text."""
    return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")


@st.composite
def documents(draw):
    """Spans may nest and cross, and an object may lie on an entity or on nothing else."""
    text, words = draw(st.sampled_from(["", *GAPS])), []
    for word in draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=8)):
        words.append((len(text), len(text + word)))
        text += word + draw(st.sampled_from(GAPS))
    extents = [(first[0], last[1]) for first in words for last in words if first <= last]
    chosen = draw(st.lists(st.sampled_from(extents), min_size=1, max_size=5, unique=True))
    entities = [Span.of(text, *extent, draw(st.sampled_from(["person", "地点"]))) for extent in chosen]
    links = st.tuples(st.sampled_from(entities), st.sampled_from(["near", "属于"]), st.sampled_from(extents))
    relations = [Relation(a, name, Span.of(text, *b, name)) for a, name, b in draw(st.lists(links, max_size=4))]
    classes = st.builds(Choice, st.sampled_from(["good", "差"]), st.sampled_from([None, *entities]))
    return tidy_document(text, entities, relations, draw(st.lists(classes, max_size=4)))


def links(document):
    return {(link.subject, link.label, link.object.start, link.object.end) for link in document.relations}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(documents())
def test_what_is_written_reads_back(read, document):
    (back,) = read(doccano_line(document, {"id": 7})).documents
    assert (back.text, back.choices, links(back)) == (document.text, document.choices, links(document))
    assert set(document.entities) <= set(back.entities)
    assert set(back.entities) - set(document.entities) <= {link.object for link in document.relations}


@given(documents())
def test_a_browser_finds_each_span_at_its_offsets(document):
    row = doccano_record(document)
    words = {span.text for span in (*document.entities, *(link.object for link in document.relations))}
    marks = [[span["start_offset"], span["end_offset"], span["label"]] for span in row["entities"]]
    assert {shown(row["text"], start, end) for start, end, _ in marks} == words
    assert row["label"] == [*marks, *row["cats"]]
    assert [list(label.values()) for label in auto_labels(document)] == [*marks, *([name] for name in row["cats"])]


def test_offsets_are_not_guessed_where_code_points_would_fit_better(facts):
    text = "😀500mg x"
    assert facts(doccano_line(Document(text, (Span.of(text, 4, 5, "unit"),)))) == {"unit: m"}


def test_an_object_is_linked_to_the_likeliest_entity_on_its_characters(read):
    rival = replace(ACME, label="brand", probability=0.6)
    (back,) = read(doccano_line(Document(TEXT, (ANN, rival, ACME), (EMPLOYED,)))).documents
    assert set(back.entities) == {ANN, ACME, rival}
    assert back.relations == (Relation(ANN, "employer", ACME),)


def test_what_was_asked_about_an_object_moves_to_its_entity(facts, read):
    staff = Relation(EMPLOYED.object, "staff", replace(ANN, label="staff"))
    line = doccano_line(Document(TEXT, (ANN, ACME), (EMPLOYED, staff), (Choice("big", EMPLOYED.object, "size"),)))
    assert facts(line) == {"person: Ann", "company: Acme", "Ann -employer-> Acme", "Acme -staff-> Ann", "Acme is big"}


def test_an_object_on_its_own_subject_stays_a_span_of_its_own(read):
    itself = Relation(ANN, "name", replace(ANN, label="name"))
    (back,) = read(doccano_line(Document(TEXT, (ANN,), (itself,)))).documents
    assert back.relations == (itself,)


def test_the_likeliest_comes_first_where_doccano_keeps_one():
    doubtful = Span.of(TEXT, 2, 4, "town", 0.6)
    choices = (Choice("no", None, "spam", 0.6), Choice("work", None, "topic", 0.9), Choice("no", None, "urgent", 0.7))
    assert doccano_record(Document(TEXT, (doubtful, ANN), (), choices))["label"] == [
        [3, 6, "person"],
        [3, 5, "town"],
        "work",
        "no",
    ]


def test_no_two_rows_share_an_id():
    document = Document(TEXT, (ANN, ACME), (EMPLOYED,))
    rows = [
        doccano_record(document),
        doccano_record(replace(document, text=f"{TEXT}.")),
        doccano_record(document, {"id": 2}),
        doccano_record(document, place="line 2"),
    ]
    assert len({span["id"] for row in rows for span in row["entities"]}) == 8


def test_columns_of_any_name_leave_the_row_as_it_is(facts):
    columns = dict.fromkeys(["text", "data", "label", "entities", "filename", "Comments", "spo_list"], "x")
    row = doccano_record(Document(TEXT, (ANN,)), columns)
    assert row.keys() == doccano_record(Document(TEXT)).keys()
    assert row["uie_columns"] == columns
    assert facts([row]) == {"person: Ann"}


@pytest.mark.parametrize("history", ["", "_after_plain_text"])
@pytest.mark.parametrize(
    ("project", "corrected"),
    [
        ("spans", {"person: Ann", "charity: Acme"}),
        ("relations", {"person: Ann", "charity: Acme", "Ann -employer-> Acme"}),
        ("classes", {f"{TEXT} is news"}),
        ("intents", {"person: Ann", "charity: Acme", f"{TEXT} is news"}),
    ],
)
def test_an_export_gives_the_corrections_and_none_of_the_predictions(facts, project, history, corrected):
    assert facts((EXPORTS / f"{project}{history}.jsonl").read_bytes()) == corrected


def test_an_export_whose_keys_were_sorted_is_refused(refusal):
    row = json.loads((EXPORTS / "classes.jsonl").read_bytes())
    assert "Give the export as doccano wrote it" in refusal(json.dumps(row, sort_keys=True))


@pytest.fixture
def extracted(command, planted, save, tmp_path):
    def extracted(rows):
        flags = ["--model", planted, "--schema", '{"person": "friend"}', "--format", "doccano"]
        status, printed = command("extract", save(rows, "texts.jsonl"), *flags, "--output", tmp_path / "out.jsonl")
        assert status == 0, printed
        return (tmp_path / "out.jsonl").read_bytes()

    return extracted


def test_uie_extract_writes_what_doccano_shows_and_the_reader_takes_back(extracted, facts):
    text = " 😀😀 <ann>\r\n今天😀<张三>"
    written = extracted([{"id": "a", "text": text}])
    row = json.loads(written)
    assert (row["text"], row["uie_columns"]) == (text, {"id": "a"})
    assert {shown(text, start, end) for start, end, _ in row["label"]} == {"<ann>", "<张三>"}
    assert facts(written) >= {"person: <ann>", "person: <张三>", "<ann> -friend-> <张三>"}


def test_uie_extract_leaves_doccano_no_encoding_to_guess_and_no_ids_to_confuse(extracted):
    written = extracted([{"text": "😀 <张三>"}] * 2)
    assert written.isascii()
    first, second = ({span["id"] for span in json.loads(line)["entities"]} for line in written.splitlines())
    assert first.isdisjoint(second)
