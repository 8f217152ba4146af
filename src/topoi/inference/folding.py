"""Folding in: the mixtures of passages under fixed topics.

Each passage is solved alone, from the same start, so its result does not depend on its batch.
"""

from collections.abc import Callable

import numpy as np

from topoi.arrays import Array, release, scratch_array, spans
from topoi.counts import Counts
from topoi.inference import mixture, plsa
from topoi.inference.kernels import aligned_zeros, kernel, pad, read_only
from topoi.inference.runners import Threads
from topoi.inference.vectors import WIDTH, fill, larger, load, prefetch, store, total
from topoi.model import TopicModel

CELLS_PER_TASK = 1 << 21
TASKS_PER_RELEASE = 64
MOST_STEPS = 50
TOLERANCE = 0.004  # the part of a passage's tokens that still changes topic in a step


def fold_in(model: TopicModel, counts: Counts, threads: int | None = None) -> Array:
    """Passages x topics, float32, rows summing to 1. A passage with no words gets equal shares."""
    mixtures = scratch_array((len(counts), model.topic_count), np.float32)
    solve = _solver(model)

    def run(rows: slice) -> None:
        block = counts.take(rows)
        mixtures[rows] = solve(block)
        mixtures[rows][np.diff(block.offsets) == 0] = 1 / model.topic_count

    tasks = list(
        spans(counts.offsets + np.arange(len(counts) + 1), CELLS_PER_TASK // model.topic_count + 1)
    )
    with Threads(threads) as pool:
        for first in range(0, len(tasks), TASKS_PER_RELEASE):
            pool.map(run, tasks[first : first + TASKS_PER_RELEASE])
            release(mixtures, counts.words, counts.values)
    return mixtures


def _solver(model: TopicModel) -> Callable[[Counts], Array]:
    if model.one_topic_each:
        return mixture.solver(model)
    if model.background is not None:
        return plsa.solver(model)
    word_topic, alpha = pad(model.topic_word.T), pad(model.alpha)

    def solve(counts: Counts) -> Array:
        mixtures = aligned_zeros((len(counts), len(alpha)))
        longest = int(np.diff(counts.offsets).max())
        scratch = aligned_zeros((longest, len(alpha))), aligned_zeros(alpha.shape)
        source = read_only(counts.offsets, counts.words, counts.values)
        _fold_lda(source, word_topic, alpha, mixtures, scratch)
        found = mixtures[:, : model.topic_count]
        return found / found.sum(axis=1, keepdims=True)

    return solve


@kernel
def _fold_lda(
    source: tuple[Array, ...],
    word_topic: Array,
    alpha: Array,
    mixtures: Array,
    scratch: tuple[Array, Array],
) -> None:
    """Repeat γ ∝ φ_kw (n_dk − cγ + α_k) over a passage's pairs; its row becomes n_dk + α_k."""
    offsets, words, counts = source
    shares, weights = scratch  # shares holds cγ
    width = len(alpha)
    for passage in range(len(offsets) - 1):
        first, last, row = offsets[passage], offsets[passage + 1], passage * width
        length = np.float32(0)
        for k in range(0, width, WIDTH):
            store(mixtures, row + k, load(alpha, k))
        # The start depends on the words alone, so their order does not steer it.
        for pair in range(first, last):
            word, own, sums = words[pair] * width, (pair - first) * width, fill(0)
            ahead = words[min(pair + 2, last - 1)] * width
            for k in range(0, width, WIDTH):
                prefetch(word_topic, ahead + k)
                sums += load(word_topic, word + k) * load(alpha, k)
            scale = counts[pair] / max(total(sums), np.float32(1e-36))
            length += counts[pair]
            for k in range(0, width, WIDTH):
                share = load(word_topic, word + k) * load(alpha, k) * scale
                store(shares, own + k, share)
                store(mixtures, row + k, load(mixtures, row + k) + share)
        for _ in range(MOST_STEPS):
            moved = fill(0)
            for pair in range(first, last):
                word, own, sums = words[pair] * width, (pair - first) * width, fill(0)
                for k in range(0, width, WIDTH):
                    others = larger(load(mixtures, row + k) - load(shares, own + k), load(alpha, k))
                    weight = load(word_topic, word + k) * others
                    store(weights, k, weight)
                    sums += weight
                scale = counts[pair] / max(total(sums), np.float32(1e-36))
                for k in range(0, width, WIDTH):
                    old = load(shares, own + k)
                    new = load(weights, k) * scale
                    store(shares, own + k, new)
                    store(mixtures, row + k, load(mixtures, row + k) + (new - old))
                    moved += larger(new - old, 0)
            if total(moved) <= TOLERANCE * length:
                break
        for k in range(0, width, WIDTH):
            store(mixtures, row + k, larger(load(mixtures, row + k), load(alpha, k)))
