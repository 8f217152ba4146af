"""Runners map work over shards, and know no statistics.

Work is a plain module-level function whose first argument is a shard. It may change that shard's
state, and results always come back in the order of the shards.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np

from topoi.arrays import Array, release
from topoi.counts import Counts
from topoi.inference.shards import STRETCH_PAIRS, Layout, Shard, gathered
from topoi.machine import return_freed_memory, usable_cores
from topoi.threads import checked_threads

Work = Callable[..., Any]
LARGE_PAIRS = 4_000_000


class ShardsLost(Exception):
    """A worker died, and its shards' state with it. The loop goes back to its last checkpoint."""


class Runner(ABC):
    """Holds one set of shards at a time."""

    @abstractmethod
    def load(self, counts: Counts, passages: Array, layout: Layout) -> None:
        """Replace the shards: shard `s` takes `passages[s::layout.shards]`."""

    @abstractmethod
    def one(self, shard: int, work: Work, *arguments: Any) -> Any:
        """`work(shard, *arguments)` for one shard."""

    @abstractmethod
    def each(self, work: Work, *arguments: Any) -> list[Any]:
        """`work(shard, *arguments)` for every shard. It must not change its arguments."""

    @abstractmethod
    def rotate(self, work: Work, table: Array, *arguments: Any, lend: bool = False) -> Array:
        """Take every shard through every part of `table`, and sum the arrays that `work` returns.

        In turn t, shard s calls `work(shard, t, part, rows, *arguments)`, where part = s XOR t,
        and may change `rows`, that part of the table. No two shards hold a part at once, so the
        table needs no locks and no copies (Yan, Xu and Qi 2009).

        With `lend`, the table may stay with the workers for further rotations, and the caller must
        leave it alone until `reclaim`.
        """

    def reclaim(self) -> None:  # noqa: B027
        """Bring a table that was lent up to date."""

    @abstractmethod
    def local(self) -> "Threads":
        """A runner in this process, for work that is not worth sending."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def group_count(shards: int, threads: int) -> int:
    """Groups of shards that run side by side: a power of two, and enough to fill the threads."""
    return min(shards, 1 << (threads - 1).bit_length())


def take_turns(
    shards: Sequence[Shard], stage: int, rows: Array, work: Work, arguments: tuple[Any, ...]
) -> list[Array]:
    """One group's turns in one stage of a rotation; gives each shard's results, turn by turn.

    Under XOR, group g of consecutive shards keeps to group g XOR stage of the parts for a whole
    stage. So groups meet only between stages, and how shards are grouped changes nothing.
    """
    size = len(shards)
    parts = rows.reshape(size, -1, *rows.shape[1:])
    results: list[list[Array]] = [[] for _ in shards]
    for turn in range(stage * size, (stage + 1) * size):
        for shard, found in zip(shards, results, strict=True):
            part = shard.number ^ turn
            found.append(work(shard, turn, part, parts[part % size], *arguments))
    return [np.array(found) for found in results]


def sum_of_turns(stages: Sequence[Sequence[list[Array]]]) -> Array:
    """Add the results of `take_turns`, by stage and group, in an order that ignores grouping."""
    by_stage = [np.array([shard for group in groups for shard in group]) for groups in stages]
    return np.concatenate(by_stage, axis=1).sum(axis=(0, 1))


class Threads(Runner):
    """Runs on this machine's cores. Kernels release the GIL."""

    def __init__(self, threads: int | None = None) -> None:
        self.count = checked_threads(threads) or usable_cores()
        self._pool = ThreadPoolExecutor(self.count, thread_name_prefix="topoi")
        self._shards: list[Shard] = []

    def map(self, work: Work, items: Iterable[Any]) -> list[Any]:
        tasks = list(items)
        alone = min(self.count, len(tasks)) == 1
        return list((map if alone else self._pool.map)(work, tasks))

    def load(self, counts: Counts, passages: Array, layout: Layout) -> None:
        def build(number: int) -> Shard:
            return Shard.build(number, counts, passages[number :: layout.shards], layout)

        self.drop()  # the old ones go before the new ones take memory
        if len(counts.words) > LARGE_PAIRS:
            return_freed_memory()
        if len(counts.words) > 2 * STRETCH_PAIRS:
            counts, passages = gathered(counts, passages), np.arange(len(passages))
        self._shards = self.map(build, range(layout.shards))
        release(counts.words, counts.values)

    def one(self, shard: int, work: Work, *arguments: Any) -> Any:
        return work(self._shards[shard], *arguments)

    def each(self, work: Work, *arguments: Any) -> list[Any]:
        return self.map(lambda shard: work(shard, *arguments), self._shards)

    def rotate(self, work: Work, table: Array, *arguments: Any, lend: bool = False) -> Array:
        groups = group_count(len(self._shards), self.count)
        size, rows = len(self._shards) // groups, np.split(table, groups)

        def run_stage(stage: int) -> list[list[Array]]:
            def run_group(group: int) -> list[Array]:
                shards = self._shards[group * size : (group + 1) * size]
                return take_turns(shards, stage, rows[group ^ stage], work, arguments)

            return self.map(run_group, range(groups))

        return sum_of_turns([run_stage(stage) for stage in range(groups)])

    def local(self) -> Self:
        return self

    def drop(self) -> None:
        self._shards = []

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self.drop()
