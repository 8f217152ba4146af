"""For each format: how to write a sample in it, and the usual way to read it without topoi."""

import email.policy
import mailbox
import sqlite3
import textwrap
from contextlib import closing
from email.message import EmailMessage

import docx
import pandas as pd
import pypdf
from bs4 import BeautifulSoup
from fpdf import FPDF
from gensim import corpora

TEXTS_PER_FILE = 100  # in a PDF or a DOCX
SLOW_PART = 10  # those two get this part of the texts, since they are slow to write


def table_file(name, write):
    def written(table, folder):
        write(table, folder / name)
        return folder / name

    return written


def files(suffix, write, each=1, part=1):
    def written(table, folder):
        (folder / suffix).mkdir()
        texts = table["text"].to_list()[::part]
        for first in range(0, len(texts), each):
            write(texts[first : first + each], folder / suffix / f"{first}.{suffix}")
        return folder / suffix

    return written


def every(read):
    return lambda folder: [read(path) for path in folder.iterdir()]


def printable(text):
    return " ".join(text.encode("ascii", "ignore").decode().split()).translate(
        dict.fromkeys(range(32))
    )


def write_sqlite(table, path):
    with closing(sqlite3.connect(path)) as database:
        table.to_pandas().to_sql("documents", database, index=False)


def read_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        return pd.read_sql("select * from documents", database)


def write_mbox(table, path):
    with closing(mailbox.mbox(path)) as box:
        for text in table["text"]:
            message = EmailMessage()
            message["Subject"], message["From"] = printable(text)[:40], "sender@example.org"
            message.set_content(text)
            box.add(message)


def read_mbox(path):
    def parse(file):
        return email.message_from_binary_file(file, policy=email.policy.default)

    return [
        (m["subject"], m["from"], m.get_body().get_content()) for m in mailbox.mbox(path, parse)
    ]


def write_pdf(texts, path):
    pdf = FPDF()
    pdf.set_font("helvetica", size=8)
    for text in texts:
        pdf.add_page()
        for number, line in enumerate(textwrap.wrap(printable(text), 120)[:70]):
            pdf.text(10, 10 + 4 * number, line)
    pdf.output(path)


def write_docx(texts, path):
    document = docx.Document()
    for text in texts:
        document.add_paragraph(printable(text))
    document.save(path)


def bags(name, kind):
    def written(table, folder):
        tokens = [text.lower().split() for text in table["text"]]
        words = corpora.Dictionary(tokens)
        kind.serialize(str(folder / name), [words.doc2bow(each) for each in tokens], words)
        return folder / name

    return written, f"gensim {kind.__name__}", lambda path: list(kind(str(path)))


FORMATS = {
    "csv": (table_file("t.csv", lambda t, p: t.write_csv(p)), "pandas", pd.read_csv),
    "jsonl": (
        table_file("t.jsonl", lambda t, p: t.write_ndjson(p)),
        "pandas",
        lambda path: pd.read_json(path, lines=True),
    ),
    "json": (table_file("t.json", lambda t, p: t.write_json(p)), "pandas", pd.read_json),
    "parquet": (
        table_file("t.parquet", lambda t, p: t.write_parquet(p)),
        "pandas",
        pd.read_parquet,
    ),
    "xlsx": (
        table_file("t.xlsx", lambda t, p: t.write_excel(p)),
        "pandas, openpyxl",
        pd.read_excel,
    ),
    "sqlite": (table_file("t.sqlite", write_sqlite), "pandas", read_sqlite),
    "mbox": (table_file("t.mbox", write_mbox), "mailbox", read_mbox),
    "txt": (
        files("txt", lambda texts, path: path.write_text(texts[0], "utf-8")),
        "Path.read_text",
        every(lambda path: path.read_text("utf-8")),
    ),
    "html": (
        files("html", lambda texts, path: path.write_text(f"<html><p>{texts[0]}</html>", "utf-8")),
        "BeautifulSoup",
        every(lambda path: BeautifulSoup(path.read_text("utf-8"), "lxml").get_text()),
    ),
    "pdf": (
        files("pdf", write_pdf, TEXTS_PER_FILE, SLOW_PART),
        "pypdf",
        every(lambda path: [page.extract_text() for page in pypdf.PdfReader(path).pages]),
    ),
    "docx": (
        files("docx", write_docx, TEXTS_PER_FILE, SLOW_PART),
        "python-docx",
        every(lambda path: [each.text for each in docx.Document(path).paragraphs]),
    ),
    "ldac": bags("t.ldac", corpora.BleiCorpus),
    "uci": bags("t.uci", corpora.UciCorpus),
}
