import csv
import datetime
import decimal
import json
import zipfile

import docx
import pyarrow
import pyarrow.parquet
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from uie.bulk.inputs import GoodRecord, read_inputs
from uie.bulk.parquet import count_parquet_rows
from uie.bulk.sources import find_sources
from uie.bulk.typesetting import as_written


def read(path, content=None, **options):
    """The fields of each good record, and the message of each bad one."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    records = read_inputs([path], **options)
    return [it.fields if isinstance(it, GoodRecord) else f"{it.place}: {it.reason}" for it in records]


_TEXTS = st.text('a中😀 ,;"\t\r\n\u2028', max_size=8)


@given(
    st.lists(st.tuples(_TEXTS, _TEXTS), max_size=5), st.sampled_from(",;\t"), st.sampled_from(["utf-8-sig", "utf-16"])
)
def test_what_was_written_is_read(tmp_path_factory, pairs, separator, encoding):
    folder = tmp_path_factory.mktemp("written")
    rows = [{"id": str(number), "text": text, "note": note} for number, (text, note) in enumerate(pairs)]
    with (folder / "a.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "text", "note"], *map(dict.values, rows)])
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\r\n\r\n" for row in rows)
    (folder / "b.jsonl").write_bytes(lines.encode(encoding))
    (folder / "c.json").write_bytes(json.dumps(rows, indent=1).encode(encoding))
    assert read(folder, encoding=encoding.removesuffix("-sig")) == rows * 3


@pytest.mark.parametrize(
    "content",
    ["sep=;\r\nid;Text;;\r\n1;ann;;\r\n;;;\r\n", "Report\n\nid, text\n1, ann", "id,text\n\ufeffid,text\n1,ann\n"],
)
def test_csv_as_people_save_it(tmp_path, content):
    assert read(tmp_path / "a.csv", content) == [{"id": "1", "text": "ann"}]


def test_a_csv_of_one_column_has_no_separator(tmp_path):
    assert read(tmp_path / "a.csv", 'text\na\tb\n"c, d"\ne; f\n') == [{"text": it} for it in ("a\tb", "c, d", "e; f")]


def test_a_header_is_looked_for_only_near_the_top(tmp_path):
    assert read(tmp_path / "a.csv", "a" * 200_000 + "\ntext\n" + "b" * 200_000) == [{"text": "b" * 200_000}]
    assert "does not begin with a header" in read(tmp_path / "a.csv", "a" * 250_000 + "\ntext\nb")[0]
    assert "it is empty" in read(tmp_path / "a.csv", "\ufeff\r\n")[0]


def test_a_broken_csv_row_costs_only_itself(tmp_path):
    found = read(tmp_path / "a.csv", b'id,text\n1,"open\n2,two\n3,"three"\n4,a,b\n5,caf\xe9\n6,"open\n7,seven\n')
    assert [row["id"] for row in found if isinstance(row, dict)] == ["2", "3", "7"]
    assert "line 2: a quoted cell" in found[0] and "line 5: " in found[3] and "line 6: the byte 0xe9" in found[4]
    assert "Did you mean 'texts'" in read(tmp_path / "a.csv", "id,texts\n1,a\n")[0]


@given(st.lists(st.booleans(), max_size=12))
def test_stray_quotes_cost_only_their_own_rows(tmp_path_factory, strays):
    rows = "".join(f'{number},"open\n' if stray else f"{number},fine\n" for number, stray in enumerate(strays))
    found = read(tmp_path_factory.mktemp("quotes") / "a.csv", f"id,text\n{rows}")
    assert [isinstance(row, str) for row in found] == strays


def test_rows_that_quotes_swallow_twice_are_named(tmp_path):
    found = read(tmp_path / "a.csv", 'id,text\n1,"open\n2","open\n3,lost\n4,lost\n')
    assert "line 3: " in found[1] and "the lines up to 5 were not read" in found[1]


def test_a_broken_json_line_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("uie.bulk.text_files.MAX_LINE_LENGTH", 20_000)
    deep = '{"text": "a", "b": ' + "[" * 100 + "]" * 100 + "}"
    lines = ['{"text": "a', "[1]", "[" * 9_000, deep, "x" * 50_000, '{"text": "ok", "a": NaN, "b": 1e999}']
    *bad, good = read(tmp_path / "a.jsonl", "\n".join(lines))
    for number, cause in enumerate(["not valid JSON", "not a JSON object", "too deep", "nested deeper", "longer than"]):
        assert f"line {number + 1}: " in bad[number] and cause in bad[number]
    assert good == {"text": "ok", "a": None, "b": "inf"}


def test_text_files_and_folders(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/round").symlink_to(tmp_path)
    for name in ("b/c.TXT", "a.txt", ".hidden.txt", "~$lock.docx", "photo.jpg"):
        (tmp_path / name).write_bytes("\ufeffann\r\n\r\nbob".encode())
    assert read(tmp_path) == [{"path": str(tmp_path / name), "text": "ann\n\nbob"} for name in ("a.txt", "b/c.TXT")]
    assert [(row["line"], row["text"]) for row in read(tmp_path / "a.txt", lines=True)] == [(1, "ann"), (3, "bob")]
    assert all("--encoding" in row for row in read(tmp_path / "a.txt", "ann\nbob".encode("utf-16"), lines=True))
    assert read(tmp_path / "a.txt", "北京".encode("gbk"), encoding="gbk")[0]["text"] == "北京"
    assert "add --lines" in read(tmp_path / "a.txt", "a\n" * 500_001)[0]


def test_parquet_values_become_json(tmp_path):
    path = tmp_path / "a.parquet"
    columns = {
        "text": [b"ann", b"\xff", None],
        "id": pyarrow.array([2**64 - 1] * 3, pyarrow.uint64()),
        "day": [datetime.date(2024, 2, 8)] * 3,
        "at": pyarrow.array([1] * 3, pyarrow.timestamp("ns")),
        "took": pyarrow.array([1] * 3, pyarrow.duration("ns")),
        "more": [{"raw": b"\0\1", "price": decimal.Decimal("1.10"), "scores": [float("nan"), 0.5]}] * 3,
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), path, row_group_size=2)
    good, undecoded, empty = read(path)
    assert good == {
        "text": "ann",
        "id": 2**64 - 1,
        "day": "2024-02-08",
        "at": "1970-01-01T00:00:00.000000001",
        "took": "1",
        "more": {"raw": "AAE=", "price": "1.10", "scores": [None, 0.5]},
    }
    assert "row 2: " in undecoded and "row 3: " in empty
    assert "cannot be read as Parquet" in read(path, path.read_bytes()[:-20])[0]


def test_damaged_parquet_gives_its_own_rows_or_a_message_of_one_line(tmp_path):
    path, rows = tmp_path / "a.parquet", [{"text": f"<{number}>"} for number in range(4)]
    options = {"row_group_size": 2, "store_schema": False, "write_statistics": False, "write_page_checksum": True}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, **options)
    whole = path.read_bytes()
    for at in range(len(whole)):
        found = read(path, whole[:at] + bytes([whole[at] ^ 0x82]) + whole[at + 1 :])
        count_parquet_rows(*find_sources([path]))
        messages = [row for row in found if isinstance(row, str)]
        assert all(map(str.isprintable, messages)) if messages else found == rows


def write_pdf(path, *pages, **passwords):
    writer = pypdf.PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = DictionaryObject(
        {NameObject("/F"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    )
    for text in pages:
        page, commands = writer.add_blank_page(200, 200), DecodedStreamObject()
        commands.set_data(f"BT /F 12 Tf 9 99 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        page.replace_contents(commands.flate_encode())
    if passwords:
        writer.encrypt(**passwords)
    writer.write(path)
    return path


def test_pdf(tmp_path):
    path = tmp_path / "a.pdf"
    expected = {"path": str(path), "pages_without_text": [3], "text": "ann\n\nbob\n\n"}
    assert read(write_pdf(path, "ann", "bob", "")) == [expected]
    assert "cannot be read as a PDF" in read(path, path.read_bytes()[:300])[0]
    assert "OCR" in read(write_pdf(path, ""))[0]
    assert "has a password" in read(write_pdf(path, "ann", user_password="secret"))[0]
    assert read(write_pdf(path, "ann", user_password="", owner_password="secret"))[0]["text"] == "ann"
    assert "larger than the limit" in read(write_pdf(path, "a" * 9_000_000))[0]


def test_a_printed_paragraph_is_read_as_it_was_written(tmp_path, browser):
    paragraphs = ["Report", "The chief financial officer of Pacific Office Supplies flew to Sheffield, " * 5 + "twice."]
    with browser.new_page() as page:
        page.set_content("".join(f"<p>{paragraph}</p>" for paragraph in paragraphs))
        printed = page.pdf()
    assert read(tmp_path / "a.pdf", printed)[0]["text"].split("\n") == paragraphs


@pytest.mark.parametrize(
    ("typeset", "written"),
    [
        ("⻄安市⼈⺠路的⽤⼾，ﬁrst oﬀice ２㎡", "西安市人民路的用户，first office ２㎡"),
        ("合同\n" + "字" * 20 + "马文\n龙签署\n附件", "合同\n" + "字" * 20 + "马文龙签署\n附件"),
        ("word " * 9 + "Coca-\nCola", "word " * 9 + "Coca-Cola"),
        *((kept, kept) for kept in ("Ann\nBob\n\nCy", "字" * 30 + "。\n字", "王力 " + "字" * 30 + "\n李四")),
    ],
)
def test_typesetting_is_undone(typeset, written):
    assert as_written(typeset) == written


def test_docx_in_the_strict_form_with_pinyin_and_a_text_box(tmp_path, monkeypatch):
    ruby = "<r><ruby><rt><r><t>jīng</t></r></rt><rubyBase><r><t>京</t></r></rubyBase></ruby></r>"
    box = "<r><pict><txbxContent><p><r><t>box</t></r></p></txbxContent></pict></r>"
    body = f"<body><p><r><t>北</t></r>{ruby}<r><t>市</t></r>{box}</p></body>"
    with zipfile.ZipFile(path := tmp_path / "a.docx", "w") as archive:
        opening = '<document xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main">'
        archive.writestr("word/document.xml", f"{opening}{body}</document>")
    assert read(path)[0]["text"] == "北京市\nbox"
    monkeypatch.setattr("uie.bulk.documents.MAX_TAGS", 20)
    assert "limit of 20 XML tags" in read(path)[0]


def test_docx(tmp_path):
    path, document = tmp_path / "a.docx", docx.Document()
    paragraph = document.add_paragraph("Ann ")
    for change, text in (("w:del", "left"), ("w:ins", "joined")):
        paragraph._p.append(tracked := docx.oxml.OxmlElement(change))
        tracked.append(paragraph.add_run(text)._r)
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Staff"
    table.cell(1, 0).text, table.cell(1, 1).text = "Bob", "Rome"
    document.add_paragraph("End")
    document.save(path)
    assert read(path) == [{"path": str(path), "text": "Ann joined\nStaff\nBob\tRome\nEnd"}]
    assert "damaged" in read(path, path.read_bytes()[:-40])[0]
    docx.Document().save(path)
    assert "no text" in read(path)[0]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("word/document.xml", bytes(65 * 2**20))
    assert "larger than the limit" in read(path)[0]
