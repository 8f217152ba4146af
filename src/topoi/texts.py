"""The documents' verbatim text, as flat arrays that may be mapped from disk."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.arrays import Array, ArrayWriter, offsets_of, release, spans

BLOCK_BYTES = 8 << 20
_LONGEST_CELL = 1 << 28


@dataclass(frozen=True, eq=False)
class Texts:
    """Text `i` is the UTF-8 in `data[offsets[i]:offsets[i + 1]]`."""

    data: Array  # uint8
    offsets: Array  # int64, one more than there are texts

    @classmethod
    def from_batches(cls, batches: Iterable[pl.Series]) -> "Texts":
        """Join columns of strings, holding one at a time. A null is an empty text."""
        data, lengths = ArrayWriter(np.uint8), ArrayWriter(np.int64)
        for batch in batches:
            filled = batch.fill_null("")
            data.append(np.frombuffer(filled.str.join("").cast(pl.Binary).item(), np.uint8))
            lengths.append(filled.str.len_bytes().to_numpy())
        return cls(data.finish(), offsets_of(lengths.finish()))

    @classmethod
    def blank(cls, count: int) -> "Texts":
        """For documents that came as counts, with no text."""
        return cls(np.empty(0, np.uint8), np.zeros(count + 1, np.int64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return self._decode(self.offsets[row], self.offsets[row + 1])

    def take(self, rows: Array | slice) -> pl.Series:
        """The texts of `rows`, as a column named "text"."""
        starts, stops = self.offsets[:-1][rows], self.offsets[1:][rows]
        if isinstance(rows, slice) and len(starts) and 0 < stops[-1] - starts[0] < _LONGEST_CELL:
            # Cutting one cell takes a fifth of the time, and leaves other threads free to run.
            whole = pl.Series("text", [self.data[starts[0] : stops[-1]].tobytes()])
            cells = pl.first().bin.slice(pl.lit(starts - starts[0]), pl.lit(stops - starts))
            copies = whole.new_from_index(0, len(starts)).to_frame()  # which share their bytes
            with suppress(pl.exceptions.PolarsError):  # a damaged file's bytes may not be UTF-8
                return copies.select(cells).to_series().cast(pl.String)
        return pl.Series("text", [*map(self._decode, starts.tolist(), stops.tolist())], pl.String)

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[tuple[slice, pl.Series]]:
        """All the texts in order, about `size` bytes at a time, each with the rows it covers."""
        for rows in spans(self.offsets, size):
            block = self.take(rows)
            release(self.data)
            yield rows, block

    def _decode(self, start: int, stop: int) -> str:
        return str(self.data.data[start:stop], "utf-8", "replace")
