"""How CVB0 spends its sweeps: on which passages, for how long, and in how much memory."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from topoi.arrays import Array
from topoi.inference.blocks import BLOCK_BYTES_PER_PAIR, levels_of
from topoi.inference.kernels import padded
from topoi.inference.memory import require
from topoi.inference.method import Job, Wave
from topoi.inference.shards import SHARD_BYTES_PER_PAIR
from topoi.inference.vectors import WIDTH

# Work is counted in cells: pairs times the width of a row.
CELLS_PER_TASK = 800_000  # less, and starting a task costs as much as running it
PAIRS_PER_VISIT = 8  # a passage's pairs in one part, to pay for loading its row
MOST_SHARDS = 32
CHEAP_CELLS = 1e9  # about half a second; a small corpus spends this on slow cooling and restarts

COOLING_SWEEPS = (18, 36)
MOST_ATTEMPTS = 4
SHORT_PAIRS = 20  # fits of passages shorter than this vary most, so they get more attempts
SETTLING_SWEEPS = 5
MOST_SWEEPS = 300
TOLERANCE, CHEAP_TOLERANCE = 1e-3, 3e-4

# Topics form as well on a sample of this size, which is then doubled until it is the whole.
SAMPLE_PAIRS = 1_000_000
SAMPLE_TOKENS_PER_TOPIC = 10_000
SWEEPS_PER_DOUBLING = 6

COARSE_SWEEPS = (12, 3)  # at each coarser level of topics: in the first wave, and in later ones

# A fit starts with spare topics (see merging.py) where they add little to the wait: in a small
# corpus, or on a sample of a large one, which scouts for the rest.
SPARE_CELLS = 60e6  # the largest corpus that is small, and the work that its spares may come to
SPARE = (1.5, 3.0)  # times the topics wanted
LEAST_SAMPLES_TO_SCOUT = 4
SCOUT_SPARE = (1.5, 2.5)
SAMPLES_PER_SPARE = 8  # a larger corpus can afford more of them
SCOUT_SAMPLES = (1, 3)  # the size of the scouting wave, which is otherwise SCOUT_PART of the corpus
SCOUT_PART = 1 / 12
MERGED_SWEEPS = 3
RECOOLING_SWEEPS = 12  # in their place where sweeps are cheap: merged topics settle better if warm
LEADING_SWEEPS = 14  # of the wave after the scouts, if more follow: its counts are then frozen

TABLE_COPIES = 6  # the table, and the float64 topics made from it and then put in order
SMALLEST_WAVE_BYTES = 48 << 20  # fewer passages at once would make poor topics
LARGEST_WAVE_BYTES = 2 << 30  # larger waves gain nothing, and would be slow to interrupt


@dataclass(frozen=True)
class Schedule:
    shards: int
    waves: list[Wave]
    levels: tuple[int, ...]  # the numbers of topics that are fitted in turn
    coarse_sweeps: tuple[int, int]  # at each level but the last, in the first and in later waves
    cooling: int  # sweeps at the last level until the priors reach their final values
    attempts: int = 1
    scouts: int = 0  # 1 if the first wave only finds topics for the second to start from

    @property
    def has_spares(self) -> bool:
        return self.levels[0] > self.levels[-1]

    @property
    def begins_on_a_sample(self) -> bool:
        return bool(self.scouts or self.waves[0].ramp)

    def stage(self, wave: int, sweep: int) -> tuple[int, float]:
        """The level of topics, and how far the priors have cooled there, from 0 to 1."""
        each, last = self.coarse_sweeps[wave > 0], len(self.levels) - 1
        level = min(sweep // each, last) if each else last
        span = self.cooling if level == last else each * 3 // 4
        return level, min(1.0, (sweep - level * each) / span) if span and not wave else 1.0

    def summary(self) -> dict[str, Any]:
        return {
            "shards": self.shards,
            "waves": len(self.waves) - self.scouts,
            "attempts": self.attempts,
            "levels": list(self.levels),
        }


def plan(job: Job, sweeps: int | None, shards: int | None) -> Schedule:
    """With spare topics if the corpus is small, or large enough for scouts; or else without."""
    planner = _Planner(job, sweeps, shards)
    may_spare = len(levels_of(job.topics)) == 1 < job.topics and job.start is None
    if may_spare and planner.cooling >= COARSE_SWEEPS[0]:
        return planner.with_spares() or planner.with_scouts() or planner.plain()
    return planner.plain()


class _Planner:
    """The measures of a job, and the three courses that a fit can take."""

    def __init__(self, job: Job, sweeps: int | None, shards: int | None) -> None:
        self.job, self.sweeps, self.count = job, sweeps, waves_needed(job)
        self.first, *self.later = np.array_split(job.random().permutation(job.passages), self.count)
        self.pairs = job.pairs / self.count
        self.cells = self.pairs * padded(job.topics)
        self.is_cheap = self.cells <= SPARE_CELLS / 2
        self.shards = shards or shard_count(self.pairs, len(self.first), job.topics)
        self.samples = min(
            job.pairs / SAMPLE_PAIRS, job.tokens / job.topics / SAMPLE_TOKENS_PER_TOPIC
        )
        if sweeps is None:
            self.cooling = int(np.clip(CHEAP_CELLS / self.cells, *COOLING_SWEEPS))
        else:
            self.cooling = min(sweeps * 3 // 4, 2 * COOLING_SWEEPS[1])

    def with_spares(self) -> Schedule | None:
        if self.later or self.cells > SPARE_CELLS:
            return None
        times = SPARE[0] if self.sweeps else float(np.clip(SPARE_CELLS / self.cells, *SPARE))
        if not (levels := _spared(self.job, self.pairs, times)):
            return None
        short = self.pairs < SHORT_PAIRS * len(self.first)
        affordable = CHEAP_CELLS / (self.cells if short else self.cells * times) / 100
        attempts = 1 if self.sweeps else int(np.clip(affordable, 1, MOST_ATTEMPTS))
        again = RECOOLING_SWEEPS if self.is_cheap and not self.sweeps else 0
        waves = [self._wave(self.first, self.cooling + (again or MERGED_SWEEPS))]
        return Schedule(self.shards, waves, levels, (self.cooling, 0), again, attempts)

    def with_scouts(self) -> Schedule | None:
        samples = self.samples
        if samples < LEAST_SAMPLES_TO_SCOUT or self.sweeps:
            return None
        part = min(np.clip(samples * SCOUT_PART, *SCOUT_SAMPLES) / samples * self.count, 0.4)
        times = float(np.clip(samples / SAMPLES_PER_SPARE, *SCOUT_SPARE))
        if not (levels := _spared(self.job, self.pairs * part, times)):
            return None
        cooling = int(np.clip(samples * 1.5, *COOLING_SWEEPS))
        length, ramp = cooling + MERGED_SWEEPS, _ramp(1 / part / 2, 0)
        waves = [
            Wave(self.first[: math.ceil(len(self.first) * part)], length, length, local=True),
            self._wave(self.first, max(len(ramp), LEADING_SWEEPS if self.later else 0), ramp),
            *(self._wave(passages, 0) for passages in self.later),
        ]
        return Schedule(self.shards, waves, levels, (cooling, 0), 0, scouts=1)

    def plain(self) -> Schedule:
        levels, coarse, cooling = levels_of(self.job.topics), COARSE_SWEEPS, self.cooling
        splits = len(levels) - 1
        if self.sweeps is not None:
            most = self.sweeps // (splits + 2)
            coarse = min(coarse[0], most), min(coarse[1], most)
            cooling = min(cooling, (self.sweeps - coarse[0] * splits) * 3 // 4)
        ramp = () if splits else _ramp(self.samples / self.count, cooling)
        waves = [self._wave(self.first, coarse[0] * splits + max(len(ramp), cooling), ramp)]
        waves += [self._wave(passages, coarse[1] * splits) for passages in self.later]
        return Schedule(self.shards, waves, levels, coarse, cooling)

    def _wave(self, passages: Array, least: int, ramp: tuple[float, ...] = ()) -> Wave:
        if self.sweeps is not None:
            return Wave(passages, self.sweeps, self.sweeps)
        tolerance = CHEAP_TOLERANCE if self.is_cheap else TOLERANCE
        return Wave(passages, least + SETTLING_SWEEPS, MOST_SWEEPS, tolerance, ramp)


def _spared(job: Job, pairs: float, times: float) -> tuple[int, int] | None:
    """The numbers of topics before and after merging, with as many spares as memory allows."""
    each = pairs + 4 * job.counts.width * 4  # bytes for a topic; merging copies the table
    room = int((job.memory - pairs * SHARD_BYTES_PER_PAIR) / each) // WIDTH * WIDTH
    topics = min(math.ceil(job.topics * times), room)
    return (topics, job.topics) if topics > job.topics else None


def _ramp(samples: float, cooling: int) -> tuple[float, ...]:
    """The part of a wave, the size of this many samples, that each of its first sweeps covers."""
    parts = [0.5**halvings for halvings in range(int(math.log2(max(samples, 1))), 0, -1)]
    return (*parts[:1] * cooling, *np.repeat(parts, SWEEPS_PER_DOUBLING).tolist())


def waves_needed(job: Job) -> int:
    """In how many parts the passages must be swept to keep within the job's memory."""
    levels, width = levels_of(job.topics), padded(job.topics)
    per_pair = padded(levels[0]) + SHARD_BYTES_PER_PAIR + BLOCK_BYTES_PER_PAIR * (len(levels) > 1)
    state = job.pairs * per_pair + len(job.passages) * width * 8
    table = job.counts.width * width * 4
    require(job, max(TABLE_COPIES * table, table + min(state, SMALLEST_WAVE_BYTES)))
    room = min(job.memory - 2 * table, LARGEST_WAVE_BYTES)
    return min(math.ceil(state / room), len(job.passages))


def shard_count(pairs: float, passages: int, topics: int) -> int:
    """As many shards, and so parts, as leave each task and each visit enough to do."""
    width = padded(topics)
    by_task = math.sqrt(pairs * width / CELLS_PER_TASK)
    by_visit = max(pairs / passages / max(PAIRS_PER_VISIT, width / 64), 2)
    most = min(by_task, by_visit, passages / 16, MOST_SHARDS)
    return 1 << int(math.log2(max(most, 1)))
