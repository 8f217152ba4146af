"""Files that could lose their text or their dates without a word."""

import io
import json
import zipfile
from datetime import date

import pytest
from reading.samples import message, pdf, skips, texts, workbook, zipped

import topoi
from topoi import TopoiError, read
from topoi.reading.sources import collect

STUB = "View this email in your browser: https://example.org/a/b/c/d/e/f/g"
NEWS = "The council voted on Tuesday to close the old bridge until repairs are done."


@pytest.mark.parametrize(
    ("plain", "other", "subtype", "expected"),
    [
        (STUB, f"<p>{NEWS}", "html", NEWS),
        (NEWS[:30], f"<p>{NEWS}", "html", NEWS),
        (STUB, "<p>Vote postponed", "html", f"{STUB}\n\nVote postponed"),
        (f"*{NEWS}*", f"<b>{NEWS}</b>", "html", f"*{NEWS}*"),
        (NEWS, "<img src=a.png>", "html", NEWS),
        ("Lunch", "BEGIN:VCALENDAR\nMETHOD:REQUEST\nEND:VCALENDAR", "calendar", "Lunch"),
    ],
)
def test_the_alternative_that_holds_the_message(save, plain, other, subtype, expected):
    mail = message("S", plain)
    mail.add_alternative(other, subtype=subtype)
    assert texts(collect(save("a.eml", bytes(mail)))) == [f"S\n\n{expected}"]


def test_an_attached_archive_has_a_true_reason(save):
    mail = message()
    mail.add_attachment(zipped({"a.txt": NEWS}), "application", "zip", filename="a.zip")
    reason = skips(collect(save("a.eml", bytes(mail))))["a.eml: a.zip"]
    assert "zip file" in reason
    assert "Save it beside" in reason


def dated(save, **days):
    return [save(f"{name}.csv", f"date,text\n{day},Words\n") for name, day in days.items()]


def test_one_file_does_not_settle_another(save, caplog):
    files = dated(save, uk="25/03/2020", us="03/04/2020")
    found = read(files)
    assert found["date"].to_list() == [date(2020, 3, 25), None]
    assert found["original_date"][1] == "03/04/2020"
    assert "us.csv" in caplog.text
    assert "--date-order" in caplog.text
    with pytest.raises(TopoiError, match=r"us\.csv.*--date-order"):
        read(files, date="date")
    settled = read(files, date_order="month-first")
    assert settled["date"].to_list() == [date(2020, 3, 25), date(2020, 3, 4)]


def test_a_column_chosen_later_is_settled_by_file_too(save):
    def table(us):
        rows = {"uk": ["25/03/20", "01/03/20"], "us": ["03/04/20", us]}
        lines = {name: "".join(f"ripe pear,{day}\n" for day in days) for name, days in rows.items()}
        return read([save(f"{name}.csv", f"text,due\n{own}") for name, own in lines.items()])

    with pytest.raises(TopoiError, match=r"us\.csv"):
        topoi.prepare(table("03/05/20"), date="due")
    with pytest.raises(TopoiError, match=r"us\.csv"):
        topoi.trends(topoi.fit(table("03/05/20"), 1), "due", period="month")
    assert topoi.prepare(table("03/28/20"), date="due").table["due"].dt.month().to_list() == [3] * 4
    model = topoi.fit(table("03/28/20"), 1)
    assert topoi.trends(model, "due", period="month")["documents"].to_list() == [4]
    assert len(topoi.select(model, where="due=2020-03..2020-03")) == 4


def test_so_it_is_beside_the_users_own_column_of_files_and_after_an_update(save):
    uk = save("uk.csv", "text,due,file\nripe pear,25/03/20,a.pdf\nripe plum,01/03/20,b.pdf\n")
    us = save("us.csv", "text,due,file\nsour pear,03/04/20,c.pdf\nsour plum,03/05/20,d.pdf\n")
    for model in (topoi.fit([uk, us], 1), topoi.update(topoi.fit(uk, 1), us)):
        with pytest.raises(TopoiError, match=r"(us\.csv|update 1) may have the day or the month"):
            topoi.trends(model, "due", period="month")


