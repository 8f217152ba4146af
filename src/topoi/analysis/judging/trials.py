"""Scoring numbers of topics on passages that were held out of the fit."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

import numpy as np

from topoi.analysis.judging.perplexity import completion_mixtures, halves
from topoi.analysis.samples import bare_corpus, with_values
from topoi.arrays import Array
from topoi.counts import Counts
from topoi.inference.cvb0 import CVB0
from topoi.inference.fitting import fit_topics
from topoi.inference.merging import Merge, merged, merges

SWEEPS = 30
# A model's predictions are blended with plain word frequencies, in the best of these parts.
# Otherwise the number chosen would depend on how well the priors happen to suit the corpus.
BLENDS = np.array([0.002, 0.03, 0.1, 0.2, 0.35, 0.55, 0.75, 0.9], np.float32)


@dataclass(frozen=True, eq=False)
class Trial:
    """A model of some number of topics."""

    gain: float  # held-out log-likelihood, above that of plain word frequencies
    fitted: Array  # topics x words: tokens, before the merges
    steps: list[Merge]

    @property
    def topic_word(self) -> Array:
        counts = merged(self.fitted, self.steps)
        return counts / counts.sum(axis=1, keepdims=True)


class Fold:
    """One split of the passages, and the best model found on it for each number of topics."""

    def __init__(self, counts: Counts, held: Array, words: tuple[str, ...], seed: int) -> None:
        self.training = bare_corpus(counts.take(~held), words)
        totals = self.training.counts.word_totals()
        tested = counts.take(held)
        tested = with_values(tested, tested.values * (totals[tested.words] > 0))
        first, second = halves(tested, np.random.default_rng(seed))
        # Each half is predicted from the other.
        self.seen, self.unseen = _stacked(first, second), _stacked(second, first)
        self.plain = (totals[self.unseen.words] / totals.sum()).astype(np.float32)
        self.tokens = float(self.unseen.values.sum(dtype=np.float64))
        self.plain_score = float((self.unseen.values * np.log(self.plain)).sum(dtype=np.float64))
        self.best: dict[int, Trial] = {}

    def keep_best(self, trials: dict[int, Trial]) -> None:
        for number, trial in trials.items():
            if number not in self.best or trial.gain > self.best[number].gain:
                self.best[number] = trial

    def trials(self, topics: int, wanted: Container[int], **running: Any) -> dict[int, Trial]:
        """Fit `topics` topics, and score each `wanted` number on the way down from there."""
        model = fit_topics(self.training, topics, CVB0(sweeps=SWEEPS), **running)
        mixtures = completion_mixtures(model, self.seen, running["threads"]).T.copy()
        topic_word, lengths = model.topic_word.astype(np.float32), np.diff(self.unseen.offsets)

        def part(topic: int) -> Array:
            return np.repeat(mixtures[topic], lengths) * topic_word[topic].take(self.unseen.words)

        chances = sum(map(part, range(topics)), np.zeros(len(self.plain)))
        sizes = np.maximum(model.tokens_per_topic, 1e-9)
        counts, steps = model.topic_word * sizes[:, None], list[Merge]()
        path = merges(counts, model.passage_topic.T * model.corpus.passage_lengths)
        found = {}
        for number in range(topics, topics // 3, -1):
            if number < topics:
                kept, gone = step = next(path)
                steps.append(step)
                sizes[kept] += sizes[gone]
                weight = np.float32(sizes[gone] / sizes[kept])
                chances -= part(kept) + part(gone)
                mixtures[kept] += mixtures[gone]
                topic_word[kept] += weight * (topic_word[gone] - topic_word[kept])
                chances += part(kept)
            if number in wanted:
                found[number] = Trial(self._gain(chances), counts, steps.copy())
        return found

    def _gain(self, chances: Array) -> float:
        ratios = np.maximum(chances.astype(np.float32), 0) / self.plain
        best = -np.inf
        for blend in BLENDS:  # the gain is concave in the blend
            scores = self.unseen.values * np.log(ratios * (1 - blend) + blend)
            if (gain := float(scores.sum(dtype=np.float64))) < best:
                break
            best = gain
        return best


def _stacked(top: Counts, bottom: Counts) -> Counts:
    offsets = np.append(top.offsets, bottom.offsets[1:] + top.offsets[-1])
    words, values = np.append(top.words, bottom.words), np.append(top.values, bottom.values)
    return Counts(offsets, words, values, top.width)
