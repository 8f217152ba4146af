"""LDA by collapsed Gibbs sampling."""

from dataclasses import dataclass

import numpy as np

from topoi.arrays import Array, offsets_of, positions_in, row_blocks
from topoi.errors import TopoiError
from topoi.inference import dirichlet, sampler
from topoi.inference.kernels import aligned_zeros, pad, padded
from topoi.inference.method import Estimate, Job, Method, Trainer, Wave
from topoi.inference.resident import affordable_starts, resident_layout, sweep_key
from topoi.inference.runners import Runner
from topoi.inference.shards import Shard

SWEEPS = 1000
LEARN_FROM, LEARN_EVERY = 50, 10  # sweeps; a short run begins after a quarter of its own
WARM_BETA = 0.3  # of the mean count in a cell: a β to be learnt falls from here until then
MOST_STARTS, SWEEP_COST = 4, 4  # a sweep costs as much as four sweeps of EM
SAMPLES = 40  # about this many states are averaged, evenly spaced after the burn-in
LARGEST_COUNT = 1 << 24  # float32 counts by ones up to here

# With fewer tokens than this for each topic, they are drawn strictly one after another.
STRICT_BELOW = 500


@dataclass(frozen=True, kw_only=True)
class Gibbs(Method):
    """LDA by Gibbs sampling, which also gives each token a topic.

    alpha, beta: the priors for each topic and for each word; left out, they are learnt.
    sweeps: 1,000 if left out, or twice the burn-in if that is more.
    burn_in: the first sweeps, which the averaged estimates leave out; by default, three quarters.
    """

    name = "gibbs"
    takes_start = True
    alpha: float | None = None
    beta: float | None = None
    burn_in: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_priors("alpha", "beta")
        self._check_count("burn_in", least=0)
        if self.sweeps and self.burn_in and self.burn_in >= self.sweeps:
            raise TopoiError(
                f"A burn-in of {self.burn_in:,} sweeps leaves none of the {self.sweeps:,} to "
                "average. Give a shorter burn-in, or more sweeps."
            )

    def trainer(self, job: Job) -> Trainer:
        return GibbsTrainer(job, self)


