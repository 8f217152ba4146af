"""Documents like a given one."""

import numpy as np

from topoi.analysis.vectors import alike, document_counts, word_vectors
from topoi.arrays import Array
from topoi.model import TopicModel


def neighbours(model: TopicModel, rows: Array, count: int) -> Array:
    """For each of `rows`, the most similar others among them, nearest first."""
    rows = np.asarray(rows, np.int64)
    count = max(0, min(count, len(rows) - 1))
    words = word_vectors(model.corpus, document_counts(model.corpus, rows))
    roots, by_word = np.sqrt(model.doc_topic[rows]), words.T.tocsr()
    found = np.empty((len(rows), count), np.int64)
    for start in range(0, len(rows) if count else 0, 256):
        block = slice(start, start + 256)
        scores = alike((words[block] @ by_word).toarray(), roots[block] @ roots.T)
        np.fill_diagonal(scores[:, block], -1)
        best = np.argpartition(-scores, count - 1, axis=1)[:, :count]
        order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1)
        found[block] = rows[np.take_along_axis(best, order, 1)]
    return found
