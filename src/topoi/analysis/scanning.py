"""Finding a pattern in the verbatim text, for what the vocabulary does not hold."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from topoi.arrays import Array, positions_in, release, spans
from topoi.corpus.blocks import on_threads
from topoi.texts import BLOCK_BYTES, Texts

_PIECE_BYTES = 32 << 10
_BLOCK_BYTES = 2 << 20
_RELEASE_BYTES = 256 << 20


def texts_with(texts: Texts, clue: str) -> Iterator[tuple[Array, pl.Series]]:
    """The rows and texts that match the regular expression `clue`, in blocks.

    Many texts are tested as one piece first, since making a string of each would cost more than
    the search. So a clue must not depend on what lies around it, as `\\b` or `^` do.
    """

    def sift(block: slice) -> tuple[Array, pl.Series]:
        offsets = texts.offsets[block.start : block.stop + 1]
        cuts = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], _PIECE_BYTES))
        edges = np.unique(np.append(cuts, len(offsets) - 1))
        bounds = zip(offsets[edges[:-1]].tolist(), offsets[edges[1:]].tolist(), strict=True)
        pieces = pl.Series([texts.data[a:b].tobytes() for a, b in bounds], dtype=pl.Binary)
        # A piece that is not UTF-8 becomes null, and is then read text by text.
        readable = pieces.cast(pl.String, strict=False)
        likely = readable.str.contains(clue).fill_null(True).to_numpy()
        rows = block.start + positions_in(edges[:-1][likely], np.diff(edges)[likely])
        if offsets[0] // _RELEASE_BYTES < offsets[-1] // _RELEASE_BYTES:
            release(texts.data)
        return rows, texts.take(rows)

    waiting: list[tuple[Array, pl.Series]] = []
    size = 0
    for rows, column in on_threads()(sift, spans(texts.offsets, _BLOCK_BYTES)):
        if len(rows):
            waiting.append((rows, column))
            size += int((texts.offsets[rows + 1] - texts.offsets[rows]).sum())
        if size > BLOCK_BYTES:
            yield _matching(waiting, clue)
            waiting, size = [], 0
    if waiting:
        yield _matching(waiting, clue)


def _matching(parts: list[tuple[Array, pl.Series]], clue: str) -> tuple[Array, pl.Series]:
    rows, column = np.concatenate([p[0] for p in parts]), pl.concat([p[1] for p in parts])
    holds = column.str.contains(clue)
    return rows[holds.to_numpy()], column.filter(holds)
