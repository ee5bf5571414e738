import csv
import json
import os
import pty
import subprocess
import tomllib
from contextlib import suppress

import pytest

from tests.bulk.commands import command, extract, read_rows, varied_rows, write_rows
from tests.tiny import ROOT, approximately
from uie import UIE
from uie.bulk.uncertainty import FLOOR, uncertainty
from uie.cli.main import main

STORED = ROOT / "tests/fixtures/results_v1"


@pytest.fixture
def model(planted):
    return ["--model", planted, "--schema", "a"]


def test_each_input_gets_a_line_with_the_answers_of_the_api(noisy, tmp_path, capsys):
    rows, schema = varied_rows(30), {"person": ["city"]}
    path = write_rows(tmp_path / "in.jsonl", rows)
    assert extract(path, "--model", noisy, "--schema", json.dumps(schema), "--output", tmp_path / "out.jsonl") == 1
    written = read_rows(tmp_path / "out.jsonl")
    error = f"{path}, line 8: its 'text' is None, not a text."
    assert written.pop(7) == rows.pop(7) | {"error": error}
    assert error in capsys.readouterr().err
    results = UIE(schema, noisy)(row["text"] for row in rows)
    assert any(results)
    assert written == [row | {"result": result} for row, result in zip(rows, results, strict=True)]


