"""A zip of JSON, Parquet and NumPy members, stored so that large arrays can be mapped."""

import io
import json
import math
import mmap
import os
import struct
import sys
import tokenize
import zipfile
from collections.abc import Iterable
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from isal.isal_zlib import crc32
from numpy.typing import DTypeLike

from topoi.arrays import Array, ArrayWriter, row_blocks

# A larger member is mapped and read on demand, so its checksum goes unverified.
MAPPED_BYTES = 64 << 20
# Windows can neither replace nor delete a mapped file, so there a scratch copy is mapped instead.
MAPPING_LOCKS = sys.platform == "win32"
_COPIED_BYTES = 16 << 20
_ALIGNMENT = 64
_LOCAL_HEADER = struct.Struct("<26xHH")  # the fixed part, which ends with two lengths
_ZIP64_EXTRA_BYTES = 20
_PADDING_ID = 0xD935  # the extra field that zip tools already use for alignment

Member = Array | pl.DataFrame | dict[str, Any]

MALFORMED = (
    zipfile.BadZipFile,
    struct.error,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    tokenize.TokenError,  # from NumPy, reading an array's header
    SyntaxError,
    NotImplementedError,
    AttributeError,
    LookupError,
    OverflowError,
    RecursionError,
    TypeError,
    ValueError,
)


def write_archive(file: BinaryIO, members: Iterable[tuple[str, Member]]) -> None:
    """Write the members in order. Equal members give equal bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members:
            info = zipfile.ZipInfo(name)
            start = file.tell() + _LOCAL_HEADER.size + len(name) + 4 + _ZIP64_EXTRA_BYTES
            padding = -start % _ALIGNMENT
            info.extra = struct.pack(f"<HH{padding}x", _PADDING_ID, padding)
            with archive.open(info, "w", force_zip64=True) as stream:
                _write_member(stream, member)


def _write_member(stream: Any, member: Member) -> None:
    if isinstance(member, dict):
        stream.write(json.dumps(member, allow_nan=False).encode())
    elif isinstance(member, pl.DataFrame):
        buffer = io.BytesIO()
        member.write_parquet(buffer)
        stream.write(buffer.getbuffer())
    else:
        header = {"descr": member.dtype.str, "fortran_order": False, "shape": member.shape}
        np.lib.format.write_array_header_1_0(stream, header)
        flat = np.ravel(member)
        for piece in row_blocks(flat):
            stream.write(flat[piece].view(np.uint8).data)


class Archive:
    """Reads members. Whatever is missing or malformed raises one of MALFORMED."""

    def __init__(self, file: BinaryIO) -> None:
        with zipfile.ZipFile(file) as archive:
            self._members = {info.filename: info for info in archive.infolist()}
        self._file, self._size = file, file.seek(0, os.SEEK_END)

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def json(self, name: str) -> Any:
        return json.loads(bytes(self._bytes(name)), parse_constant=int)  # so NaN is malformed

    def table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(bytes(self._bytes(name)))

    def array(self, name: str, dtype: DTypeLike, *shape: int | None, room: float = 1) -> Array:
        """A read-only array, which must have this type and shape; None is any length.

        It is mapped if it is larger than the part `room` of MAPPED_BYTES.
        """
        found = self._array(name, room)
        sizes_agree = all(size in (None, n) for size, n in zip(shape, found.shape, strict=True))
        if found.dtype != np.dtype(dtype) or not sizes_agree:
            raise ValueError(f"{name} has the wrong type or shape")
        return found

    def arrays(self, folder: str) -> dict[str, Array]:
        names = (name for name in self._members if name.startswith(folder))
        return {name.removeprefix(folder): self._array(name) for name in names}

    def _array(self, name: str, room: float = 1) -> Array:
        content = self._bytes(name, room)
        header = io.BytesIO(content[:4096])
        np.lib.format.read_magic(header)
        shape, by_column, kind = np.lib.format.read_array_header_1_0(header)
        if by_column or min(shape, default=0) < 0:
            raise ValueError(f"{name} has the wrong shape")
        return np.frombuffer(content, kind, math.prod(shape), header.tell()).reshape(shape)

    def _bytes(self, name: str, room: float = 1) -> memoryview:
        info = self._members[name]
        if info.compress_type != zipfile.ZIP_STORED:
            raise ValueError(f"{name} is compressed")
        if not 0 <= info.header_offset <= self._size - info.file_size:
            raise ValueError(f"{name} lies outside the file")
        self._file.seek(info.header_offset)
        lengths = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        start = self._file.seek(sum(lengths), os.SEEK_CUR)
        if info.file_size > room * MAPPED_BYTES:
            if MAPPING_LOCKS:
                return self._copied(info.file_size)
            return self._mapped[start : start + info.file_size]
        content = np.empty(info.file_size, np.uint8).data
        if self._file.readinto(content) < len(content) or crc32(content) != info.CRC:  # type: ignore[attr-defined]
            raise ValueError(f"{name} fails its checksum")
        return content.toreadonly()

    @cached_property
    def _mapped(self) -> memoryview:
        return memoryview(mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ))

    def _copied(self, size: int) -> memoryview:
        copy = ArrayWriter(np.uint8)
        for left in range(size, 0, -_COPIED_BYTES):
            copy.append(np.frombuffer(self._file.read(min(left, _COPIED_BYTES)), np.uint8))
        return copy.finish().data.toreadonly()
