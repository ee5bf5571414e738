import json

import pytest

TEXT = "Ida left Oslo"
TRIPLES = [[0, 3, "person"], [9, 13, "place"]]
ENTITIES = [
    {"id": 71, "label": "place", "start_offset": 9, "end_offset": 13},
    {"id": 70, "label": "person", "start_offset": 0, "end_offset": 3},
]
GRAPH = {"entities": ENTITIES, "relations": [{"id": 1, "from_id": 70, "to_id": 71, "type": "left"}]}
SPANS = {"person: Ida", "place: Oslo"}
LINKED = {*SPANS, "Ida -left-> Oslo"}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"text": TEXT, "labels": TRIPLES, "meta": {}}, SPANS),
        ({"data": TEXT, "label": TRIPLES}, SPANS),
        ({"data": TEXT, "label": GRAPH}, LINKED),
        ({"data": TEXT, "label": {"entities": ENTITIES}}, SPANS),
        ({"text": TEXT, **GRAPH, "Comments": [{"id": 1, "comment": "hm"}]}, LINKED),
        ({"text": TEXT, **GRAPH, "label": [[4, 8, "stale"]]}, LINKED),
        ({"text": TEXT, "entities": ["a tag"], "label": TRIPLES}, SPANS),
        ({"text": TEXT, "entities": TRIPLES, "cats": ["travel"]}, {*SPANS, f"{TEXT} is travel"}),
        ({"text": TEXT, "label": ["a", "b##c"]}, {f"{TEXT} is a", f"{TEXT} is b##c"}),
        ({"text": TEXT, "label": [[0.0, "3", "person"]], "extra": float("nan")}, {"person: Ida"}),
        ({"text": TEXT, "label": [[9, 13, "place##good"]]}, {"place: Oslo", "Oslo is good"}),
        ({"text": TEXT, "label": [[9, 13, "C##"]]}, {"C##: Oslo"}),
    ],
)
def test_every_record_shape(facts, row, expected):
    assert facts([row]) == expected


ROWS = [
    {"text": "Ida\u2028left\r\nOslo", "label": [[0, 3, "p"], [10, 14, "l"]]},
    {"text": "Bo", "label": [[0, 2, "p"]]},
]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + "\r\n \r\n".join(LINES),
        "\r".join(LINES),
        "".join(LINES),
        "\n\ufeff".join(LINES),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        {"out/all.jsonl": ROWS, "__MACOSX/out/._all.jsonl": b"\0\xff", "out/idle.jsonl": ""},
    ],
)
def test_the_way_a_file_is_saved_makes_no_difference(read, content):
    documents = read(content).documents
    assert [document.text for document in documents] == [row["text"] for row in ROWS]
    assert [span.text for document in documents for span in document.entities] == ["Ida", "Oslo", "Bo"]


def test_another_encoding_is_named_by_a_flag(facts, refusal):
    content = '{"text": "a", "label": []}\n{"text": "去北京", "label": [[1, 3, "地点"]]}'.encode("gbk")
    assert all(word in refusal(content) for word in ("line 2", "--encoding", "gbk", "cp1252"))
    assert facts(content, encoding="gbk") == {"地点: 北京"}
    assert "not a text encoding" in refusal(content, encoding="klingon")


def test_a_text_under_another_key_is_named_by_a_flag(facts, refusal):
    rows = [{"body": TEXT, "label": TRIPLES}]
    assert "--text_key" in refusal(rows)
    assert facts(rows, text_key="body") == SPANS


def test_numeric_ids_need_the_projects_label_file(facts, refusal, save):
    rows = [{"text": TEXT, "annotations": [{"label": 1, "start_offset": 0, "end_offset": 3, "user": 1}]}]
    save("zero\none\n", "class.txt")  # counts from 0, so it would misname database ids
    assert "--label_file" in refusal(rows)
    labels = save('[{"id": 1, "text": "person"}]', "labels.json")
    assert facts(rows, label_file=labels) == {"person: Ida"}
    assert "label id 1 is not in" in refusal(rows, label_file=save('[{"id": 2, "text": "x"}]', "other.json"))


