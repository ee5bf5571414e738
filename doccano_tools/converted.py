"""The folder that the converter writes, and the manifest that says which of its files are as they were written."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from uie.core.errors import DataError
from uie.core.files import flush_folder, staging_folder, write_json
from uie.core.prompts import LANGUAGES, Language

MANIFEST = "converted.json"
SCHEMA_FILE = "schema.json"
FORMAT = 1


class Manifest(NamedTuple):
    folder: Path
    language: Language
    digests: dict[str, str]

    @classmethod
    def find(cls, folder: Path) -> "Manifest | None":
        """None where the folder has none, or some other file of that name."""
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            is_newer = stored["uie_format"] > FORMAT
            if not is_newer:
                return cls(folder, LANGUAGES[stored["schema_lang"]], dict(stored["sha256"]))
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return None
        raise DataError(f"{folder / MANIFEST} was written by a newer release. Upgrade, or convert into another folder.")

    def is_unedited(self, name: str) -> bool:
        path = self.folder / name
        return name in self.digests and path.is_file() and self.digests[name] == _digest(path)


def write_folder(
    folder: Path, files: Mapping[str, Iterable[str]], language: Language, inputs: Iterable[Path], overwrite: bool
) -> None:
    """Write the lines of each file, and the manifest. Nothing is replaced until all of them are on the disk."""
    targets = [folder / name for name in (*files, MANIFEST)]
    _require_free(folder, targets, list(inputs))
    with staging_folder(folder / "converted") as staged:
        for name, lines in files.items():
            with (staged / name).open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(lines)
        digests = {name: _digest(staged / name) for name in files}
        write_json(staged / MANIFEST, {"uie_format": FORMAT, "schema_lang": language, "sha256": digests})
        flush_folder(staged)
        if not overwrite:
            _require_ours(Manifest(folder, language, digests))
        for target in targets:
            (staged / target.name).replace(target)


def _require_free(folder: Path, targets: list[Path], inputs: list[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise DataError(f"--save_dir {folder} is a file. Give a folder.")
    for target in filter(Path.exists, targets):
        if target.is_dir():
            raise DataError(f"{target} is a folder, where a file is to be written. Give another --save_dir.")
        if any(map(target.samefile, inputs)):
            raise DataError(f"Writing {target} would overwrite the input. Give another --save_dir.")


def _require_ours(new: Manifest) -> None:
    """A file that already has its new content, as after a run that was killed, loses nothing either."""
    earlier = Manifest.find(new.folder)
    foreign = [
        name
        for name in new.digests
        if (new.folder / name).exists() and not (earlier and earlier.is_unedited(name)) and not new.is_unedited(name)
    ]
    if earlier is None and (new.folder / MANIFEST).exists():
        foreign.append(MANIFEST)
    if foreign:
        raise DataError(
            f"{new.folder} holds files that the converter did not write, or that were edited since: "
            f"{', '.join(foreign)}. Give another --save_dir, or --overwrite to replace them."
        )


def _digest(path: Path) -> str:
    """Blind to a BOM, line ends and blank lines, which an editor or git may change unasked."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for line in file:
            if content := line.removeprefix(b"\xef\xbb\xbf").rstrip():
                digest.update(content + b"\n")
    return digest.hexdigest()