def test_the_stored_form_of_results_is_kept(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    assert extract("texts.jsonl", "--model", planted, "--schema", "schema.json", "--output", tmp_path / "out") == 1
    written, stored = read_rows(tmp_path / "out"), read_rows(STORED / "results.jsonl")
    assert written[-1].pop("error") and stored[-1].pop("error")
    assert written == approximately(stored, 1e-3)


def test_a_users_columns_arrive_unchanged(model, tmp_path):
    row = {"id": 2**70, "text": "\ud83d <ann> \u2028", "result": 1, "input_result": 2, "error": [0.1]}
    assert extract(write_rows(tmp_path / "in.jsonl", [row]), *model, "--output", tmp_path / "out.jsonl") == 0
    (written,) = read_rows(tmp_path / "out.jsonl")
    assert [answer["start"] for answer in written.pop("result")["a"]] == [2]
    assert written == {
        "id": 2**70,
        "text": row["text"],
        "input_input_result": 1,
        "input_result": 2,
        "input_error": [0.1],
    }


def test_a_text_that_the_model_refuses_spoils_no_other(planted, tmp_path, monkeypatch):
    monkeypatch.setattr("uie.prediction.matching.SECONDS", 0.05)
    (tmp_path / "schema.json").write_text(json.dumps({"a": {"$patterns": "(a|aa)+$"}}))
    path = write_rows(tmp_path / "in.jsonl", [{"text": text} for text in ("a", "a" * 60 + "!", "b" * 1_000_001, "aa")])
    assert extract(path, "--model", planted, "--schema", tmp_path / "schema.json", "--output", tmp_path / "out") == 1
    first, slow, long, last = read_rows(tmp_path / "out")
    assert [row["result"]["a"][0]["text"] for row in (first, last)] == ["a", "aa"]
    assert "passed its limit" in slow["error"] and "1,000,000 characters" in long["error"]

    flags = ["--model", planted, "--schema", tmp_path / "schema.json", "--output", tmp_path / "out", "--overwrite"]
    assert extract("--text", slow["text"], *flags) == 1
    assert len(read_rows(tmp_path / "out")) == 4 and not (tmp_path / "out.unfinished").exists()


def test_csv_is_safe_in_excel(planted, tmp_path):
    rows = [
        {"id": 1234567890123456789, "text": "=<ann>+<bob>" + "😀" * 20_000, "answer": -5},
        {"text": "@no", "=late": " +1+1"},
        {"id": 3},
    ]
    path, output = write_rows(tmp_path / "in.jsonl", rows), tmp_path / "out.csv"
    (tmp_path / "schema.json").write_text(json.dumps({"a": {"b": {"$patterns": r"\+"}}}))
    assert extract(path, "--model", planted, "--schema", tmp_path / "schema.json", "--output", output) == 1
    assert output.read_bytes().startswith(b"\xef\xbb\xbfrecord,id,text,input_answer,'=late,answer_label,")
    with output.open(encoding="utf-8-sig", newline="") as file:
        ann, plus, bob, _, nothing, bad = csv.DictReader(file)
    assert (ann["id"], ann["input_answer"], ann["answer"], ann["answer_start"]) == (
        "'1234567890123456789",
        "-5",
        "<ann>",
        "1",
    )
    assert ann["text"].startswith("'=<ann>") and 32_760 < len(ann["text"].encode("utf-16-le")) / 2 <= 32_767
    assert (plus["answer"], plus["answer_source"], plus["parent"]) == ("'+", "rule", "<ann>")
    assert bob["answer_source"] == "model" and len(bob["text"]) < 1000
    assert (nothing["record"], nothing["text"], nothing["'=late"], nothing["answer"]) == ("2", "'@no", "' +1+1", "")
    assert "line 3: there is no 'text'" in bad["error"]


def test_wide_csv_has_a_row_for_each_record_and_a_column_for_each_label(planted, tmp_path, capsys):
    def rule(pattern):
        return {"$patterns": pattern, "$model": False}

    schema = {"who": rule("ann|bob") | {"paid": rule(r"=?\d+")}, "sum": rule("never"), "error": rule("!")}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    rows = [
        {"id": 3},
        {"id": "00123", "text": "ann =1", "sum": 0.5},
        {"id": "0", "text": "bob\tann 45!", "sum": "0.5"},
        {"text": "none"},
    ]
    job = [write_rows(tmp_path / "in.jsonl", rows), "--model", planted, "--schema", tmp_path / "schema.json"]
    assert extract(*job, "--format", "wide_csv", "--output", tmp_path / "out.csv") == 1
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, bad, *good = csv.reader(file)
    assert header == ["record", "id", "text", "input_sum", "who", "who / paid", "sum", "answer_error", "error"]
    assert bad[:-1] == ["1", "3", *[""] * 6] and "there is no 'text'" in bad[-1]
    assert good == [
        ["2", "'00123", "ann =1", "0.5", "ann", "'=1", "", "", ""],
        ["3", "0", "bob\tann 45!", "0.5", "bob; ann", "bob: 45; ann: 45", "", "!", ""],
        ["4", "", "none", *[""] * 6],
    ]
    assert extract(*job, "--format", "wide_csv") == 1
    assert capsys.readouterr().out.encode() == (tmp_path / "out.csv").read_bytes()
    assert extract(*job, "--format", "text") == 1
    assert "line 2\nid: 00123 · sum: 0.5\nann =1\n" in capsys.readouterr().out


def test_html_holds_each_text_as_data(model, tmp_path):
    assert extract("--text", "<ann> </script><img src=x>", *model, "--output", tmp_path / "out.html") == 0
    page = (tmp_path / "out.html").read_text()
    assert "img src=x" in page and "<img src=x>" not in page


def test_the_most_uncertain_texts_go_to_doccano_once_each(noisy, tmp_path):
    rows = [{"id": number, "body": row["text"]} for number, row in enumerate(varied_rows(7) * 2 + varied_rows(40)[8:])]
    flags = ["--text_column", "body", "--format", "doccano", "--most_uncertain", 30, "--output", tmp_path / "out"]
    assert extract(write_rows(tmp_path / "in.jsonl", rows), "--model", noisy, "--schema", "city", *flags) == 0
    ie = UIE("city", noisy)
    scores = {
        it.text: uncertainty(it, ie.threshold) for it in ie.extractions([row["body"] for row in rows], floor=FLOOR)
    }
    written = read_rows(tmp_path / "out")
    assert [row["text"] for row in written] == sorted(scores, key=scores.get, reverse=True)[:30]
    assert any(row["entities"] for row in written)


def test_no_file_is_replaced_by_accident(model, tmp_path, capsys):
    path, output = write_rows(tmp_path / "in.jsonl", [{"text": "<a>"}]), tmp_path / "out.jsonl"
    output.write_text("mine")
    (tmp_path / "link.jsonl").symlink_to(path)
    (tmp_path / "book.xlsx").touch()
    for words, message in [
        ([path, "--output", output], "Add --overwrite"),
        ([path, "--output", tmp_path / "link.jsonl", "--overwrite"], "would overwrite a file of the data"),
        ([tmp_path, "--output", output, "--overwrite"], "would overwrite a file of the data"),
        ([path, "--output", tmp_path / "out.xlsx"], "give --format"),
        ([tmp_path / "book.xlsx"], "Save it as CSV"),
        ([tmp_path / "absent.txt"], "no file or folder"),
        ([path, "--encoding", "hex"], "not a text encoding"),
        (["--text", "a", "--ray", path], "Put the inputs before --ray"),
    ]:
        assert extract(*words, *model) == 1
        assert message in capsys.readouterr().err
    with path.open("ab") as appended:
        assert (
            b"one of the inputs"
            in subprocess.run(command(path, *model), stdout=appended, stderr=subprocess.PIPE).stderr
        )
    assert (output.read_text(), read_rows(path)) == ("mine", [{"text": "<a>"}])
    assert len(list(tmp_path.iterdir())) == 4
    assert extract(path, *model, "--output", output, "--overwrite") == 0
    assert read_rows(output)[0]["result"]


def test_a_slow_pipe_gets_its_answers_and_a_closed_one_ends_the_run_quietly(model):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command(*model), bufsize=0, **pipes) as process:
        for number, word in enumerate(("<ann>", "<bob>"), 1):
            process.stdin.write(f"{word}\n".encode())
            row = json.loads(process.stdout.readline())
            assert (row["line"], row["result"]["a"][0]["text"]) == (number, word)
        process.stdout.close()
        process.stdin.write(b"<cy>\n")
        assert process.wait() == 141
        assert b"rror" not in process.stderr.read()


