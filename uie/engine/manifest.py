"""`engine.json`: what an engine was built from. It is written last, so it also marks the engine as whole."""

from pathlib import Path
from typing import NamedTuple

from uie.core.errors import ModelError
from uie.core.files import read_json_object, write_json

ENGINE = "engine"  # the folder inside a checkpoint
MANIFEST = "engine.json"
TENSORS = "tensors.bin"
FORMAT = 1


class Manifest(NamedTuple):
    precision: str
    fingerprint: str

    @classmethod
    def read(cls, folder: Path) -> "Manifest | None":
        path = folder / MANIFEST
        if not path.is_file():
            return None
        stored = read_json_object(path)
        if stored.get("format") != FORMAT:
            raise ModelError(f"{path} has the format {stored.get('format')!r}, which this release does not read.")
        if not all((folder / name).is_file() for name in stored.get("files", ())):
            return None
        return cls(str(stored.get("precision")), str(stored.get("fingerprint")))

    def write(self, folder: Path) -> None:
        files = sorted(path.name for path in folder.iterdir() if path.name != MANIFEST)
        write_json(folder / MANIFEST, {"format": FORMAT, **self._asdict(), "files": files})
