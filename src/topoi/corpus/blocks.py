"""Running a pure function over blocks."""

import ctypes
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

import polars as pl

from topoi.arrays import Array, release
from topoi.machine import usable_cores
from topoi.texts import Texts

# Called as `mapper(function, blocks)`, it gives the results in the order of the blocks. It should
# draw on `blocks` only a little ahead of its results, so that memory stays bounded.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

BLOCK_BYTES = 1 << 20  # small enough for the arrays of a block to stay in the cache
BLOCK_TOKENS = 1 << 18
_MOST_THREADS = 8


def on_threads(threads: int | None = None) -> Mapper:
    """A mapper that uses a pool of threads; by default, one for each core, up to eight."""
    workers = threads or min(usable_cores(), _MOST_THREADS)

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
                pending.append(pool.submit(function, block))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    return mapper


def read_block(texts: Texts, rows: Array | slice) -> pl.Series:
    """Some texts as a column, leaving none of a mapped file in memory."""
    block = texts.take(rows)
    release(texts.data)
    return block


def return_freed_memory() -> None:
    """glibc keeps what threads have freed, hundreds of megabytes here, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def evenly(count: int, most: int) -> list[int]:
    """At most `most` of the numbers below `count`, evenly spread."""
    taken = min(count, most)
    return [(2 * place + 1) * count // (2 * taken) for place in range(taken)]
