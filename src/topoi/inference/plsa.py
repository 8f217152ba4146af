"""Probabilistic latent semantic analysis with a fixed background, by EM.

    p(w | d) = λ p_B(w) + (1 − λ) Σ_k θ_dk φ_kw

This is Hofmann's (1999) model with the background of Zhai, Velivelli and Yu (2004).
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from topoi.arrays import Array
from topoi.counts import Counts
from topoi.errors import TopoiError
from topoi.inference.kernels import aligned_zeros, kernel, pad, padded, read_only
from topoi.inference.method import Estimate, Job, Method, Trainer, Wave
from topoi.inference.resident import Seeds, affordable_starts, resident_layout, sweep_key
from topoi.inference.runners import Runner
from topoi.inference.shards import Shard
from topoi.inference.vectors import WIDTH, fill, larger, load, multiply_add, prefetch, store, total
from topoi.model import Background, TopicModel

LEAST_SWEEPS, MOST_SWEEPS, TOLERANCE = 40, 1000, 5e-5
USUAL_SWEEPS, MOST_STARTS = 150, 8
LEANING = 0.2  # with a few long passages, topics would otherwise split one and share others
FOLDING_STEPS, FOLDING_TOLERANCE = 200, 2e-4  # the part of a mixture that still moves in a step
NOMINAL_ALPHA = 0.1  # PLSA has no prior; this is for formats and updates that need one

# EM multiplies, so a zero would stay zero, and numbers on their way there are slow to work with.
FLOOR = np.float32(1e-12)
BATCH = 16  # pairs whose probabilities are found before any is used, to hide the wait for sums


@dataclass(frozen=True, kw_only=True)
class PLSA(Method):
    """PLSA by EM.

    background: the part of every document that the corpus's word frequencies explain; 0 for none.
    restarts: how many random starts to run, keeping the likeliest; left out, several if that is
        quick and `sweeps` is not set.
    """

    name = "plsa"
    takes_start = True
    background: float = 0.8
    restarts: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_count("restarts")
        weight = self.background
        if not isinstance(weight, Real) or not 0 <= float(weight) < 1:
            raise TopoiError(
                f"background must be at least 0 and less than 1, not {weight!r}. "
                "It is the part of the text that common words explain, such as 0.8."
            )
        object.__setattr__(self, "background", float(weight))

    def trainer(self, job: Job) -> Trainer:
        return PLSATrainer(job, self)


class PLSATrainer(Trainer):
    """A word's row holds its expected count in each topic, then the factors for the next count."""

    def __init__(self, job: Job, settings: PLSA) -> None:
        self.job, sweeps = job, settings.sweeps
        self.layout = resident_layout(job, tables=2, passage_rows=2)
        self.waves = [Wave(job.passages, sweeps or LEAST_SWEEPS, sweeps or MOST_SWEEPS, TOLERANCE)]
        starts = 1 if sweeps else affordable_starts(job, USUAL_SWEEPS, MOST_STARTS)
        self.attempts = settings.restarts or starts
        self.plan = {"shards": self.layout.shards, "attempts": self.attempts}
        self.background = Background(job.word_totals / job.tokens, settings.background)
        self.odds = np.zeros(self.layout.height, np.float32)
        self.odds[self.layout.rows] = _odds(self.background)
        self.seeds = Seeds.of(job, self.layout)
        counts = job.random().standard_exponential((job.counts.width, job.topics), np.float32)
        counts += 0.1  # EM is slow to raise a count that starts near zero
        counts *= (job.word_totals * (1 - settings.background) / job.topics)[:, None]
        table = aligned_zeros((self.layout.height, 2, padded(job.topics)))
        table[self.layout.rows, 0, : job.topics] = np.maximum(counts, FLOOR)
        self.seeds.add_to(table[:, 0])
        totals = table[:, 0, : job.topics].sum(axis=0, dtype=np.float64)
        self.shared = {"word_topic": table, "totals": totals}

    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        """The likelihood is that of the estimates before the sweep, with seed words as tokens."""
        table, totals, seeds = self.shared["word_topic"], self.shared["totals"], self.seeds
        if sweep == 0:
            runner.each(_start, self.job.topics, sweep_key(self.job, sweep))
        seeded = table[seeds.rows, 0, seeds.topics] / totals[seeds.topics]
        of_seeds = (seeds.counts * np.log(seeded)).sum()
        found = runner.rotate(_sweep_part, table, pad(1 / totals), self.odds)
        seeds.add_to(table[:, 0])
        self.shared["totals"] = found[1 : 1 + len(totals)] + seeds.totals
        return float((found[0] + of_seeds) / self.job.tokens + np.log1p(-self.background.weight))

    def mixtures(self, runner: Runner) -> list[Array]:
        return runner.each(_mixtures, self.job.topics)

    def estimate(self, runner: Runner) -> Estimate:
        topics = self.job.topics
        counts = self.shared["word_topic"][self.layout.rows, 0, :topics].T.astype(float, order="C")
        counts /= counts.sum(axis=1, keepdims=True)
        sizes, alpha = np.sum(runner.each(_sizes, topics), axis=0), np.full(topics, NOMINAL_ALPHA)
        return Estimate(counts, sizes, alpha, 0.0, background=self.background)


