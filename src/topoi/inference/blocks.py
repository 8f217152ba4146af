"""Many topics at the cost of few.

Past a few hundred topics, a fit starts with an eighth as many and then splits each into a block
of eight. A pair keeps responsibilities only for the blocks of its likeliest coarse topics, so its
time and memory no longer depend on the number of topics.
"""

import numpy as np

from topoi.arrays import Array
from topoi.inference.kernels import aligned_zeros, kernel, pad, padded
from topoi.inference.responsibilities import DITHERS, QUANTA, Pass, Rule, topic_at
from topoi.inference.shards import Shard
from topoi.inference.vectors import WIDTH, load, multiply_add, store

MOST_DENSE_TOPICS = 200
BLOCKS = 8  # for each pair
BLOCK_BYTES_PER_PAIR = BLOCKS * (WIDTH + 2)


def levels_of(topics: int) -> tuple[int, ...]:
    """The numbers of topics to fit in turn. Topic t splits into topics 8t to 8t + 7."""
    if topics <= MOST_DENSE_TOPICS:
        return (topics,)
    return (*levels_of(padded(topics) // WIDTH), topics)


def coarsened(table: Array) -> Array:
    """The table of the level above: each block's topics added together."""
    return pad(table.reshape(len(table), -1, WIDTH).sum(axis=2))


def split(shard: Shard, coarse_table: Array, step: Pass, topics: int) -> None:
    """Move the shard's state to the next level, of `topics` topics."""
    state, pairs = shard.state, len(shard.words)
    inverse = 1 / (np.maximum(step.totals, 0) + step.rule.beta_sum)
    chosen = np.zeros((pairs, BLOCKS), np.uint16)
    shares = aligned_zeros((pairs, BLOCKS * WIDTH), np.uint8)
    for bounds, rows in zip(shard.bounds, np.split(coarse_table, len(shard.bounds)), strict=True):
        coarse = state["responsibilities"], rows, state["passage_topic"], inverse
        pair_arrays = bounds, shard.words, shard.counts
        _choose(pair_arrays, coarse, state.get("blocks"), step.rule, topics, chosen, shares)
    state["blocks"], state["responsibilities"] = chosen, shares
    state["passage_topic"] = aligned_zeros((len(shard.lengths), padded(topics)))
    state["totals"] = aligned_zeros((padded(topics),))


def count_part(shard: Shard, turn: int, part: int, word_topic: Array) -> Array:
    """Add the shard's new responsibilities to the new level's tables."""
    state = shard.state
    pairs = shard.bounds[part], shard.words, shard.counts
    _count(pairs, state["responsibilities"], state["blocks"], word_topic, state["passage_topic"])
    return np.zeros(1)


@kernel
def _choose(
    pairs: tuple[Array, ...],
    coarse: tuple[Array, ...],
    blocks: Array | None,
    rule: Rule,
    topics: int,
    chosen: Array,
    shares: Array,
) -> None:
    """Keep each pair's heaviest coarse topics, and share each one's weight between its block."""
    bounds, words, counts = pairs
    responsibilities, word_topic, passage_topic, inverse = coarse
    held, width = responsibilities.shape[1], len(inverse)
    weights, best, places = np.empty(held, np.float32), np.empty(BLOCKS), np.empty(BLOCKS, np.int64)
    for passage in range(len(bounds) - 1):
        for pair in range(bounds[passage], bounds[passage + 1]):
            for at in range(0, held, WIDTH):
                k = topic_at(blocks, pair, at)
                own = load(responsibilities, pair * held + at) * counts[pair]
                weight = load(word_topic, words[pair] * width + k) - own + rule.beta
                weight *= load(passage_topic, passage * width + k) - own + load(rule.alpha, k)
                store(weights, at, weight * load(inverse, k))
            best[:] = -np.inf
            for at in range(held):
                if weights[at] > best[-1] and rule.alpha[topic_at(blocks, pair, at)] > 0:
                    rank = BLOCKS - 1
                    while rank and best[rank - 1] < weights[at]:
                        best[rank], places[rank] = best[rank - 1], places[rank - 1]
                        rank -= 1
                    best[rank], places[rank] = weights[at], at
            scale = QUANTA / max(best.sum(), 1e-30)
            noise = pair * 0x9E3779B1 >> 12 & (DITHERS - 1)
            for rank in range(BLOCKS):
                block = topic_at(blocks, pair, places[rank])
                chosen[pair, rank] = block
                size = min(WIDTH, topics - block * WIDTH)  # the last block may be short
                share = load(rule.dither, noise + rank * WIDTH) + best[rank] * scale / size
                store(shares, (pair * BLOCKS + rank) * WIDTH, share)
                for beyond in range(size, WIDTH):
                    shares[pair, rank * WIDTH + beyond] = 0


@kernel
def _count(
    pairs: tuple[Array, ...], shares: Array, blocks: Array, word_topic: Array, passage_topic: Array
) -> None:
    bounds, words, counts = pairs
    held, width = shares.shape[1], word_topic.shape[1]
    for passage in range(len(bounds) - 1):
        for pair in range(bounds[passage], bounds[passage + 1]):
            for at in range(0, held, WIDTH):
                k, share = topic_at(blocks, pair, at), load(shares, pair * held + at)
                for table, row in ((word_topic, np.int64(words[pair])), (passage_topic, passage)):
                    place = row * width + k
                    store(table, place, multiply_add(share, counts[pair], load(table, place)))