class GibbsTrainer(Trainer):
    def __init__(self, job: Job, settings: Gibbs) -> None:
        self.job, self.settings = job, settings
        self.layout = resident_layout(
            job, tables=2, passage_rows=2, token_bytes=sampler.TOKEN_BYTES + 4
        )
        _check_countable(job)
        self.sweeps = settings.sweeps or max(SWEEPS, 2 * (settings.burn_in or 0))
        self.burn_in = self.sweeps * 3 // 4 if settings.burn_in is None else settings.burn_in
        self.waves = [Wave(job.passages, self.sweeps, self.sweeps)]
        if settings.sweeps is None:
            self.attempts = affordable_starts(job, SWEEP_COST * self.sweeps, MOST_STARTS)
        self.plan = {
            "shards": self.layout.shards,
            "attempts": self.attempts,
            "burn_in": self.burn_in,
        }
        self.learn_from = min(LEARN_FROM, self.sweeps // 4, self.burn_in)
        self.topic_at = sampler.topics_by_lane(job.topics, padded(job.topics))
        table = aligned_zeros((self.layout.height, padded(job.topics)))
        if job.start is not None:
            # Whole counts keep the table exact. Rounding the running sum loses no weight.
            running = np.rint(job.start.cumsum(axis=0, dtype=np.float64))
            table[self.layout.rows, : job.topics] = np.diff(running, axis=0, prepend=0)
        self.shared = {
            "word_topic": table,
            "totals": table.sum(axis=0, dtype=np.float64),
            "alpha": np.full(job.topics, settings.alpha or dirichlet.USUAL_ALPHA),
            "beta": np.array([settings.beta or dirichlet.USUAL_BETA]),
            "summed": np.zeros_like(table),
            "samples": np.zeros(1, np.int64),
        }

    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        shared, table = self.shared, self.shared["word_topic"]
        key = sweep_key(self.job, sweep)
        if sweep == 0:
            runner.each(sampler.start, self.job.topics, table.shape[1], key)
            shared["totals"] += runner.rotate(sampler.count_part, table)
        elif sweep >= self.learn_from and sweep % LEARN_EVERY == 0:
            self._learn_priors(runner)
        found = runner.rotate(sampler.sweep_part, table, self._rule(sweep), key)
        shared["totals"] += found[2:]
        spacing = max(1, (self.sweeps - self.burn_in) // SAMPLES)
        if sweep >= self.burn_in and (self.sweeps - 1 - sweep) % spacing == 0:
            shared["summed"] += table
            shared["samples"] += 1
            runner.each(_add_sample)
        return float(found[0] / found[1])

    def mixtures(self, runner: Runner) -> list[Array]:
        return runner.each(_mixtures, self.shared["alpha"], int(self.shared["samples"][0]))

    def estimate(self, runner: Runner) -> Estimate:
        summed = self.shared["summed"][self.layout.rows, : self.job.topics]
        counts = np.divide(summed.T, self.shared["samples"][0], dtype=np.float64, order="C")
        tokens_per_topic, beta = counts.sum(axis=1), float(self.shared["beta"][0])
        counts += beta
        counts /= counts.sum(axis=1, keepdims=True)
        topics = self._token_topics(runner)
        return Estimate(counts, tokens_per_topic, self.shared["alpha"], beta, token_topics=topics)

    def _rule(self, sweep: int) -> sampler.Rule:
        beta, topics = self.shared["beta"][0], self.job.topics
        if self.settings.beta is None and sweep < self.learn_from:
            # Under a small β, words soon cannot change topic, and the first guess sets hard.
            warm = max(WARM_BETA * self.job.tokens / (topics * self.job.counts.width), beta)
            beta = warm * (beta / warm) ** (sweep / self.learn_from)
        totals = (self.shared["totals"] + beta * self.job.counts.width).astype(np.float32)
        totals[topics:] = np.inf
        strict = self.job.tokens < STRICT_BELOW * topics
        alpha = pad(self.shared["alpha"])
        return sampler.Rule(alpha, np.float32(beta), totals, self.topic_at, strict)

    def _learn_priors(self, runner: Runner) -> None:
        shared = self.shared
        if self.settings.alpha is None:
            tallies, lengths = map(np.hstack, zip(*runner.each(_tally), strict=True))
            shared["alpha"] = dirichlet.learn_alpha(shared["alpha"], tallies, lengths)
        if self.settings.beta is None:
            tallies, words = dirichlet.tally(shared["word_topic"]), self.job.counts.width
            shared["beta"][0] = dirichlet.learn_beta(
                shared["beta"][0], tallies, shared["totals"], words
            )

    def _token_topics(self, runner: Runner) -> Array:
        """The last state, by passage and then by word number."""
        word_at = np.zeros(self.layout.height, np.int64)
        word_at[self.layout.rows] = np.arange(len(self.layout.rows))
        by_shard, shards = runner.each(_topics_by_word, word_at), self.layout.shards
        lengths = np.empty(len(self.job.passages), np.int64)
        for shard, (_, own_lengths) in enumerate(by_shard):
            lengths[shard::shards] = own_lengths
        offsets = offsets_of(lengths)
        topics = np.empty(offsets[-1], np.int32)
        for shard, (own, own_lengths) in enumerate(by_shard):
            topics[positions_in(offsets[:-1][shard::shards], own_lengths)] = own
        return topics


def _check_countable(job: Job) -> None:
    for pairs in row_blocks(job.counts.values):
        values = job.counts.values[pairs]
        if len(fractions := values[values != np.rint(values)]):
            raise TopoiError(
                "Gibbs sampling gives each token a topic, so it needs whole counts, and these "
                f"include {fractions[0]:g}. Give raw counts rather than weights, or use "
                "--method cvb0, which takes fractions."
            )
    if job.word_totals.max() > LARGEST_COUNT:
        raise TopoiError(
            f"One word occurs {job.word_totals.max():,.0f} times, and Gibbs sampling can count "
            f"only to {LARGEST_COUNT:,}. Make it a stop word, or use --method cvb0."
        )


def _add_sample(shard: Shard) -> None:
    counts = shard.state["passage_topic"]
    if "summed" not in shard.state:
        shard.state["summed"] = np.zeros_like(counts)
    shard.state["summed"] += counts


def _tally(shard: Shard) -> tuple[Array, Array]:
    return dirichlet.tally(shard.state["passage_topic"]), shard.lengths


def _mixtures(shard: Shard, alpha: Array, samples: int) -> Array:
    mixtures = shard.state["summed"][:, : len(alpha)] + (samples * alpha).astype(np.float32)
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return mixtures


def _topics_by_word(shard: Shard, word_at: Array) -> tuple[Array, Array]:
    """The shard's topics by passage and then by word number, and each passage's tokens."""
    state, height = shard.state, len(word_at) // len(shard.bounds)
    first_rows = np.repeat(np.arange(len(shard.bounds)) * height, np.diff(state["edges"]))
    keys = state["passages"].astype(np.int64) << 32 | word_at[first_rows + state["words"]]
    return state["topics"][np.argsort(keys, kind="stable")], np.bincount(state["passages"])
