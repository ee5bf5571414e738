"""Where a checkpoint's engine is: in the checkpoint, in the user's cache, or in an export."""

import logging
from pathlib import Path

from uie.checkpoints.cache import cache_folder
from uie.checkpoints.checkpoint import Checkpoint
from uie.checkpoints.settings import SETTINGS
from uie.core.errors import ModelError
from uie.core.files import promote, staging_folder
from uie.engine.build import build_engine, load_complete, shape_digest
from uie.engine.manifest import ENGINE, MANIFEST, Manifest

log = logging.getLogger(__name__)

_REVISION = 2  # raise it when the graphs improve, so that cached engines are built again


def find_engine(checkpoint: Checkpoint, precision: str | None) -> Path:
    """The engine's folder, built once if need be. No precision means fp32, or an export's own."""
    own = checkpoint.folder / ENGINE
    held = Manifest.read(own)
    if checkpoint.weights_file is None and (own / MANIFEST).is_file():
        _check_export(checkpoint, held, precision)
        return own
    wanted = Manifest(precision or "fp32", checkpoint.fingerprint())
    if held == wanted:
        return own
    cached = cache_folder("engines", f"{wanted.fingerprint}-{wanted.precision}-{_REVISION}")
    if Manifest.read(cached) != wanted:
        _build_once(checkpoint, wanted, cached)
    return cached


def _check_export(export: Checkpoint, held: Manifest | None, precision: str | None) -> None:
    if held is None:
        raise ModelError(
            f"{export.folder} has no weights, and its engine lacks a file. Copy the whole folder, or export it again."
        )
    if precision not in (None, held.precision):
        raise ModelError(
            f"{export.folder} was exported in {held.precision}, not {precision}. "
            "Leave the precision out, or export its checkpoint again."
        )
    if held.shapes not in (None, shape_digest(export)):
        raise ModelError(
            f"In {export.folder}, config.json or the schema in {SETTINGS} does not fit the engine. "
            "Restore the files, or export the checkpoint again. To ask for fewer labels, give a schema."
        )


def _build_once(checkpoint: Checkpoint, manifest: Manifest, folder: Path) -> None:
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if Manifest.read(folder) == manifest:  # another process built it meanwhile
                return
            log.info("Building the %s engine of %s, once.", manifest.precision, checkpoint.folder)
            with staging_folder(folder) as staged:
                build_engine(staged, load_complete(checkpoint), manifest)
                promote(staged, folder)
    except OSError as error:
        raise ModelError(
            f"Cannot write an engine to {folder.parent}: {error.strerror}. "
            "Set UIE_CACHE to a writable folder, or predict from the output of `uie export`."
        ) from None
