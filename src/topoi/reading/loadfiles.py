"""Concordance load files, as exchanged in discovery."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from topoi.columns import matching, plain, unused
from topoi.reading.columns import batches_of
from topoi.reading.decoding import decoded
from topoi.reading.delimited import delimited_frames
from topoi.reading.dialects import Dialect
from topoi.reading.files import File
from topoi.reading.job import Batch, Job, Unreadable
from topoi.reading.walking import Neighbours

ROWS_WITH_FILES = 500
LONGEST_PATH = 500


def read_load_file(file: File, job: Job) -> Iterator[Batch]:
    return batches_of(_frames(file, job), job, typed=False)


def _frames(file: File, job: Job) -> Iterator[pl.DataFrame]:
    head = file.head()
    # A lone byte for þ is Windows' encoding, whatever so many of them suggest to a detector.
    windows = re.match(rb"\xfe[^\xff]", head) and not job.options.encoding
    table_job = replace(job, options=replace(job.options, encoding="cp1252")) if windows else job
    dialect = Dialect("\x14" if b"\x14" in head else "¶", "þ")
    neighbours, links = Neighbours(file), None
    for frame in delimited_frames(file, table_job, dialect):
        frame = frame.with_columns(pl.all().str.replace_all("®", "\n", literal=True))
        links = links if links is not None else _links(frame, job)
        for name in frame.columns:
            if re.search("native|filepath|link", plain(name)) and name != links:
                natives = (_find(cell, neighbours) for cell in frame[name])
                job.claimed.update(native.key for native in natives if native)
        if not links:
            yield frame
            continue
        for rows in frame.iter_slices(ROWS_WITH_FILES):
            texts = pl.Series([_text_at(c, neighbours, job) for c in rows[links]], dtype=pl.String)
            name = links if job.options.text or plain(links) == "text" else "text"
            if taken := matching(name, rows.columns):
                rows = rows.rename({taken: unused(f"original_{taken}", rows.columns)})
            yield rows.with_columns(texts.alias(name))


def _links(frame: pl.DataFrame, job: Job) -> str:
    """The column that names each document's text file, or "" if the text is inline."""
    found = []
    for column in frame:
        short = column.filter(column.str.len_bytes() < LONGEST_PATH)
        if 2 * short.str.contains(r"(?i)\A.+\.txt\s*\z").sum() > (column != "").sum():
            found.append(column.name)
    if job.options.text:
        return matching(job.options.text, found) or ""
    name = next((name for name in found if re.search("text|txt|ocr", plain(name))), "")
    if name:
        job.note("guess", "column of text files (--text)", name)
    return name


def _find(cell: str, neighbours: Neighbours) -> File | None:
    """Paths start at the volume, or on the sender's drive; none may climb out with ".."."""
    parts = [part for part in re.split(r"[\\/]", cell.strip()) if part not in ("", ".", "..")]
    for start in range(max(0, len(parts) - 8), len(parts)):
        for up in (0, 1) if len(parts) - start > 1 else (0,):
            if found := neighbours.find(parts[start:], up):
                return found
    return None


def _text_at(cell: str, neighbours: Neighbours, job: Job) -> str | None:
    if not cell.strip():
        return None
    try:
        if not cell.strip().lower().endswith(".txt") or not (found := _find(cell, neighbours)):
            raise Unreadable("the load file names it, but there is no such text file")
        job.claimed.add(found.key)
        return decoded(found.read(), found.name, job)
    except Unreadable as error:
        job.skip(cell[:300], f"{error}; its row is kept, with no text")
        return None
