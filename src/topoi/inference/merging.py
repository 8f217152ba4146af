"""Merging spare topics.

A fit that starts with just enough topics often spends two on one theme and one on two. With spare
topics every theme gets its own, and the ones that were not needed are easy to find.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from topoi.arrays import Array
from topoi.inference.kernels import kernel

NEGLIGIBLE_TOKENS = 0.05
PASSAGE_WEIGHT = 0.75  # at 1, distinct themes that share long passages are joined too readily


Merge = tuple[int, int]  # the topic kept, and the topic merged into it


def merged(word_topic: Array, steps: Iterable[Merge]) -> Array:
    """Words x topics: the counts after some of the merges."""
    counts, steps = word_topic.T.copy(), list(steps)
    for kept, gone in steps:
        counts[kept] += counts[gone]
    return np.delete(counts, [gone for _, gone in steps], axis=0).T


def merges(word_topic: Array, passage_topic: Array) -> Iterator[Merge]:
    """Join the pair of topics that costs least, again and again, until one topic is left.

    Joining a and b loses the likelihood that came from telling their words apart, and wins back
    what it cost passages to choose between them. Counts are in tokens, and `passage_topic` may be
    a sample.
    """
    sizes = word_topic.sum(axis=0, dtype=np.float64)
    counts = np.concatenate([word_topic, passage_topic], dtype=np.float32).T.copy()
    weights = np.ones(counts.shape[1])
    weights[len(word_topic) :] = PASSAGE_WEIGHT * sizes.sum() / passage_topic.sum(dtype=np.float64)
    losses = np.full((len(sizes), len(sizes)), np.inf)
    alive = np.ones(len(sizes), bool)
    for topic in range(1, len(sizes)):
        _price(counts, weights, sizes, topic, np.arange(topic), losses)
    for _ in range(len(sizes) - 1):
        kept, gone = divmod(int(losses.argmin()), len(sizes))
        yield kept, gone
        counts[kept] += counts[gone]
        sizes[kept] += sizes[gone]
        alive[gone], losses[gone], losses[:, gone] = False, np.inf, np.inf
        _price(counts, weights, sizes, kept, np.setdiff1d(np.flatnonzero(alive), kept), losses)


@kernel
def _price(
    counts: Array, weights: Array, sizes: Array, topic: int, others: Array, losses: Array
) -> None:
    places = np.empty(counts.shape[1], np.int64)
    used = 0
    for place in range(counts.shape[1]):
        places[used] = place
        used += counts[topic, place] > NEGLIGIBLE_TOKENS
    for other in others:
        loss = _choosing(sizes[topic] + NEGLIGIBLE_TOKENS, sizes[other] + NEGLIGIBLE_TOKENS)
        for at in range(used):
            place = places[at]
            if counts[other, place] > NEGLIGIBLE_TOKENS:
                mine, theirs = np.float64(counts[topic, place]), np.float64(counts[other, place])
                loss -= weights[place] * _choosing(mine, theirs)
        losses[topic, other] = losses[other, topic] = loss


@kernel
def _choosing(a: float, b: float) -> float:
    """The nats that it takes to say which of a + b tokens are the a."""
    return -a * math.log(a / (a + b)) - b * math.log(b / (a + b))
