"""The Dask runner. Shards and their state stay on the workers; only the table's parts travel.

It uses plain tasks, each pinned to the worker that holds its shards. A task changes those shards
in place, so Dask must never move, spill or recompute them: when a worker is lost, the runner says
so, and the loop goes back to its last checkpoint.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, NoReturn

import numpy as np

from topoi.arrays import Array
from topoi.counts import Counts
from topoi.errors import TopoiError, import_extra
from topoi.inference.runners import (
    Runner,
    ShardsLost,
    Threads,
    Work,
    group_count,
    sum_of_turns,
    take_turns,
)
from topoi.inference.shards import Layout, Shard, gathered
from topoi.notes import log

SECONDS_TO_CONNECT = 5
SECONDS_FOR_WORKERS = 60
SECONDS_BETWEEN_CHECKS = 1


@contextmanager
def connected(cluster: Any) -> Iterator[Any]:
    """A Dask Client: the one given, or one for a scheduler's address, closed afterwards."""
    distributed = import_extra("distributed", "cluster", "Running on a cluster")
    if isinstance(cluster, distributed.Client):
        yield cluster
        return
    if not cluster:  # Dask would start a cluster of its own
        raise TopoiError("Name the Dask scheduler's address, such as tcp://127.0.0.1:8786.")
    try:
        distributed.comm.get_address_host_port(
            cluster
        )  # a Client that fails on this is slow to die
        client = distributed.Client(cluster, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise TopoiError(
            f"Cannot reach a Dask scheduler at {cluster}. Check the address, which looks like "
            "tcp://HOST:8786, and that 'dask scheduler' is running there."
        ) from error
    with client:
        yield client


def on_cluster(client: Any) -> Callable[[Work, Iterable[Any]], Iterator[Any]]:
    """A mapper for preparing. Its tasks are pure, so Dask itself reruns those of a lost worker."""

    def mapper(work: Work, blocks: Iterable[Any]) -> Iterator[Any]:
        ahead, pending = 2 * len(_threads_of(client)), deque[Any]()
        for block in blocks:
            pending.append(client.submit(_Call(work, block), pure=False))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    return mapper


class _Call:
    """A function and its arguments, hidden from Dask, which would search them for futures."""

    def __init__(self, work: Work, *arguments: Any) -> None:
        self.work, self.arguments = work, arguments

    def __call__(self, *first: Any) -> Any:
        return self.work(*first, *self.arguments)


class _Group:
    """Consecutive shards on one worker."""

    def __init__(self) -> None:
        self.shards: list[Shard] = []
        self.tasks = 0

    def for_task(self, number: int) -> list[Shard]:
        """A group that Dask has rebuilt has missed tasks, and a rerun task comes out of turn."""
        if number != self.tasks:
            raise ShardsLost("A worker lost its state.")
        self.tasks += 1
        return self.shards

    def __reduce__(self) -> NoReturn:
        raise TypeError("topoi's shards stay in their worker's memory")


class Cluster(Runner):
    """Runs on the workers of a Dask Client."""

    def __init__(self, client: Any, threads: int | None = None) -> None:
        self._client, self._local = client, Threads(threads)
        self._distributed = import_extra("distributed", "cluster", "Running on a cluster")
        self._groups: list[Any] = []
        self._workers: list[str] = []
        self._tasks: list[int] = []
        self._size = 0
        self._lent: Array | None = None
        # Each has a part of the lent table, and the results of the stages that it has been through.
        self._carriers: list[Any] = []

    def load(self, counts: Counts, passages: Array, layout: Layout) -> None:
        self._local.drop()
        self.drop()
        threads = _threads_of(self._client)
        groups = group_count(layout.shards, len(threads))
        self._workers = [threads[group % len(threads)] for group in range(groups)]
        self._tasks, self._size = [0] * groups, layout.shards // groups
        self._groups = [self._submit(group, _Group) for group in range(groups)]
        building: list[Any] = []
        for shard in np.arange(layout.shards).reshape(groups, -1).T.ravel().tolist():
            own = gathered(counts, passages[shard :: layout.shards])
            group = shard // self._size
            building.append(self._task(group, _build, self._send(group, (shard, own, layout))))
        self._gather(building)

    def one(self, shard: int, work: Work, *arguments: Any) -> Any:
        group, place = divmod(shard, self._size)
        return self._gather([self._call(group, [place], work, arguments)])[0][0]

    def each(self, work: Work, *arguments: Any) -> list[Any]:
        places, groups = list(range(self._size)), range(len(self._groups))
        tasks = [self._call(group, places, work, arguments) for group in groups]
        return [result for results in self._gather(tasks) for result in results]

    def rotate(self, work: Work, table: Array, *arguments: Any, lend: bool = False) -> Array:
        groups, call = range(len(self._groups)), _Call(work, *arguments)
        if self._lent is not table:
            self.reclaim()
            parts = np.split(table, len(groups))
            self._lent, self._carriers = table, [self._send(g, (parts[g], [])) for g in groups]
        tasks: list[Any] = []
        for stage in groups:
            tasks = [
                self._task(g, _turns, stage, self._carriers[g ^ stage], call, *tasks[g : g + 1])
                for g in groups
            ]
            self._carriers = [tasks[part ^ stage] for part in groups]
        by_group = self._gather([self._submit(g, itemgetter(1), tasks[g]) for g in groups])
        if not lend:
            self.reclaim()
        by_part = [by_group[part ^ groups[-1]] for part in groups]
        return sum_of_turns([[by_part[g ^ stage][stage] for g in groups] for stage in groups])

    def reclaim(self) -> None:
        if self._lent is not None:
            np.concatenate([rows for rows, _ in self._gather(self._carriers)], out=self._lent)
        self._lent, self._carriers = None, []

    def local(self) -> Threads:
        return self._local

    def drop(self) -> None:
        self._groups, self._lent, self._carriers = [], None, []

    def close(self) -> None:
        self.drop()
        self._local.close()

    def _call(self, group: int, places: list[int], work: Work, arguments: tuple[Any, ...]) -> Any:
        call = _Call(work, *arguments)
        # A task goes through the scheduler, which is quicker for all but arrays.
        small = all(isinstance(argument, int | float) for argument in arguments)
        return self._task(group, _call, places, call if small else self._send(group, call))

    def _submit(self, group: int, work: Work, *arguments: Any) -> Any:
        with self._watching():
            return self._client.submit(work, *arguments, workers=[self._workers[group]], pure=False)

    def _task(self, group: int, work: Work, *arguments: Any) -> Any:
        self._tasks[group] += 1
        return self._submit(group, work, self._groups[group], self._tasks[group] - 1, *arguments)

    def _send(self, group: int, value: Any) -> Any:
        with self._watching():
            [sent] = self._client.scatter(
                [value], workers=[self._workers[group]], direct=True, hash=False, timeout=1
            )
        return sent

    def _gather(self, tasks: list[Any]) -> list[Any]:
        """A task pinned to a dead worker would wait for ever, so look at the workers meanwhile."""
        with self._watching():
            while True:
                try:
                    for task in tasks:
                        task.exception(timeout=SECONDS_BETWEEN_CHECKS)
                    break
                except TimeoutError:
                    if not self._client.nthreads().keys() >= set(self._workers):
                        raise ShardsLost("Part of the cluster has gone.") from None
            return self._client.gather(tasks, direct=True)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except (OSError, CancelledError, self._distributed.KilledWorker) as error:
            time.sleep(SECONDS_BETWEEN_CHECKS)  # for the scheduler to notice too
            raise ShardsLost("Part of the cluster has gone.") from error


def _threads_of(client: Any) -> list[str]:
    """Each worker's address, once for each of its threads, first threads first."""
    try:
        if not client.nthreads():
            log.warning(f"The cluster has no workers. Waiting {SECONDS_FOR_WORKERS} s for some.")
            client.wait_for_workers(1, timeout=SECONDS_FOR_WORKERS)
        threads = client.nthreads()
    except (OSError, RuntimeError, AttributeError, CancelledError) as error:
        if client.status == "running" and isinstance(error, TimeoutError):
            raise TopoiError("No worker came. Start some with: dask worker ADDRESS") from error
        raise TopoiError("The Dask scheduler has gone. Start it again.") from error
    turns = range(max(threads.values()))
    return [worker for turn in turns for worker in sorted(threads) if turn < threads[worker]]


def _build(group: _Group, task: int, sent: tuple[int, Counts, Layout]) -> None:
    number, counts, layout = sent
    group.for_task(task).append(Shard.build(number, counts, np.arange(len(counts)), layout))


def _call(group: _Group, task: int, places: list[int], call: _Call) -> list[Any]:
    shards = group.for_task(task)
    return [call(shards[place]) for place in places]


def _turns(
    group: _Group,
    task: int,
    stage: int,
    carrier: tuple[Array, list[Any]],
    call: _Call,
    *_after: Any,
) -> tuple[Array, list[Any]]:
    rows = carrier[0]
    if not (rows.flags.writeable and rows.flags.aligned):  # as it may be, off the wire
        rows = rows.copy()
    found = take_turns(group.for_task(task), stage, rows, call.work, call.arguments)
    return rows, [*carrier[1][:stage], found]
