"""Files as people really save them, and the value that each must give."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import date, datetime

import polars as pl
import pytest
from reading.samples import docx, load_file, message, paragraph, pdf, skips, texts, zipped

from topoi import TopoiError, read
from topoi.reading import parsing
from topoi.reading.sources import collect

PLAIN, FRENCH = "the bus is late", "Le café était très animé à côté"
IMAGE = b"\x89PNG\r\n\x1a\n\0\0" + b"ab cd ef gh \xff" * 5


@pytest.fixture
def database(tmp_path):
    def write(rows, schema="CREATE TABLE t(ID, BODY, Date)"):
        with closing(sqlite3.connect(tmp_path / "t.db")) as connection, connection:
            connection.executescript(schema)
            for row in rows:
                connection.execute(f"INSERT INTO t VALUES ({','.join('?' * len(row))})", row)
        return tmp_path / "t.db"

    return write


@pytest.fixture
def parquet(tmp_path):
    def write(**columns):
        pl.DataFrame(columns).write_parquet(tmp_path / "t.parquet")
        return tmp_path / "t.parquet"

    return write


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
@pytest.mark.parametrize("text", [FRENCH, "café", "Привет, мир", "你好"])
def test_a_stray_byte_spoils_only_itself(save, name, text):
    found = collect(save(name, text.encode() + b" it\x92s"))
    assert texts(found) == [text + " it\ufffds"]
    assert any("not UTF-8" in note.what for note in found.notes)


@pytest.mark.parametrize("place", [0, 9])
def test_a_stray_byte_in_any_block(save, small_blocks, place):
    rows = [FRENCH.encode() + b"\xff" * (row == place) for row in range(10)]
    path = save("t.csv", b"id,text\n" + b"".join(b"%d,%s\n" % row for row in enumerate(rows)))
    assert texts(collect(path)) == [FRENCH + "\ufffd" * (row == place) for row in range(10)]


def test_a_file_that_turns_to_another_encoding_is_refused(save, monkeypatch):
    monkeypatch.setattr("topoi.reading.files.BATCH_BYTES", 1000)
    path = save("t.txt", f"{FRENCH}\n".encode() * 50 + "Привет, мир\n".encode("cp1251") * 500)
    with pytest.raises(TopoiError, match="not all in utf-8"):
        collect(path, input_format="lines")


def test_one_thread_starts_no_process(save, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "SECONDS_WORTH_A_POOL", 0)
    monkeypatch.setattr(parsing, "SECONDS_A_TASK", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 4)
    monkeypatch.setattr("loky.ProcessPoolExecutor", None)
    for name in "abc":
        save(f"{name}.html", f"<p>{name}")
    assert texts(collect(tmp_path, threads=1)) == ["a", "b", "c"]


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
def test_json_that_polars_would_alter(save, suffix):
    def through(*records):
        lines = "\n".join(map(json.dumps, records))
        return read(save(f"t.{suffix}", json.dumps(records) if suffix == "json" else lines))

    wide = {f"field{number}": number for number in range(40)}
    assert through({"text": "a", **wide}).columns == ["id", "text", *wide]
    assert through({"text": "cut \ud83d"})["text"][0] == "cut \ufffd"
    assert through({"text": "a", "n": True}, {"text": "b", "n": 2})["n"].to_list() == ["true", "2"]


def test_points_that_may_mark_thousands_stay_text(save):
    found = read(save("t.csv", "text;a;b\nno bus;4;1.125\nlate tram;1.200;4.000\n"))
    assert found.select("a", "b").rows() == [("4", 1.125), ("1.200", 4.0)]


@pytest.mark.parametrize("text", ["þá var það", "a\x1eb"])
def test_a_load_file_keeps_its_marks_within_cells(save, text):
    written = text.replace("þ", "þþ")
    path = save("t.dat", load_file(["DocID", "Text"], ["1", PLAIN], ["2", written]))
    assert texts(collect(path)) == [PLAIN, text]


def test_mail_with_a_wrong_charset_or_a_space_after_its_coding(save):
    mail = bytes(message(body=FRENCH))
    mislabelled = mail.partition(b"\n\n")[0] + b"\n\n" + FRENCH.encode()
    for content in (mislabelled, mail.replace(b"printable\n", b"printable \n")):
        assert texts(collect(save("a.eml", content))) == [f"Plans\n\n{FRENCH}"]


@pytest.mark.parametrize(
    "written", ["2020-01-13 07:20", 2458861.8, *(1578900000 * 1000**power for power in range(4))]
)
def test_sqlite_dates(database, written):
    assert read(database([(1, PLAIN, written)]))["Date"][0] == date(2020, 1, 13)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([FRENCH.encode(), PLAIN, None], [FRENCH, PLAIN, ""]),
        ([FRENCH.encode("cp1252"), 7], [FRENCH, "7"]),
        ([FRENCH, IMAGE], [FRENCH, ""]),
    ],
)
def test_sqlite_text_of_any_type(database, cells, expected):
    assert texts(collect(database([(n, cell, None) for n, cell in enumerate(cells)]))) == expected


def test_sqlite_blobs_are_not_text_and_imported_numbers_are_numbers(database):
    path = database([(IMAGE, PLAIN, "4"), (IMAGE, FRENCH, "")], "CREATE TABLE t(content, note, n)")
    assert read(path).rows() == [("0", PLAIN, IMAGE, 4), ("1", FRENCH, IMAGE, None)]
    with pytest.raises(TopoiError, match="'content' is not text"):
        read(path, text="content")


def test_sqlite_full_text_table_and_view(database):
    schema = "CREATE VIRTUAL TABLE t USING fts5(title, body); CREATE VIEW v AS SELECT 1"
    found = collect(database([("a", PLAIN), ("b", FRENCH)], schema))
    assert texts(found) == [PLAIN, FRENCH]
    assert list(skips(found)) == ["t.db: v"]


def test_parquet_with_nested_text(parquet):
    path = parquet(label=["x"], doc=[{"text": PLAIN, "about": {"date": "2020-01-13"}}])
    assert read(path).to_dicts() == [
        {"id": "0", "text": PLAIN, "label": "x", "doc.about.date": date(2020, 1, 13)}
    ]


def test_parquet_with_strings_as_bytes(parquet):
    sums = [hashlib.sha256(bytes([number])).digest() for number in range(2)]
    path = parquet(id=[b"a", b"b"], Body=[PLAIN.encode(), FRENCH.encode()], sum=sums)
    assert read(path).rows() == [("a", PLAIN, sums[0]), ("b", FRENCH, sums[1])]


def test_parquet_dates_in_the_index_or_a_dictionary(parquet):
    day = date(2020, 1, 13)
    indexed = parquet(text=[PLAIN], __index_level_0__=[datetime(2020, 1, 13)])
    assert read(indexed).rows() == [("0", PLAIN, day)]
    assert read(parquet(text=[PLAIN], x=pl.Series([str(day)], dtype=pl.Categorical)))["x"][0] == day


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        ("<w:del><w:r><w:delText>no</w:delText><w:br/></w:r></w:del>", "ab"),
        ("</w:p><w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>", "a\nb"),
        ("<w:r><w:ptab/></w:r>", "a\tb"),
        (
            "<w:ruby><w:rt><w:t>かん</w:t></w:rt><w:rubyBase><w:t>漢</w:t></w:rubyBase></w:ruby>",
            "a漢b",
        ),
        ("<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:t>Click here</w:t></w:sdt>", "ab"),
    ],
)
def test_docx_gives_what_word_shows(save, inner, expected):
    body = f"<w:p><w:r><w:t>a</w:t></w:r>{inner}<w:r><w:t>b</w:t></w:r></w:p>"
    assert texts(collect(save("a.docx", docx(body)))) == [expected]


def test_files_within_a_document_are_listed_as_skipped(save):
    body = f'<w:document xmlns:w="w">{paragraph("a")}</w:document>'
    package = zipped({"word/document.xml": body, "word/embeddings/a.xlsx": "x"})
    assert list(skips(collect(save("a.docx", package)))) == ["a.docx: embedded files"]
    names = b"/Type/Catalog/Names<</EmbeddedFiles<</Names[(b)<</F(b)>>]>>>>"
    attached = pdf("a").replace(b"/Type/Catalog", names)
    assert list(skips(collect(save("a.pdf", attached)))) == ["a.pdf: attached files"]


def test_pdf_ligatures_and_hyphens(save):
    page = ") Tj 0 -14 Td (".join([r"an of\256cial inter-", "national Anglo-", "Saxon"])
    assert texts(collect(save("a.pdf", pdf(page)))) == ["an official international Anglo-Saxon"]


def test_files_that_need_a_password(save):
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"o" * 32, b"u" * 32)
    office = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    locked = {"a.pdf": pdf("a").replace(b"/Root", lock), "a.xlsx": office, "a.docx": office}
    for name, content in locked.items():
        with pytest.raises(TopoiError, match="needs a password"):
            read(save(name, content))


def test_a_quoted_line_feed_amid_tabs_after_an_untidy_row(save):
    path = save("t.tsv", 'id\ttext\tn\n1\t5" tall\t1\n2\t"a\nb"\t2\n')
    assert texts(collect(path)) == ['5" tall', "a\nb"]
