"""A file to be read, wherever it lies and however it is compressed."""

import importlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from topoi.progress import Report
from topoi.reading.job import BATCH_BYTES, LONGEST_TEXT, ROOM, Unreadable

if TYPE_CHECKING:
    from zipfile import ZipFile

# For the formats that must be held whole.
LARGEST = {
    **dict.fromkeys(["text", "html", "xml"], LONGEST_TEXT),
    **dict.fromkeys(["eml", "json"], (256 << 20) * min(ROOM, 4)),
    **dict.fromkeys(["pdf", "docx", "json array"], 1 << 30),
}
_TOO_LARGE = {
    "text": "Split it, or add --input-format lines to make a document of each line",
    **dict.fromkeys(["json", "json array"], "Save it as JSON Lines, which has no limit"),
}
# Prose packs about 3 to 1 and dull logs 50 to 1; only a bomb goes past both of these limits.
FREE_UNPACKED_BYTES = 256 << 20
MOST_UNPACKED_RATIO = 200

OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also begins a new Office file that has a password
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_UNPACKERS = {".gz": "isal.igzip", ".bz2": "bz2", ".xz": "lzma"}


class Allowance:
    """The bytes that one file on disk may unpack to, with all the archives within it."""

    def __init__(self, packed: int) -> None:
        self._left = max(FREE_UNPACKED_BYTES, MOST_UNPACKED_RATIO * packed)

    def spend(self, unpacked: int) -> None:
        if unpacked > self._left:
            raise Unreadable(
                f"it unpacks to more than the limit ({FREE_UNPACKED_BYTES >> 20} MB, or "
                f"{MOST_UNPACKED_RATIO} times its size). If you trust it, unpack it first"
            )
        self._left -= unpacked


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """Libraries meet a damaged file with errors of every type; give them all one."""
    try:
        yield
    except (Unreadable, MemoryError, ImportError, KeyboardInterrupt, GeneratorExit, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0][:120]
        raise Unreadable(f"{what} ({cause.rstrip('.') or type(error).__name__})") from error


@contextmanager
def spooled(blocks: Iterable[bytes]) -> Iterator[Path]:
    """A private scratch file. Its name is fixed, so no archive chooses where anything lands."""
    folder = tempfile.mkdtemp(prefix="topoi-")
    try:
        copy = Path(folder, "copy")
        with failing_as("it cannot be copied to a scratch file"), copy.open("wb") as output:
            output.writelines(blocks)
        yield copy
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class File:
    """Paths are strings here: a Path for each of a million files costs more than opening them."""

    __slots__ = ("archive", "name", "packing", "path", "report", "suffix")

    def __init__(self, name: str, path: str, archive: "Archive | None" = None) -> None:
        self.name = name  # as shown, with forward slashes: its path below the folder that was named
        self.path = path  # on disk, or within `archive`
        self.archive = archive
        self.report: Report | None = None  # told how far through a file on disk `blocks` is
        stem, dot, suffix = name.rpartition("/")[2].lower().rpartition(".")
        self.packing = dot + suffix if dot + suffix in _UNPACKERS else ""
        if self.packing:
            stem, dot, suffix = stem.rpartition(".")
        self.suffix = suffix if dot else ""  # in lower case, without a dot or the packing

    @property
    def key(self) -> str:
        """The same however the file was come upon."""
        return f"{self.archive.name}/{self.path}" if self.archive else self.path

    def allowance(self) -> Allowance:
        return self.archive.allowance if self.archive else Allowance(Path(self.path).stat().st_size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack, failing_as("it cannot be read"):
            if self.archive:
                stream = stack.enter_context(self.archive.zip.open(self.path))
            else:
                stream = stack.enter_context(Path(self.path).open("rb"))
            if self.packing:
                unpacker = importlib.import_module(_UNPACKERS[self.packing])
                stream = stack.enter_context(unpacker.open(stream, "rb"))
            yield stream

    def head(self, size: int = 4096) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def blocks(self) -> Iterator[bytes]:
        """The content in order. The next block is unpacked while this one is being parsed."""
        with self.open() as stream, ThreadPoolExecutor(1) as ahead:
            can_peek = not (self.archive or self.packing) and stream.seekable()
            read = partial(_to_a_lines_end if can_peek else type(stream).read, stream, BATCH_BYTES)
            allowance, block = self.allowance(), read()
            while block:
                allowance.spend(len(block) if self.packing else 0)
                if self.report:  # the descriptor's place is in packed bytes, as the size is
                    place = os.lseek(stream.fileno(), 0, os.SEEK_CUR)
                    self.report(place / max(1, os.fstat(stream.fileno()).st_size))
                coming = ahead.submit(read) if len(block) >= BATCH_BYTES else None
                yield block
                block = coming.result() if coming else b""

    def read(self, kind: str = "text") -> bytes:
        if self.archive and not self.packing:
            check_size(self.archive.zip.getinfo(self.path).file_size, kind)
            with failing_as("it cannot be read"):
                return self.archive.zip.read(self.path)
        if not self.packing:
            try:
                return _read_file(self.path, kind)
            except OSError as error:
                raise Unreadable(f"it cannot be read ({error.strerror})") from error
        blocks: list[bytes] = []
        for block in self.blocks():
            blocks.append(block)
            check_size(sum(map(len, blocks)), kind)
        return b"".join(blocks)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For libraries that need a path: the file itself, or a copy."""
        if self.archive or self.packing:
            with spooled(self.blocks()) as copy:
                yield copy
        else:
            yield Path(self.path)


@dataclass(frozen=True, eq=False)
class Archive:
    name: str
    zip: "ZipFile"
    allowance: Allowance
    depth: int  # 1 for an archive on disk


def check_package(zip: "ZipFile", packed: int) -> None:
    """Office files are zip archives, and have the same limit. No part outgrows its stated size."""
    Allowance(packed).spend(sum(member.file_size for member in zip.infolist()))


def _to_a_lines_end(stream: IO[bytes], size: int) -> bytes:
    """`size` bytes and the rest of their last line, which spares a reader of lines a copy."""
    start = stream.tell()
    stream.seek(start + size)
    size += len(stream.readline(size))
    stream.seek(start)
    return stream.read(size)


def _read_file(path: str, kind: str) -> bytes:
    """Without a file object, which costs more than reading a short document does."""
    descriptor = os.open(path, _READING)
    try:
        check_size(size := os.fstat(descriptor).st_size, kind)
        data = os.read(descriptor, size + 1)
        if len(data) == size:
            return data
        with open(descriptor, "rb", closefd=False) as rest:
            return data + rest.read()
    finally:
        os.close(descriptor)


def check_size(size: int, kind: str) -> None:
    if size > LARGEST[kind]:
        fix = _TOO_LARGE.get(kind, "Split it")
        raise Unreadable(f"it is larger than the limit of {LARGEST[kind] >> 20:,} MB. {fix}")
