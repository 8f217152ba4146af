"""How often words occur in the same rows. Each word's rows are held as a set of bits."""

import numpy as np

from topoi.arrays import Array
from topoi.counts import Counts

EPSILON = 1e-12


def holders(counts: Counts, words: Array, counted: Array | None = None) -> Array:
    """Words x uint64s: a bit for each `counted` row that holds the word. `words` are distinct."""
    place_of = np.full(counts.width, -1, np.int32)
    place_of[words] = np.arange(len(words))
    place = place_of.take(counts.words)
    hits = np.flatnonzero(place >= 0)
    rows = np.repeat(np.arange(len(counts), dtype=np.int32), np.diff(counts.offsets))[hits]
    held = np.zeros((len(words), -(-len(counts) // 64) * 64), bool)
    held[place[hits], rows] = True if counted is None else counted[rows]
    return np.packbits(held, axis=1).view(np.uint64)


def shared_rows(bits: Array) -> Array:
    """From lists x words x uint64s: lists x words x words, filled from the diagonal up."""
    lists, words, _ = bits.shape
    together = np.zeros((lists, words, words), np.int64)
    for word in range(words):
        both = bits[:, word, None] & bits[:, word:]
        together[:, word, word:] = np.bitwise_count(both).sum(axis=2, dtype=np.int32)
    return together


def npmi_of(together: Array, rows: int) -> Array:
    """Lists x pairs of their words, from `shared_rows` over this many rows.

    NPMI is log((p(a, b) + ε) / (p(a) p(b))) / −log(p(a, b) + ε) (Bouma 2009), where p is the part
    of the rows that hold the words. It is 0 where it is undefined: for a word in no row, and for a
    pair in every row.
    """
    chances = together / max(rows, 1)
    first, second = np.triu_indices(together.shape[1], 1)
    joint = chances[:, first, second]
    apart = chances[:, first, first] * chances[:, second, second]
    defined = (apart > 0) & (joint < 1)
    scores = np.zeros(joint.shape)
    joint = joint[defined] + EPSILON
    scores[defined] = np.log(joint / apart[defined]) / -np.log(joint)
    return scores
