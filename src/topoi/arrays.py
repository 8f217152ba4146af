"""Flat arrays that live in memory while small, and in a scratch file when large.

Scratch files come from `tempfile.TemporaryFile`: only their owner can read them, and the system
removes them however the process ends.
"""

import math
import mmap
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from topoi.errors import TopoiError

Array = NDArray[Any]

SPILL_BYTES = 64 << 20
SELDOM_READ = 1 / 8  # of that, for an array that is not worth its memory


class ArrayWriter:
    """Builds one array from pieces appended along its first axis.

    It goes to disk once it passes the part `room` of SPILL_BYTES.
    """

    def __init__(self, dtype: DTypeLike, row_shape: tuple[int, ...] = (), room: float = 1) -> None:
        self._pieces = [np.empty((0, *row_shape), dtype)]
        self._file: IO[bytes] | None = None
        self._bytes, self._room = 0, room

    def append(self, piece: Array) -> None:
        self._pieces.append(np.ascontiguousarray(piece, self._pieces[0].dtype))
        self._bytes += self._pieces[-1].nbytes
        if self._bytes > self._room * SPILL_BYTES:
            self._spill()

    def finish(self) -> Array:
        if self._file is None:
            return np.concatenate(self._pieces)
        empty = self._pieces[0]
        with self._file:
            mapped = mmap.mmap(self._file.fileno(), 0)
        return np.frombuffer(mapped, empty.dtype).reshape(-1, *empty.shape[1:])

    def _spill(self) -> None:
        with _scratch_errors():
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.writelines(piece.data for piece in self._pieces[1:])
            self._file.flush()
        del self._pieces[1:]


def scratch_array(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros to fill in any order."""
    if math.prod(shape) * np.dtype(dtype).itemsize <= SPILL_BYTES:
        return np.zeros(shape, dtype)
    # Real zeros, not a hole in the file: a full disk is then an error here, not a crash later.
    zeros = ArrayWriter(dtype, shape[1:])
    for rows in row_blocks(np.broadcast_to(0, shape)):
        zeros.append(np.zeros((rows.stop - rows.start, *shape[1:]), dtype))
    return zeros.finish()


@contextmanager
def _scratch_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TopoiError(
            f"Cannot write scratch files in {tempfile.gettempdir()}: {error.strerror}. "
            "Free some space, or set TMPDIR to another folder."
        ) from error


def release(*arrays: Array) -> None:
    """Hand the pages of file-backed arrays back to the system; they are read again on use."""
    for array in arrays:
        owner: Any = array
        while isinstance(owner, np.ndarray | memoryview):
            owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
        if sys.platform != "win32" and isinstance(owner, mmap.mmap):
            owner.madvise(mmap.MADV_DONTNEED)


def offsets_of(lengths: Array) -> Array:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def positions_in(starts: Array, lengths: Array) -> Array:
    """The ranges `start .. start + length`, end to end."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def spans(offsets: Array, size: int) -> Iterator[slice]:
    """Cut the rows that `offsets` delimits into consecutive slices of about `size` entries."""
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    edges = sorted({0, *cuts.tolist(), len(offsets) - 1})
    return (slice(start, stop) for start, stop in pairwise(edges))


def row_blocks(table: Array, cells: int = 1 << 22) -> Iterator[slice]:
    """Slices that cover a table's rows, so that a mapped table is never in memory whole."""
    step = max(1, cells // max(1, math.prod(table.shape[1:])))
    for start in range(0, len(table), step):
        yield slice(start, min(start + step, len(table)))
        release(table)
