"""Every document's nearest neighbours at once."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topoi.analysis.vectors import alike, document_counts, mixtures_of, word_vectors
from topoi.arrays import Array, offsets_of, positions_in
from topoi.model import TopicModel
from topoi.threads import on_threads

if TYPE_CHECKING:  # `similar` is done before SciPy would be imported
    from scipy.sparse import csr_array

EXACT_WORK = 40_000_000  # pairs of documents, plus pairs of uses of one word
_BLOCK = 128
_TASK = 8 * _BLOCK
_KEY_WORDS = 30  # of a document, with which candidates are sought
_HOLDERS = 60  # of a word: the documents in which it weighs most
_COMPARED_WORDS = 200
_NEARBY = 256


def neighbours(model: TopicModel, rows: Array, count: int) -> Array:
    """For each of the distinct `rows`, the `count` most similar others of them, nearest first.

    The result is len(rows) x count, or narrower if there are too few rows. It is exact for a few
    thousand short documents. Beyond that it approximates: a document is compared only with those
    that share its weightiest words or are near it in its main topic.
    """
    rows = np.asarray(rows, np.int64)
    count = max(0, min(count, len(rows) - 1))
    if not count:
        return np.empty((len(rows), 0), np.int64)
    roots = np.sqrt(mixtures_of(model, rows))
    # By main topic, then by second, so that like documents lie side by side.
    order = np.lexsort(np.argsort(roots, axis=1)[:, -2:].T)
    rows, roots = rows[order], roots[order]
    words = word_vectors(model.corpus, document_counts(model.corpus, rows)).matrix()
    work = len(rows) ** 2 + (np.bincount(words.indices) ** 2).sum()
    exact = work <= EXACT_WORK or len(rows) <= 4 * (_NEARBY + count)
    found = np.empty((len(rows), count), np.int64)
    found[order] = rows[(_exact if exact else _approximate)(words, roots, count)]
    return found


def _exact(words: csr_array, roots: Array, count: int) -> Array:
    by_word, found = words.T.tocsr(), []
    for start in range(0, len(roots), _BLOCK):
        block = slice(start, start + _BLOCK)
        scores = alike((words[block] @ by_word).toarray(), roots[block] @ roots.T)
        np.fill_diagonal(scores[:, block], -1)
        found.append(_best(scores, count))
    return np.vstack(found)


def _approximate(words: csr_array, roots: Array, count: int) -> Array:
    words = _strongest(words, _COMPARED_WORDS)
    keys, holders = _strongest(words, _KEY_WORDS), _strongest(words.T.tocsr(), _HOLDERS)
    reach = _NEARBY + count

    def search(task: int) -> Array:
        sharing = _best_columns(keys[task : task + _TASK] @ holders, 3 * count + 25)
        table, found = np.zeros(_BLOCK * words.shape[1], np.float32), []
        for start in range(task, task + len(sharing), _BLOCK):
            block, first = slice(start, start + _BLOCK), max(0, start - reach)
            nearby = _highest(roots[block] @ roots[first : block.stop + reach].T, count + 1) + first
            candidates = np.sort(np.hstack([nearby, sharing[start - task :][:_BLOCK]]), axis=1)
            overlap = (roots.take(candidates, axis=0) @ roots[block, :, None])[:, :, 0]
            scores = alike(_cosines(words, block, candidates, table), overlap)
            own = np.arange(start, start + len(candidates))
            scores[(candidates == own[:, None]) | (np.diff(candidates, prepend=-1) == 0)] = -1
            found.append(np.take_along_axis(candidates, _best(scores, count), axis=1))
        return np.vstack(found)

    return np.vstack(list(on_threads()(search, range(0, len(roots), _TASK))))


def _cosines(words: csr_array, block: slice, candidates: Array, table: Array) -> Array:
    """Each row of `block` against its candidates. The rows are laid end to end in `table`, which
    is all zeros before and after, so that one product of a matrix and a vector does them all.
    """
    from scipy.sparse import csr_array

    own, others = words[block], words[candidates.ravel()]
    shifts = np.arange(len(candidates), dtype=np.int32) * words.shape[1]
    filled = own.indices + np.repeat(shifts, np.diff(own.indptr))
    columns = others.indices + np.repeat(shifts, np.diff(others.indptr[:: candidates.shape[1]]))
    table[filled] = own.data
    cosines = (
        csr_array((others.data, columns, others.indptr), (candidates.size, len(table))) @ table
    )
    table[filled] = 0
    return cosines.reshape(candidates.shape)


def _best(scores: Array, count: int) -> Array:
    """The columns of each row's highest scores, highest first."""
    best = np.argpartition(scores, -count, axis=1)[:, -count:]
    order = np.lexsort((best, -np.take_along_axis(scores, best, axis=1)))
    return np.take_along_axis(best, order, axis=1)


def _highest(scores: Array, count: int) -> Array:
    """As `_best` to four digits and in no order, for float32 scores of 0 or more. It spoils them.

    Each score's last bits give way to its column, since `partition` is far quicker than
    `argpartition`, above all where many scores are equal.
    """
    bits, low = scores.view(np.uint32), np.uint32((1 << scores.shape[1].bit_length()) - 1)
    bits <<= 1
    bits &= ~low
    bits |= np.arange(scores.shape[1], dtype=np.uint32)
    bits.partition(-count, axis=1)
    return (bits[:, -count:] & low).astype(np.int32)


def _best_columns(matrix: csr_array, count: int) -> Array:
    """The columns of each row's highest entries. A row with too few is filled with others."""
    sizes = np.diff(matrix.indptr)
    padded = np.zeros((len(sizes), max(sizes.max(), count)), np.float32)
    padded[np.arange(padded.shape[1], dtype=sizes.dtype) < sizes[:, None]] = matrix.data
    places = matrix.indptr[:-1, None] + _highest(padded, count)
    return np.append(matrix.indices, np.int32(0)).take(places, mode="clip")


def _strongest(matrix: csr_array, most: int) -> csr_array:
    """Only the `most` highest entries of each row."""
    from scipy.sparse import csr_array

    sizes = np.diff(matrix.indptr)
    # Positive floats order as their bits do, so one sort of integers orders rows and values.
    keys = np.repeat(np.arange(len(sizes)) << 32, sizes) - matrix.data.view(np.int32)
    sizes = np.minimum(sizes, most)
    kept = np.argsort(keys)[positions_in(matrix.indptr[:-1], sizes)]
    offsets = offsets_of(sizes).astype(np.int32)
    return csr_array((matrix.data[kept], matrix.indices[kept], offsets), matrix.shape)
