"""Bytes to text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import polars as pl

from topoi.reading.files import File
from topoi.reading.job import BATCH_BYTES, Job, Unreadable

LONGEST_LINE = 512 << 20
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
    if not encoding.lower().startswith(("utf-8", "ascii")):
        job.note("guess", f"encoding {encoding} (--encoding)", name)
    return encoding


def _is_utf8(data: bytes, final: bool) -> bool:
    """Spares the usual file the detector's time. NUL and ESC mark UTF-16 and ISO-2022."""
    if b"\0" in data or b"\x1b" in data:
        return False
    try:
        return data.isascii() or codecs.utf_8_decode(data, "strict", final)[1] > 0
    except UnicodeDecodeError:
        return False


def _wrong(encoding: str) -> Unreadable:
    return Unreadable(f"it is not all in {encoding}. Name its --encoding, such as cp1252")


def decoded(data: bytes, name: str, job: Job) -> str:
    """A whole file's text, with every line ending in a line feed."""
    encoding = encoding_of(data, name, job)
    try:
        return line_feeds(data.decode(encoding).removeprefix("\ufeff"))
    except UnicodeError:
        raise _wrong(encoding) from None


def line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_blocks(file: File, job: Job) -> Iterator[bytes]:
    """A file of any size as UTF-8, in blocks of whole lines that end in line feeds."""
    held: list[bytes] = []
    for block in _utf8_blocks(file, job):
        # A carriage return at the very end may be the first half of a line ending.
        cut = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if cut:
            yield _tidy(b"".join([*held, memoryview(block)[:cut]]))
            held = []
        held.append(block[cut:])
        if sum(map(len, held)) > LONGEST_LINE:
            raise Unreadable(f"it has a line longer than the limit of {LONGEST_LINE >> 20} MB")
    if rest := _tidy(b"".join(held)).rstrip(b"\x1a"):
        yield rest if rest.endswith(b"\n") else rest + b"\n"


def lines_of(blocks: Iterable[bytes]) -> Iterator[str]:
    """The lines of `line_blocks`, without their ends."""
    return chain.from_iterable(block.decode().split("\n")[:-1] for block in blocks)


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _tidy(block: bytes) -> bytes:
    try:
        pl.Series([block]).cast(pl.String)  # checks UTF-8 several times faster than Python does
    except pl.exceptions.PolarsError:
        raise _wrong("utf-8") from None
    block = block.removeprefix(codecs.BOM_UTF8)
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _utf8_blocks(file: File, job: Job) -> Iterator[bytes]:
    """Plain ASCII says nothing of the encoding, so the first other block decides it."""
    blocks = file.blocks()
    for block in blocks:
        if job.options.encoding or not (block.isascii() and _is_utf8(block, True)):
            break
        yield block
    else:
        return
    encoding = encoding_of(block, file.name, job, final=len(block) < BATCH_BYTES)
    blocks = chain([block], blocks)
    try:
        if encoding != "utf-8":
            blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding))
        yield from blocks
    except UnicodeError:
        raise _wrong(encoding) from None
