"""Smaller models made from a larger one, by merging its topics two at a time.

A fit with exactly the right number of topics often joins two true ones and splits a third. A fit
with too many finds them all, and merging then removes the surplus.
"""

from collections.abc import Iterator

import numpy as np

from topoi.arrays import Array
from topoi.model import TopicModel


def merges(model: TopicModel) -> Iterator[tuple[int, int, float]]:
    """Until one topic is left: the topic kept, the topic merged into it, and the latter's weight.

    A merge changes the expected counts by n_a n_b / (n_a + n_b) times the outer product of the two
    topics' differences over words and over passages. The smallest such change goes first.
    """
    sizes = np.maximum(model.tokens_per_topic, 1e-9)
    by_passage = model.passage_topic.T * model.corpus.passage_lengths + 1e-12
    sides = model.topic_word, by_passage / by_passage.sum(axis=1, keepdims=True)
    roots = [np.sqrt(side) for side in sides]
    alive = np.ones(len(sizes), bool)

    def costs_of(rows: slice) -> Array:
        words, passages = (np.maximum(1 - side[rows] @ side.T, 0) for side in roots)
        return np.round(words * passages, 9) / (1 / sizes[rows, None] + 1 / sizes)

    costs = costs_of(slice(None))
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(sizes) - 1):
        kept, gone = sorted(divmod(int(costs.argmin()), len(sizes)))
        weight = sizes[gone] / (sizes[kept] + sizes[gone])
        yield kept, gone, weight
        sizes[kept] += sizes[gone]
        for side in roots:
            side[kept] = np.sqrt((1 - weight) * side[kept] ** 2 + weight * side[gone] ** 2)
        alive[gone] = False
        costs[kept] = costs[:, kept] = np.where(alive, costs_of(slice(kept, kept + 1))[0], np.inf)
        costs[gone] = costs[:, gone] = costs[kept, kept] = np.inf


def merged_topics(topic_word: Array, steps: list[tuple[int, int, float]]) -> Array:
    """Topics x words after some of the merges."""
    rows = topic_word.copy()
    for kept, gone, weight in steps:
        rows[kept] += weight * (rows[gone] - rows[kept])
    return np.delete(rows, [gone for _, gone, _ in steps], axis=0)
