import gzip
import json
import re
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import topoi
from topoi.cli import main
from topoi.exchange import tables, workbook


def sheets(path):
    return pl.read_excel(path, sheet_id=0, infer_schema_length=0)


def test_parquet_and_csv_hold_every_document(model, tmp_path):
    topoi.export(model, "parquet", tmp_path / "p", with_text=True)
    found = pl.read_parquet(tmp_path / "p" / "documents.parquet")
    assert np.array_equal(found["topic_0", "topic_1"].to_numpy(), model.doc_topic)
    assert found["id"].equals(model.corpus.table["id"])
    assert (found["own_topic_0"][0], found["text"][3]) == ("mine", model.corpus.texts[3])
    topoi.export(model, "csv", tmp_path / "d.csv")
    found = pl.read_csv(tmp_path / "d.csv", infer_schema=False)
    assert (found.height, found["id"][0], found["note"][0]) == (51, "007", "'=1+1")


def test_a_workbook_keeps_text_as_text_and_loses_nothing(model, tmp_path):
    topoi.export(model, "xlsx", tmp_path / "m.xlsx")
    with zipfile.ZipFile(tmp_path / "m.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    found = sheets(tmp_path / "m.xlsx")
    first, notes = found["documents"].row(0, named=True), found["documents"]["note"]
    assert (first["id"], first["day"], first["serial"]) == ("007", "1790-01-08", str(2**60))
    whole = [notes[0], notes[1], notes[2] + "".join(found["continued"]["text"])]
    assert whole == model.corpus.table["note"][:3].to_list()
    assert len(notes[2].encode("utf-16-le")) <= 2 * workbook.LONGEST_CELL


def test_rows_and_columns_past_the_limits_go_on_to_more_sheets(model, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 31)
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 6)
    topoi.export(model, "xlsx", tmp_path / "m.xlsx", table="documents")
    found = sheets(tmp_path / "m.xlsx")
    left, right = (
        pl.concat([found[f"documents{a}"], found[f"documents {b}"]])
        for a, b in (("", 3), (" 2", 4))
    )
    assert left["id"].to_list() == right["id"].to_list() == model.corpus.table["id"].to_list()
    assert left.width + right.width - 1 == 10


def test_a_shared_model_leaks_nothing_and_still_works(model, tmp_path):
    record = replace(model.record, command="topoi fit secret.csv", plan={"at": "secret"})
    assert "zanzibar" in str(model.corpus.recipe.as_json())
    topoi.export(replace(model, record=record), "model", tmp_path / "s.topoi")
    data, shared = (tmp_path / "s.topoi").read_bytes(), topoi.load(tmp_path / "s.topoi")
    assert b"secret" not in data and b"zanzibar" not in data
    assert shared.corpus.table.shape == (0, 1) and not shared.corpus.notes
    assert topoi.topics(shared).equals(topoi.topics(model))
    assert topoi.infer(shared, ["dogs, pears"]).equals(topoi.infer(model, ["dogs, pears"]))
    assert topoi.generate(shared).equals(topoi.generate(model))
    assert len(topoi.export(shared, "csv", tmp_path / "tables")) == 3
    with pytest.raises(topoi.TopoiError, match="no documents"):
        topoi.export(shared, "mallet-state", tmp_path / "state.gz")


def test_the_state_agrees_with_the_corpus_as_mallet_would_number_it(model, tmp_path):
    topoi.export(model, "mallet", tmp_path)
    topoi.export(model, "mallet-state", tmp_path / "state.gz")
    numbers, expected = {}, []
    for doc, line in enumerate((tmp_path / "corpus.txt").read_text("utf-8").splitlines()):
        name, _, text = line.split("\t")
        for place, word in enumerate(text.split()):
            expected.append(f"{doc} {name} {place} {numbers.setdefault(word, len(numbers))} {word}")
    lines = gzip.decompress((tmp_path / "state.gz").read_bytes()).decode().splitlines()
    assert [line.rpartition(" ")[0] for line in lines[3:]] == expected
    assert np.loadtxt(tmp_path / "doc-topics.txt", usecols=(2, 3)) == pytest.approx(model.doc_topic)
    back = topoi.import_model(tmp_path / "state.gz")
    assert back.doc_topic == pytest.approx(model.doc_topic[:50], abs=0.2)


