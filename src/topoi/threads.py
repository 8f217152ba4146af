"""Running a pure function over blocks, on threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain, islice
from threading import Event
from typing import Any

from topoi.errors import whole_number
from topoi.machine import usable_cores

# Called as `mapper(function, blocks)`, it gives the results in the order of the blocks. It should
# draw on `blocks` only a little ahead of its results, so that memory stays bounded.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

_MOST_THREADS = 8


def checked_threads(threads: Any) -> int | None:
    return None if threads is None else whole_number("threads", threads, 1)


def on_threads(threads: int | None = None, abandoned: Event | None = None) -> Mapper:
    """A mapper that uses a pool of threads; by default, one for each core, up to eight.

    `abandoned` is set once no more results are wanted, for long work that should then give up.
    """
    workers = checked_threads(threads) or min(usable_cores(), _MOST_THREADS)

    def mapper(function: Callable[[Any], Any], blocks: Iterable[Any]) -> Iterator[Any]:
        rest = iter(blocks)
        first = list(islice(rest, 2))
        if workers == 1 or len(first) < 2:
            yield from map(function, chain(first, rest))
            return
        pool = ThreadPoolExecutor(workers)
        pending: deque[Future[Any]] = deque()
        try:
            for block in chain(first, rest):
                pending.append(pool.submit(copy_context().run, function, block))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            if abandoned:
                abandoned.set()
            pool.shutdown(cancel_futures=True)

    return mapper
