"""The mixture of unigrams: every passage is drawn from one topic (Nigam et al. 2000).

Plain EM sticks where it starts, because a passage's own words vouch for the topic that it is in.
Here a passage is judged against the other passages alone, by the collapsed conditional of Yin and
Wang (2014), but with shares of every topic in place of a draw.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from topoi.arrays import Array
from topoi.counts import Counts
from topoi.inference import memberships
from topoi.inference.kernels import aligned_zeros, pad, padded
from topoi.inference.method import Estimate, Job, Method, Trainer, Wave
from topoi.inference.resident import Seeds, affordable_starts, resident_layout, sweep_key
from topoi.inference.runners import Runner
from topoi.model import TopicModel

COOLING, SETTLING, MOST_SWEEPS, TOLERANCE = 60, 10, 300, 1e-4
MOST_STARTS, SWEEP_COST = 6, 3  # a sweep costs as much as three of the others' sweeps

# The part of the passages that move in a sweep, while topics form and afterwards. If all moved at
# once, they could swap places for ever.
MOVING = (0.9, 0.5)

# While topics form, a passage counts as at most this many tokens, rising from one to the other.
HEARD = (1.5, 20.0)
JITTER = 0.1  # added to scores meanwhile, so that twin topics can part

ALPHA_PER_PASSAGE = 10.0  # of an even share: large, so that no topic starves while they form
BETA_PER_CELL, BETA_LIMITS = 0.25, (0.01, 0.5)  # of the mean count in a cell of the table


@dataclass(frozen=True, kw_only=True)
class Mixture(Method):
    """One topic for each passage, for clustering and for short texts.

    alpha, beta: the priors on each topic's passages and on each word; left out, they adapt.
    restarts: how many random starts to run, keeping the likeliest; left out, several if that is
        quick and `sweeps` is not set.
    """

    name = "mixture"
    takes_start = True
    alpha: float | None = None
    beta: float | None = None
    restarts: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_priors("alpha", "beta")
        self._check_count("restarts")

    def trainer(self, job: Job) -> Trainer:
        return MixtureTrainer(job, self)


class MixtureTrainer(Trainer):
    def __init__(self, job: Job, settings: Mixture) -> None:
        self.job, sweeps = job, settings.sweeps
        self.layout = resident_layout(job, tables=1, passage_rows=2)
        self.cooling = min(COOLING, sweeps * 3 // 4) if sweeps else COOLING
        least = sweeps or COOLING + SETTLING
        self.waves = [Wave(job.passages, least, sweeps or MOST_SWEEPS, TOLERANCE)]
        starts = 1 if sweeps else affordable_starts(job, SWEEP_COST * least, MOST_STARTS)
        self.attempts = settings.restarts or starts
        self.plan = {"shards": self.layout.shards, "attempts": self.attempts}
        per_cell = job.tokens / (job.topics * job.counts.width)
        self.alpha = settings.alpha or ALPHA_PER_PASSAGE * len(job.passages) / job.topics
        self.beta = settings.beta or float(np.clip(BETA_PER_CELL * per_cell, *BETA_LIMITS))
        self.seeds = Seeds.of(job, self.layout)
        table = aligned_zeros((self.layout.height, padded(job.topics)))
        self.shared = {"word_topic": table, "sizes": np.zeros((2, job.topics))}

    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        key = sweep_key(self.job, sweep)
        if sweep == 0:
            self._recount(runner, runner.each(memberships.start, self.job.topics, key))
        pace = math.inf, 0.0, MOVING[1]
        if sweep < self.cooling:
            pace = HEARD[0] * (HEARD[1] / HEARD[0]) ** (sweep / self.cooling), JITTER, MOVING[0]
        passages, tokens = self.shared["sizes"]
        beta_sum = np.float32(self.beta * self.job.counts.width)
        passages, tokens = pad(passages + self.alpha), pad(tokens + self.seeds.totals)
        rule = memberships.Rule(passages, tokens, beta_sum, *pace)
        runner.rotate(memberships.score_part, self.shared["word_topic"], np.float32(self.beta))
        found = runner.each(memberships.reassign, rule, self.job.topics, key)
        likelihoods, sizes = zip(*found, strict=True)
        self._recount(runner, sizes)
        return sum(likelihoods) / self.job.tokens

    def mixtures(self, runner: Runner) -> list[Array]:
        return runner.each(memberships.mixtures, self.job.topics)

    def estimate(self, runner: Runner) -> Estimate:
        topics = self.job.topics
        counts = self.shared["word_topic"][self.layout.rows, :topics].T.astype(float, order="C")
        counts += self.beta
        counts /= counts.sum(axis=1, keepdims=True)
        alpha = np.full(topics, self.alpha)
        return Estimate(counts, self.shared["sizes"][1], alpha, self.beta, one_topic_each=True)

    def _recount(self, runner: Runner, sizes: Sequence[Array]) -> None:
        runner.rotate(memberships.count_part, self.shared["word_topic"])
        self.seeds.add_to(self.shared["word_topic"])
        self.shared["sizes"] = np.sum(sizes, axis=0)


def solver(model: TopicModel) -> Callable[[Counts], Array]:
    """Counts to passages x topics: the probability that each is from each topic, by Bayes' rule."""
    word_topic = np.log(np.maximum(model.topic_word.T, 1e-300, order="C"))
    prior = np.log(np.maximum(model.shares, memberships.SMALLEST_SHARE))

    def solve(counts: Counts) -> Array:
        scores = counts.matrix() @ word_topic + prior
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    return solve
