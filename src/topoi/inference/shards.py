"""Shards: the passages that one task sweeps, as flat arrays, with the method's state for them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from topoi.arrays import Array, offsets_of, release, spans
from topoi.counts import Counts
from topoi.inference.kernels import kernel, read_only

SHARD_BYTES_PER_PAIR = 8
STRETCH_PAIRS = 1 << 23  # of counts that may be mapped, this many are in memory at once


@dataclass(frozen=True, eq=False)
class Layout:
    """How work is divided. It follows from the corpus alone, never from the number of threads.

    The word-topic table is cut into `parts` equal runs of rows. A method that rotates has as many
    parts as shards, and one that needs whole passages has one part.
    """

    shards: int  # a power of two
    parts: int
    rows: Array  # int32: the table's row for each word

    @classmethod
    def deal(cls, word_totals: Array, shards: int, parts: int) -> "Layout":
        """Deal the words out by frequency: parts get equal work, and busy rows lie together."""
        rank = np.empty(len(word_totals), np.int64)
        rank[np.argsort(-word_totals, kind="stable")] = np.arange(len(rank))
        turn, seat = np.divmod(rank, parts)
        part = np.where(turn % 2, parts - 1 - seat, seat)
        return cls(shards, parts, (part * -(-len(rank) // parts) + turn).astype(np.int32))

    @property
    def part_height(self) -> int:
        return -(-len(self.rows) // self.parts)

    @property
    def height(self) -> int:
        """The rows of a word-topic table; the few that are no word's stay zero."""
        return self.parts * self.part_height


@dataclass(frozen=True, eq=False)
class Shard:
    """Passage-word pairs, ordered by the part that holds the word and then by passage."""

    number: int
    bounds: Array  # int64, parts x (passages + 1): where each passage's pairs start in each part
    words: Array  # int32, for each pair: its word's row, numbered within the part
    counts: Array  # float32, for each pair
    lengths: Array  # float32, for each passage: its tokens
    state: dict[str, Array] = field(default_factory=dict)  # all that the method changes

    @classmethod
    def build(cls, number: int, counts: Counts, passages: Array, layout: Layout) -> "Shard":
        """From the rows `passages` of `counts`."""
        parts, rows = np.divmod(layout.rows, np.int32(layout.part_height))
        arrays = read_only(counts.offsets, counts.words, counts.values, passages)
        pairs = int((counts.offsets[passages + 1] - counts.offsets[passages]).sum())
        shard = cls(
            number,
            np.zeros((layout.parts, len(passages) + 1), np.int64),
            np.empty(pairs, np.int32),
            np.empty(pairs, np.float32),
            np.zeros(len(passages), np.float32),
        )
        _count_by_part(arrays, parts, shard.bounds)
        np.cumsum(shard.bounds, out=shard.bounds.reshape(-1))
        filled = shard.words, shard.counts, shard.lengths
        _sort_by_part(arrays, parts, rows, shard.bounds[:, 0].copy(), filled)
        return shard


def word_totals(counts: Counts, passages: Array) -> Array:
    """The tokens of each word in the rows `passages`."""
    totals = np.zeros(counts.width)
    for _, source in _stretches(counts, passages):
        _add_words(source, totals)
    return totals


def gathered(counts: Counts, passages: Array) -> Counts:
    """`counts.take(passages)`, which in random order would bring all of a mapped file to memory."""
    offsets = offsets_of(counts.offsets[passages + 1] - counts.offsets[passages])
    words, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    for places, source in _stretches(counts, passages):
        _copy_rows(source, offsets[places], words, values)
    return Counts(offsets, words, values, counts.width)


def _stretches(counts: Counts, passages: Array) -> Iterator[tuple[Array, tuple[Array, ...]]]:
    """For each stretch of `counts`: the places in `passages` of its rows, and a kernel's source."""
    order = np.argsort(passages, kind="stable")
    ascending = passages[order]
    for rows in spans(counts.offsets, STRETCH_PAIRS):
        own = slice(*np.searchsorted(ascending, [rows.start, rows.stop]))
        yield order[own], read_only(counts.offsets, counts.words, counts.values, ascending[own])
        release(counts.words, counts.values)


@kernel
def _copy_rows(source: tuple[Array, ...], starts: Array, words: Array, values: Array) -> None:
    offsets, old_words, old_values, passages = source
    for local, passage in enumerate(passages):
        for at in range(offsets[passage + 1] - offsets[passage]):
            words[starts[local] + at] = old_words[offsets[passage] + at]
            values[starts[local] + at] = old_values[offsets[passage] + at]


@kernel
def _add_words(source: tuple[Array, ...], totals: Array) -> None:
    offsets, words, values, passages = source
    for passage in passages:
        for pair in range(offsets[passage], offsets[passage + 1]):
            totals[words[pair]] += values[pair]


@kernel
def _count_by_part(source: tuple[Array, ...], parts: Array, bounds: Array) -> None:
    offsets, words, _, passages = source
    for local, passage in enumerate(passages):
        for pair in range(offsets[passage], offsets[passage + 1]):
            bounds[parts[words[pair]], local + 1] += 1


@kernel
def _sort_by_part(
    source: tuple[Array, ...], parts: Array, rows: Array, ends: Array, target: tuple[Array, ...]
) -> None:
    offsets, words, values, passages = source
    new_words, new_counts, lengths = target
    for local, passage in enumerate(passages):
        for pair in range(offsets[passage], offsets[passage + 1]):
            word = words[pair]
            place = ends[parts[word]]
            ends[parts[word]] += 1
            new_words[place] = rows[word]
            new_counts[place] = values[pair]
            lengths[local] += values[pair]
