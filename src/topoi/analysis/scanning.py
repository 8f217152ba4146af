"""Finding a string in the verbatim text, for what the vocabulary does not hold.

The text is searched as bytes, since making a string of each document would cost far more.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, release, spans
from topoi.corpus.blocks import on_threads, read_block
from topoi.texts import BLOCK_BYTES, Texts

_CACHED_BYTES = 1 << 18
_TASK_BYTES = 1 << 24
_RELEASE_BYTES = 1 << 28


def texts_with(texts: Texts, needle: str) -> Iterator[tuple[Array, pl.Series]]:
    """In blocks, the rows and texts that hold `needle` in any case, and perhaps a few others."""
    rows = _likely_rows(texts, needle)
    sizes = texts.offsets[rows + 1] - texts.offsets[rows]
    for block in spans(offsets_of(sizes), BLOCK_BYTES):
        large = len(texts.data) > _RELEASE_BYTES
        yield rows[block], read_block(texts, rows[block]) if large else texts.take(rows[block])


def _likely_rows(texts: Texts, needle: str) -> Array:
    data, (wanted, masks) = texts.data, _caseless(needle)
    starts = len(data) - len(wanted) + 1
    if not len(wanted):
        return np.arange(len(texts))
    sample = data[:_CACHED_BYTES] if starts > 0 else wanted
    # The two rarest bytes are tested everywhere, and the others only where those agree.
    rarest = np.argsort([((sample | m) == w).sum() for w, m in zip(wanted, masks, strict=True)])

    def search(first: int) -> Array:
        found = []
        for start in range(first, min(first + _TASK_BYTES, starts), _CACHED_BYTES):
            stop = min(start + _CACHED_BYTES, starts)
            tests = [data[start + at : stop + at] | masks[at] == wanted[at] for at in rarest[:2]]
            places = np.flatnonzero(tests[0] & tests[-1]) + start
            for at in rarest[2:]:
                if len(places):
                    places = places[data[places + at] | masks[at] == wanted[at]]
            found.append(places)
        if first and first % _RELEASE_BYTES == 0:
            release(data)
        return np.unique(np.searchsorted(texts.offsets, np.concatenate(found), "right") - 1)

    rows = on_threads()(search, range(0, starts, _TASK_BYTES))
    return np.unique(np.concatenate([np.empty(0, np.intp), *rows]))


def _caseless(needle: str) -> tuple[Array, Array]:
    """Bytes and masks such that `byte | mask` is the same in either case of the needle.

    They cover its longest stretch of characters that have one length in every spelling.
    """
    stretches: list[list[Array]] = [[]]
    for letter in needle:
        cases = [each.encode() for each in (letter, letter.upper(), letter.upper().lower())]
        if letter == "'" or len(set(map(len, cases))) > 1:
            stretches.append([])
            continue
        codes = np.array([list(case) for case in cases], np.uint8)
        union = np.bitwise_or.reduce(codes)
        stretches[-1].append(np.array([union, union ^ np.bitwise_and.reduce(codes)]))
    wanted, masks = np.hstack([np.empty((2, 0), np.uint8), *max(stretches, key=len)])
    return wanted, masks
