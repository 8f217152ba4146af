"""What Gibbs, PLSA and the mixture share: every passage is in memory, in one wave."""

from dataclasses import dataclass

import numpy as np

from topoi.arrays import Array
from topoi.inference.kernels import padded
from topoi.inference.memory import require
from topoi.inference.method import Job
from topoi.inference.schedule import shard_count
from topoi.inference.shards import SHARD_BYTES_PER_PAIR, Layout

ESTIMATE_BYTES = 24  # for each cell of the table: float64 topics, put in order, and a rival's
MIXTURE_BYTES = 8  # for each passage and topic: the mixtures, and the model's copy
QUICK_CELLS = 3e9  # pairs x width x sweeps: a second or two


def resident_layout(job: Job, *, tables: int, passage_rows: int, token_bytes: int = 0) -> Layout:
    """The layout of a method that rotates. Refuses a job whose state will not fit in its memory.

    The method holds `tables` float32 word-topic tables, `passage_rows` float32 rows of topics for
    each passage, and `token_bytes` for each token.
    """
    width, passages = padded(job.topics), len(job.passages)
    shards = shard_count(job.pairs, passages, job.topics)
    needed = (
        job.pairs * SHARD_BYTES_PER_PAIR
        + job.tokens * token_bytes
        + passages * (width * (4 * passage_rows + MIXTURE_BYTES) + 8 * shards)
        + job.counts.width * width * (4 * tables + ESTIMATE_BYTES)
    )
    require(job, needed, "use --method cvb0, which works in parts")
    return Layout.deal(job.word_totals, shards, shards)


def affordable_starts(job: Job, sweeps: int, most: int) -> int:
    """How many runs of about `sweeps` sweeps to try: several, while that takes only a moment."""
    return max(1, min(most, int(QUICK_CELLS / (job.pairs * padded(job.topics) * sweeps))))


def sweep_key(job: Job, sweep: int) -> int:
    """Where a sweep's random numbers begin. No state is kept, so a resumed run draws the same."""
    return int(np.random.default_rng([job.seed, job.attempt, sweep, 1]).integers(1 << 62))


@dataclass(frozen=True, eq=False)
class Seeds:
    """The cells of `Job.start` that are not zero, for a table that is counted anew each sweep."""

    rows: Array
    topics: Array
    counts: Array
    totals: Array  # for each topic

    @classmethod
    def of(cls, job: Job, layout: Layout) -> "Seeds":
        start = np.zeros((0, job.topics)) if job.start is None else job.start
        words, topics = np.nonzero(start)
        return cls(layout.rows[words], topics, start[words, topics], start.sum(axis=0))

    def add_to(self, word_topic: Array) -> None:
        word_topic[self.rows, self.topics] += self.counts
