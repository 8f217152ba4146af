"""How CVB0 spends its sweeps: on which passages, for how long, and in how much memory."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from topoi.inference.blocks import BLOCK_BYTES_PER_PAIR, levels_of
from topoi.inference.kernels import padded
from topoi.inference.memory import require
from topoi.inference.method import Job, Wave
from topoi.inference.shards import SHARD_BYTES_PER_PAIR

# Work is counted in cells: pairs times the width of a row.
CELLS_PER_TASK = 800_000  # less, and starting a task costs as much as running it
PAIRS_PER_VISIT = 8  # a passage's pairs in one part, to pay for loading its row
MOST_SHARDS = 32
CHEAP_CELLS = 1e9  # about half a second; a small corpus spends this on slow cooling and restarts

COOLING_SWEEPS = (18, 48)
MOST_ATTEMPTS = 4
SETTLING_SWEEPS = 5
MOST_SWEEPS = 300
TOLERANCE = 1e-3

# Topics form as well on a sample of this size, which is then doubled until it is the whole.
SAMPLE_PAIRS = 1_000_000
SAMPLE_TOKENS_PER_TOPIC = 10_000
SWEEPS_PER_DOUBLING = 8

COARSE_SWEEPS = (12, 3)  # at each coarser level of topics: in the first wave, and in later ones

TABLE_COPIES = 6  # the table, and the float64 topics made from it and then put in order
SMALLEST_WAVE_BYTES = 48 << 20  # fewer passages at once would make poor topics
LARGEST_WAVE_BYTES = 2 << 30  # larger waves gain nothing, and would be slow to interrupt


@dataclass(frozen=True)
class Schedule:
    shards: int
    waves: list[Wave]
    levels: tuple[int, ...]  # numbers of topics, coarsest first
    coarse_sweeps: tuple[int, int]  # at each level but the last, in the first and in later waves
    cooling: int  # sweeps at the last level until the priors reach their final values
    attempts: int = 1

    @classmethod
    def plan(cls, job: Job, sweeps: int | None, shards: int | None) -> "Schedule":
        count, levels = waves_needed(job), levels_of(job.topics)
        first, *later = np.array_split(job.random().permutation(job.passages), count)
        pairs, tokens = job.pairs / count, job.tokens / count
        shards = shards or shard_count(pairs, len(first), job.topics)
        if sweeps is not None:
            waves = [Wave(passages, sweeps, sweeps) for passages in (first, *later)]
            each = sweeps // (len(levels) + 1)
            coarse = min(COARSE_SWEEPS[0], each), min(COARSE_SWEEPS[1], each)
            cooling = (sweeps - coarse[0] * (len(levels) - 1)) * 3 // 4
            return cls(shards, waves, levels, coarse, min(cooling, COOLING_SWEEPS[1]))

        affordable = CHEAP_CELLS / (pairs * padded(job.topics))
        cooling = int(np.clip(affordable, *COOLING_SWEEPS))
        attempts = int(np.clip(affordable / COOLING_SWEEPS[1], 1, MOST_ATTEMPTS))
        spare = min(pairs / SAMPLE_PAIRS, tokens / job.topics / SAMPLE_TOKENS_PER_TOPIC)
        doublings = int(math.log2(max(spare, 1))) if len(levels) == 1 else 0
        ramp = [0.5**doublings] * (cooling + SWEEPS_PER_DOUBLING) if doublings else []
        for left in range(doublings - 1, 0, -1):
            ramp += [0.5**left] * SWEEPS_PER_DOUBLING
        least = [each * (len(levels) - 1) + SETTLING_SWEEPS for each in COARSE_SWEEPS]
        waves = [Wave(first, least[0] + max(len(ramp), cooling), MOST_SWEEPS, TOLERANCE, (*ramp,))]
        waves += [Wave(passages, least[1], MOST_SWEEPS, TOLERANCE) for passages in later]
        return cls(shards, waves, levels, COARSE_SWEEPS, cooling, attempts)

    def stage(self, wave: int, sweep: int) -> tuple[int, float]:
        """The level of topics, and how far the priors have cooled there, from 0 to 1."""
        each, last = self.coarse_sweeps[wave > 0], len(self.levels) - 1
        level = min(sweep // each, last) if each else last
        span = self.cooling if level == last else each * 3 // 4
        return level, min(1.0, (sweep - level * each) / span) if span and not wave else 1.0

    def summary(self) -> dict[str, Any]:
        return {"shards": self.shards, "waves": len(self.waves), "attempts": self.attempts}


def waves_needed(job: Job) -> int:
    """In how many parts the passages must be swept to keep within the job's memory."""
    levels, width = levels_of(job.topics), padded(job.topics)
    per_pair = padded(levels[0]) + SHARD_BYTES_PER_PAIR + BLOCK_BYTES_PER_PAIR * (len(levels) > 1)
    state = job.pairs * per_pair + len(job.passages) * width * 8
    table = job.counts.width * width * 4
    require(job.memory, max(TABLE_COPIES * table, table + min(state, SMALLEST_WAVE_BYTES)))
    room = min(job.memory - 2 * table, LARGEST_WAVE_BYTES)
    return min(math.ceil(state / room), len(job.passages))


def shard_count(pairs: float, passages: int, topics: int) -> int:
    """As many shards, and so parts, as leave each task and each visit enough to do."""
    width = padded(topics)
    by_task = math.sqrt(pairs * width / CELLS_PER_TASK)
    by_visit = max(pairs / passages / max(PAIRS_PER_VISIT, width / 64), 2)
    most = min(by_task, by_visit, passages / 16, MOST_SHARDS)
    return 1 << int(math.log2(max(most, 1)))
