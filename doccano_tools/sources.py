"""From a path to text: one file, or the files of a zip."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from doccano_tools.limits import MAX_FILE_BYTES, MAX_ZIP_MEMBERS
from doccano_tools.records import Place
from uie.core.errors import DataError

CLASS_FILE = "class.txt"
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_LINE = re.compile(r"(?=.)[^\r\n]*(?:\r\n?|\n)?", re.DOTALL)
_TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES // 2**20} MiB. Split it into several files."


class Source(NamedTuple):
    name: str
    text: str

    def ended_lines(self) -> Iterator[str]:
        """Lines end in LF, CRLF or CR only: U+2028 and its like belong to a text. StringIO would copy the file."""
        return (line[0] for line in _LINE.finditer(self.text))

    def lines(self) -> Iterator[tuple[Place, str]]:
        for number, line in enumerate(self.ended_lines(), 1):
            yield Place(self.name, number), line.rstrip("\r\n")

    def filled_lines(self) -> Iterator[tuple[Place, str]]:
        return ((place, line) for place, line in self.lines() if line.strip())


def read_sources(path: Path, encoding: str) -> list[Source]:
    data = _read_bytes(path)
    if data.startswith(_ZIP_STARTS):
        return [_decode(name, content, encoding) for name, content in _unzip(path, data)]
    return [_decode(str(path), data, encoding)]


def read_source(path: Path, encoding: str) -> Source:
    return _decode(str(path), _read_bytes(path), encoding)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # 0 for a pipe
            data = file.read(size or MAX_FILE_BYTES + 1) if size <= MAX_FILE_BYTES else b""
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Give the path of a file.") from None
    if max(size, len(data)) > MAX_FILE_BYTES:
        raise DataError(f"{path} is {_TOO_LARGE}")
    return data


def _decode(name: str, data: bytes, encoding: str) -> Source:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        place = Place(name, data.count(b"\n", 0, error.start) + 1)
        raise DataError(
            f"{place}: the byte 0x{data[error.start]:02x} is not {encoding} text. Name the file's encoding with "
            "--encoding, such as gbk (Chinese Windows), cp1252 (Western Windows) or utf-16, or save it as UTF-8 text."
        ) from None
    except (LookupError, UnicodeError):
        raise DataError(f"--encoding {encoding} is not a text encoding. Examples: utf-8, gbk, cp1252.") from None
    return Source(name, text.removeprefix("\ufeff").replace("\n\ufeff", "\n"))  # joined files leave BOMs inside


def _unzip(path: Path, data: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in _members(path, archive):
                with archive.open(member) as file:
                    content = file.read(member.file_size + 1)  # to the end, where the checksum is compared
                if content.startswith(_ZIP_STARTS):
                    raise DataError(f"{path} holds another zip, {member.filename}. Unpack it, and give the inner one.")
                yield f"{path}/{member.filename}", content
    except DataError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        ValueError,
        OverflowError,
        IndexError,
    ) as error:
        raise DataError(f"{path} is a damaged zip ({error}). Download it again.") from None


def _members(path: Path, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    if "[Content_Types].xml" in archive.namelist() or "mimetype" in archive.namelist():
        raise DataError(f"{path} is a spreadsheet or an office document. Save it as CSV in UTF-8.")
    members = [member for member in archive.infolist() if not member.is_dir() and not _is_clutter(member.filename)]
    if len(members) > MAX_ZIP_MEMBERS:
        raise DataError(f"{path} holds more than the limit of {MAX_ZIP_MEMBERS:,} files. Join them into one.")
    if sum(member.file_size for member in members) > MAX_FILE_BYTES:
        raise DataError(f"Unpacked, {path} is {_TOO_LARGE}")
    for member in members:
        # Only these two methods are unpacked in bounded memory. Bit 0 marks a password.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DataError(f"{path} has a password or an unusual compression. Unpack it, and give the file inside.")
    return members


def _is_clutter(name: str) -> bool:
    """What macOS and Windows add to a folder."""
    member = PurePosixPath(name)
    return "__MACOSX" in member.parts or member.name.startswith(".") or member.name in ("Thumbs.db", "desktop.ini")
