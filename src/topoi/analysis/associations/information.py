"""Entropy and association, in bits, from the four cells of two words' presence and absence.

Each cell gets 0.25 more, so that of `total` segments a word in `count` has the probability
(count + 0.5) / (total + 1).
"""

from functools import reduce

import numpy as np

from topoi.arrays import Array

SMOOTHING = 0.25
MEASURES = ("mi", "pmi", "npmi")


def word_entropy(count: Array, total: int) -> Array:
    """H(A): how uncertain it is whether a segment holds the word."""
    if np.size(count) > (most := np.max(count, initial=0)) + 1:  # fewer values than entries
        return word_entropy(np.arange(most + 1), total).take(count)
    return _entropy(total, 2 * SMOOTHING, count, total - count)


def joint_entropy(together: Array, count_a: Array, count_b: Array, total: int) -> Array:
    """H(A, B)."""
    only_a, only_b = count_a - together, count_b - together
    return _entropy(total, SMOOTHING, together, only_a, only_b, total - count_a - only_b)


def strength(measure: str, together: Array, count_a: Array, count_b: Array, total: int) -> Array:
    """MI = H(A) + H(B) − H(A, B); PMI = log p(a, b) / p(a) p(b); NPMI = PMI / −log p(a, b)."""
    if measure == "mi":
        apart = word_entropy(count_a, total) + word_entropy(count_b, total)
        return np.maximum(apart - joint_entropy(together, count_a, count_b, total), 0)
    both = (together + SMOOTHING) / (total + 1)
    chance = (count_a + 2 * SMOOTHING) * (count_b + 2 * SMOOTHING) / (total + 1) ** 2
    pmi = np.log2(both / chance)
    return pmi if measure == "pmi" else pmi / -np.log2(both)


def least_avoided(count: Array, total: int, mi: float) -> Array:
    """How common a word must be, for its avoiding a word of `count` to have this MI.

    MI ≤ log(1 + φ²), and for words that avoid each other φ² is at most the product of their odds.
    """
    odds = (2**mi - 1) * (total - count + 2 * SMOOTHING) / (count + 2 * SMOOTHING)
    return (total + 1) * odds / (1 + odds) - 2 * SMOOTHING


def _entropy(total: int, added: float, *cells: Array) -> Array:
    shares = ((cell + added) / (total + 1) for cell in cells)
    return -reduce(np.add, (share * np.log2(share) for share in shares))
