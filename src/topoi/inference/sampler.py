"""One sweep of collapsed Gibbs sampling over a shard's tokens."""

import math
from typing import Any, NamedTuple

import numpy as np

from topoi.arrays import Array, offsets_of
from topoi.inference.kernels import aligned_zeros, kernel
from topoi.inference.shards import Shard
from topoi.inference.vectors import (
    WIDTH,
    count_below,
    fill,
    last_lane,
    load,
    multiply_add,
    prefetch,
    running_sums,
    store,
    total,
)

TOKEN_BYTES = 10  # its word, its passage and its topic
TOGETHER = 4
SCRATCH_ROWS = 2 + TOGETHER
STALE = 15  # a mask: n_k is read afresh at the steps that have none of its bits
UNSCORED = 3  # likewise for the steps that add to the likelihood


class Rule(NamedTuple):
    """The numbers in the conditional distribution, and how strictly to follow it."""

    alpha: Array  # one for each topic, padded with zeros
    beta: np.float32
    totals: Array  # n_k + Vβ before the sweep; the padding is infinite, so it is never drawn
    topic_at: Array  # see `topics_by_lane`
    strict: bool  # whether to draw one token at a time, and read n_k afresh for each


def topics_by_lane(topics: int, width: int) -> Array:
    """The topic at each place, with places counted down each lane of the vectors in turn.

    Rounding can land a draw on the padding or past the end; those places hold the topic before.
    """
    places = np.append(np.arange(width).reshape(-1, WIDTH).T, width)
    real = np.maximum.accumulate(np.where(places < topics, np.arange(width + 1), 0))
    return places[real].astype(np.uint16)


def start(shard: Shard, topics: int, width: int, key: int) -> None:
    """Spell the pairs out as tokens, and give each a topic at random.

    Half of a passage's tokens start in one topic, which gets the topics forming sooner.
    """
    counts = shard.counts.astype(np.int64)
    bounds = offsets_of(counts)[shard.bounds]
    visits = np.tile(np.arange(len(shard.lengths), dtype=np.int32), len(bounds))
    passages = np.repeat(visits, np.diff(bounds).ravel())
    random = np.random.default_rng([key, shard.number])
    favourites = random.integers(topics, size=len(shard.lengths), dtype=np.uint16)
    drawn = random.integers(2 * topics, size=len(passages), dtype=np.uint16)
    shard.state.update(
        edges=np.append(bounds[:, 0], bounds[-1, -1]),
        words=np.repeat(shard.words, counts),
        passages=passages,
        topics=np.where(drawn < topics, drawn, favourites[passages]),
        passage_topic=aligned_zeros((len(shard.lengths), width)),
        changes=aligned_zeros((width,)),
    )


def count_part(shard: Shard, turn: int, part: int, word_topic: Array) -> Array:
    """Enter the tokens in the tables. Gives the tokens of each topic."""
    totals = np.zeros(word_topic.shape[1])
    _count(_tokens(shard, part), word_topic, shard.state["passage_topic"], totals)
    return totals


def sweep_part(
    shard: Shard, turn: int, part: int, word_topic: Array, rule: Rule, key: int
) -> Array:
    """Gives a log-likelihood, its tokens and, in the last turn, the change in each topic's size."""
    changes, width = shard.state["changes"], len(rule.alpha)
    found = np.zeros(2 + width)
    found[:2] = resample(
        _tokens(shard, part),
        shard.lengths,
        (word_topic, shard.state["passage_topic"], changes),
        tuple(rule),
        np.uint64(key + (shard.number << 40) + int(shard.state["edges"][part])),
        aligned_zeros((SCRATCH_ROWS * width,)),
    )
    if turn == len(shard.bounds) - 1:
        found[2:] = changes
        changes[:] = 0
    return found


def _tokens(shard: Shard, part: int) -> tuple[Array, ...]:
    first, last = shard.state["edges"][part : part + 2]
    return tuple(shard.state[name][first:last] for name in ("words", "passages", "topics"))


@kernel
def _count(
    tokens: tuple[Array, ...], word_topic: Array, passage_topic: Array, totals: Array
) -> None:
    words, passages, topics = tokens
    for token, topic in enumerate(topics):
        word_topic[words[token], topic] += 1
        passage_topic[passages[token], topic] += 1
        totals[topic] += 1


@kernel
def uniform(counter: np.uint64) -> np.float32:
    """A number in (0, 1] that depends on the counter alone: SplitMix64 (Steele et al. 2014)."""
    bits = counter * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.float32(np.int64(bits >> np.uint64(40)) + 1) * np.float32(2.0**-24)


