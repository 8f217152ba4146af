import json
import zipfile

import polars as pl
import pytest

from topoi import TopoiError, read
from topoi.reading import files, job, jsons, parsing, workbooks


def test_a_text_past_the_limit_is_refused_alone_and_skipped_among_files(save, monkeypatch):
    monkeypatch.setattr(job, "LONGEST_TEXT", 100)
    monkeypatch.setattr(parsing, "BATCH_BYTES", 100)
    most = "é" * 50
    for name, form in {"a.csv": "id,text\n1,{}\n", "a.eml": "From: a\n\n{}"}.items():
        assert read(save(name, form.format(most)))["text"].to_list() == [most]
        with pytest.raises(TopoiError, match="document past the limit"):
            read(save(name, form.format(most + "a")))
    assert read(save("b.txt", "short").parent)["id"].to_list() == ["b.txt"]


def test_a_mailbox_refuses_a_message_past_the_limit(save, small_blocks, monkeypatch):
    monkeypatch.setitem(files.LARGEST, "eml", 5000)
    message = "From a Tue Jan  2 23:56:34 2018\nFrom: a\n\n" + "word\n" * 900
    assert read(save("a.mbox", message * 3))["text"].to_list() == [("word\n" * 900).strip()] * 3
    with pytest.raises(TopoiError, match="message past the limit"):
        read(save("a.mbox", message + "word\n" * 200))


def test_a_sheet_past_the_limit_is_refused(tmp_path, monkeypatch):
    pl.DataFrame({"text": ["a b"] * 4, "n": range(4)}).write_excel(tmp_path / "a.xlsx")
    monkeypatch.setattr(workbooks, "MOST_CELLS", 10)
    assert len(read(tmp_path / "a.xlsx")) == 4
    monkeypatch.setattr(workbooks, "MOST_CELLS", 9)
    with pytest.raises(TopoiError, match="column B and row 5"):
        read(tmp_path / "a.xlsx")


def open_document(path, rows):
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        body = "".join(
            f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'
            for times, cells in rows
        )
        book.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
    return path


@pytest.mark.parametrize("block", [100, 1 << 20])
def test_an_open_document_is_as_large_as_its_filled_cells(tmp_path, monkeypatch, block):
    monkeypatch.setattr(workbooks, "BATCH_BYTES", block)
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    gap = '<table:table-cell table:number-columns-repeated="900"/>'
    rows = [(1, cell.format("text") + gap), (2, cell.format("ripe pears") + gap), (999_997, gap)]
    assert read(open_document(tmp_path / "a.ods", rows))["text"].to_list() == ["ripe pears"] * 2
    with pytest.raises(TopoiError, match="column AHQ and row 1,000,001"):
        read(open_document(tmp_path / "b.ods", [*rows, (1, gap + cell.format("stray"))]))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("extra", [None, {"name": "a"}, [{"id": 1}, {"id": 2}]])
def test_an_array_read_in_parts_is_the_same(save, monkeypatch, indent, extra):
    records = [{"id": n, "text": f'a,{{"id": {n}', "extra": extra} for n in range(30)]
    path = save("a.json", json.dumps([*records, {"id": 30, "text": "", "late": 1}], indent=indent))
    whole = read(path)
    monkeypatch.setattr(jsons, "BATCH_BYTES", 150)
    monkeypatch.setitem(files.LARGEST, "json", 0)  # so that it cannot be parsed at once
    assert read(path).equals(whole)
    assert whole["text"][29] == 'a,{"id": 29'


@pytest.mark.parametrize("start", ["x^", "(a)", "é"])
def test_data_is_never_taken_for_a_compressors_mark(save, start):
    assert read(save("a.csv", f"text,id\n{start},1\n"))["text"].to_list() == [start]
    assert read(save("a.txt", f"{start}\nb\n"), input_format="lines")["text"][0] == start
