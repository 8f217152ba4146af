"""The order of a topic's words."""

from numbers import Real

import numpy as np

from topoi.analysis.rows import best_first
from topoi.arrays import Array
from topoi.errors import TopoiError, whole_number
from topoi.model import TopicModel

USUAL_WEIGHTS = {"probability": 1.0, "relevance": 0.6, "frex": 0.5}
TINY = 1e-300


def top_words(
    model: TopicModel, count: int = 10, rank: str = "probability", weight: float | None = None
) -> Array:
    """Topics x count: the numbers of each topic's best words, best first.

    rank: "probability"; "relevance", λ log p(w|k) + (1 − λ) log(p(w|k) / p(w)) (Sievert and
        Shirley 2014); or "frex", the harmonic mean of a word's quantiles of probability and of
        exclusivity (Bischof and Airoldi 2012).
    weight: from 0 to 1, how much probability counts: 0.6 for relevance and 0.5 for frex.
    """
    count, rank = whole_number("The number of words", count, 1), str(rank).lower()
    weight = _checked_weight(rank, weight)
    rows = model.topic_word
    if rank == "relevance":
        discount = np.maximum(model.shares @ rows, TINY) ** (weight - 1)
        scores = (row * discount for row in rows)
    elif rank == "frex":
        totals = np.maximum(rows.sum(axis=0), TINY)
        scores = (
            1 / (weight / _quantiles(row) + (1 - weight) / _quantiles(row / totals)) for row in rows
        )
    else:
        scores = (row for row in rows)
    return np.array([best_first(row, count) for row in scores])


def _checked_weight(rank: str, weight: float | None) -> float:
    if rank not in USUAL_WEIGHTS:
        raise TopoiError(f"Words cannot be ranked by {rank!r}. Use: {', '.join(USUAL_WEIGHTS)}.")
    if weight is None:
        return USUAL_WEIGHTS[rank]
    if not isinstance(weight, Real) or not 0 <= weight <= 1:
        raise TopoiError(f"The weight must be from 0 to 1, not {weight!r}.")
    if rank == "probability" and weight != 1:
        raise TopoiError("A weight applies to relevance and frex. Rank by one of those.")
    return float(weight)


def _quantiles(values: Array) -> Array:
    """The part of the values that is no larger than each."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.cumsum(counts)[places] / len(values)
