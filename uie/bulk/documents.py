"""PDF and DOCX. Each file is one text."""

import logging
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from doccano_tools.limits import MAX_TEXT_LENGTH
from uie.bulk.records import TOO_LONG, Record, Unreadable, record_of
from uie.bulk.sources import Source
from uie.bulk.text_files import origin
from uie.bulk.typesetting import as_written
from uie.core.errors import shorten

MAX_UNPACKED_BYTES = 64 * 2**20  # of a DOCX's body, or of the drawing commands of a PDF's pages
MAX_PAGE_BYTES = 8 * 2**20
MAX_TAGS = 5_000_000  # in a DOCX's body. Each takes far more memory than its few bytes
_TOO_LARGE = "unpacked, {} is larger than the limit of {} MiB. Split the file, or save its text as a .txt file."
_NO_TEXT = "it holds no text. If it is a scan, run OCR on it first."
_BODY = re.compile(r"word/document\d*\.xml")
# Formatting, tracked deletions, a pronunciation above a word, and the second copy of a text box.
_NOT_SHOWN = ("pPr", "rPr", "del", "moveFrom", "rt", "Fallback")
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"  # python-docx knows the same tags only by the other name
_TRANSITIONAL = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def read_pdf(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it quotes the file's bytes for each flaw that it mends
    with source.path.open("rb") as file:
        try:
            pages = list(_page_texts(pypdf.PdfReader(file)))
        except Unreadable:
            raise
        except pypdf.errors.FileNotDecryptedError:
            raise Unreadable("it has a password. Save a copy without one.") from None
        except pypdf.errors.DependencyError as error:  # AES's library would take the base install past its size
            raise Unreadable(f"{error}. Install that, or save a copy with no restrictions.") from None
        except Exception as error:  # damage surfaces as any kind of error
            raise Unreadable(f"it cannot be read as a PDF ({shorten(str(error), 100)}). Save it again.") from None
    blank = [number for number, page in enumerate(pages, 1) if not page.strip()]
    if len(blank) == len(pages):
        raise Unreadable(_NO_TEXT)
    fields = origin(source) | ({"pages_without_text": blank} if blank else {})
    yield record_of(source.name, fields | {text_column: "\n\n".join(pages)}, text_column)


def _page_texts(reader: Any) -> Iterator[str]:
    unpacked = length = 0
    for page in reader.pages:
        contents = page.get_contents()
        size = 0 if contents is None else len(contents.get_data())
        if size > MAX_PAGE_BYTES:
            raise Unreadable(_TOO_LARGE.format("a page", MAX_PAGE_BYTES >> 20))
        if (unpacked := unpacked + size) > MAX_UNPACKED_BYTES:
            raise Unreadable(_TOO_LARGE.format("it", MAX_UNPACKED_BYTES >> 20))
        text = page.extract_text()
        if (length := length + len(text)) > MAX_TEXT_LENGTH:
            raise Unreadable(TOO_LONG)
        yield as_written(text)


def read_docx(source: Source, text_column: str, encoding: str) -> Iterator[Record]:
    from docx.oxml import parse_xml

    with source.path.open("rb") as file:
        try:
            text = _text_of(parse_xml(_body(zipfile.ZipFile(file)))).strip("\n")
        except Unreadable:
            raise
        except Exception as error:  # as above
            raise Unreadable(
                f"it is damaged, has a password, or is no Word document ({shorten(str(error), 100)}). "
                "Save it again as .docx, without a password."
            ) from None
    if not text.strip():
        raise Unreadable(_NO_TEXT)
    if len(text) > MAX_TEXT_LENGTH:
        raise Unreadable(TOO_LONG)
    yield record_of(source.name, origin(source) | {text_column: text}, text_column)


def _body(archive: zipfile.ZipFile) -> bytes:
    """`docx.Document` would unpack every part, with no limit."""
    member = archive.getinfo(next(filter(_BODY.fullmatch, archive.namelist()), "word/document.xml"))
    if member.file_size > MAX_UNPACKED_BYTES:
        raise Unreadable(_TOO_LARGE.format("it", MAX_UNPACKED_BYTES >> 20))
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others take unbounded memory
        raise zipfile.BadZipFile("an unusual compression")
    with archive.open(member) as part:
        body = part.read(member.file_size)
    if body.count(b"<") > MAX_TAGS:
        raise Unreadable(f"it has more than the limit of {MAX_TAGS:,} XML tags. Save its text as a .txt file.")
    return body.replace(_STRICT, _TRANSITIONAL, 1)


def _text_of(element: Any) -> str:
    """A line for each paragraph and for each row of a table, with tabs between cells."""
    name = str(element.tag).rpartition("}")[2]
    if name in _NOT_SHOWN:
        return ""
    inner = "".join(map(_text_of, element))
    if name == "r":
        return (element.text or "") + inner
    if name == "txbxContent":  # a text box, within a run
        return f"\n{inner}"
    if name == "tc":
        return inner.strip("\n") + "\t"
    return inner.removesuffix("\t") + "\n" if name in ("p", "tr") else inner
