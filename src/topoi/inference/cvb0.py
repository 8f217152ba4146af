"""LDA by zero-order collapsed variational Bayes, the default method."""

from dataclasses import dataclass

import numpy as np

from topoi.arrays import Array
from topoi.inference import responsibilities
from topoi.inference.kernels import aligned_zeros, pad, padded
from topoi.inference.method import Estimate, Job, Method, Trainer
from topoi.inference.priors import Priors
from topoi.inference.responsibilities import DITHERS, QUANTA, Pass, Rule
from topoi.inference.runners import Runner
from topoi.inference.schedule import Schedule
from topoi.inference.shards import Layout, Shard

RELAXATION = 1.8  # stepping past each update's target needs a quarter of the sweeps
PRESENCE_SAMPLE = 4096
FLAT = (10, 10)


@dataclass(frozen=True, kw_only=True)
class CVB0(Method):
    """LDA by CVB0. `alpha` is for each topic and `beta` for each word; left out, they adapt."""

    name = "cvb0"
    takes_start = True
    alpha: float | None = None
    beta: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_priors("alpha", "beta")

    def trainer(self, job: Job) -> Trainer:
        return CVB0Trainer(job, self.alpha, self.beta, Schedule.plan(job, self.sweeps))


class CVB0Trainer(Trainer):
    """The first wave finds the topics. Each later one adds its counts and refines them."""

    def __init__(self, job: Job, alpha: float | None, beta: float | None, schedule: Schedule):
        self.job, self.schedule = job, schedule
        self.layout = Layout.deal(job.word_totals, schedule.shards, schedule.shards)
        self.waves, self.attempts, self.plan = schedule.waves, schedule.attempts, schedule.summary()
        words, width = job.counts.width, padded(job.topics)
        self.priors = Priors(alpha, beta, job.topics, words, job.tokens / len(job.passages))
        self.dither = job.random().random(DITHERS + width, np.float32) * np.float32(0.999)
        table = aligned_zeros((self.layout.height, width))
        if job.start is not None:
            table[self.layout.rows, : job.topics] = np.rint(job.start * QUANTA)
        self.shared = {
            "word_topic": table,
            "totals": table.sum(axis=0),
            "presence": np.ones(job.topics),
            "passes": np.zeros(1, np.int64),
        }

    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        current = self.waves[wave]
        cooled = 1.0 if wave else self.schedule.cooled(sweep)
        swept, covered = current.coverage(sweep - 1) if sweep else 0.0, current.coverage(sweep)
        if sweep == 0:
            runner.each(responsibilities.start, padded(self.job.topics))
        elif self.priors.alpha is None and cooled >= 0.5 and sweep % 2 == 0:
            sample = -(-PRESENCE_SAMPLE // self.layout.shards)
            self.shared["presence"] = sum(runner.each(_presence, sample))[: self.job.topics]

        alpha = self.priors.alpha_at(cooled, self.shared["presence"])
        held = self.shared["totals"].sum() / QUANTA
        arriving = (
            self.job.tokens * (covered - swept) * len(current.passages) / len(self.job.passages)
        )
        beta = self.priors.beta_at(cooled, held + arriving)
        if wave == sweep == 0 and not self.schedule.continues:
            # With nothing to go on, strong priors start every pair near uniform.
            flat = Priors(None, None, self.job.topics, self.priors.words, 1)
            alpha, beta = (
                flat.alpha_at(0, self.shared["presence"]) * FLAT[0],
                flat.beta_at(0, arriving) * FLAT[1],
            )
            return self._pass(runner, (0.0, covered), alpha, beta, 1.0)
        if covered > swept:
            # Newcomers take their topics from the words alone, then settle before all are swept.
            self._pass(runner, (swept, covered), alpha + 10, beta, 1.0)
            if swept:
                self._pass(runner, (swept, covered), alpha, beta, RELAXATION)
        return self._pass(runner, (0.0, covered), alpha, beta, RELAXATION)

    def mixtures(self, runner: Runner) -> list[Array]:
        return runner.each(_mixtures, self._alpha())

    def estimate(self, runner: Runner) -> Estimate:
        table = self.shared["word_topic"][self.layout.rows, : self.job.topics]
        counts = np.maximum(table.T, 0, dtype=np.float64, order="C")
        # Rounding and over-relaxation blur a word's total; its true total is known.
        known = self.job.word_totals + (0 if self.job.start is None else self.job.start.sum(axis=1))
        counts *= known / np.maximum(counts.sum(axis=0), 1e-30)
        tokens_per_topic = counts.sum(axis=1)
        topic_word, beta = self.priors.topics_from(counts)
        return Estimate(topic_word, tokens_per_topic, self._alpha(), beta)

    def _alpha(self) -> Array:
        return self.priors.alpha_at(1.0, self.shared["presence"])

    def _pass(
        self,
        runner: Runner,
        stretch: tuple[float, float],
        alpha: Array,
        beta: float,
        relaxation: float,
    ) -> float:
        rule = Rule(
            pad(alpha * QUANTA),
            np.float32(beta * QUANTA),
            np.float32(beta * QUANTA * self.priors.words),
            np.float32(relaxation),
            self.dither,
            self.schedule.unscored,
        )
        self.shared["passes"] += 1
        step = Pass(stretch, rule, self.shared["totals"], int(self.shared["passes"][0]) * 104729)
        found = runner.rotate(responsibilities.sweep_part, self.shared["word_topic"], step)
        self.shared["totals"] = found[2:].astype(np.float32)
        return float(found[0] / max(found[1], 1e-30))


def _presence(shard: Shard, passages: int) -> Array:
    """Roughly how many of the first passages have a token in each topic."""
    counts = shard.state["passage_topic"][:passages]
    return (counts / (counts + QUANTA)).sum(axis=0, dtype=np.float64)


def _mixtures(shard: Shard, alpha: Array) -> Array:
    counts = shard.state["passage_topic"][:, : len(alpha)]
    scale = shard.lengths / np.maximum(counts.sum(axis=1), np.float32(1e-30))
    mixtures = counts * scale[:, None] + alpha.astype(np.float32)
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return mixtures