def test_a_users_own_column_of_files_does_not_part_the_dates(save):
    table = read(save("a.csv", "text,date,file\npear,25/03/2020,a.pdf\nplum,01/03/2020,b.pdf\n"))
    assert table["date"].dt.month().to_list() == [3, 3]


def test_each_file_has_its_own_order(save):
    uk = save("uk.csv", "date,text\n25/03/2020,a\n03/04/2020,b\n")
    us = save("us.csv", "date,text\n03/25/2020,a\n03/04/2020,b\n")
    assert [day.day for day in read(uk, us)["date"]] == [25, 3, 25, 4]


def test_files_that_disagree_settle_no_other(save):
    files = dated(save, a="25/03/2020", b="26/03/2020", c="27/03/2020", d="3/28/2020", e="3/4/2020")
    assert read(files)["date"].dt.day().to_list() == [25, 26, 27, 28, None]


def test_records_of_one_system_share_their_order_aloud(save, tmp_path, caplog):
    for day in (2, 13, 14, 15):
        save(f"{day:02}.json", json.dumps({"id": day, "date": f"{day}/03/2020", "text": NEWS}))
    assert read(tmp_path)["date"].to_list() == [date(2020, 3, day) for day in (2, 13, 14, 15)]
    assert "02.json" in caplog.text
    assert "--date-order" in caplog.text


@pytest.mark.parametrize(
    ("pages", "picture"),
    [
        (["DOJ-0001", "DOJ-0002"], 200),
        (["Page 1 of 1"], 600),
        ([f"Subject to protective order ABC {n}" for n in (9, 10)], 600),
    ],
)
def test_a_scan_with_stamps_is_a_scan(save, pages, picture):
    with pytest.raises(TopoiError, match="Run OCR"):
        collect(save("a.pdf", pdf(*pages, picture=picture)))


@pytest.mark.parametrize(
    ("text", "picture", "warned"),
    [("Invoice 42", 0, False), ("Approved", 50, False), ("Our new bridge", 600, True)],
)
def test_a_short_pdf_is_kept(save, text, picture, warned):
    found = collect(save("a.pdf", pdf(text, picture=picture)))
    assert texts(found) == [text]
    assert any("OCR" in reason for reason in skips(found).values()) == warned


@pytest.mark.parametrize(
    ("cell", "warned"),
    [("><f>A2</f><v></v>", True), ("><f>A2</f>", True), (' t="str"><f>A2</f><v></v>', False)],
)
def test_formulas_with_no_value_are_listed(save, cell, warned):
    with zipfile.ZipFile(io.BytesIO(workbook(S=[["text"], [NEWS], ["=A2"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"><f>A2</f><v>0</v>", cell.encode())
    found = collect(save("a.xlsx", zipped(parts)))
    assert any("(1, such as A3)" in name for name in skips(found)) == warned


def test_other_formats_named_as_workbooks(save):
    with pytest.raises(TopoiError, match="save it as XLSX or CSV"):
        collect(save("a.xls", "<html><table><tr><td>text"))
    assert texts(collect(save("b.xls", f"id\ttext\n1\t{NEWS}\n", "utf-16"))) == [NEWS]


def test_qualtrics_labels_are_not_documents(save):
    rows = [["ResponseId", "Q1"], ["Response ID", "What would you change?"], ["R_1", NEWS]]
    ids = ['"{""ImportId"":""_recordId""}"', '"{""ImportId"":""QID1""}"']
    lines = "\n".join(map(",".join, [*rows[:2], ids, rows[2]]))
    assert read(save("a.csv", lines)).rows() == [("R_1", NEWS)]
    assert read(save("a.xlsx", workbook(S=rows))).rows() == [("R_1", NEWS)]
