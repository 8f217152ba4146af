"""Priors for CVB0 that adapt to the corpus.

The textbook fixed point (Minka 2000) fails on expected counts: they lack the variance of real
ones, so it drives α up without end. Here each prior's size follows from the corpus's own
proportions, and only the shape of α is learnt.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from topoi.arrays import Array
from topoi.inference.method import Job

# Each prior starts high, which keeps topics fluid while they form, and cools to the second value.
ALPHA = (0.3, 0.04)  # up to 100 topics
BETA_PER_CELL = (0.12, 0.03)  # as a part of the mean count in a cell of the word-topic table
MOST_PER_CELL = 4  # or in a very large corpus, β would starve the small topics
ASYMMETRY = 1.5  # above 1, general topics draw more of the general words out of the others
# The final β, as a part of the root of that mean. Words come in bursts, so a few passages say less
# about the next one than their many tokens suggest: it is NOVEL_PASSAGES / passages, within these.
FINAL_BETA, NOVEL_PASSAGES = (0.005, 0.1), 12
TEMPERING = 0.9
MOST_ALPHA_PER_TOKEN = 0.25  # or the prior would drown a short passage


@dataclass(frozen=True)
class Priors:
    """A prior that was given stays fixed; None adapts."""

    alpha: float | Array | None
    beta: float | None
    words: int
    passages: int
    mean_length: float  # of a passage, in tokens

    @classmethod
    def of(cls, job: Job, alpha: float | Array | None = None, beta: float | None = None) -> Self:
        passages = len(job.passages)
        return cls(alpha, beta, job.counts.width, passages, job.tokens / passages)

    def alpha_at(self, cooled: float, presence: Array) -> Array:
        """`cooled` runs from 0 to 1. `presence` is how many passages use each topic."""
        if self.alpha is not None:
            # At a coarser level of topics, one value serves for all.
            alike = np.ndim(self.alpha) == 0 or np.shape(self.alpha) != presence.shape
            return np.full(len(presence), np.mean(self.alpha) if alike else self.alpha)
        shape = (presence / max(presence.mean(), 1e-9)) ** ASYMMETRY + 0.05
        most = MOST_ALPHA_PER_TOKEN * max(self.mean_length, 1) / len(presence)
        size = _between(ALPHA, cooled) * min(1.0, (100 / len(presence)) ** 0.4, most / ALPHA[1])
        return size * shape / shape.mean()

    def beta_at(self, cooled: float, tokens: float, topics: int) -> float:
        per_cell = min(tokens / (topics * self.words), MOST_PER_CELL)
        return self.beta or _between(BETA_PER_CELL, cooled) * per_cell

    def smooth(self, topic_word: Array, tempered: bool) -> float:
        """Turn topics x words counts into distributions, in place, and return the β used.

        Tempered ones predict new passages better, and the others keep closer to the counts.
        """
        part = np.clip(NOVEL_PASSAGES / self.passages, *FINAL_BETA) if tempered else FINAL_BETA[0]
        beta = self.beta or float(part * topic_word.mean() ** 0.5)
        if tempered and self.beta is None:
            _temper(topic_word)
        topic_word += beta
        topic_word /= topic_word.sum(axis=1, keepdims=True)
        return beta


def _between(ends: tuple[float, float], cooled: float) -> float:
    return float(ends[0] ** (1 - cooled) * ends[1] ** cooled)


def _temper(topic_word: Array) -> None:
    """Share each word's tokens a little more evenly between topics (Hofmann 1999).

    Averaging over assignments, as CVB0 does, leaves topics sharper than new documents bear out.
    """
    by_word, by_topic = topic_word.sum(axis=0), topic_word.sum(axis=1, keepdims=True)
    for counts in topic_word:
        counted = np.flatnonzero(counts)
        counts[counted] **= TEMPERING
    topic_word *= by_topic / np.maximum(topic_word.sum(axis=1, keepdims=True), 1e-30)
    topic_word *= by_word / np.maximum(topic_word.sum(axis=0), 1e-30)
