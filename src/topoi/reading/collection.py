"""What reading gives: documents, and how they were come by."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from topoi.arrays import offsets_of, spans
from topoi.counts import Counts
from topoi.notes import Note
from topoi.texts import Texts


@dataclass(frozen=True, eq=False)
class Bags:
    """Documents that came already counted."""

    counts: Counts
    words: tuple[str, ...]

    def spelled(self) -> Iterator[pl.Series]:
        """Blocks of texts, in which each word is written as often as it was counted."""
        words = pl.Series(self.words, dtype=pl.String)
        sizes = words.str.len_bytes().to_numpy() + 1  # with a space
        for rows in spans(self.counts.offsets, 1 << 18):
            counts = self.counts.take(rows)
            times = np.ceil(counts.values).astype(np.int64)
            joined = words.gather(counts.words.repeat(times)).str.join(" ").cast(pl.Binary).item()
            edges = offsets_of(times * sizes[counts.words])[counts.offsets].tolist()
            texts = [joined[start : max(start, stop - 1)] for start, stop in pairwise(edges)]
            yield pl.Series(texts, dtype=pl.Binary).cast(pl.String)


@dataclass(frozen=True, eq=False)
class Collection:
    """Documents in the order given."""

    table: pl.DataFrame  # "id" (strings), then the user's own columns; no text
    texts: Texts
    date_column: str | None = None  # a column of `table`, of type Date
    notes: tuple[Note, ...] = ()
    bags: Bags | None = None  # for bag-of-words formats, whose texts are blank
