"""How CVB0 spends its sweeps: on which passages, for how long, and in how much memory."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from topoi.inference.kernels import padded
from topoi.inference.method import Job, Wave
from topoi.inference.shards import SHARD_BYTES_PER_PAIR

# Work is counted in cells: pairs times the width of a row.
CELLS_PER_TASK = 2_000_000  # less, and starting a task costs as much as running it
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

LARGEST_WAVE_BYTES = 2 << 30  # larger waves gain nothing, and would be slow to interrupt


@dataclass(frozen=True)
class Schedule:
    shards: int
    waves: list[Wave]
    cooling: int  # sweeps until the priors reach their final values
    attempts: int
    unscored: int  # a mask: the trace skips passages whose number has any of its bits
    continues: bool = False  # whether the table already holds topics

    @classmethod
    def plan(cls, job: Job, sweeps: int | None) -> "Schedule":
        width = padded(job.topics)
        state = job.pairs * (width + SHARD_BYTES_PER_PAIR) + len(job.passages) * width * 8
        count = min(math.ceil(state / min(job.memory, LARGEST_WAVE_BYTES)), len(job.passages))
        first, *later = np.array_split(job.random().permutation(job.passages), count)
        pairs, tokens = job.pairs / count, job.tokens / count
        shards = shard_count(pairs, len(first), width)
        unscored = 15 if len(first) >= 8192 else 3 if len(first) >= 1024 else 0
        if sweeps is not None:
            waves = [Wave(passages, sweeps, sweeps) for passages in (first, *later)]
            return cls(shards, waves, min(sweeps * 2 // 3, COOLING_SWEEPS[1]), 1, unscored)

        affordable = CHEAP_CELLS / (pairs * width)
        cooling = int(np.clip(affordable, *COOLING_SWEEPS))
        attempts = int(np.clip(affordable / COOLING_SWEEPS[1], 1, MOST_ATTEMPTS))
        spare = min(pairs / SAMPLE_PAIRS, tokens / job.topics / SAMPLE_TOKENS_PER_TOPIC)
        doublings = int(math.log2(max(spare, 1)))
        ramp = [0.5**doublings] * (cooling + SETTLING_SWEEPS) if doublings else []
        for left in range(doublings - 1, 0, -1):
            ramp += [0.5**left] * SWEEPS_PER_DOUBLING
        least = max(len(ramp), cooling) + SETTLING_SWEEPS
        waves = [Wave(first, least, MOST_SWEEPS, TOLERANCE, tuple(ramp))]
        waves += [Wave(passages, SETTLING_SWEEPS, MOST_SWEEPS, TOLERANCE) for passages in later]
        return cls(shards, waves, cooling, attempts, unscored)

    def cooled(self, sweep: int) -> float:
        return min(1.0, sweep / self.cooling) if self.cooling else 1.0

    def summary(self) -> dict[str, Any]:
        return {"shards": self.shards, "waves": len(self.waves), "attempts": self.attempts}


def shard_count(pairs: float, passages: int, width: int) -> int:
    """As many shards, and so parts, as leave each task and each visit enough to do."""
    by_task = math.sqrt(pairs * width / CELLS_PER_TASK)
    by_visit = max(pairs / passages / PAIRS_PER_VISIT, 2)
    most = min(by_task, by_visit, passages / 16, MOST_SHARDS)
    return 1 << int(math.log2(max(most, 1)))
