"""Merging spare topics.

A fit that starts with just enough topics often spends two on one theme and one on two. With spare
topics every theme gets its own, and the ones that were not needed are easy to find.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from topoi.arrays import Array
from topoi.corpus.cooccurrence import holders, npmi_of, shared_rows
from topoi.counts import Counts
from topoi.inference.kernels import kernel, pad
from topoi.inference.vectors import WIDTH, fill, load, multiply_add, total

COHERENCE_WEIGHT = 3.0  # the nats for each token that weigh as much as 1 in the mean NPMI
MOST_WORDS = 16_384  # the commonest are enough to tell topics apart
NEIGHBOURS = 4  # a topic may join only these, so that coherence never joins unrelated ones
SHOWN = 10  # the top words, by which a reader judges a topic

Merge = tuple[int, int]  # the topic kept, and the topic merged into it


def merged(topic_word: Array, steps: Iterable[Merge]) -> Array:
    """Topics x words: the counts after some of the merges."""
    counts, steps = topic_word.copy(), list(steps)
    for kept, gone in steps:
        counts[kept] += counts[gone]
    return np.delete(counts, [gone for _, gone in steps], axis=0)


def merges(
    topic_word: Array, topic_passage: Array, sample: Counts | None = None, wanted: int = 1
) -> Iterator[Merge]:
    """Join the pair of topics that costs least, again and again, until one topic is left.

    A join costs the nats that it takes to say which of the two topics each of their tokens is in,
    as far as they differ both in their words and in their passages. The tables are counts of
    tokens, and `topic_passage` may have only some of the passages.

    Given a `sample` of passages, a join also costs the coherence that it takes from the `wanted`
    topics. So vague topics are pooled, and a small but clear theme is kept.
    """
    likeness = _Likeness(topic_word, topic_passage)
    coherence = None if sample is None else _Coherence(topic_word, sample)
    for _ in range(len(topic_word) - 1):
        alive, losses = likeness.losses()
        nearest = min(NEIGHBOURS, len(alive) - 1)
        rows = np.repeat(np.arange(len(alive)), nearest)
        columns = np.argpartition(losses, nearest - 1, axis=1)[:, :nearest].ravel()
        costs, pairs = losses[rows, columns], np.sort([alive[rows], alive[columns]], axis=0)
        if coherence:
            costs += COHERENCE_WEIGHT / wanted * coherence.lost(*pairs)
        kept, gone = pairs[:, costs.argmin()].tolist()
        yield kept, gone
        likeness.join(kept, gone)
        if coherence:
            coherence.join(kept, gone)


class _Likeness:
    """Topics differ by 1 less their Bhattacharyya coefficient, over words and over passages."""

    def __init__(self, topic_word: Array, topic_passage: Array) -> None:
        common = np.sort(np.argsort(-topic_word.sum(axis=0), kind="stable")[:MOST_WORDS])
        sides = topic_word[:, common], topic_passage
        self.roots = [pad(np.sqrt(side / (side.sum(axis=1)[:, None] + 1e-9))) for side in sides]
        self.sizes = topic_word.sum(axis=1, dtype=np.float64) + 1e-9
        self.sizes /= self.sizes.sum()
        self.alive = np.arange(len(topic_word))
        self.costs = np.full((len(topic_word), len(topic_word)), np.inf)
        for topic in range(len(topic_word)):
            self._price(topic, self.alive[:topic])

    def losses(self) -> tuple[Array, Array]:
        """The topics that are left, and the nats for each token that joining any two costs."""
        return self.alive, self.costs[self.alive][:, self.alive]

    def join(self, kept: int, gone: int) -> None:
        sizes = self.sizes[[kept, gone], None]
        for side in self.roots:
            side[kept] = np.sqrt((side[[kept, gone]] ** 2 * sizes).sum(axis=0) / sizes.sum())
        self.sizes[kept] = sizes.sum()
        self.alive = self.alive[self.alive != gone]
        self._price(kept, self.alive[self.alive != kept])

    def _price(self, topic: int, others: Array) -> None:
        a, b = self.sizes[topic], self.sizes[others]
        choosing = -a * np.log(a / (a + b)) - b * np.log(b / (a + b))
        words, passages = (_products(side, topic, others) for side in self.roots)
        costs = choosing * (1 - words) * (1 - passages)
        self.costs[topic, others] = self.costs[others, topic] = costs


class _Coherence:
    """The NPMI of topics' top words, and of those that two would have if they were joined."""

    def __init__(self, topic_word: Array, sample: Counts) -> None:
        words = np.unique(_tops(topic_word, 2 * SHOWN))
        self.counts, self.rows = topic_word[:, words], len(sample)
        self.bits = holders(sample, words)
        self.tops = _tops(self.counts, SHOWN)
        self.own = self._of(self.tops)
        self.costs = np.full((len(topic_word), len(topic_word)), np.nan)

    def lost(self, firsts: Array, seconds: Array) -> Array:
        new = np.isnan(self.costs[firsts, seconds])
        a, b = firsts[new], seconds[new]
        same = (self.tops[a, :, None] == self.tops[b, None]).any(axis=2).mean(axis=1)
        joined = self._of(_tops(self.counts[a] + self.counts[b], SHOWN))
        # Top words that both show are worth showing only once.
        twice = same * np.maximum(np.minimum(self.own[a], self.own[b]), 0)
        self.costs[a, b] = self.own[a] + self.own[b] - twice - joined
        return self.costs[firsts, seconds]

    def join(self, kept: int, gone: int) -> None:
        self.counts[kept] += self.counts[gone]
        self.tops[[kept]] = _tops(self.counts[[kept]], SHOWN)
        self.own[[kept]] = self._of(self.tops[[kept]])
        self.costs[kept] = self.costs[:, kept] = np.nan

    def _of(self, tops: Array) -> Array:
        pairs = npmi_of(shared_rows(self.bits[tops]), self.rows)
        return pairs.sum(axis=1) / max(pairs.shape[1], 1)


def _tops(counts: Array, number: int) -> Array:
    number = min(number, counts.shape[1])
    return np.argpartition(-counts, number - 1, axis=1)[:, :number]


@kernel
def _products(rows: Array, row: int, others: Array) -> Array:
    """Dot products whose bits, unlike a BLAS library's, cannot depend on the threads."""
    width, found = rows.shape[1], np.empty(len(others))
    for place, other in enumerate(others):
        sums = fill(0)
        for at in range(0, width, WIDTH):
            sums = multiply_add(load(rows, row * width + at), load(rows, other * width + at), sums)
        found[place] = total(sums)
    return found
