"""Cutting UTF-8 at ASCII spaces and punctuation, with array operations on its bytes."""

from dataclasses import dataclass
from string import ascii_letters, digits

import numpy as np
import polars as pl

from topoi.arrays import Array, positions_in
from topoi.text.keys import mixed, number_keys, run_starts

_KEPT_BYTES = (ascii_letters + digits).encode()
_FOLD = bytes(byte if byte in _KEPT_BYTES or byte > 127 else 0 for byte in range(256)).lower()
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_HASHED_BYTES = 40


@dataclass(frozen=True, eq=False)
class Pieces:
    """Piece `i` is spelled `spellings[number[i]]`, with its ASCII letters in lower case."""

    spellings: pl.Series  # distinct, unless they are very long
    odd: Array  # the spellings that hold more than ASCII letters and digits
    number: Array
    start: Array  # in bytes
    end: Array


def cut(joined: bytes) -> Pieces:
    """The pieces of some bytes, which start with a line break and end with eight."""
    folded = _folded(joined)
    start, end = _runs(folded != 0)
    number, examples = number_keys(_piece_keys(folded, start, end - start))
    spelled = _spelled(folded, start[examples], end[examples])
    is_odd = (spelled > 127) | (spelled > 0) & (spelled < ord("0"))
    odd = np.searchsorted(np.flatnonzero(spelled == 0), np.flatnonzero(is_odd))
    return Pieces(_strings(spelled), odd[run_starts(odd)], number, start, end)


def strings_at(data: Array, start: Array, end: Array) -> pl.Series:
    """Stretches of UTF-8 that hold no NUL, and are each followed by at least one more byte."""
    return _strings(_spelled(data, start, end))


def _spelled(data: Array, start: Array, end: Array) -> Array:
    sizes = end - start + 1
    spelled = data.take(positions_in(start, sizes))
    spelled[np.cumsum(sizes) - 1] = 0
    return spelled


def _strings(spelled: Array) -> pl.Series:
    return pl.Series([spelled.tobytes().decode()]).str.split("\0").explode()[:-1]


def _folded(joined: bytes) -> Array:
    """The bytes in lower case, with NUL for the ASCII that cannot be part of a token."""
    data = np.frombuffer(joined, np.uint8)
    folded = np.frombuffer(bytearray(joined).translate(_FOLD), np.uint8)
    at = np.flatnonzero(data == ord("'"))
    folded[at[(folded[at - 1] != 0) & (folded[at + 1] != 0)]] = ord("'")
    at = np.flatnonzero(data == ord("#"))
    folded[at[(folded[at - 1] == ord("c")) | (folded[at - 1] == ord("f"))]] = ord("#")
    at = np.flatnonzero(data == ord("+"))
    at = at[
        ((folded[at - 1] == ord("c")) | (folded[at - 1] == ord("g"))) & (data[at + 1] == ord("+"))
    ]
    folded[at] = folded[at + 1] = ord("+")
    return folded


def _runs(inside: Array) -> tuple[Array, Array]:
    """Where each run of True starts and ends. The first value and the last are False."""
    edges = np.zeros(len(inside), bool)
    np.greater(inside[1:], inside[:-1], out=edges[1:])
    start = np.flatnonzero(edges)
    np.less(inside[1:], inside[:-1], out=edges[1:])
    return start, np.flatnonzero(edges)


def _piece_keys(folded: Array, start: Array, size: Array) -> Array:
    """A key for each piece: its own bytes if they fit in eight, or else a hash of them."""
    eights: Array = np.ndarray(len(folded) - 7, "<u8", folded.data, strides=(1,))
    keys = eights[start]
    keys &= _LOW_BYTES.take(size, mode="clip")
    longer = np.flatnonzero(size > 8)
    for done in range(8, _HASHED_BYTES, 8):
        left = size[longer] - done
        more = eights[start[longer] + done] & _LOW_BYTES.take(left, mode="clip")
        keys[longer] = mixed(mixed(keys[longer]) ^ more)
        longer = longer[left > 8]
    keys[longer] = mixed(longer.astype(np.uint64) + np.uint64(1))  # too long to be worth matching
    return keys
