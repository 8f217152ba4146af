import csv
import gzip
import io
import json
import logging
import sqlite3
from contextlib import closing
from datetime import date

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reading.samples import load_file, skips, texts, workbook, zipped

from topoi import TopoiError, read
from topoi.reading.sources import collect

ROWS = [
    ["007", "The café serves crème brûlée, and it’s très bon.", "2020-01-15", "3"],
    ["008", 'She said "no"; the board met\nagain in the théâtre.', "2020-02-03", "12"],
    ["009", "NA", "2021-11-23", "5"],
]
HEADER = ["id", "text", "date", "stars"]
CLEAN = [(id, text, date.fromisoformat(day), int(stars)) for id, text, day, stars in ROWS]
RECORDS = [dict(zip(HEADER, [*row[:3], int(row[3])], strict=True)) for row in ROWS]
seeded = settings(
    max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


def written(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


TABLE = written([HEADER, *ROWS])
SAVED = {
    "semicolons": written([HEADER, *ROWS], delimiter=";"),
    "tabs": written([HEADER, *ROWS], delimiter="\t"),
    "pipes": written([HEADER, *ROWS], delimiter="|", quoting=csv.QUOTE_ALL),
    "backslashes": written([HEADER, *ROWS], escapechar="\\", doublequote=False, quoting=1),
    "padded": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "bom": TABLE.encode("utf-8-sig"),
    "utf-16": TABLE.encode("utf-16"),
    "windows": TABLE.encode("cp1252"),
    "crlf": TABLE.replace("\n", "\r\n"),
    "cr": TABLE.replace("\n", "\r"),
    "no last newline": TABLE.rstrip(),
    "empty rows": written([[], HEADER, ROWS[0], [""] * 4, [], *ROWS[1:], [""] * 4]),
    "title": written([["Survey, 2021"], [], HEADER, *ROWS]),
    "title with a comma": "Survey of all the towns, 2021\n" + TABLE,
    "padded title": written([["Survey", "", "", ""], ["Made:", "today", "", ""], HEADER, *ROWS]),
    "sep line": "sep=;\n" + written([HEADER, *ROWS], delimiter=";"),
    "capitals": written([[" ID", "Text ", "DATE", "Stars"], *ROWS]),
    "empty last column": written([[*row, ""] for row in [HEADER, *ROWS]]),
    "two files joined": written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "unquoted comma": TABLE.replace(f'"{ROWS[0][1]}"', ROWS[0][1]),
    "fenced": f"```csv\n{TABLE}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_as_people_save_it(save, form):
    assert read(save("t.csv", SAVED[form])).rows() == CLEAN


def test_a_table_under_another_name_or_compressed(save):
    assert read(save("t.CSV.gz", gzip.compress(TABLE.encode()))).rows() == CLEAN
    assert read(save("t.txt", SAVED["tabs"], "utf-16")).rows() == CLEAN


@seeded
@given(
    st.lists(st.text('ab ,;|\t"\né#\\', max_size=12), min_size=1, max_size=12),
    st.sampled_from(",;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_texts_come_back_from_csv(save, small_blocks, cells, separator, quoting):
    rows = [["id", "text", "n"], *([f"d{n}", cell, n] for n, cell in enumerate(cells))]
    path = save("t.csv", written(rows, delimiter=separator, quoting=quoting))
    assert read(path).rows() == [tuple(row) for row in rows[1:]]


@seeded
@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=8), st.booleans())
def test_any_texts_come_back_from_json_lines(save, small_blocks, cells, escaped):
    lines = (json.dumps({"text": cell}, ensure_ascii=escaped) for cell in cells)
    assert texts(collect(save("t.jsonl", "\n".join(lines)))) == cells


@pytest.mark.parametrize("separator", ",\t")
def test_stray_quotes_swallow_no_rows(save, separator):
    cells = ["plain", '"Hello she said', 'a 5" disk', "more", '"Yes" said he', '"open again']
    lines = [f"id{separator}text", *(f"{n}{separator}{cell}" for n, cell in enumerate(cells))]
    assert texts(collect(save("t.csv", "\n".join(lines)))) == cells


def test_tabbed_rows_between_two_stray_quotes_stay_rows(save):
    assert texts(collect(save("t.tsv", 'id\ttext\n1\t"so it\n2\tends"\n'))) == ['"so it', 'ends"']


def test_an_irregular_row_late_in_a_file_is_named(save, small_blocks):
    rows = [f"{n},some words,x" for n in range(300)]
    rows[250:252] = ["250,one, two,x", "#251"]
    collection = collect(save("t.csv", "\n".join(["id,text,group", *rows])))
    assert texts(collection)[249:253] == ["some words", "one, two", "", "some words"]
    assert {"t.csv, line 252", "t.csv, line 253"} <= {note.example for note in collection.notes}


def test_one_column_keeps_its_commas_and_its_empty_answers(save):
    cells = ["Good, but slow", "Dear, and late", "", "Fine, thanks"]
    assert (
        texts(collect(save("t.csv", 'remarks\nGood, but slow\nDear, and late\n""\nFine, thanks')))
        == cells
    )


def test_without_a_header_the_first_row_is_a_document(save):
    found = read(save("t.csv", "1,rain fell all day long\n2,the boats stayed in\n"))
    assert found["text"].to_list() == ["rain fell all day long", "the boats stayed in"]


def test_a_very_long_cell(save):
    long = "word\n" * 100_000
    assert texts(collect(save("t.csv", written([["id", "text"], [1, long], [2, "b"]])))) == [
        long,
        "b",
    ]


def test_an_accent_far_into_an_ascii_file(save, small_blocks):
    last = "Le café était très animé ce matin-là, près de l'église"
    path = save("t.csv", "id;text\n" + "1;plain words\n" * 36 + f"2;{last}\n", "cp1252")
    assert texts(collect(path))[-1] == last
    with pytest.raises(TopoiError, match="--encoding"):
        collect(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "", "-20"], [1, None, -20]),
        (["007", "8"], ["007", "8"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["1,5", "1.234,25"], [1.5, 1234.25]),
        (["1,234", "2"], ["1,234", "2"]),
        (["1999", "NA"], [1999, None]),
        (["US", "NA"], ["US", "NA"]),
        (["TRUE", "false"], [True, False]),
        (["12345678901234567890123"], ["12345678901234567890123"]),
    ],
)
def test_columns_are_typed_without_loss(save, cells, expected):
    path = save("t.csv", written([["text", "value"], *(["a b", c] for c in cells)], delimiter=";"))
    assert read(path)["value"].to_list() == expected


def test_the_guessed_text_column_is_logged(save, caplog):
    path = save("t.csv", "name,link,remarks\nA B,http://a/b/c/d/e/f/g,rain fell all day\n")
    with caplog.at_level(logging.INFO, "topoi"):
        assert texts(collect(path)) == ["rain fell all day"]
    assert "Text column (--text): remarks" in caplog.text


def test_a_missing_column_lists_the_others(save):
    with pytest.raises(TopoiError, match=r"'body' for --text.*id, text, date, stars"):
        collect(save("t.csv", TABLE), text="body")


def test_columns_named_id_and_text_are_kept_when_others_are_chosen(save):
    found = read(save("t.csv", "id,text,key,body\n1,a,k,words\n"), text="Body", id="key")
    assert found.to_dicts() == [
        {"id": "k", "text": "words", "original_id": 1, "original_text": "a"}
    ]


def test_repeated_and_missing_ids(save):
    found = read(save("t.csv", "id,text\n7,a\n7,b\n,c\n7#2,d\n"))
    assert found["id"].to_list() == ["7", "7#3", "row-2", "7#2"]
    assert found["original_id"].to_list() == ["7", "7", "", "7#2"]


def test_a_side_table_is_taken_as_it_stands(save):
    found = collect(save("t.csv", "ID;relevant\n007;yes\n007;no\n"), need_text=False)
    assert found.table.rows() == [("007", "yes"), ("007", "no")]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS, indent=1),
        json.dumps({"count": 3, "items": RECORDS}),
        json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
        json.dumps({name: dict(enumerate(r[name] for r in RECORDS)) for name in HEADER}),
        json.dumps({"columns": HEADER, "data": [list(record.values()) for record in RECORDS]}),
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
    ],
)
def test_json_layouts(save, content):
    assert read(save("t.json", content)).rows() == CLEAN


