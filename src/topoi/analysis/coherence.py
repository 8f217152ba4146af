"""Whether a topic's top words occur together, and whether they are its own."""

import numpy as np

from topoi.arrays import Array, release, spans
from topoi.counts import Counts

EPSILON = 1e-12
BLOCK_PAIRS = 1 << 20


def npmi(counts: Counts, tops: Array, rows: Array | None = None) -> Array:
    """The mean normalised pointwise mutual information of the pairs in each row of `tops`."""
    pairs = pair_npmi(counts, tops, rows)
    return pairs.sum(axis=1) / max(pairs.shape[1], 1)


def pair_npmi(counts: Counts, tops: Array, rows: Array | None = None) -> Array:
    """Topics x pairs of their top words.

    NPMI is log((p(a, b) + ε) / (p(a) p(b))) / −log(p(a, b) + ε) (Bouma 2009), where p is the part
    of the `rows` of `counts` that hold the words. It is 0 where it is undefined: for a word in no
    row, and for a pair in every row.
    """
    rows = np.arange(len(counts)) if rows is None else rows
    together = _co_occurrences(counts, tops, rows) / max(len(rows), 1)
    first, second = np.triu_indices(tops.shape[1], 1)
    joint = together[:, first, second]
    apart = together[:, first, first] * together[:, second, second]
    defined = (apart > 0) & (joint < 1)
    scores = np.zeros(joint.shape)
    joint = joint[defined] + EPSILON
    scores[defined] = np.log(joint / apart[defined]) / -np.log(joint)
    return scores


def exclusivity(topic_word: Array, tops: Array) -> Array:
    """The mean over each topic's `tops` of p(w|k) / Σ_j p(w|j): 1 if no other topic uses them."""
    own = np.take_along_axis(topic_word, tops, axis=1)
    return (own / np.maximum(topic_word.sum(axis=0)[tops], 1e-300)).mean(axis=1)


def _co_occurrences(counts: Counts, tops: Array, rows: Array) -> Array:
    """Topics x words x words: how many rows hold both words. Each word's rows are a bit set."""
    wanted, places = np.unique(tops, return_inverse=True)
    place_of = np.full(counts.width, -1, np.int32)
    place_of[wanted] = np.arange(len(wanted))
    counted = np.zeros(len(counts), bool)
    counted[rows] = True
    together = np.zeros((*tops.shape, tops.shape[1]), np.int64)
    # A row costs a byte for each wanted word, however short it is.
    costs = counts.offsets + np.arange(len(counts) + 1) * (len(wanted) // 32)
    for span in spans(costs, BLOCK_PAIRS):
        block = counts.take(span)
        place = place_of.take(block.words)
        hits = np.flatnonzero(place >= 0)
        holders = np.repeat(np.arange(len(block), dtype=np.int32), np.diff(block.offsets))[hits]
        held = np.zeros((len(wanted), -(-len(block) // 64) * 64), bool)
        held[place[hits], holders] = counted[span][holders]
        bits = np.packbits(held, axis=1).view(np.uint64)[places]
        for word in range(tops.shape[1]):
            both = bits[:, word, None] & bits[:, word:]
            together[:, word, word:] += np.bitwise_count(both).sum(axis=2, dtype=np.int64)
        release(counts.words)
    return together
