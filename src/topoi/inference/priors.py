"""Priors for CVB0 that adapt to the corpus.

The textbook fixed point (Minka 2000) fails on expected counts: they lack the variance of real
ones, so it drives α up without end. Here each prior's size follows from the corpus's own
proportions, and only the shape of α is learnt.
"""

from dataclasses import dataclass

import numpy as np

from topoi.arrays import Array

# Each prior starts high, which keeps topics fluid while they form, and cools to the second value.
ALPHA = (0.3, 0.04)
BETA_PER_CELL = (0.12, 0.03)  # as a part of the mean count in a cell of the word-topic table
FINAL_BETA = 0.005
TEMPERING = 0.9
SHAPE = 1.0


@dataclass(frozen=True)
class Priors:
    """A prior that was given stays fixed; None adapts."""

    alpha: float | None
    beta: float | None
    topics: int
    words: int
    mean_length: float

    def alpha_at(self, cooled: float, presence: Array) -> Array:
        """`cooled` runs from 0 to 1. `presence` is how many passages use each topic."""
        if self.alpha is not None:
            return np.full(self.topics, self.alpha)
        shape = (presence + 0.05 * presence.mean()) ** SHAPE
        return _between(ALPHA, cooled) * shape / shape.mean()

    def beta_at(self, cooled: float, tokens: float) -> float:
        return self.beta or _between(BETA_PER_CELL, cooled) * self._per_cell(tokens)

    def topics_from(self, topic_word: Array) -> tuple[Array, float]:
        """Turn topics x words counts into distributions, in place. Also gives the β used."""
        beta = self.beta or FINAL_BETA * self._per_cell(float(topic_word.sum())) ** 0.5
        if self.beta is None:
            _temper(topic_word)
        topic_word += beta
        topic_word /= topic_word.sum(axis=1, keepdims=True)
        return topic_word, beta

    def _per_cell(self, tokens: float) -> float:
        return tokens / (self.topics * self.words)


def _between(ends: tuple[float, float], cooled: float) -> float:
    return float(ends[0] ** (1 - cooled) * ends[1] ** cooled)


def _temper(topic_word: Array) -> None:
    """Share each word's tokens a little more evenly between topics (Hofmann 1999).

    Averaging over assignments, as CVB0 does, leaves topics sharper than new documents bear out.
    """
    by_word, by_topic = topic_word.sum(axis=0), topic_word.sum(axis=1, keepdims=True)
    topic_word **= TEMPERING
    topic_word *= by_topic ** (1 - TEMPERING)
    topic_word *= by_word / np.maximum(topic_word.sum(axis=0), 1e-30)
