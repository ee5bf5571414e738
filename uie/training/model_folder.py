"""The folder of a run's best model. Other files may lie in it, so a new model goes in file by file."""

import filecmp
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from uie.checkpoints.checkpoint import DESCRIPTION, Checkpoint
from uie.checkpoints.settings import SETTINGS
from uie.checkpoints.weights import PADDLE_WEIGHTS
from uie.core.files import flush_folder, remove_leftovers, staging_folder
from uie.engine.manifest import ENGINE, MANIFEST, Manifest, engine_files

CARD = "model_card.md"
_SNAPSHOT = "snapshot"


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def holds_model(self) -> bool:
        return (self.path / PADDLE_WEIGHTS).exists() or Manifest.read(self.path / ENGINE) is not None

    def fingerprint(self) -> str | None:
        return Checkpoint.open(self.path).fingerprint() if (self.path / PADDLE_WEIGHTS).exists() else None

    def foreign_files(self) -> list[Path]:
        """Files that a new model would replace, and that something else wrote."""
        if not (self.path / SETTINGS).exists():
            paths = (self.path / name for name in (*DESCRIPTION, PADDLE_WEIGHTS, CARD, ENGINE))
            return [path for path in paths if path.exists()]
        manifest = Manifest.read(self.path / ENGINE)
        were_replaced = manifest and self.fingerprint() not in (None, manifest.fingerprint)
        return [self.path / PADDLE_WEIGHTS] if were_replaced else []

    def staging(self) -> AbstractContextManager[Path]:
        return staging_folder(self.path / _SNAPSHOT)

    def remove_leftovers(self) -> None:
        for name in (_SNAPSHOT, SETTINGS, CARD):
            remove_leftovers(self.path / name)

    def install(self, staged: Path) -> None:
        """Move a whole checkpoint in. Wherever this is cut short, the folder holds no mixture of two models.

        Within a run only the weights and the engine change, so the folder always predicts: while its engine lacks a
        file, one is built from its weights.
        """
        flush_folder(staged)
        for file in engine_files(self.path / ENGINE):
            file.unlink()
        (self.path / CARD).unlink(missing_ok=True)
        described = [name for name in DESCRIPTION if (staged / name).exists()]
        if filecmp.cmpfiles(staged, self.path, described, shallow=False)[0] != described:
            (self.path / PADDLE_WEIGHTS).unlink(missing_ok=True)
        for name in (*described, PADDLE_WEIGHTS, CARD):
            (staged / name).replace(self.path / name)
        (self.path / ENGINE).mkdir(exist_ok=True)
        # The manifest goes first, so that it lists every file of ours at all times.
        for file in sorted((staged / ENGINE).iterdir(), key=lambda file: file.name != MANIFEST):
            file.replace(self.path / ENGINE / file.name)