def test_pyldavis_gets_our_numbers_and_no_empty_rows(model, tmp_path):
    topoi.export(model, "pyldavis", tmp_path / "v.json")
    found = json.loads((tmp_path / "v.json").read_text())
    assert (found["sort_topics"], found["start_index"], found["vocab"]) == (False, 0, model.words)
    assert found["doc_topic_dists"] == pytest.approx(model.doc_topic[model.corpus.distinct])
    assert min(found["doc_lengths"]) > 0


def test_a_failed_export_leaves_the_old_files(model, tmp_path, monkeypatch):
    topoi.export(model, "csv", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(tables, "_topic_word", lambda model: (1 / 0 for _ in "x"))
    with pytest.raises(ZeroDivisionError):
        topoi.export(topoi.label(model, 0, "changed"), "csv", tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("table", [None, "documents"])
def test_a_file_of_the_users_is_not_replaced(model, tmp_path, table):
    (tmp_path / "documents.csv").write_text("mine")
    with pytest.raises(topoi.TopoiError, match="would replace"):
        topoi.export(model, "csv", tmp_path, table=table)
    assert (tmp_path / "documents.csv").read_text() == "mine"


def test_the_command_writes_beside_the_model_and_never_over_it(model, tmp_path):
    path = str(tmp_path / "m.topoi")
    topoi.save(model, path)
    assert CliRunner().invoke(main, ["export", path, "--to=model"]).exit_code == 0
    assert not len(topoi.load(tmp_path / "m-shared.topoi").corpus)
    assert CliRunner().invoke(main, ["export", path, "--to=model", "-o", path]).exit_code == 1
    assert len(topoi.load(path).corpus) == 51


@pytest.mark.parametrize(("to", "mark"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_are_written_and_only_they_are_listed(model, tmp_path, to, mark):
    mine = tmp_path / f"mine.{to}"
    mine.write_bytes(b"mine")
    written = topoi.export(model, to, tmp_path)
    assert {"words", "heatmap"} <= {path.stem for path in written}
    assert all(path.read_bytes().startswith(mark) for path in written)
    assert mine.read_bytes() == b"mine"


def test_each_kind_of_cell_comes_back_from_a_workbook(tmp_path):
    table = pl.DataFrame(
        {
            "{text}": [" a\x01_x0041_x0042_\r\n<&>\uffff ", None],
            "^whole$": [None, -(10**15) + 1],
            "part": [1e-30, 0.5],
            "truth": [True, False],
            "day": [date(1900, 3, 1), date(2020, 2, 29)],
            "moment": [datetime(2020, 2, 29, 23, 59, 58), None],
        }
    )
    as_text = pl.DataFrame(
        {
            "part": [float("inf")],
            "zoned": [datetime(2020, 1, 2, tzinfo=UTC)],
            "early": [datetime(1900, 2, 28, 12)],
        }
    )
    with (tmp_path / "t.xlsx").open("wb") as file:
        workbook.write_workbook(file, {"a": lambda: [table[:1], table[1:]], "b": lambda: [as_text]})
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
    written = sheet.find(".//{*}c[@r='A2']//{*}t").text
    assert re.sub("_x(....)_", lambda code: chr(int(code[1], 16)), written) == table[0, 0]
    book = fastexcel.read_excel(tmp_path / "t.xlsx")
    found = book.load_sheet("a").to_polars()
    assert found.columns == table.columns
    assert [row[1:] for row in found.rows()] == [
        (None, 1e-30, True, datetime(1900, 3, 1), table["moment"][0]),
        (-(10**15) + 1, 0.5, False, datetime(2020, 2, 29), None),
    ]
    assert book.load_sheet("b").to_polars().rows() == [
        ("inf", "2020-01-02 00:00:00+00:00", "1900-02-28 12:00:00")
    ]
