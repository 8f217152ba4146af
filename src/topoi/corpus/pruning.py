"""Which terms are too rare or too common to tell topics apart."""

import numpy as np
import polars as pl

from topoi.arrays import Array

MOST_WORDS = 100_000
_MOST_LOST = 0.2  # of the tokens, to pruning rare terms
_COMMON_SHARE = 0.5  # of the passages


def usual_least_spread(passages: int) -> int:
    """In how many passages a term must occur, in a corpus of this size."""
    return (
        int(np.searchsorted([50, 500, 5000, 10_000], passages, "right")) + 1 + passages // 100_000
    )


def least_spread(spread: Array, totals: Array, passages: int) -> int:
    """The usual threshold, lowered if it loses much text and raised for a vast vocabulary."""
    least = usual_least_spread(passages)
    while least > 1 and totals[spread < least].sum() > _MOST_LOST * totals.sum():
        least -= 1
    if (spread >= least).sum() > MOST_WORDS:
        least = int(np.sort(spread)[-MOST_WORDS])
    return least


def fragments(terms: pl.Series, spread: Array, passages: int) -> Array:
    """Whether each term is a lone Chinese character or a Japanese ending. Segmenting leaves many,
    mostly particles and pieces of names; only a small corpus cannot do without them.
    """
    pieces = terms.str.contains(r"^(?:\p{Han}|\p{Hiragana}+)$").to_numpy()
    return pieces & _is_large(spread, passages)


def too_common(spread: Array, totals: Array, passages: int) -> Array:
    """Whether each term is in most passages. In a small corpus, such terms are its subjects."""
    common = spread > _COMMON_SHARE * passages
    return common & (_is_large(spread, passages) and totals[common].sum() <= 0.1 * totals.sum())


def _is_large(spread: Array, passages: int) -> bool:
    return passages >= 200 and (spread >= 3).sum() >= 1500