def test_a_terminal_gets_highlights_and_none_of_the_texts_own_escapes(model):
    ours, theirs = pty.openpty()
    text = "see <ann> \x1b]0;title\x07 \x9b2J \u202e"
    subprocess.run(
        command("--text", text, *model), stdout=theirs, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""}, check=True
    )
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):  # how a terminal ends
        while block := terminal.read(4096):
            shown += block
    assert "see \x1b[1;4;36m<ann>\x1b[0m " + r"\x1b]0;title\x07 \x9b2J \u202e" in shown.decode()


@pytest.mark.parametrize("flags", ["", "--format csv", "--most_uncertain 3", "--ray"])
def test_a_job_with_no_readable_text_writes_and_replaces_nothing(model, tmp_path, capfd, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("uie.bulk.cluster.connected", lambda _: pytest.fail("Ray was started"))
    (tmp_path / "claims.csv").write_text("单号,事由\n1,<打车>\n", encoding="gbk")
    (tmp_path / "rows.csv").write_text("id,text\n1,打车\n2,\n3,高铁票\n", encoding="gbk")
    (tmp_path / "good").write_text("earlier")
    before = sorted(tmp_path.iterdir())
    for words, message in [
        (["claims.csv"], "with --encoding"),
        (["claims.csv", "--encoding", "gbk"], "with --text_column"),
        (["rows.csv"], "the first of 2 bad records"),
    ]:
        streams = [] if "--ray" in flags else [[]]  # Ray takes over standard output
        for output in (["--output", "new"], ["--output", "good", "--overwrite"], *streams):
            assert extract(*words, *model, *output, *flags.split()) == 1
            written, said = capfd.readouterr()
            assert not written and message in said and "nothing was written" in said
    assert sorted(tmp_path.iterdir()) == before and (tmp_path / "good").read_text() == "earlier"
    assert extract("claims.csv", "--encoding", "gbk", "--text_column", "事由", *model, "--output", "new") == 0


def test_an_empty_input_gives_an_empty_output(model, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    assert extract(tmp_path / "empty.jsonl", *model, "--output", tmp_path / "out.jsonl") == 0
    assert (tmp_path / "out.jsonl").read_bytes() == b""


def test_an_unreadable_pipe_gives_no_table(model):
    ended = subprocess.run(command(*model, "--format", "csv"), input="打车\n".encode("gbk"), capture_output=True)
    assert (ended.returncode, ended.stdout) == (1, b"") and b"--encoding" in ended.stderr


@pytest.mark.parametrize(
    ("ending", "content"), [("tsv", "id\ttext\n1\t<a>, b"), ("ndjson", '{"text": "<a>, b"}'), ("txt", "<a>, b")]
)
def test_an_ending_names_an_input_format(model, tmp_path, capsys, ending, content):
    (tmp_path / "in.pdf").write_text(content)
    assert extract(tmp_path / "in.pdf", "--input_format", ending, *model) == 0
    assert json.loads(capsys.readouterr().out)["text"] == "<a>, b"


def test_the_version_is_the_projects(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert capsys.readouterr().out == f"uie {project['version']}\n"
