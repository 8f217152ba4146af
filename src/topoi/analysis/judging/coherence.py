"""Whether a topic's top words occur together, and whether they are its own."""

import numpy as np

from topoi.arrays import Array, release, spans
from topoi.corpus.cooccurrence import holders, npmi_of, shared_rows
from topoi.counts import Counts

BLOCK_PAIRS = 1 << 20


def npmi(counts: Counts, tops: Array, rows: Array | None = None) -> Array:
    """The mean normalised pointwise mutual information of the pairs in each row of `tops`."""
    pairs = pair_npmi(counts, tops, rows)
    return pairs.sum(axis=1) / max(pairs.shape[1], 1)


def pair_npmi(counts: Counts, tops: Array, rows: Array | None = None) -> Array:
    """Topics x pairs of their top words: the NPMI over the `rows` of `counts`."""
    counted = np.zeros(len(counts), bool)
    counted[slice(None) if rows is None else rows] = True
    wanted, places = np.unique(tops, return_inverse=True)
    together = np.zeros((*tops.shape, tops.shape[1]), np.int64)
    # A row costs a byte for each wanted word, however short it is.
    costs = counts.offsets + np.arange(len(counts) + 1) * (len(wanted) // 32)
    for span in spans(costs, BLOCK_PAIRS):
        together += shared_rows(holders(counts.take(span), wanted, counted[span])[places])
        release(counts.words)
    return npmi_of(together, int(counted.sum()))


def exclusivity(topic_word: Array, tops: Array) -> Array:
    """The mean over each topic's `tops` of p(w|k) / Σ_j p(w|j): 1 if no other topic uses them."""
    own = np.take_along_axis(topic_word, tops, axis=1)
    return (own / np.maximum(topic_word.sum(axis=0)[tops], 1e-300)).mean(axis=1)
