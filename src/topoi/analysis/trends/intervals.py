"""Intervals for means of shares, which are bounded and mostly close to zero.

The usual mean ± t·s/√n fails on them: a small bin that happens to hold no document on a topic has
a tiny spread, and looks certain. Here each end is a quantile of the Bayesian bootstrap (Rubin
1981) with an imagined unit added at the least or the greatest share seen anywhere, after Gaffke
(2005). A beta distribution of the same mean and variance stands in for the resampling.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv, ndtr

from topoi.arrays import Array

TAIL = 0.025
_TINY = 1e-12

Beta = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Moments:
    """The units of each bin, summed."""

    count: Array  # bins x 1
    total: Array  # bins x topics
    squares: Array  # bins x topics
    least: Array  # topics: over the units of every bin
    most: Array

    @property
    def mean(self) -> Array:
        """Bins x topics; NaN for a gap."""
        return self.total / np.where(self.count > 0, self.count, np.nan)

    def take(self, bins: Array) -> "Moments":
        return Moments(
            self.count[bins], self.total[bins], self.squares[bins], self.least, self.most
        )

    def others(self) -> "Moments":
        """For each bin, all the rest together."""
        rest = (part.sum(axis=0) - part for part in (self.count, self.total, self.squares))
        count, total, squares = rest
        return Moments(count, total, squares, self.least, self.most)


def interval(moments: Moments) -> tuple[Array, Array]:
    """The ends of a 95% interval for each mean, each bins x topics."""
    low = betaincinv(*_plausible(moments, upward=False), TAIL)
    high = betaincinv(*_plausible(moments, upward=True), 1 - TAIL)
    return np.minimum(low, moments.mean), np.maximum(high, moments.mean)


def chance_not_above(one: Moments, other: Moments) -> Array:
    """A one-sided p-value, bins x topics, against the means of `one` being above `other`'s."""
    ours, theirs = _plausible(one, upward=False), _plausible(other, upward=True)
    # Quadrature runs over the narrower of the two, across which the wider is smooth.
    flip = _variance(ours) < _variance(theirs)
    wide, narrow = np.where(flip, theirs[::-1], ours), np.where(flip, ours[::-1], theirs)
    nodes, weights = np.polynomial.hermite_e.hermegauss(9)
    below = [betainc(*wide, betaincinv(*narrow, quantile)) for quantile in ndtr(nodes)]
    return np.average(below, axis=0, weights=weights)


def _plausible(moments: Moments, upward: bool) -> Beta:
    # A few units understate the range that more would show.
    margin = 4 * (moments.most - moments.least) / max(moments.count.sum() - 1, 1)
    if moments.count.sum() < 2:
        margin = margin + 1
    extreme = np.clip(moments.most + margin if upward else moments.least - margin, 0, 1)
    # Gaffke's weight of 1 is far too cautious for shares; in simulations these keep to 95%.
    weight = 0.4 + 0.15 / np.maximum(moments.count, 1)
    count = moments.count + weight
    mean = np.clip((moments.total + weight * extreme) / count, _TINY, 1 - _TINY)
    spread = (moments.squares + weight * extreme**2) / count - mean**2
    size = np.clip(mean * (1 - mean) * (count + 1) / np.maximum(spread, _TINY**2) - 1, 1e-3, 1e9)
    return mean * size, (1 - mean) * size


def _variance(beta: Beta) -> Array:
    a, b = beta
    return a * b / ((a + b) ** 2 * (a + b + 1))
