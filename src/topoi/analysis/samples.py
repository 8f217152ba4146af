"""Seeded samples of a corpus, which bound the time of the analyses that refit."""

import numpy as np

from topoi.arrays import Array, release
from topoi.corpus.corpus import Corpus
from topoi.corpus.given import as_given, id_table
from topoi.counts import Counts


def sample_passages(corpus: Corpus, pairs: float, seed: int = 0) -> Array:
    """Fitted passages, ascending, that hold about `pairs` passage-word pairs; all, if they fit."""
    passages = corpus.fitted_passages
    sizes = np.diff(corpus.counts.offsets)
    if sizes[passages].sum() <= pairs:
        return passages
    shuffled = np.random.default_rng(seed).permutation(passages)
    return np.sort(shuffled[: np.searchsorted(np.cumsum(sizes[shuffled]), pairs) + 1])


def counts_of(corpus: Corpus, passages: Array) -> Counts:
    """The counts of some passages, in memory."""
    counts = corpus.counts.take(passages)
    release(corpus.counts.words, corpus.counts.values)
    return counts


def bare_corpus(counts: Counts, words: tuple[str, ...]) -> Corpus:
    """A corpus that serves only to be fitted."""
    return as_given(counts, words, id_table(None, len(counts)))