def test_an_array_in_a_json_lines_file(save):
    assert read(save("t.jsonl", json.dumps(RECORDS, indent=1))).rows() == CLEAN


def test_json_fields_that_come_late_nest_or_change_type(save, small_blocks):
    records = [{"text": "a b c", "n": 1}] * 9 + [{"text": "d", "n": "x", "user": {"name": "u"}}]
    found = read(save("t.jsonl", "\n".join(map(json.dumps, records))))
    assert found.rows()[-2:] == [("8", "a b c", "1", None), ("9", "d", "x", "u")]


def test_bad_json_names_its_line(save, small_blocks):
    with pytest.raises(TopoiError, match="line 21 is not valid JSON"):
        read(save("t.jsonl", '{"text": "a"}\n' * 20 + '{"text": "b\n'))
    with pytest.raises(TopoiError, match="Cannot read"):
        read(save("t.jsonl.gz", gzip.compress(b'{"text": "a"}\n' * 200)[:-12]))


def test_parquet(tmp_path):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "t[1].parquet")
    assert read(tmp_path / "t[1].parquet").rows() == CLEAN


def test_workbook(save):
    path = save("t.xlsx", workbook(About=[["key"], ["A"]], Data=[["Title"], [], HEADER, *CLEAN]))
    assert read(path).rows() == CLEAN
    assert list(skips(collect(path))) == ["t.xlsx: About"]
    assert texts(collect(path, table="about")) == ["A"]
    with pytest.raises(TopoiError, match=r"--table.*About, Data"):
        read(path, table="other")


