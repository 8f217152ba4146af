"""One sweep of the mixture over a shard: score its passages, give them shares, and count them."""

import math
from typing import Any, NamedTuple

import numpy as np

from topoi.arrays import Array
from topoi.inference.kernels import aligned_zeros, kernel, pad
from topoi.inference.shards import Shard
from topoi.inference.vectors import (
    WIDTH,
    exponential,
    fill,
    larger,
    load,
    logarithm,
    multiply_add,
    prefetch,
    smaller,
    store,
    total,
)

SMALLEST_SHARE = 1e-12  # numbers on their way to zero are slow to work with
JITTERS = 4096


class Rule(NamedTuple):
    """The numbers that turn a passage's scores into shares. Arrays are padded."""

    passages: Array  # m_k + α
    tokens: Array  # n_k
    beta_sum: np.float32
    heard: float  # a longer passage counts as only this many tokens
    jitter: float  # the most that is added to a score at random
    moving: float  # the part of the passages that take their new shares


def start(shard: Shard, topics: int, key: int) -> Array:
    random = np.random.default_rng([key, shard.number])
    shares = pad(random.standard_exponential((len(shard.lengths), topics), np.float32) + 1e-6)
    shares /= shares.sum(axis=1, keepdims=True)
    shard.state.update(shares=shares, scores=aligned_zeros(shares.shape))
    ones = np.ones_like(shard.lengths)
    return np.einsum("sd,dk->sk", [ones, shard.lengths], shares[:, :topics], dtype=np.float64)


def mixtures(shard: Shard, topics: int) -> Array:
    shares = shard.state["shares"][:, :topics]
    return shares / shares.sum(axis=1, keepdims=True)


def reassign(shard: Shard, rule: Rule, topics: int, key: int) -> tuple[float, Array]:
    """Gives a log-likelihood, and 2 x topics: the passages and the tokens of each."""
    random, size = np.random.default_rng([key, shard.number, 1]), len(shard.lengths)
    jitters = random.random(JITTERS + len(rule.tokens), np.float32) * np.float32(rule.jitter)
    chances = jitters, random.integers(JITTERS, size=size), random.random(size) < rule.moving
    state, sizes = (shard.state["shares"], shard.state["scores"]), np.zeros((2, topics))
    return _assign(shard.lengths, state, tuple(rule), chances, sizes), sizes


def score_part(shard: Shard, turn: int, part: int, word_topic: Array, beta: np.float32) -> Array:
    shares, scores = shard.state["shares"], shard.state["scores"]
    if turn == 0:
        scores[:] = 0
    _score((shard.bounds[part], shard.words, shard.counts), word_topic, shares, beta, scores)
    return np.zeros(0)


def count_part(shard: Shard, turn: int, part: int, word_topic: Array) -> Array:
    if turn == 0:
        word_topic[:] = 0
    _count((shard.bounds[part], shard.words, shard.counts), shard.state["shares"], word_topic)
    return np.zeros(0)


@kernel
def _log_rising(start: Any, count: np.float32) -> Any:
    """log x (x + 1) ... (x + c − 1), with every factor after the first taken at their mean."""
    if count == 1:
        return logarithm(start)
    return multiply_add(logarithm(start + count / 2), count - 1, logarithm(start))


@kernel
def _score(
    source: tuple[Array, ...], word_topic: Array, shares: Array, beta: np.float32, scores: Array
) -> None:
    """For each word w seen c times in d, score c draws of w from n_wk − c r_dk + β."""
    bounds, words, counts = source
    width = shares.shape[1]
    for passage in range(len(shares)):
        row = passage * width
        for pair in range(bounds[passage], bounds[passage + 1]):
            count, word = counts[np.uint64(pair)], words[np.uint64(pair)] * width
            ahead = words[np.uint64(min(pair + 2, len(words) - 1))] * width
            for k in range(0, width, WIDTH):
                prefetch(word_topic, ahead + k)
                others = multiply_add(load(shares, row + k), -count, load(word_topic, word + k))
                score = _log_rising(larger(others, 0) + beta, count)
                store(scores, row + k, load(scores, row + k) + score)


@kernel
def _assign(
    lengths: Array, state: tuple[Array, Array], rule: Rule, chances: tuple[Array, ...], sizes: Array
) -> float:
    """Set shares r_dk ∝ (m_k − r_dk + α) p(d | k, the other passages) (Yin and Wang 2014)."""
    shares, scores = state
    passages, tokens, beta_sum, heard, _, _ = rule
    jitters, jitter_from, moves = chances
    topics, width = sizes.shape[1], len(tokens)
    likelihood, all_others = 0.0, max(passages.sum() - 1, SMALLEST_SHARE)
    for passage, length in enumerate(lengths):
        row, temper, sums = passage * width, min(1.0, heard / length), fill(0)
        for k in range(0, width, WIDTH):
            others = larger(multiply_add(load(shares, row + k), -length, load(tokens, k)), 0)
            store(scores, row + k, load(scores, row + k) - _log_rising(others + beta_sum, length))
        best = scores[passage, 0]
        for k in range(topics):
            best = max(best, scores[passage, k])
        for k in range(0, width, WIDTH):
            behind = larger(smaller(load(scores, row + k) - best, 0) * temper, -40)
            prior = larger(load(passages, k) - load(shares, row + k), load(passages, k) * 1e-7)
            weight = prior * exponential(behind + load(jitters, jitter_from[passage] + k))
            store(scores, row + k, weight)
            sums += weight
        mass = total(sums)
        likelihood += best + math.log(mass / all_others) / temper
        if moves[passage]:
            for k in range(0, width, WIDTH):
                store(shares, row + k, larger(load(scores, row + k) / mass, SMALLEST_SHARE))
        for k in range(topics):
            sizes[0, k] += shares[passage, k]
            sizes[1, k] += shares[passage, k] * length
    return likelihood


@kernel
def _count(source: tuple[Array, ...], shares: Array, word_topic: Array) -> None:
    bounds, words, counts = source
    width = shares.shape[1]
    for passage in range(len(shares)):
        row = passage * width
        for pair in range(bounds[passage], bounds[passage + 1]):
            count, word = counts[np.uint64(pair)], words[np.uint64(pair)] * width
            for k in range(0, width, WIDTH):
                added = multiply_add(load(shares, row + k), count, load(word_topic, word + k))
                store(word_topic, word + k, added)
