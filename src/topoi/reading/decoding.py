"""Bytes to text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain

import numpy as np
import polars as pl

from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.notes import log
from topoi.reading.files import File
from topoi.reading.job import BATCH_BYTES, ROOM, Job, Options, Unreadable

LONGEST_LINE = (128 << 20) * min(ROOM, 8)
HEAD_BYTES = 64 << 10
MOST_STRAY = 100  # bytes in one block of a UTF-8 file; more are text in another encoding
FENCE = re.compile(r"```\w*")  # around a table that was pasted from a chat or a Markdown page


def encoding_of(data: bytes, name: str, job: Job, final: bool = True) -> str:
    if job.options.encoding:
        return job.options.encoding
    if _is_utf8(data, final):
        return "utf-8"
    import chardet

    # With DOS code pages in the running, a long file with a few accents is taken for one of them.
    era = chardet.EncodingEra
    eras = era.MODERN_WEB | era.LEGACY_ISO | era.LEGACY_MAC
    encoding = chardet.detect(data, max_bytes=len(data), encoding_era=eras)["encoding"]
    if encoding is None:
        raise Unreadable("it is not text. If it is, name its --encoding")
    if encoding.lower().startswith(("utf-8", "ascii")):
        return "utf-8"
    job.note("guess", f"encoding {encoding} (--encoding)", name)
    return encoding


def _is_utf8(data: bytes, final: bool = True) -> bool:
    """But for stray bytes, which chardet does not forgive. NUL and ESC mark UTF-16 and ISO-2022."""
    if data.isascii():
        return b"\0" not in data and b"\x1b" not in data
    text = codecs.utf_8_decode(data, "replace", final)[0]
    stray, plain = text.count("\ufffd"), len(text.encode("ascii", "ignore"))
    # Legacy text makes some sound characters by chance, but more strays than these.
    return b"\0" not in data and stray <= min(len(text) - plain - stray, len(text) / 7)


def _wrong(encoding: str) -> Unreadable:
    return Unreadable(f"it is not all in {encoding}. Name its --encoding, such as cp1252")


def _text(data: bytes, encoding: str, name: str, job: Job) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError:
        text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd")
    if job.options.encoding or encoding != "utf-8" or (stray > MOST_STRAY and not _is_utf8(data)):
        raise _wrong(encoding)
    job.note("guess", "byte that is not UTF-8 shown as U+FFFD", name, stray)
    return text


def decoded(data: bytes, name: str, job: Job) -> str:
    """A whole file's text, with every line ending in a line feed."""
    return line_feeds(_text(data, encoding_of(data, name, job), name, job).removeprefix("\ufeff"))


def file_text(data: bytes, path: PathLike, encoding: str | None = None) -> str:
    """`decoded`, for a file that is not one of the documents."""
    job = Job(Options(encoding=encoding))
    try:
        text = decoded(data, str(path), job)
    except Unreadable as error:
        raise TopoiError(f"Cannot read {path}: {error}.") from error
    # A short list says little of its encoding.
    if job.notes and (words := re.findall(r"[!-~]*[^\0-\x7f]\S*", text[:HEAD_BYTES])):
        log.warning(
            f"{path} is not UTF-8, and was read as having {', '.join(words[:3])}. "
            "If those are wrong, save it as UTF-8."
        )
    return text


def decoded_cells(column: pl.Series, job: Job) -> pl.Series:
    """A column of bytes as strings, or as it is if they are mostly not text."""
    if column.dtype != pl.Binary or 2 * column.bin.contains(b"\0").sum() > column.count():
        return column
    with suppress(pl.exceptions.PolarsError):
        return column.cast(pl.String)
    name = f"column {column.name}"
    cells = [None if cell and b"\0" in cell else cell for cell in column]
    try:  # together, since one cell is too short to tell an encoding by
        encoding = encoding_of(b"\n".join(filter(None, cells)), name, job)
        texts = [None if cell is None else _text(cell, encoding, name, job) for cell in cells]
    except Unreadable:
        return column
    if blobs := cells.count(None) - column.null_count():
        job.note("guess", "cell that is not text left empty", name, blobs)
    return pl.Series(column.name, texts, pl.String)


def line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_blocks(file: File, job: Job) -> Iterator[bytes]:
    """A file of any size as UTF-8, in blocks of whole lines that end in line feeds."""
    held: list[bytes] = []
    for block in _utf8_blocks(file, job):
        # A carriage return at the very end may be the first half of a line ending.
        cut = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if cut:
            is_whole = cut == len(block) and not any(held)
            lines = block if is_whole else b"".join([*held, memoryview(block)[:cut]])
            yield _tidy(lines, file.name, job)
            held = []
        held.append(block[cut:])
        if sum(map(len, held)) > LONGEST_LINE:
            raise Unreadable(f"it has a line longer than the limit of {LONGEST_LINE >> 20} MB")
    if rest := _tidy(b"".join(held), file.name, job).rstrip(b"\x1a"):
        yield rest if rest.endswith(b"\n") else rest + b"\n"


def lines_of(blocks: Iterable[bytes]) -> Iterator[str]:
    """The lines of `line_blocks`, without their ends."""
    return (line[:-1].decode() for block in blocks for line in BytesIO(block))


def line_column(block: bytes) -> pl.Series:
    """The lines of one of `line_blocks`, without their ends."""
    # After a line of our own, so that the data is never taken for a compressor's mark.
    return pl.read_lines(b"\n" + block).to_series()[1:]


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def as_cell(block: bytes) -> pl.Series:
    """UTF-8 as a column of one string. Polars checks it many times faster than Python does."""
    return pl.Series([block], dtype=pl.Binary).cast(pl.String)


def _tidy(block: bytes, name: str, job: Job) -> bytes:
    try:
        if not block.isascii():
            as_cell(block)
    except pl.exceptions.PolarsError:
        block = _text(block, "utf-8", name, job).encode()
    block = block.removeprefix(codecs.BOM_UTF8)
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _utf8_blocks(file: File, job: Job) -> Iterator[bytes]:
    """Plain ASCII says nothing of the encoding, so the first other block decides it."""
    blocks = file.blocks()
    for block in blocks:
        if job.options.encoding or not (block.isascii() and _is_utf8(block)):
            break
        yield block
    else:
        return
    head = block[:HEAD_BYTES]  # mostly enough to tell UTF-8 by
    sample = head if not head[:-3].isascii() and _is_utf8(head, final=head == block) else block
    encoding = encoding_of(sample, file.name, job, len(sample) == len(block) < BATCH_BYTES)
    blocks = chain([block], blocks)
    try:
        if encoding != "utf-8":
            blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding))
        yield from blocks
    except UnicodeError:
        raise _wrong(encoding) from None
