"""Documents as vectors of words and of topics, and how alike two of them are."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from topoi.arrays import Array, offsets_of, positions_in, release, spans
from topoi.corpus.corpus import Corpus
from topoi.counts import Counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK_PAIRS = 1 << 21
TOPIC_WEIGHT = 0.2

_rarities: WeakKeyDictionary[Corpus, Array] = WeakKeyDictionary()


def alike(cosine: Array, overlap: Array) -> Array:
    """From 0 to 1: the cosine of two documents' words, with the overlap of their topics."""
    return (1 - TOPIC_WEIGHT) * cosine + TOPIC_WEIGHT * overlap


def passages_of(corpus: Corpus, rows: Array) -> Array:
    """The passages of some documents, end to end."""
    starts = corpus.passage_offsets[rows]
    return positions_in(starts, corpus.passage_offsets[rows + 1] - starts)


def document_counts(corpus: Corpus, rows: Array | slice) -> "csr_array":
    """Documents x words, with each document's passages added up."""
    if len(corpus.counts) == len(corpus):
        return corpus.counts.take(rows).matrix()
    rows = np.arange(len(corpus))[rows]
    parts = corpus.counts.take(passages_of(corpus, rows))
    edges = offsets_of(corpus.passage_offsets[rows + 1] - corpus.passage_offsets[rows])
    matrix = Counts(parts.offsets[edges], parts.words, parts.values, parts.width).matrix()
    return matrix if edges[-1] == len(rows) else _summed(matrix)


def word_vectors(corpus: Corpus, counts: "csr_array") -> "csr_array":
    """Rows of counts as TF-IDF vectors of length 1, or 0 if they have no word."""
    values = np.log1p(counts.data) * rarity(corpus).take(counts.indices)
    lengths = np.sqrt(Counts(counts.indptr, counts.indices, values**2, 0).row_totals())
    values /= np.repeat(lengths.astype(np.float32), np.diff(counts.indptr))
    return type(counts)((values, counts.indices, counts.indptr), counts.shape)


def rarity(corpus: Corpus) -> Array:
    """Each word's inverse frequency among the passages."""
    if corpus not in _rarities:
        counts, spread = corpus.counts, np.zeros(corpus.counts.width)
        for block in spans(counts.offsets, BLOCK_PAIRS):
            spread += np.bincount(counts.take(block).words, minlength=counts.width)
            release(counts.words)
        _rarities[corpus] = np.log((len(counts) + 1) / (spread + 0.5)).astype(np.float32)
    return _rarities[corpus]


def _summed(matrix: "csr_array") -> "csr_array":
    by_word = matrix.tocsc()  # which sorts in linear time
    by_word.sum_duplicates()
    return by_word.tocsr()