def test_sheets_with_the_same_columns_are_all_read(save):
    path = save(
        "t.xlsx", workbook(A=[["text", "p"], ["a", 0.123456789012]], B=[["Text", "p"], ["b", 2]])
    )
    assert read(path).rows() == [("0", "a", 0.123456789012, "A"), ("1", "b", 2.0, "B")]


def test_sqlite(tmp_path):
    path = tmp_path / "a #1?.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            'PRAGMA journal_mode=wal; CREATE TABLE "my ""posts" (id, text, date, stars);'
            "CREATE TABLE users (name); INSERT INTO users VALUES ('u');"
        )
        database.executemany('INSERT INTO "my ""posts" VALUES (:id, :text, :date, :stars)', RECORDS)
        database.commit()
    assert read(path).rows() == CLEAN
    assert texts(collect(path, table="Users")) == ["u"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_load_file_with_inline_text(save, encoding):
    rows = ([cell.replace("\n", "®") for cell in row] for row in ROWS)
    content = load_file(["BEGBATES", "EXTRACTED TEXT", "DATESENT", "PAGES"], *rows)
    assert read(save("t.dat", content, encoding)).rows() == CLEAN


def test_load_file_that_names_its_texts(save, tmp_path):
    rows = [
        ["BEGDOC", "TEXTPATH", "NATIVELINK"],
        ["A1", r".\VOL1\Text\001\a1.TXT", r"ANATIVE\A1.html"],
        ["A2", r"TEXT\001\gone.txt", ""],
        ["A3", r"..\..\private.txt", ""],
    ]
    path = save("VOL1/DATA/load.dat", load_file(*rows))
    save("VOL1/TEXT/001/A1.txt", "the first memo")
    save("VOL1/ANATIVE/A1.html", "<p>the first memo")
    save("private.txt", "not part of it")
    for source in (path, tmp_path / "VOL1"):
        collection = collect(source)
        assert collection.table["id"].to_list() == ["A1", "A2", "A3"]
        assert texts(collection) == ["the first memo", "", ""]
        assert set(skips(collection)) == {rows[2][1], rows[3][1]}


def test_any_heading_is_only_a_name(save):
    assert read(save("t.csv", "text,*,^a$,n,n\na b,1,2,3,4\n")).to_dicts() == [
        {"id": "0", "text": "a b", "*": 1, "^a$": 2, "n": 3, "n_5": 4}
    ]


def test_a_sheet_with_one_far_cell_is_refused(save):
    sheet = '<c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c>'
    with pytest.raises(TopoiError, match="column XFD and row 1,048,576"):
        read(save("t.xlsx", zipped({"xl/worksheets/sheet1.xml": sheet})))
