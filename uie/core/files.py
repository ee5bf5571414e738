"""Small files in and out. A write that fails leaves what was there."""

import glob
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from uie.core.errors import UIEError


def _beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` when the block ends without an error."""
    staged = _beside(path)
    try:
        yield staged
        _flush(staged)
        if path.is_file():
            shutil.copymode(path, staged)  # a private file stays private
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


@contextmanager
def staging_folder(path: Path) -> Iterator[Path]:
    """An empty folder beside `path`, removed when the block ends unless `promote` has moved it."""
    staged = _beside(path)
    staged.mkdir()
    try:
        yield staged
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def remove_leftovers(path: Path) -> None:
    """Delete what a killed process had staged for `path`. No other process may be writing it."""
    for staged in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.partial"):
        if staged.is_dir():
            shutil.rmtree(staged)
        else:
            staged.unlink()


def flush_folder(folder: Path) -> None:
    for file in folder.rglob("*"):
        if file.is_file():
            _flush(file)


def promote(staged: Path, path: Path) -> None:
    """Put a finished folder in the place of `path`. The earlier one is deleted only once the new one stands."""
    flush_folder(staged)
    earlier = path.with_name(f"{path.name}.earlier-{uuid.uuid4().hex[:8]}")
    if path.exists():
        path.rename(earlier)
    try:
        staged.rename(path)
    finally:
        if earlier.exists() and not path.exists():
            earlier.rename(path)
        shutil.rmtree(earlier, ignore_errors=True)


def write_json(path: Path, value: Any) -> None:
    with replacing_file(path) as staged:
        staged.write_text(json.dumps(value, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def read_json_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UIEError(f"{path} is not valid JSON: {error}. Restore the file from a copy.") from None
    if not isinstance(value, dict):
        raise UIEError(f"{path} should hold a JSON object. Restore the file from a copy.")
    return value
