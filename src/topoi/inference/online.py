"""LDA a minibatch at a time: for streams, and for adding documents to a model."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from topoi.arrays import Array
from topoi.inference.blocks import levels_of
from topoi.inference.cvb0 import CVB0Trainer
from topoi.inference.method import Estimate, Job, Method, Trainer, Wave
from topoi.inference.priors import Priors
from topoi.inference.runners import Runner
from topoi.inference.schedule import Schedule, shard_count, waves_needed

FORMING_SWEEPS = 14  # over the first minibatch, where there are no topics yet
MINIBATCH_SWEEPS = 3
JOINING_SWEEPS = 8  # over a minibatch that is added to a model, and so is seen only once
DEFAULT_MINIBATCHES = 30
MOST_DEFAULT_PASSES = 10
FORGETTING = 2.5


@dataclass(frozen=True, kw_only=True)
class Online(Method):
    """LDA in minibatches of about `batch` passages. `sweeps` counts passes over the corpus."""

    name = "online"
    alpha: float | None = None
    beta: float | None = None
    batch: int = 2048

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_priors("alpha", "beta")
        self._check_count("batch")

    def trainer(self, job: Job) -> Trainer:
        batches = _batch_count(job, self.batch)
        passes = self.sweeps or min(math.ceil(DEFAULT_MINIBATCHES / batches), MOST_DEFAULT_PASSES)
        return OnlineTrainer(job, Priors.of(job, self.alpha, self.beta), batches, passes)


@dataclass(frozen=True, kw_only=True)
class Joining(Method):
    """One pass that adds passages to the topics in `Job.start`, under a model's own priors."""

    name = "online"
    takes_start = True
    alpha: Any = field(repr=False)

    def trainer(self, job: Job) -> Trainer:
        priors = Priors.of(job, self.alpha)
        return OnlineTrainer(job, priors, _batch_count(job, Online.batch), 1)


def _batch_count(job: Job, batch: int) -> int:
    return max(math.ceil(len(job.passages) / batch), waves_needed(job))


class OnlineTrainer(CVB0Trainer):
    """Streaming variational Bayes (Broderick et al. 2013), with CVB0 within each minibatch.

    A minibatch's counts stay in the table and its responsibilities are dropped. Before minibatch
    t, the table is multiplied by t / (t + FORGETTING), so that early and cruder counts fade.
    """

    def __init__(self, job: Job, priors: Priors, batches: int, passes: int) -> None:
        random = job.random()
        orders = (random.permutation(job.passages) for _ in range(passes))
        waves = [Wave(part, 1, 1) for order in orders for part in np.array_split(order, batches)]
        shards = shard_count(job.pairs / batches, len(waves[0].passages), job.topics)
        super().__init__(job, priors, Schedule(shards, waves, levels_of(job.topics), (0, 0), 0))
        self.batches = batches

    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        joining = self.job.start is not None
        formed = joining or wave > 0
        if wave and not joining:
            self.shared[f"table {self.last_level}"] *= np.float32(self._fading(wave))
        self.begin(runner, 1.0, formed)
        sweeps = JOINING_SWEEPS if joining else MINIBATCH_SWEEPS if formed else FORMING_SWEEPS
        for level in range(self.last_level + 1):
            self.descend(runner, level)
            for step in range(1, sweeps + 1):
                likelihood = self.relax(runner, 1.0 if formed else step / sweeps, (0.0, 1.0))
        self.learn_presence(runner)
        return likelihood

    def estimate(self, runner: Runner) -> Estimate:
        topic_word: Array = self.counted(runner)
        if self.job.start is not None:
            topic_word += self.job.start.T
        tokens_per_topic = topic_word.sum(axis=1)
        # Untempered, since the topics of one update are the counts of the next.
        beta = self.priors.smooth(topic_word, tempered=False)
        return Estimate(topic_word, tokens_per_topic, self._alpha(1), beta)

    def condensed(self, trace: list[float]) -> list[float]:
        return np.reshape(trace, (-1, self.batches)).mean(axis=1).tolist()

    def _fading(self, wave: int) -> float:
        """Never so slow that the table would hold a passage more than about once."""
        return min(wave / (wave + FORGETTING), self.batches / (self.batches + 1))
