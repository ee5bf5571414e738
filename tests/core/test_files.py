from pathlib import Path

import pytest

from uie.core.files import promote, remove_leftovers, replacing_file, staging_folder, write_json


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("earlier")
    with pytest.raises(OSError, match="full"), replacing_file(path) as staged:
        staged.write_text("half")
        raise OSError("full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("file", "earlier")]


def test_an_interrupted_promotion_puts_the_earlier_folder_back(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "weights").write_text("earlier")
    rename = Path.rename

    def interrupt_the_second(path, target):
        if path.name.endswith(".partial"):
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupt_the_second)
    with pytest.raises(KeyboardInterrupt), staging_folder(tmp_path / "model") as staged:
        promote(staged, tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (tmp_path / "model" / "weights").read_text() == "earlier"


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "private.json"
    path.touch(mode=0o600)
    write_json(path, 1)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("1\n", 0o600)


def test_leftovers_are_found_by_the_name_as_it_is(tmp_path):
    ours, theirs = tmp_path / ".a[1].01234567.partial", tmp_path / ".a1.01234567.partial"
    ours.touch()
    theirs.touch()
    remove_leftovers(tmp_path / "a[1]")
    assert (ours.exists(), theirs.exists()) == (False, True)
