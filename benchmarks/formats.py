"""For each format: how to write a sample in it, and the usual way to read it without topoi."""

import email.policy
import io
import mailbox
import sqlite3
import textwrap
import zipfile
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


def text_files(suffix):
    written = files(suffix, lambda texts, path: path.write_text(texts[0], "utf-8"))
    return written, "Path.read_text", every(lambda path: path.read_text("utf-8"))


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


def message_of(text):
    message = EmailMessage()
    message["Subject"], message["From"] = printable(text)[:40], "sender@example.org"
    message.set_content(text)
    return message


def write_mbox(table, path):
    with closing(mailbox.mbox(path)) as box:
        for text in table["text"]:
            box.add(message_of(text))


def read_message(file):
    message = email.message_from_binary_file(file, policy=email.policy.default)
    return message["subject"], message["from"], message.get_body().get_content()


def write_zip(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(table["text"]):
            archive.writestr(f"{number}.txt", text)


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return [(name, archive.read(name).decode()) for name in archive.namelist()]


def write_load_file(table, path):
    rows = [table.columns, *table.iter_rows()]
    cells = ([f"þ{str(cell).replace('þ', 'þþ')}þ" for cell in row] for row in rows)
    lines = ("\x14".join(row).replace("\n", "®") + "\n" for row in cells)
    path.write_text("".join(lines), "utf-8-sig")


def read_load_file(path):
    table = pd.read_csv(path, sep="\x14", quotechar="þ", engine="python", encoding="utf-8-sig")
    return table.assign(text=table["text"].str.replace("®", "\n"))


def write_lines(pattern):
    def write(table, path):
        rows = (row | {"text": " ".join(row["text"].split())} for row in table.to_dicts())
        path.write_text("".join(pattern.format(**row) + "\n" for row in rows), "utf-8")

    return write


def read_lines(path):
    with path.open(encoding="utf-8") as lines:
        return [line.rstrip("\n") for line in lines]


def read_mallet(path):
    return pd.DataFrame(
        [line.split(maxsplit=2) for line in read_lines(path)], columns=["id", "label", "text"]
    )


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
    "tsv": (
        table_file("t.tsv", lambda t, p: t.write_csv(p, separator="\t")),
        "pandas",
        lambda path: pd.read_csv(path, sep="\t"),
    ),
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
    "concordance": (table_file("t.dat", write_load_file), "pandas", read_load_file),
    "meta": (
        table_file("lines.dat", write_lines("{text}")),
        "open, pandas",
        lambda path: pd.DataFrame({"text": read_lines(path)}),
    ),
    "mbox": (
        table_file("t.mbox", write_mbox),
        "mailbox",
        lambda path: list(mailbox.mbox(path, read_message)),
    ),
    "eml": (
        files("eml", lambda texts, path: path.write_bytes(bytes(message_of(texts[0])))),
        "email",
        every(lambda path: read_message(io.BytesIO(path.read_bytes()))),
    ),
    "zip": (table_file("t.zip", write_zip), "zipfile", read_zip),
    "txt": text_files("txt"),
    "md": text_files("md"),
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
    "mm": bags("t.mm", corpora.MmCorpus),
}
# These cannot be told from plain text, so topoi.read needs the name as its input_format.
NAMED_FORMATS = {
    "mallet": (
        table_file("mallet.txt", write_lines("{id} {label} {text}")),
        "str.split, pandas",
        read_mallet,
    ),
}