def solver(model: TopicModel) -> Callable[[Counts], Array]:
    """Counts to their likeliest passages x topics mixtures, given the topics and the background."""
    assert model.background is not None
    word_topic = pad(np.maximum(model.topic_word.T, 1e-20))
    odds, even = _odds(model.background), pad(np.full(model.topic_count, 1 / model.topic_count))

    def solve(counts: Counts) -> Array:
        mixtures = pad(np.broadcast_to(even, (len(counts), len(even))))
        source = read_only(counts.offsets, counts.words, counts.values)
        _fold(source, word_topic, odds, mixtures, _scratch(len(even)))
        found = mixtures[:, : model.topic_count]
        return found / found.sum(axis=1, keepdims=True)

    return solve


def _odds(background: Background) -> Array:
    """The background's term of p(w | d), divided like the rest by 1 − λ."""
    weight = background.weight
    return (background.distribution * weight / (1 - weight)).astype(np.float32)


def _scratch(width: int) -> tuple[Array, Array]:
    return aligned_zeros((width,)), aligned_zeros((BATCH,))


def _start(shard: Shard, topics: int, key: int) -> None:
    """Deal the passages out to the topics, and lean each toward its own."""
    passages = len(shard.lengths)
    dealt = np.random.default_rng([key, shard.number]).permutation(max(passages, topics))
    shard.state["mixtures"] = pad(np.broadcast_to((1 - LEANING) / topics, (passages, topics)))
    shard.state["mixtures"][np.arange(passages), dealt[:passages] % topics] += LEANING
    shard.state["factors"] = aligned_zeros(shard.state["mixtures"].shape)


def _mixtures(shard: Shard, topics: int) -> Array:
    mixtures = shard.state["mixtures"][:, :topics]
    return mixtures / mixtures.sum(axis=1, keepdims=True)


def _sizes(shard: Shard, topics: int) -> Array:
    return np.einsum("d,dk->k", shard.lengths, _mixtures(shard, topics), dtype=np.float64)


def _sweep_part(
    shard: Shard, turn: int, part: int, table: Array, inverse: Array, odds: Array
) -> Array:
    """Gives a log-likelihood and, in the last turn, the part's new column sums."""
    bounds, state = shard.bounds[part], (shard.state["mixtures"], shard.state["factors"])
    pairs = slice(bounds[0], bounds[-1])
    counts, own_odds = shard.counts[pairs], odds[part * len(table) :]
    predicted = np.empty(len(counts), np.float32)
    source = bounds - bounds[0], shard.words[pairs], counts
    _expect(source, table, own_odds, inverse, state, predicted, _scratch(len(inverse)))
    found = np.zeros(1 + len(inverse))
    np.log(predicted, out=predicted)
    found[0] = np.einsum("p,p->", predicted, counts, dtype=np.float64)
    if turn == len(shard.bounds) - 1:  # every shard has now added to this part
        _maximise(table, state, found[1:])
    return found


