"""Folders that need nothing else to predict from."""

import os
from dataclasses import replace
from pathlib import Path

from uie.checkpoints import official
from uie.checkpoints.checkpoint import DESCRIPTION, Checkpoint, write_description
from uie.checkpoints.locate import locate
from uie.core.errors import UIEError
from uie.core.files import promote, staging_folder
from uie.engine.build import build_engine, load_complete, shape_digest
from uie.engine.manifest import ENGINE, Manifest


def export(
    model_path: str | os.PathLike[str], output: Path, precision: str = "fp32", source: str | None = None
) -> None:
    """Write the engine with the tokenizer and settings. It replaces an earlier export, and nothing else."""
    checkpoint = Checkpoint.open(locate(model_path, source))
    model = load_complete(checkpoint)
    # The export will not have the name that tells its language.
    if model.settings.language is None and official.language_of(model_path) == "en":
        model = replace(model, settings=replace(model.settings, language="en"))
    output = output.resolve()
    require_replaceable(output)
    with staging_folder(output) as staged:
        write_description(staged, model)
        build_engine(staged / ENGINE, model, Manifest(precision, checkpoint.fingerprint(), shape_digest(model)))
        promote(staged, output)


def require_replaceable(output: Path) -> None:
    if output.exists() and not _is_replaceable(output):
        raise UIEError(f"{output} exists and holds more than an earlier export. Give a new folder.")


def _is_replaceable(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    names = {path.name for path in folder.iterdir()}
    return not names or (names <= {ENGINE, *DESCRIPTION} and Manifest.read(folder / ENGINE) is not None)
