"""LDA by zero-order collapsed variational Bayes, the default method."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from topoi.arrays import Array, row_blocks
from topoi.errors import TopoiError
from topoi.inference import blocks, merging, responsibilities
from topoi.inference.kernels import aligned_zeros, pad, padded
from topoi.inference.method import Estimate, Job, Method, Trainer
from topoi.inference.priors import Priors
from topoi.inference.responsibilities import DITHERS, QUANTA, Pass, Rule
from topoi.inference.runners import Runner
from topoi.inference.schedule import Schedule, plan
from topoi.inference.shards import Layout, Shard, gathered

# Stepping past each update's target needs a quarter of the sweeps. Past 2, γ never comes to rest,
# which helps while topics are forming, and throughout in a corpus large enough to average it out.
RELAXATION_FORMING, RELAXATION_SETTLING = 2.15, 1.75
FLATTENING = 10  # how much stronger the priors are in the very first pass
# Random rounding is what first tells topics apart, and 255 / 3 would need none.
UNEVEN = 0.997
NEWCOMER_ALPHA = 10.0
SAMPLED_PASSAGES = 2048  # enough to judge the likelihood, and how widely a topic is used
MERGE_SAMPLE, COHERENCE_SAMPLE = 8192, 20_480  # passages
MOST_SHARDS = 1024


@dataclass(frozen=True, kw_only=True)
class CVB0(Method):
    """LDA by CVB0. `alpha` is for each topic and `beta` for each word; left out, they adapt.

    `shards`, a power of two, is the most threads or workers that can share the fit.
    """

    name = "cvb0"
    takes_start = True
    alpha: float | None = None
    beta: float | None = None
    shards: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_priors("alpha", "beta")
        self._check_count("shards")
        if self.shards and (self.shards.bit_count() != 1 or self.shards > MOST_SHARDS):
            raise TopoiError(f"shards must be a power of two up to {MOST_SHARDS}.")

    def trainer(self, job: Job) -> Trainer:
        priors = Priors.of(job, self.alpha, self.beta)
        return CVB0Trainer(job, priors, plan(job, self.sweeps, self.shards))


class CVB0Trainer(Trainer):
    """The first wave finds the topics. Each later one adds its counts and refines them."""

    def __init__(self, job: Job, priors: Priors, schedule: Schedule) -> None:
        self.job, self.priors, self.schedule = job, priors, schedule
        self.layout = Layout.deal(job.word_totals, schedule.shards, schedule.shards)
        self.waves, self.attempts, self.plan = schedule.waves, schedule.attempts, schedule.summary()
        self.last_level = len(schedule.levels) - 1
        width = padded(max(schedule.levels))
        self.dither = job.random().random(DITHERS + width, np.float32) * np.float32(0.999)
        sampling = len(self.waves[0].passages) // SAMPLED_PASSAGES
        self.unscored = min(15, (1 << max(sampling.bit_length() - 1, 0)) - 1)
        table = aligned_zeros((self.layout.height, padded(job.topics)))
        if job.start is not None:
            table[self.layout.rows, : job.topics] = np.rint(job.start * QUANTA)
        self.shared = {
            f"table {self.last_level}": table,
            "level": np.array(self.last_level),
            "presence": np.ones(job.topics),
            "passes": np.array(0),
        }

    @property
    def table(self) -> Array:
        """Words' rows x topics at the current level, in quanta."""
        return self.shared[f"table {self.shared['level']}"]

    @property
    def topics(self) -> int:
        return self.schedule.levels[self.shared["level"]]

    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        level, cooled = self.schedule.stage(wave, sweep)
        swept, covered = map(self.waves[wave].coverage, (sweep - 1, sweep))
        if sweep == 0:
            if wave == self.schedule.scouts == 1:
                return self._restart(runner, covered)
            likelihood = self.begin(runner, covered, formed=wave > 0)
            if wave == level == 0:
                return likelihood
        elif wave <= self.schedule.scouts and cooled >= 0.5 and sweep % 2 == 0:
            self.learn_presence(runner)
        if level > self.shared["level"] and self.schedule.has_spares:
            self._merge(runner)
        self.descend(runner, level)
        if sweep and covered > swept:
            self._admit(runner, (swept, covered))
            self.relax(runner, cooled, (swept, covered))
        return self.relax(runner, cooled, (0.0, covered))

    def begin(self, runner: Runner, covered: float, formed: bool) -> float:
        """Give new shards their first responsibilities, at the coarsest level."""
        spares = self.schedule.has_spares
        if spares and not formed:
            width = padded(self.schedule.levels[0])
            self.shared["table 0"] = aligned_zeros((len(self.table), width))
        elif not spares:
            for level in reversed(range(self.last_level)):
                self.shared[f"table {level}"] = blocks.coarsened(self.shared[f"table {level + 1}"])
        self._enter(self.last_level if spares and formed else 0)
        runner.each(responsibilities.start, padded(self.topics))
        if formed:
            return self._admit(runner, (0.0, covered))
        # With no topics to go on, strong priors start every pair near uniform.
        tokens = self.job.tokens * covered * len(self.waves[0].passages) / len(self.job.passages)
        hot = Priors.of(self.job)
        alpha, beta = hot.alpha_at(0, np.ones(self.topics)), hot.beta_at(0, tokens, self.topics)
        step = self._pass((0.0, covered), alpha * FLATTENING, beta * FLATTENING, UNEVEN)
        return self._run(runner, step)

    def descend(self, runner: Runner, level: int) -> None:
        """Split the topics until they are at `level`."""
        for coarse in range(int(self.shared["level"]), level):
            step = self._pass((0.0, 1.0), self._alpha(1), self._beta(1), 1)
            runner.reclaim()
            table = self.shared.pop(f"table {coarse}")
            runner.each(blocks.split, table, step, self.schedule.levels[coarse + 1])
            runner.rotate(blocks.count_part, self.shared[f"table {coarse + 1}"])
            self._enter(coarse + 1)

    def relax(self, runner: Runner, cooled: float, stretch: tuple[float, float]) -> float:
        settling = cooled == 1 and not self.schedule.begins_on_a_sample
        relaxation = RELAXATION_SETTLING if settling else RELAXATION_FORMING
        step = self._pass(stretch, self._alpha(cooled), self._beta(cooled), relaxation)
        return self._run(runner, step)

    def learn_presence(self, runner: Runner) -> None:
        if self.priors.alpha is None and self.topics >= self.job.topics:
            sample = -(-SAMPLED_PASSAGES // self.layout.shards)
            self.shared["presence"] = np.sum(runner.each(_presence, sample), axis=0)[: self.topics]

    def mixtures(self, runner: Runner) -> list[Array]:
        return runner.each(_mixtures, self._alpha(1))

    def estimate(self, runner: Runner) -> Estimate:
        topic_word = self.counted(runner)
        tokens_per_topic = topic_word.sum(axis=1)
        beta = self.priors.smooth(topic_word, tempered=True)
        return Estimate(topic_word, tokens_per_topic, self._alpha(1), beta)

    def counted(self, runner: Runner) -> Array:
        """Topics x words: the tokens of the job's own passages. The shards are let go."""
        runner.each(_forget)
        counts = np.empty((self.topics, self.priors.words))
        for words in row_blocks(counts.T, 1 << 16):  # transposing in the cache is much quicker
            block = self.table[self.layout.rows[words], : self.topics]
            if self.job.start is not None:
                block -= np.rint(self.job.start[words] * QUANTA)
            np.maximum(block, 0, out=block)
            # Rounding and over-relaxation blur a word's total, but its true total is known.
            scale = self.job.word_totals[words] / np.maximum(block.sum(axis=1), 1e-30)
            np.multiply(block.T, scale, out=counts[:, words])
        return counts

    def _merge(self, runner: Runner) -> None:
        """Drop the spare topics."""
        runner.reclaim()
        rows = runner.each(_first_rows, MERGE_SAMPLE // self.layout.shards)
        topic_passage = np.concatenate(rows)[:, : self.topics].T
        topic_word = np.maximum(self.shared.pop("table 0")[self.layout.rows, : self.topics].T, 0)
        sample = gathered(self.job.counts, self.waves[0].passages[:COHERENCE_SAMPLE])
        steps = merging.merges(topic_word, topic_passage, sample, self.job.topics)
        spares = islice(steps, self.topics - self.job.topics)
        merged = merging.merged(topic_word, spares)
        self.shared["table 1"][self.layout.rows, : self.job.topics] = merged.T
        self._restart(runner, 1.0)
        self.learn_presence(runner)

    def _restart(self, runner: Runner, covered: float) -> float:
        """The counts now in the table guide new responsibilities, and are then taken away."""
        table = self.shared[f"table {self.last_level}"]
        guide = table.copy()
        self.begin(runner, covered, formed=True)
        likelihood = self.relax(runner, 1.0, (0.0, covered))
        runner.reclaim()
        table -= guide
        self._enter(self.last_level)
        return likelihood

    def _admit(self, runner: Runner, stretch: tuple[float, float]) -> float:
        """Newcomers take their topics from the words alone, so that no word steers the rest."""
        alpha = self._alpha(1) + NEWCOMER_ALPHA
        return self._run(runner, self._pass(stretch, alpha, self._beta(1), 1))

    def _enter(self, level: int) -> None:
        self.shared["level"] = np.array(level)
        self.shared["totals"] = self.table.sum(axis=0)

    def _alpha(self, cooled: float) -> Array:
        presence = self.shared["presence"]
        learnt = len(presence) == self.topics
        return self.priors.alpha_at(cooled, presence if learnt else np.ones(self.topics))

    def _beta(self, cooled: float) -> float:
        return self.priors.beta_at(cooled, float(self.shared["totals"].sum()) / QUANTA, self.topics)

    def _pass(
        self, stretch: tuple[float, float], alpha: Array, beta: float, relaxation: float
    ) -> Pass:
        scalars = np.array(
            [beta * QUANTA, beta * QUANTA * self.priors.words, relaxation], np.float32
        )
        rule = Rule(
            pad(alpha * QUANTA), scalars[0], scalars[1], scalars[2], self.dither, self.unscored
        )
        self.shared["passes"] += 1
        return Pass(stretch, rule, self.shared["totals"], int(self.shared["passes"]) * 104729)

    def _run(self, runner: Runner, step: Pass) -> float:
        found = runner.rotate(responsibilities.sweep_part, self.table, step, lend=True)
        self.shared["totals"] = found[2:].astype(np.float32)
        return float(found[0] / max(found[1], 1e-30))


def _first_rows(shard: Shard, passages: int) -> Array:
    return shard.state["passage_topic"][:passages]


def _presence(shard: Shard, passages: int) -> Array:
    """Roughly how many of the first passages have a token in each topic."""
    counts = shard.state["passage_topic"][:passages]
    return (counts / (counts + QUANTA)).sum(axis=0, dtype=np.float64)


def _mixtures(shard: Shard, alpha: Array) -> Array:
    counts = shard.state["passage_topic"][:, : len(alpha)]
    scale = shard.lengths / np.maximum(counts.sum(axis=1), np.float32(1e-20))
    mixtures = counts * scale[:, None]
    mixtures += alpha.astype(np.float32)
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return mixtures


def _forget(shard: Shard) -> None:
    shard.state.clear()
