"""One pass of CVB0 over a shard's responsibilities."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topoi.arrays import Array
from topoi.inference.kernels import aligned_zeros, kernel
from topoi.inference.shards import Shard
from topoi.inference.vectors import WIDTH, fill, larger, load, multiply_add, prefetch, store, total

# A responsibility is one byte, and every count is in these parts of a token. Whole counts then
# add and subtract exactly in float32.
QUANTA = 255
DITHERS = 1024  # a power of two

# Two pairs are weighed before either is updated, which hides the wait for their sums. In a
# passage with few pairs, each must see the other's change.
PAIRED_FROM = 6


class Rule(NamedTuple):
    """The numbers in the update rule. Priors are in quanta."""

    alpha: Array  # one for each topic, padded with zeros
    beta: np.float32
    beta_sum: np.float32
    relaxation: np.float32
    dither: Array  # DITHERS + width values in [0, 1)
    unscored: int  # the likelihood skips passages whose number has any of these bits


@dataclass(frozen=True, eq=False)
class Pass:
    """A pass over one stretch of every shard's passages, from 0 to 1 for them all."""

    stretch: tuple[float, float]
    rule: Rule
    totals: Array  # the table's column sums before the pass
    salt: int  # so that a pair is rounded differently each time


def start(shard: Shard, width: int) -> None:
    """Give the shard dense responsibilities, all zero."""
    shard.state["responsibilities"] = aligned_zeros((len(shard.words), width), np.uint8)
    shard.state["passage_topic"] = aligned_zeros((len(shard.lengths), width))
    shard.state["totals"] = aligned_zeros((width,))


def sweep_part(shard: Shard, turn: int, part: int, word_topic: Array, step: Pass) -> Array:
    """Gives a log-likelihood, its tokens and, in the last turn, the part's column sums."""
    state, parts, width = shard.state, len(shard.bounds), len(step.totals)
    if turn == 0:
        state["totals"][:] = step.totals
    first, last = (math.ceil(edge * len(shard.lengths)) for edge in step.stretch)
    found = np.zeros(2 + width)
    found[:2] = update(
        (shard.bounds[part, first : last + 1], shard.words, shard.counts, shard.lengths[first:]),
        (state["responsibilities"], word_topic, state["passage_topic"][first:], state["totals"]),
        state.get("blocks"),
        step.rule,
        np.float32(parts),
        step.salt + 7919 * shard.number,
        aligned_zeros((6, width)),
    )
    if turn == parts - 1:
        found[2:] = word_topic.sum(axis=0)
    return found


@kernel
def topic_at(blocks: Array | None, pair: int, place: int) -> int:
    """The topic that a place in the pair's responsibilities stands for."""
    if blocks is None:
        return place
    return blocks[np.uint64(pair), np.uint64(place >> 3)] * WIDTH + (place & 7)


@kernel
def update(
    pairs: tuple[Array, ...],
    state: tuple[Array, ...],
    blocks: Array | None,
    rule: Rule,
    shards: np.float32,
    salt: int,
    scratch: Array,
) -> tuple[float, float]:
    """Update the responsibility γ of each pair, of a word w seen c times in a passage d.

        target ∝ (n_wk − cγ + β)(n_dk − cγ + α_k) / (n_k + Vβ)
        γ ← γ + relaxation × (target − γ), kept within 0 to 1 and rounded at random to a byte

    The old γ is first scaled to sum to 1, or the excess left by clamping would swing to and fro.

    This is CVB0 (Asuncion et al. 2009), but leaving out all c tokens rather than one, as belief
    propagation does (Zeng et al. 2013), so that a word repeated in one passage cannot vote for
    itself. Returns the log-probability of the scored tokens, each left out, and their number.

    With `blocks`, a pair's γ covers only its own few runs of eight topics: see blocks.py.
    """
    bounds, words, counts, lengths = pairs
    responsibilities, word_topic, passage_topic, totals = state
    alpha, beta, beta_sum, relaxation, dither, unscored = rule
    width, held = len(alpha), responsibilities.shape[1]
    mixture, inverse, weights = 0, width, 2 * width  # rows of the scratch
    pushed, kept = np.float32(QUANTA * relaxation), np.float32(QUANTA * (1 - relaxation))
    factors, alpha_sum = scratch[4:], np.float32(0)  # for the target and the old γ of each pair
    for prior in alpha:  # Numba's own sum would import SciPy as the kernel is loaded
        alpha_sum += prior
    likelihood = tokens = 0.0
    for passage in range(len(bounds) - 1):
        first, last, row = bounds[passage], bounds[passage + 1], passage * width
        if first == last:
            continue
        for k in range(0, width, WIDTH):
            store(scratch, mixture + k, load(passage_topic, row + k) + load(alpha, k))
            store(scratch, inverse + k, 1 / (larger(load(totals, k), 0) + beta_sum))
        together = 2 if lengths[passage] >= PAIRED_FROM else 1
        while first < last:
            stop = min(first + together, last)
            for pair in range(first, stop):
                count, word = counts[np.uint64(pair)], words[np.uint64(pair)] * width
                soon = min(pair + 2, len(words) - 1)
                ahead = words[np.uint64(soon)] * width
                slot, sums, owns = weights + (pair - first) * width, fill(0), fill(0)
                for at in range(0, held, WIDTH):
                    prefetch(word_topic, ahead + topic_at(blocks, soon, at))
                    k, own = topic_at(blocks, pair, at), load(responsibilities, pair * held + at)
                    weight = load(word_topic, word + k) + multiply_add(own, -count, beta)
                    weight *= multiply_add(own, -count, load(scratch, mixture + k))
                    weight *= load(scratch, inverse + k)
                    store(scratch, slot + at, weight)
                    sums += weight
                    owns += own
                mass = max(total(sums), np.float32(1e-30))
                factors[0, pair - first] = pushed / mass
                factors[1, pair - first] = kept / max(total(owns), np.float32(1))
                if passage & unscored == 0:
                    others = (lengths[passage] - count) * QUANTA + alpha_sum
                    likelihood += count * math.log(mass / others)
                    tokens += count
            for pair in range(first, stop):
                count, word = counts[np.uint64(pair)], words[np.uint64(pair)] * width
                scale, keep = factors[0, pair - first], factors[1, pair - first]
                slot = weights + (pair - first) * width
                noise = (pair + salt) * 0x9E3779B1 >> 12 & (DITHERS - 1)
                for at in range(0, held, WIDTH):
                    k, old = topic_at(blocks, pair, at), load(responsibilities, pair * held + at)
                    new = multiply_add(old, keep, load(dither, noise + at))
                    new = multiply_add(load(scratch, slot + at), scale, new)
                    store(responsibilities, pair * held + at, new)
                    change = load(responsibilities, pair * held + at) - old
                    by_word, by_passage = load(word_topic, word + k), load(scratch, mixture + k)
                    store(word_topic, word + k, multiply_add(change, count, by_word))
                    store(scratch, mixture + k, multiply_add(change, count, by_passage))
            first = stop
        for k in range(0, width, WIDTH):
            topic_counts = larger(load(scratch, mixture + k) - load(alpha, k), 0)
            # The other shards are changing the totals too, and this one is a fair sample of them.
            change = topic_counts - load(passage_topic, row + k)
            store(totals, k, multiply_add(change, shards, load(totals, k)))
            store(passage_topic, row + k, topic_counts)
    return likelihood, tokens