@kernel
def _expect(
    source: tuple[Array, ...],
    table: Array,
    odds: Array,
    inverse: Array,
    state: tuple[Array, Array],
    predicted: Array,
    scratch: tuple[Array, Array],
) -> None:
    """The E step, with no responsibility ever stored. For a word w seen c times in a passage d,

        p = p_B(w) λ / (1 − λ) + Σ_k n_wk θ_dk / n_k

    and the factor of n_wk gains (c / p) θ_dk / n_k, while that of θ_dk gains (c / p) n_wk / n_k.
    """
    bounds, words, counts = source
    (mixtures, factors), (weights, ratios) = state, scratch
    width = len(inverse)
    for passage in range(len(bounds) - 1):
        row, last = passage * width, bounds[passage + 1]
        for k in range(0, width, WIDTH):
            store(weights, k, load(mixtures, row + k) * load(inverse, k))
        for first in range(bounds[passage], last, BATCH):
            size = min(BATCH, last - first)
            for place in range(size):
                pair = np.uint64(first + place)
                word, sums = words[pair] * 2 * width, fill(0)
                ahead = words[np.uint64(min(first + place + 4, len(words) - 1))] * 2 * width
                for k in range(0, width, WIDTH):
                    prefetch(table, ahead + 2 * k)
                    sums = multiply_add(load(table, word + k), load(weights, k), sums)
                predicted[pair] = total(sums) + odds[np.uint32(words[pair])]
                ratios[place] = counts[pair] / predicted[pair]
            for k in range(0, width, WIDTH):
                weight, sums = load(weights, k), fill(0)
                for place in range(size):
                    cell, ratio = words[np.uint64(first + place)] * 2 * width + k, ratios[place]
                    sums = multiply_add(load(table, cell), ratio, sums)
                    factor = multiply_add(weight, ratio, load(table, cell + width))
                    store(table, cell + width, factor)
                store(
                    factors, row + k, multiply_add(sums, load(inverse, k), load(factors, row + k))
                )


@kernel
def _maximise(table: Array, state: tuple[Array, Array], totals: Array) -> None:
    """The M step: multiply the counts and the mixtures by their factors, and clear those."""
    mixtures, factors = state
    width = len(totals)
    for word in range(len(table)):
        for k in range(0, width, WIDTH):
            cell = word * 2 * width + k
            store(table, cell, larger(load(table, cell) * load(table, cell + width), FLOOR))
            store(table, cell + width, fill(0))
        for k in range(width):
            totals[k] += table[word, 0, k]
    for passage in range(len(mixtures)):
        _rescale(mixtures, factors, passage * width, passage * width)


@kernel
def _rescale(mixtures: Array, factors: Array, row: int, own: int) -> np.float32:
    """θ ← θ × factors, summing to 1, and clear the factors. Returns how much of θ moved."""
    sums, moved = fill(0), fill(0)
    for k in range(0, mixtures.shape[1], WIDTH):
        sums = multiply_add(load(mixtures, row + k), load(factors, own + k), sums)
    scale = np.float32(1) / max(total(sums), np.float32(1e-36))
    for k in range(0, mixtures.shape[1], WIDTH):
        old = load(mixtures, row + k)
        new = larger(old * load(factors, own + k) * scale, FLOOR)
        moved += larger(new - old, 0)
        store(mixtures, row + k, new)
        store(factors, own + k, fill(0))
    return total(moved)


@kernel
def _fold(
    source: tuple[Array, ...],
    word_topic: Array,
    odds: Array,
    mixtures: Array,
    scratch: tuple[Array, Array],
) -> None:
    """The same EM for each passage's θ alone, until it settles."""
    offsets, words, counts = source
    factors, width = scratch[0], mixtures.shape[1]
    for passage in range(len(mixtures)):
        row = passage * width
        for _ in range(FOLDING_STEPS):
            for pair in range(offsets[passage], offsets[passage + 1]):
                word, sums = words[pair] * width, fill(0)
                for k in range(0, width, WIDTH):
                    sums = multiply_add(load(word_topic, word + k), load(mixtures, row + k), sums)
                ratio = counts[pair] / (total(sums) + odds[words[pair]])
                for k in range(0, width, WIDTH):
                    factor = multiply_add(load(word_topic, word + k), ratio, load(factors, k))
                    store(factors, k, factor)
            if _rescale(mixtures, factors, row, 0) < FOLDING_TOLERANCE:
                break
