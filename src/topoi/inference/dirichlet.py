"""Dirichlet priors learnt from whole counts, by Minka's (2000) fixed point.

Counts are first tallied, as in Wallach (2008), so that repeating the update costs almost nothing.
"""

import numpy as np

from topoi.arrays import Array
from topoi.inference.kernels import kernel

SMALL = 128  # counts below this are tallied, and the few others are listed
STEPS = 8

# Each prior has a gamma prior of its own, with its mode here and the weight of this many counts.
# A real corpus outweighs it, and a few sentences cannot drive the value to zero or infinity.
USUAL_ALPHA, ALPHA_WEIGHT = 0.1, 5
USUAL_BETA, BETA_WEIGHT = 0.01, 50


def tally(table: Array) -> Array:
    """3 x entries: a column of the float32 table, a count above 0, and how many rows have it."""
    small = np.zeros((SMALL + 1, table.shape[1]), np.int64)
    large = _tally(table, small)
    counts, columns = np.nonzero(small[1:SMALL])
    return np.hstack([[columns, counts + 1, small[counts + 1, columns]], large])


def learn_alpha(prior: Array, tallies: Array, totals: Array) -> Array:
    """A value for each topic, from the passage-topic table's tallies and the passages' tokens."""
    columns, counts, rows = tallies
    sizes, repeats = np.unique(totals, return_counts=True)
    for _ in range(STEPS):
        gains = np.bincount(columns, rows * _rise(prior[columns], counts), len(prior))
        losses = (repeats * _rise(prior.sum(), sizes)).sum()
        prior = (prior * gains + ALPHA_WEIGHT) / (losses + ALPHA_WEIGHT / USUAL_ALPHA)
    return prior


def learn_beta(prior: float, tallies: Array, totals: Array, words: int) -> float:
    """One value for all words, from the word-topic table's tallies and the topics' tokens."""
    _, counts, rows = tallies
    for _ in range(STEPS):
        gains = (rows * _rise(prior, counts)).sum()
        losses = words * _rise(prior * words, totals).sum()
        prior = float((prior * gains + BETA_WEIGHT) / (losses + BETA_WEIGHT / USUAL_BETA))
    return prior


def _rise(prior: Array | float, counts: Array) -> Array:
    from scipy.special import digamma  # slow to import, and only a sampler needs it

    return digamma(counts.astype(np.float64) + prior) - digamma(prior)


@kernel
def _tally(table: Array, small: Array) -> Array:
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            small[min(int(table[row, column]), SMALL), column] += 1
    large, filled = np.empty((3, small[SMALL].sum()), np.int64), 0
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            if table[row, column] >= SMALL:
                large[0, filled], large[1, filled] = column, table[row, column]
                large[2, filled] = 1
                filled += 1
    return large