@kernel
def resample(
    tokens: tuple[Array, ...],
    lengths: Array,
    tables: tuple[Array, ...],
    rule: Rule,
    key: np.uint64,
    scratch: Array,
) -> tuple[float, float]:
    """Take each token, of a word w in a passage d, out of the counts, and draw its topic from

        p(k) ∝ (n_wk + β)(n_dk + α_k) / (n_k + Vβ)

    (Griffiths and Steyvers 2004). One draw is a long chain of steps that wait for each other, so
    the tokens are cut into four stretches, and one from each is drawn side by side. Returns the
    log-probability of the scored tokens, each left out, and their number.
    """
    words, passages, topics = tokens
    word_topic, passage_topic, changes = tables
    alpha, beta, totals, topic_at, strict = rule
    size, width, alpha_sum = len(words), len(alpha), alpha.sum()
    stride = size if strict else -(-size // TOGETHER)
    stale, unscored = (0, 0) if strict else (STALE, UNSCORED)
    # The scratch holds, for each vector of topics: 1 / (n_k + Vβ), α times that, and running sums.
    inverse, prior, running = 0, WIDTH, 2 * WIDTH

    def count(token: int, change: int) -> None:
        if token < size:
            at, amount = np.uint64(token), np.float32(change)
            topic = topics[at]
            word_topic[np.uint32(words[at]), topic] += amount
            passage_topic[np.uint32(passages[at]), topic] += amount
            changes[topic] += amount

    def rows_of(token: int) -> tuple[int, int, int]:
        at, ahead = np.uint64(min(token, size - 1)), np.uint64(min(token + 2, size - 1))
        return words[at] * width, passages[at] * width, words[ahead] * width

    def weigh(rows: tuple[int, int, int], k: int, place: int, sums: Any) -> Any:
        word, passage, ahead = rows
        cell = k * SCRATCH_ROWS
        prefetch(word_topic, ahead + k)
        by_passage = multiply_add(
            load(passage_topic, passage + k),
            load(scratch, cell + inverse),
            load(scratch, cell + prior),
        )
        sums = multiply_add(load(word_topic, word + k) + beta, by_passage, sums)
        store(scratch, cell + running + place * WIDTH, sums)
        return sums

    def draw(token: int, sums: Any) -> Any:
        """A point on the way to the total, as seen from the start of each lane."""
        ends = running_sums(sums)
        return multiply_add(last_lane(ends), uniform(key + np.uint64(token)), sums - ends)

    def assign(token: int, place: int) -> None:
        if token < size:
            topics[np.uint64(token)] = topic_at[np.uint64(place)]
            count(token, 1)

    likelihood = scored = 0.0
    for a in range(stride):
        b, c, d = a + stride, a + 2 * stride, a + 3 * stride
        count(a, -1)
        count(b, -1)
        count(c, -1)
        count(d, -1)
        if a & stale == 0:
            for k in range(0, width, WIDTH):
                scale = 1 / (load(totals, k) + load(changes, k))
                store(scratch, k * SCRATCH_ROWS + inverse, scale)
                store(scratch, k * SCRATCH_ROWS + prior, scale * load(alpha, k))
        rows = rows_of(a), rows_of(b), rows_of(c), rows_of(d)
        sums = fill(0), fill(0), fill(0), fill(0)
        for k in range(0, width, WIDTH):
            sums = (
                weigh(rows[0], k, 0, sums[0]),
                weigh(rows[1], k, 1, sums[1]),
                weigh(rows[2], k, 2, sums[2]),
                weigh(rows[3], k, 3, sums[3]),
            )
        # The place drawn is the number of running sums below the point, so nothing branches.
        points = draw(a, sums[0]), draw(b, sums[1]), draw(c, sums[2]), draw(d, sums[3])
        places = 0, 0, 0, 0
        for cell in range(running, width * SCRATCH_ROWS, WIDTH * SCRATCH_ROWS):
            places = (
                places[0] + count_below(load(scratch, cell), points[0]),
                places[1] + count_below(load(scratch, cell + WIDTH), points[1]),
                places[2] + count_below(load(scratch, cell + 2 * WIDTH), points[2]),
                places[3] + count_below(load(scratch, cell + 3 * WIDTH), points[3]),
            )
        assign(a, places[0])
        assign(b, places[1])
        assign(c, places[2])
        assign(d, places[3])
        if a & unscored == 0:
            likelihood += math.log(total(sums[0]) / (lengths[passages[a]] - 1 + alpha_sum))
            scored += 1
    return likelihood, scored
