"""How many segments hold both of two words, for a few words at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from topoi.analysis.associations.information import least_avoided
from topoi.analysis.segments import Segments
from topoi.arrays import Array, ArrayWriter, offsets_of, positions_in, release, spans

PAIRS_PER_BLOCK = 1 << 18
ENTRIES_PER_SHARD = 20 << 20  # enough for a shard's index to go to disk


class PairCounter:
    """The segments of each word and the words of each segment. No words x words table is held."""

    def __init__(self, segments: Segments) -> None:
        from scipy.sparse import csr_array

        counts = segments.counts
        self.total, self.spread = len(counts), segments.spread
        self.order = np.argsort(-self.spread, kind="stable")  # commonest first
        self._rising = self.spread[self.order[::-1]]
        parts = [counts.take(rows) for rows in spans(counts.offsets, ENTRIES_PER_SHARD)]
        ones = np.ones(max(len(part.words) for part in parts), np.int32)
        self._shards = []
        self._work = np.zeros(counts.width, np.int64)  # pairs met while counting each word's
        for part in parts:
            present, lengths = ones[: len(part.words)], np.diff(part.offsets)
            by_segment = csr_array((len(part), counts.width), dtype=np.int32)
            by_segment.data, by_segment.indices = present, part.words
            by_segment.indptr = part.offsets.astype(np.int32)
            by_word, index = by_segment.T.tocsr(), ArrayWriter(np.int32)
            self._work += by_word @ lengths
            index.append(by_word.indices)
            by_word.data, by_word.indices = present, index.finish()
            self._shards.append((by_word, by_segment))
            release(part.words)

    def blocks(self, words: Array) -> Iterator[slice]:
        """Slices of `words` whose pairs fit in a small table."""
        sizes = np.minimum(self._work[words], len(self.spread)) + 1
        return spans(offsets_of(sizes), PAIRS_PER_BLOCK * len(self._shards))

    def count(
        self, queries: Sequence[Sequence[int]], least: int = 1, weakest: float = 0
    ) -> tuple[Array, Array, Array, Array]:
        """The segments that hold all the words of each query; and for each pair, the query's
        place, the other word and the segments that hold both.

        Words that meet fewer than `least` times are a pair only if chance alone would have put
        them together once, and their avoiding each other might give an MI of `weakest`.
        """
        sizes = np.array([len(query) for query in queries])
        words = np.fromiter(chain.from_iterable(queries), np.int32)
        wanted = self._rows(words, sizes)
        spread = np.zeros(len(queries), np.int64)
        doubled: Any = None
        for by_word, by_segment in self._shards:
            if len(words) == len(queries):
                holders = by_word[words]
            else:
                holders = wanted @ by_word
                holders.data //= np.repeat(sizes, np.diff(holders.indptr)).astype(np.int32)
                holders.eliminate_zeros()
            spread += np.diff(holders.indptr)
            holders.data *= 2
            met = holders @ by_segment
            doubled = met if doubled is None else doubled + met
            release(by_word.indices, by_segment.indices)
        # The lowest bit makes room for the pairs that were expected, whether or not they were met.
        needed = np.where(spread > 0, -(-self.total // spread.clip(min=1)), self.total + 1)
        needed = np.maximum(needed, least_avoided(spread, self.total, weakest))
        expected = len(self.order) - np.searchsorted(self._rising, needed)
        if expected.any():
            common = self.order[positions_in(np.zeros_like(expected), expected)]
            doubled = doubled + self._rows(common, expected)
        kept = np.flatnonzero((doubled.data >= 2 * least) | (doubled.data & 1).astype(bool))
        places = np.repeat(np.arange(len(queries)), np.diff(np.searchsorted(kept, doubled.indptr)))
        return spread, places, doubled.indices[kept], doubled.data[kept] >> 1

    def _rows(self, words: Array, sizes: Array) -> Any:
        from scipy.sparse import csr_array

        indexes = words.astype(np.int32), offsets_of(sizes).astype(np.int32)
        return csr_array((np.ones(len(words), np.int32), *indexes), (len(sizes), len(self.spread)))


def reads_backward(segments: Segments, first: Array, second: Array) -> Array:
    """For some distinct pairs, whether `second` is more often just before `first` than just after.

    Stop words may lie between them.
    """
    keys = np.append(first << 32 | second, second << 32 | first)
    order, wanted = np.argsort(keys), np.zeros(len(segments.words), bool)
    keys, times = keys[order], np.zeros(len(keys), np.int64)
    wanted[first] = wanted[second] = True
    for tokens in segments.in_order():
        held = np.append(wanted.take(tokens.words), False)
        follows = held & np.roll(held, 1)
        follows[tokens.offsets] = False
        places = np.flatnonzero(follows)
        met = tokens.words[places - 1].astype(np.int64) << 32 | tokens.words[places]
        met, counts = np.unique(met, return_counts=True)
        found = np.searchsorted(keys, met).clip(max=len(keys) - 1)
        known = keys[found] == met
        times[order[found[known]]] += counts[known]
    return times[len(first) :] > times[: len(first)]
