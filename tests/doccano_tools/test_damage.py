import json

import pytest

from doccano_tools import sources
from doccano_tools.limits import MAX_ANNOTATIONS, MAX_NESTING, MAX_TEXT_LENGTH, MAX_ZIP_MEMBERS
from doccano_tools.reading import read_export
from uie.core.errors import DataError

GOOD = '{"text": "Ida left", "label": [[0, 3, "p"]]}'
TWICE = [{"id": 1, "label": "p", "start_offset": start, "end_offset": start + 1} for start in (0, 2)]
BAD = {
    '{"text": "cut sho': "not valid JSON",
    '{"text": "Bo", "label": [[0, 87, "p"]]}': "[0, 87, 'p'] passes the end",
    '{"text": "Bo", "label": [[2, 1, "p"]]}': "before its end",
    '{"text": "Bo", "label": [[-1, 1, "p"]]}': "[-1, 1, 'p'] must start at 0",
    '{"text": "Bo", "label": [[0, 1.5, "p"]]}': "1.5, but must be a whole number",
    '{"text": "Bo", "label": [[0, 2, " "]]}': "' ' is blank",
    '{"text": "Bo", "label": {"name": {}}}': "must be [start, end, label]",
    '{"text": "Bo", "Label": []}': "none for labels",
    '{"text": null, "label": []}': "'text' is missing or null",
    '{"text": " ", "label": ["a"]}': "its text is blank",
    '{"text": "B\\ud83d", "label": ["a"]}': "half of a character",
    '{"text": "Bo", "entities": [], "relations": [{"from_id": 9057, "to_id": 1, "type": "r"}]}': "9057",
    json.dumps({"text": "a b", "entities": TWICE, "relations": [{"from_id": 1, "to_id": 1, "type": "r"}]}): "several",
    '{"text": "Bo", "annotations": {"label": "a"}}': "must be a list",
    json.dumps({"uie_format": 1, "text": "a", "entities": [TWICE[0] | {"object_only": True}]}): "no relation points",
    "17": "17 is not a JSON object",
}
DAMAGED = "\n".join([GOOD, *BAD])


def test_every_bad_record_is_reported_in_one_go(refusal):
    message = refusal(DAMAGED)
    for number, cause in enumerate(BAD.values(), 2):
        (line,) = [line for line in message.split("\n") if f"export, line {number}:" in line]
        assert cause in line
    assert "--skip_invalid" in message


def test_skip_invalid_goes_on_without_them(read, refusal):
    export = read(DAMAGED, skip_invalid=True)
    assert [document.text for document in export.documents] == ["Ida left"]
    assert f"Bad records skipped: {len(BAD)}" in export.notes[0]
    assert "No good record is left" in refusal("\n".join(BAD), skip_invalid=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no records"),
        ("[]", "no records"),
        ('{"text": "Bo", "label": []}', "no annotations"),
        ('{"name": "Bo"}', "has no labels"),
        ("Just some prose.\nAnd more.", "does not start a file of labelled texts"),
        (f"[{GOOD},\n{GOOD}\n", "line 2: the JSON array is never closed"),
        (f'[{GOOD},\n{{"text": }}]', "line 2: it is not valid JSON"),
        ('{"content": "Bo", "prompt": "p", "result_list": []}', "samples already"),
        ('{"uie_format": 2, "text": "Bo"}', "newer release"),
        (b"PK\x03\x04 cut short", "damaged zip"),
        ({"inner.zip": b"PK\x03\x04"}, "holds another zip"),
        ({"[Content_Types].xml": ""}, "spreadsheet"),
        ({"a.jsonl": GOOD, "b.jsonl": "\n" + next(iter(BAD))}, "export/b.jsonl, line 2"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_its_cause(refusal, content, cause):
    assert cause in refusal(content)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.jsonl"):
        with pytest.raises(DataError, match="Cannot read"):
            read_export(path)


def nested(depth):
    return GOOD[:-1] + ', "meta": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def test_limits(read, refusal):
    assert read(nested(MAX_NESTING)).documents
    for depth in (MAX_NESTING + 1, 100_000):
        assert f"limit of {MAX_NESTING} levels" in refusal(nested(depth))
    assert f"{MAX_TEXT_LENGTH:,} characters" in refusal([{"text": "a" * (MAX_TEXT_LENGTH + 1), "label": ["x"]}])
    assert f"{MAX_ANNOTATIONS:,} annotations" in refusal([{"text": "a", "label": ["x"] * (MAX_ANNOTATIONS + 1)}])
    assert f"{MAX_ZIP_MEMBERS:,} files" in refusal(dict.fromkeys(map(str, range(MAX_ZIP_MEMBERS + 1)), ""))


def test_the_size_limit_holds_for_what_a_zip_unpacks_to(refusal, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 5_000)
    assert "larger than the limit" in refusal(GOOD + " " * 5_000)
    assert "Unpacked" in refusal({"a.jsonl": GOOD + " " * 3_000, "b.jsonl": GOOD + " " * 3_000})


def test_the_spans_of_a_record_have_a_limit_together(read, refusal):
    row = {"text": "字" * MAX_TEXT_LENGTH, "label": [[0, MAX_TEXT_LENGTH, label] for label in "abcdefghij"]}
    assert len(read([row]).documents[0].entities) == 10
    row["label"].append([0, 1, "k"])
    assert "10,000,000 characters" in refusal([row])


def test_links_between_spans_with_many_labels_count_in_full(refusal):
    spans = [TWICE[0] | {"label": f"p{number}"} for number in range(224)]
    row = {"text": "a b", "entities": spans, "relations": [{"from_id": 1, "to_id": 1, "type": "r"}]}
    assert f"{MAX_ANNOTATIONS:,} annotations" in refusal([row])


@pytest.mark.parametrize(
    "row",
    [
        {"text": "Ida", "tone": "good", "annotator": 1, "annotation_id": 1, "id": 1}
        | {"label": [{"start": 0, "end": 3, "labels": ["p"]}]},
        {"Comments": [], "relations": [], "entities": [], "uie_columns": {}, "label": ["stale"], "text": "Ida"},
    ],
)
def test_keys_out_of_order_are_refused_where_the_order_has_a_meaning(refusal, row):
    assert "'s order" in refusal([row])


def test_a_question_is_named_as_a_label_is(read):
    row = {"uie_format": 1, "text": "a", "classes": [{"label": "x", "question": " cafe\u0301 "}]}
    assert read([row]).documents[0].choices[0].question == "caf\xe9"
