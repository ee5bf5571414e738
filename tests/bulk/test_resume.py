import json
import subprocess
import time

import pytest

from tests import tiny
from tests.bulk.commands import command, extract, kill_after, read_rows, varied_rows, write_rows
from uie.bulk.answering import Answerer
from uie.bulk.journal import Journal
from uie.core.errors import UIEError


@pytest.mark.parametrize(
    "flags",
    ["--format jsonl", "--format csv", "--format wide_csv", "--format html", "--format doccano --most_uncertain 40"],
)
def test_a_killed_job_ends_as_an_unbroken_one(noisy, tmp_path, monkeypatch, capsys, flags):
    job = [write_rows(tmp_path / "in.jsonl", varied_rows(700)), "--model", noisy, "--schema", "city", *flags.split()]
    assert extract(*job, "--output", tmp_path / "whole") == 1
    kill_after(600, *job, "--output", tmp_path / "out")
    assert not (tmp_path / "out").exists()

    answered, answer = [], Answerer.answer
    monkeypatch.setattr(Answerer, "answer", lambda self, parcel: answered.append(parcel.start) or answer(self, parcel))
    capsys.readouterr()
    assert extract(*job, "--output", tmp_path / "out") == 1
    assert answered == [512]
    assert "Bad records: 2 of 700" in capsys.readouterr().err
    assert (tmp_path / "out").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out", "whole"]


def test_a_different_job_is_not_resumed(planted, tmp_path, capsys):
    rows = [{"text": f"<{number}>"} for number in range(9)]
    path, output = write_rows(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    job = [path, "--model", planted, "--schema", "a", "--output", output]
    kill_after(3, *job)
    changes = {
        "--schema": ["--schema", "b"],
        "the model": ["--model", tiny.write_planted(tmp_path / "other", seed=1)],
        "--position_prob": ["--position_prob", "0.9"],
        "--format": ["--format", "doccano"],
    }
    for name, change in changes.items():
        assert extract(*job, *change) == 1
        assert f"holds 3 records of a job that differs in {name}." in capsys.readouterr().err
    assert extract(*job, "--text_column", "body", "--overwrite") == 1  # which must leave the progress alone
    write_rows(path, rows[::-1])
    assert extract(*job) == 1
    assert "differs in the inputs" in capsys.readouterr().err

    write_rows(path, rows)
    (tmp_path / "out.jsonl.unfinished/lines").write_text("")
    assert extract(*job) == 1
    assert "is damaged" in capsys.readouterr().err
    assert extract(*job, "--overwrite") == 0
    assert [row["text"] for row in read_rows(output)] == [row["text"] for row in rows]


@pytest.mark.parametrize(
    ("lines", "change"),
    [
        (b"a\nB\n", {}),
        (b"a\nb\n", {"job": None}),
        *((b"a\nb\n", {"tally": {"records": 2, "size": 4} | it}) for it in ({"records": 1}, {"size": -1}, {"bad": ""})),
    ],
)
def test_a_damaged_journal_is_never_resumed(tmp_path, lines, change):
    def begun(overwrite=False):
        (journal := Journal(tmp_path)).begin({}, overwrite)
        return journal

    begun().extend([(b"a\n", False), (b"b\n", False)])
    state = tmp_path / "job.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | change))
    (tmp_path / "lines").write_bytes(lines)
    with pytest.raises(UIEError, match="is damaged"):
        begun()
    begun(overwrite=True).extend([(b"c\n", False)])
    assert list(begun()) == [b"c\n"]


def test_standard_input_is_resumed_and_a_second_run_is_kept_out(planted, tmp_path, capsys):
    output, lines = tmp_path / "out.jsonl", b"".join(b"<%d>\n" % number for number in range(9))
    job = ["--model", planted, "--schema", "a", "--output", output]
    kill_after(3, *job, input=lines)
    (copy := tmp_path / "out.jsonl.unfinished/pipe-0").unlink()
    with subprocess.Popen(command(*job), stdin=subprocess.PIPE, stderr=subprocess.PIPE) as first:
        while not copy.exists() and first.poll() is None:
            time.sleep(0.01)
        assert extract("--text", "x", *job, "--overwrite") == 1
        assert "Another run is at work" in capsys.readouterr().err
        assert b"Resuming after 3 records" in first.communicate(lines)[1]
    assert [row["result"]["a"][0]["text"] for row in read_rows(output)] == lines.decode().split()