def test_the_oldest_csv_has_a_row_for_each_annotation(facts, save):
    labels = save('[{"id": 4, "text": "food"}, {"id": 5, "text": "slow"}]', "labels.json")
    assert facts("id,text,label,user\n1,Soup,4,1\n1,Soup,5,1\n", label_file=labels) == {"Soup is food", "Soup is slow"}


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", ", "])
@pytest.mark.parametrize("above", ["", "Our reviews\r\n\r\n"])
def test_csv_with_any_separator_and_header_case(facts, separator, above):
    rows = [["ID", "Text", "Label"], ["1", '"Cold, ""wet""\r\nsoup"', "food#C#"], ["", "", ""], ["2", "Late", "a##b"]]
    content = "\ufeff" + above + "\r\n".join(map(separator.join, rows))
    assert facts(content) == {'Cold, "wet"\r\nsoup is food', 'Cold, "wet"\r\nsoup is C#', "Late is a##b"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,label\nfine,a\nCold, wet,a\n", "line 3: ['Cold', ' wet', 'a'] has 3 cells"),
        ('text,label\nfine,a\n"Cold,a\nwet,b\n', "line 3: a quoted cell is not closed"),
        ("text,label\nIda,\"[[0, 3, 'p']]\"\n", "a list written as a string"),
        ("text,label,label\nIda,a,b\n", "repeats a column"),
        ("annotation_id,annotator,label,text\n1,1,a,Ida\n", "Label Studio's CSV"),
        ([{"data": TEXT, "label": ["relations", "entities"]}], "doccano 1.6"),
        ([{"text": f"q{n}", "label": [f"the translation of {n}"]} for n in range(20)], "sequence-to-sequence"),
    ],
)
def test_lookalikes_and_broken_tables_are_refused_with_their_cause(refusal, content, cause):
    assert cause in refusal(content)


def test_fasttext_plain_and_quoted(facts):
    assert facts("__label__a __label__b Cold, wet\n") == {"Cold, wet is a", "Cold, wet is b"}
    assert facts('"__label__a Cold,\nwet __comment__hm"\n__label__b Dry \n') == {"Cold,\nwet is a", "Dry is b"}


def test_white_space_is_trimmed_and_counted(read):
    export = read([{"text": "a \u3000Ida\n b", "label": [[1, 8, " caf\u00e9 "], [3, 6, "cafe\u0301"], [6, 8, "x"]]}])
    assert [(span.start, span.text, span.label) for span in export.documents[0].entities] == [(3, "Ida", "caf\u00e9")]
    notes = " ".join(export.notes)
    assert "Spans trimmed of white space: 1" in notes
    assert "Label names trimmed of white space: 1" in notes
    assert "nothing but white space, left out: 1" in notes


def test_a_relation_to_white_space_is_left_out_with_it(read):
    blank = {"id": 71, "label": "place", "start_offset": 3, "end_offset": 4}
    export = read([{"text": TEXT, **GRAPH, "entities": [blank, ENTITIES[1]]}])
    assert not export.documents[0].relations
    assert "left out with them: 1" in " ".join(export.notes)


@pytest.mark.parametrize("header", ["id,text,label,user", "id,text,label,note"])
def test_one_spoilt_id_does_not_change_how_a_csv_is_read(facts, refusal, save, header):
    labels = save('[{"id": 4, "text": "food"}]', "labels.json")
    table = f"{header}\n1,Soup,4,1\n2,Stew,4.0,1\n3,Tea,,\n"
    assert facts(table, label_file=labels) == {"Soup is food", "Stew is food"}
    for cell in ("n/a", "#DIV/0!"):
        assert "line 5" in refusal(f"{table}4,Pie,{cell},1\n", label_file=labels)


@pytest.mark.parametrize(("person", "place"), [("4", "5"), ("person", "place")])
def test_a_csv_with_offsets_gives_spans(facts, save, person, place):
    labels = save('[{"id": 4, "text": "person"}, {"id": 5, "text": "place"}]', "labels.json")
    table = f"end_offset,id,label,start_offset,text,user\n3,1,{person},0,{TEXT},1\n13,1,{place},9,{TEXT},1\n"
    assert facts(table, label_file=labels) == SPANS


def test_an_id_saved_as_a_string_is_still_an_id(facts, save):
    rows = [{"text": TEXT, "annotations": [{"label": "1", "start_offset": 0, "end_offset": 3, "user": 1}]}]
    assert facts(rows, label_file=save('[{"id": 1, "text": "person"}]', "labels.json")) == {"person: Ida"}


@pytest.mark.parametrize("form", ["text,label\n{},a\n", "{}\ta\n", "__label__a {}\n"])
def test_joined_files_may_each_have_a_bom(facts, form):
    assert facts("".join("\ufeff" + form.format(text) for text in ("Soup", "Tea"))) == {"Soup is a", "Tea is a"}


def test_a_header_with_other_names_is_not_a_text(facts, refusal):
    lines = "".join(f"Tea {number}\t{'ab'[number % 2]}\n" for number in range(6))
    assert "line 1: ['tweet', 'mood'] looks like a header" in refusal("tweet\tmood\n" + lines)
    assert facts("tweet\tmood\n" + lines, skip_invalid=True) == facts(lines)
    assert "tweet is a" in facts("tweet\ta\n" + lines)


def test_swapped_columns_are_refused_though_their_texts_repeat(refusal):
    assert "swapped" in refusal("".join(f"{'ab'[n % 2]}\tThe soup was cold on day {n}\n" for n in range(20)))
