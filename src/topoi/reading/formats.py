"""Telling a file's format, and finding its reader."""

import importlib
import re
from typing import Any

from topoi.columns import plain
from topoi.errors import TopoiError
from topoi.reading.columns import TEXT_NAMES
from topoi.reading.files import File
from topoi.reading.job import Job, Unreadable

# A document's parser takes its bytes; any other reader takes the file and yields batches.
# Each is imported when its format is first met.
DOCUMENTS = {
    "text": "documents.parse_text",
    "html": "documents.parse_html",
    "xml": "documents.parse_xml",
    "docx": "documents.parse_docx",
    "pdf": "documents.parse_pdf",
    "eml": "mail.parse_message",
    "record": "jsons.parse_record",  # one of many JSON files that hold a document each
}
TABLES = {
    "csv": "delimited.read_delimited",
    "tsv": "delimited.read_delimited",
    "json": "jsons.read_json",
    "jsonl": "jsons.read_json_lines",
    "parquet": "parquet.read_parquet",
    "xlsx": "workbooks.read_workbook",
    "sqlite": "databases.read_sqlite",
    "concordance": "loadfiles.read_load_file",
    "lines": "lines.read_lines",
    "mallet": "lines.read_mallet",
    "meta": "lines.read_meta",
    "ldac": "bags.read_ldac",
    "uci": "bags.read_uci",
    "mm": "bags.read_matrix_market",
}
FORMATS = tuple(name for name in (*DOCUMENTS, "mbox", *TABLES) if name != "record")

_SUFFIXES = {
    **{name: name for name in (*FORMATS, "zip") if name not in ("mallet", "meta", "mm", "lines")},
    **dict.fromkeys(["txt", "md", "markdown", "rst", "tex"], "text"),
    **dict.fromkeys(["htm", "xhtml"], "html"),
    **dict.fromkeys(["xlsm", "xlsb", "xls", "ods"], "xlsx"),
    **{"ndjson": "jsonl", "tab": "tsv", "psv": "csv", "pq": "parquet", "mbx": "mbox"},
}
_ALIASES = {**_SUFFIXES, "matrixmarket": "mm", "mtx": "mm", "excel": "xlsx", "line": "lines"}
_REFUSALS = {
    suffix: reason
    for reason, suffixes in {
        "an image. Run OCR on it first": "png jpg jpeg gif tif tiff bmp webp heic svg ico",
        "sound or video": "mp3 wav m4a flac ogg mp4 mov avi mkv wmv",
        "a file of settings": "ini cfg toml lock",
        "a topoi model": "topoi",
        "a program or a style sheet": "exe dll so pyc class jar css js",
        "a list of page images": "opt lfp",
        "a format that topoi does not read. Save it as DOCX or PDF": "doc rtf odt ppt pptx pages",
        "an Outlook format. Export it as mbox or eml": "msg pst ost",
        "an archive other than zip. Unpack it first": "tar tgz 7z rar zst",
    }.items()
    for suffix in suffixes.split()
}
_SIGNS = {
    "pdf": rb"%PDF-",
    "parquet": rb"PAR1",
    "sqlite": rb"SQLite format 3\0",
    "xlsx": rb"(?s)PK\x03\x04(?=.*xl/)(?=.*\[Content_Types\])",
    "docx": rb"(?s)PK\x03\x04(?=.*word/)(?=.*\[Content_Types\])",
    "zip": rb"PK\x03\x04",
    "mm": rb"(?i)%%MatrixMarket",
    "mbox": rb"From .*\n[A-Z][\w-]+: ",
    "eml": rb"(?i)(?=(?:.+\n)*From: )(?=(?:.+\n)*(?:Subject|Date|To):)[\w-]+: .*\n(?:[\w-]+:|\s)",
    "html": rb"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)",
    "json": rb'\s*(?:\{\s*"|\[\s*[{"])',
    "ldac": rb"(?:0\s*\n)*\d+(?:[ \t]+\d+:[\d.]+)+(?:\s*\n|[ \t\d:]*\Z)",
    "uci": rb"(?:\d+\s*\n){3}\d+ \d+ \d+",
    "concordance": rb"(?:\xfe|\xc3\xbe).*(?:\x14|\xb6)|[ -~]+\x14[ -~]",
}


