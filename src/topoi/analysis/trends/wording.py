"""How a topic's words change from one period or group to the next."""

import numpy as np
import polars as pl

from topoi.analysis.rows import best_first
from topoi.arrays import Array, offsets_of, release, spans
from topoi.errors import TopoiError
from topoi.model import TopicModel

_LEAST_USES = 0.5  # of a word, given to the topic within a bin
_LEAST_DISTINCTIVE_USES = 1.5


def words_by_bin(
    model: TopicModel, rows: Array, bins: Array, shown: Array, topics: Array, count: int
) -> pl.DataFrame:
    """`words` and `distinctive`, for each of the bins `shown` and each topic within it.

    Document `rows[i]` is in bin `bins[i]`. A word is distinctive by its term of the
    Kullback-Leibler divergence of the topic in the bin from the topic as a whole.
    """
    if count < 1:
        raise TopoiError(f"words must be 1 or more, not {count}.")
    corpus = model.corpus
    bin_of = np.full(len(corpus), -1)
    bin_of[rows] = bins
    owners = bin_of[corpus.passages.document]
    order = np.argsort(owners, kind="stable")
    edges = np.searchsorted(owners[order], [shown, shown + 1]).T
    word_topic = np.ascontiguousarray(model.topic_word.T, np.float32)
    common, distinctive = [], []
    for first, last in edges:
        words, uses = _uses(model, word_topic, order[first:last], topics)
        for topic, own in zip(topics, uses.T, strict=True):
            used, own = words[own >= _LEAST_USES], own[own >= _LEAST_USES]
            ratios = own / max(own.sum(), 1) / np.maximum(model.topic_word[topic, used], 1e-300)
            gains = own * np.log(ratios) * (own >= _LEAST_DISTINCTIVE_USES)
            common.append([corpus.words[word] for word in used[best_first(own, count)]])
            best = best_first(gains, count)
            distinctive.append([corpus.words[word] for word in used[best[gains[best] > 0]]])
    schema = dict.fromkeys(("words", "distinctive"), pl.List(pl.String))
    return pl.DataFrame({"words": common, "distinctive": distinctive}, schema)


def _uses(
    model: TopicModel, word_topic: Array, passages: Array, topics: Array
) -> tuple[Array, Array]:
    """The words of some passages, and words x topics: how many uses each topic explains."""
    counts = model.corpus.counts
    sizes = counts.offsets[passages + 1] - counts.offsets[passages]
    totals, present = (
        np.zeros((counts.width, len(topics)), np.float32),
        np.zeros(counts.width, bool),
    )
    for block in spans(offsets_of(sizes), (1 << 22) // model.topic_count + 1):
        matrix, mixtures = (
            counts.take(passages[block]).matrix(),
            model.passage_topic[passages[block]],
        )
        each = np.repeat(mixtures, sizes[block], axis=0)
        matrix.data /= np.maximum(np.einsum("pk,pk->p", each, word_topic[matrix.indices]), 1e-30)
        totals += matrix.T @ mixtures[:, topics]
        present[matrix.indices] = True
        release(counts.words, counts.values, model.passage_topic)
    words = np.flatnonzero(present)
    return words, totals[words] * word_topic[words][:, topics]
