"""A file to be read, wherever it lies and however it is compressed."""

import importlib
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, ClassVar

from topoi.reading.job import BATCH_BYTES, Unreadable

if TYPE_CHECKING:
    from zipfile import ZipFile

LARGEST_DOCUMENT = 1 << 30  # for formats that must be held whole
# Prose packs about 3 to 1 and dull logs 50 to 1; only a bomb goes past both of these limits.
FREE_UNPACKED_BYTES = 256 << 20
MOST_UNPACKED_RATIO = 200

_UNPACKERS = {".gz": "isal.igzip", ".bz2": "bz2", ".xz": "lzma"}


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > max(FREE_UNPACKED_BYTES, MOST_UNPACKED_RATIO * packed):
        raise Unreadable(
            f"it unpacks past the limit of {FREE_UNPACKED_BYTES >> 20} MB or "
            f"{MOST_UNPACKED_RATIO} times its size. If you trust it, unpack it first"
        )


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """Libraries meet a damaged file with errors of every type; give them all one."""
    try:
        yield
    except (Unreadable, MemoryError, ImportError, KeyboardInterrupt, GeneratorExit, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0][:120]
        raise Unreadable(f"{what} ({cause or type(error).__name__})") from error


@dataclass(frozen=True, slots=True)
class File:
    BLOCK_BYTES: ClassVar[int] = BATCH_BYTES

    name: str  # as shown, with forward slashes: the path below the folder that the user named
    path: str  # on disk, or within `archive`
    size: int
    archive: "ZipFile | None" = None

    @property
    def packing(self) -> str:
        suffix = self.name[self.name.rfind(".") :].lower()
        return suffix if suffix in _UNPACKERS else ""

    @property
    def suffix(self) -> str:
        """In lower case, without the dot or a compressor's suffix."""
        name = self.name.rpartition("/")[2].lower().removesuffix(self.packing)
        return name.rpartition(".")[2] if "." in name else ""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            with failing_as("it cannot be opened"):
                # A Path for each of a million files would cost more than opening them.
                raw = self.archive.open(self.path) if self.archive else open(self.path, "rb")  # noqa: PTH123, SIM115
                stream = stack.enter_context(raw)
            if self.packing:
                unpacker = importlib.import_module(_UNPACKERS[self.packing])
                stream = stack.enter_context(unpacker.open(stream, "rb"))
            yield stream

    def head(self, size: int = 4096) -> bytes:
        with self.open() as stream:
            return _read(stream, size)

    def blocks(self) -> Iterator[bytes]:
        """The content in order. The next block is unpacked while this one is being parsed."""
        with self.open() as stream, ThreadPoolExecutor(1) as ahead:
            block, total = _read(stream, self.BLOCK_BYTES), 0
            while len(block) == self.BLOCK_BYTES:
                total += len(block)
                check_unpacked(total, self.size)
                coming = ahead.submit(_read, stream, self.BLOCK_BYTES)
                yield block
                block = coming.result()
            if block:
                yield block

    def read(self) -> bytes:
        if not self.packing and self.size <= LARGEST_DOCUMENT:
            with self.open() as stream:
                return _read(stream, -1)
        data = bytearray()
        for block in self.blocks():
            data += block
            if max(len(data), self.size) > LARGEST_DOCUMENT:
                raise Unreadable(f"it is past the limit of {LARGEST_DOCUMENT >> 20:,} MB")
        return bytes(data)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For libraries that need a path: the file itself, or a private copy under a fixed name."""
        if not self.archive and not self.packing:
            yield Path(self.path)
            return
        folder = tempfile.mkdtemp(prefix="topoi-")
        try:
            copy = Path(folder, "unpacked")
            with failing_as("it cannot be unpacked"), copy.open("wb") as output:
                output.writelines(self.blocks())
            yield copy
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _read(stream: IO[bytes], size: int) -> bytes:
    with failing_as("it is damaged or cut short"):
        return stream.read(size)
