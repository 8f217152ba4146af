"""Damaged files give documents or a TopoiError, and nothing else."""

import gzip
import random

import polars as pl
import pytest
from reading.samples import docx, load_file, message, paragraph, pdf, workbook, zipped

from topoi import TopoiError
from topoi.reading.dates import parse_dates
from topoi.reading.sources import collect

ROUNDS = 40
TABLE = 'Title\nid,text,date,n\n1,"a, ""b""\nc",13/01/2020,1.5\n2,café au lait,2020-01-02,2\n'
MAIL = bytes(message("Café"))
SEEDS = {
    "a.csv": TABLE,
    "a.tsv": TABLE.replace(",", "\t"),
    "a.csv.gz": gzip.compress(TABLE.encode(), mtime=0),
    "a.jsonl": '{"id": 1, "text": "a b", "t": ["x"]}\n{"id": 2.5, "text": "c", "date": 1999}\n',
    "a.json": '{"items": [{"text": "a", "u": {"n": [1, {"k": null}]}}, {"text": "b"}], "n": 2}',
    "a.dat": load_file(["BEGDOC", "TEXTPATH", "BODY"], ["1", "T\\a.txt", "a®b"]),
    "b.dat": "2 0:1 2:3\n0\n1 1:2.0\n",
    "docword.a.txt": "2\n3\n2\n1 1 2\n2 3 1\n",
    "a.mm": "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 1 2\n2 3 1\n",
    "a.mbox": (b"From a Tue Jan  2 23:56:34 2018\n" + MAIL + b"\n") * 2,
    "a.eml": MAIL,
    "a.html": "<title>T</title><p style='display:none'>a<pre>b\n</pre><table><td>&eacute;<br>",
    "a.xml": "<a><b>one</b><c>two <d>three</d></c></a>",
    "a.docx": docx(paragraph("words")),
    "a.pdf": pdf("words"),
    "a.xlsx": workbook(A=[["id", "text"], [1, "words"]]),
    "a.zip": zipped({"a.txt": "words", "b/c.csv": TABLE, "d.json": '{"text": "a", "n": 1}'}),
}
SPLINTERS = [
    *(bytes([byte]) for byte in b'",;\t\n\r\0\xff\xfe\x14{}[]:-.\\ ^*$#'),
    *(b"9" * 25, b"1e999", b"null", b"\\ud800", b"=?x?b?a?=", b"id", b"text", b"\n\n", b"[" * 2000),
]


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        stop = start + chance.choice([0, 0, 1, 1, 5, 40])
        copied = data[chance.randrange(len(data) + 1) :][:20]
        data[start:stop] = chance.choice([b"", copied, *chance.sample(SPLINTERS, 3)])
    return bytes(data)


@pytest.mark.parametrize("name", SEEDS)
def test_damaged_files(save, name):
    chance, seed = random.Random(name), SEEDS[name]
    for _ in range(ROUNDS):
        data = damaged(seed if isinstance(seed, bytes) else seed.encode(), chance)
        try:
            found = collect(save(name, data))
        except TopoiError as error:
            # For the formats that are parsed here, a catch-all message would hide a fault.
            assert "not readable as" not in str(error) or name == "a.xlsx", data
            continue
        assert found.table["id"].n_unique() == found.table.height == len(found.texts) > 0, data


def test_damaged_dates():
    chance = random.Random(0)
    seeds = [b"2020-01-02T10:00Z", b"4 Mar 2020", b"01/02/20", b"Q1 2020", b"1583323200", b"43894"]
    values = [damaged(chance.choice(seeds), chance).decode("latin-1") for _ in range(100 * ROUNDS)]
    dates = parse_dates(pl.Series(values), "day-first")
    assert (dates.dtype, len(dates)) == (pl.Date, len(values))
