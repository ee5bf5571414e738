"""`engine.json`: what an engine was built from. It is written last, so it also marks the engine as whole."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from uie.checkpoints.fields import blaming, one_of, require_format, strings, typed
from uie.core.files import read_json_object, write_json
from uie.core.names import PRECISIONS

ENGINE = "engine"  # the folder inside a checkpoint
MANIFEST = "engine.json"
TENSORS = "tensors.bin"
FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    precision: str
    fingerprint: str
    shapes: str | None = field(default=None, compare=False)  # an export's `shape_digest`

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        """None where there is no engine, or only part of one."""
        if not (folder / MANIFEST).is_file():
            return None
        manifest, files = _read(folder / MANIFEST)
        return manifest if files <= {path.name for path in folder.iterdir()} else None

    def write(self, folder: Path) -> None:
        files = sorted(path.name for path in folder.iterdir() if path.name != MANIFEST)
        stated = {name: value for name, value in asdict(self).items() if value is not None}
        write_json(folder / MANIFEST, {"format": FORMAT, **stated, "files": files})


def engine_files(folder: Path) -> list[Path]:
    """Those that are the engine's own, less the manifest."""
    if not (folder / MANIFEST).is_file():
        return []
    _, files = _read(folder / MANIFEST)
    return [path for path in folder.iterdir() if path.name in files]


def _read(path: Path) -> tuple[Manifest, set[str]]:
    stored = read_json_object(path)
    with blaming(path, "Delete the engine's folder, or export the model again."):
        require_format(stored, FORMAT, path)
        precision, fingerprint = one_of(stored, "precision", PRECISIONS), typed(stored, "fingerprint", str)
        shapes = typed(stored, "shapes", str) if "shapes" in stored else None
        return Manifest(precision, fingerprint, shapes), set(strings(stored["files"], "files"))