def check_format(name: str | None) -> str | None:
    """The format that the user named, under its own name."""
    if name is None or plain(name) in FORMATS:
        return name and plain(name)
    if plain(name) not in _ALIASES:
        raise TopoiError(f"There is no --input-format {name!r}. Choose from: {', '.join(FORMATS)}.")
    return _ALIASES[plain(name)]


def why_not_attached(filename: str, content_type: str) -> str:
    """Why an attachment is not read with its message, and what to do about it."""
    suffix = File(filename, "").suffix or content_type.rpartition("/")[2]
    if suffix in _SUFFIXES:
        return f"an attached {suffix} file, which is not opened. Save it beside the message"
    return _REFUSALS.get(suffix, "an attachment that topoi does not read. Save it as text or PDF")


def reader_of(kind: str) -> Any:
    module, _, function = (DOCUMENTS.get(kind) or TABLES[kind]).partition(".")
    return getattr(importlib.import_module(f"topoi.reading.{module}"), function)


def names_a_table(name: str) -> bool:
    """Whether a file of this name holds many documents."""
    suffix = File(name, "").suffix
    return suffix == "dat" or _SUFFIXES.get(suffix) in (*TABLES, "mbox")


def may_have_companions(file: File) -> bool:
    """Whether it may be a corpus that keeps its vocabulary, labels or texts in other files."""
    if file.suffix in ("dat", "ldac", "lda-c", "mm", "mtx", "uci"):
        return not file.name.endswith("vocab.dat")
    return "docword" in file.name


def format_of(file: File, job: Job, piped: bool = False) -> str:
    """By the user's word, else by the name, else by the first bytes."""
    options, kind = job.options, _SUFFIXES.get(file.suffix)
    if file.suffix in _REFUSALS and (job.many or not options.input_format):
        raise Unreadable(_REFUSALS[file.suffix])
    if options.input_format and (kind != "zip" or options.input_format in ("docx", "xlsx")):
        return options.input_format
    if kind and (kind != "text" or (job.many and "docword" not in file.name)):
        return kind
    head = file.head()
    bare = re.sub(rb"\A(\xef\xbb\xbf|\xff\xfe|\xfe\xff)", b"", head)
    if len(head) - len(bare) == 2:  # UTF-16: the signs are all in ASCII or Latin-1
        bare = bare.replace(b"\0", b"")
    bare = re.sub(rb"\r\n?", b"\n", bare)
    found = next((name for name, sign in _SIGNS.items() if re.match(sign, bare)), None)
    if found and not (kind and found == "eml"):
        return found
    if head.startswith(b"\x1f\x8b"):
        raise Unreadable("it is compressed. Unpack it, or end its name with .gz")
    if not job.many and file.suffix not in ("md", "markdown") and _has_header(bare, job):
        return "csv"
    if file.suffix == "dat" and not (job.many and b"\0" in bare):
        return "meta"
    if not piped and not job.many:
        job.note("guess", "one document (--input-format lines makes one of each line)", file.name)
    return "lines" if piped else "text"


def _has_header(head: bytes, job: Job) -> bool:
    """Whether a file with no telling name is a table, such as Excel's "Unicode Text"."""
    if job.options.text or job.options.id or not job.options.need_text:
        return True
    lines = [line for line in head.decode("latin-1").splitlines() if line.strip()]
    for line in lines[:5]:
        cells = re.split(r"[,;\t|]", line)
        short = all(len(cell.split()) <= 3 and not cell.startswith(" ") for cell in cells)
        if len(cells) > 1 and short and {*map(plain, cells)} & {*TEXT_NAMES, "id"}:
            return True
    return False
