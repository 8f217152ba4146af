"""Running a pure function over blocks."""

import ctypes
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, pairwise
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import Array, release, spans
from topoi.errors import TopoiError
from topoi.machine import usable_cores
from topoi.texts import Texts

# Called as `mapper(function, blocks)`, it gives the results in the order of the blocks. It should
# draw on `blocks` only a little ahead of its results, so that memory stays bounded.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

BLOCK_BYTES = 1 << 20
_LARGEST_BLOCK = 3  # times that; work on the distinct words grows more slowly than a block does
BLOCK_TOKENS = 1 << 18
_MOST_THREADS = 8


def checked_threads(threads: Any) -> int | None:
    if threads is not None and not (isinstance(threads, Integral) and int(threads) > 0):
        raise TopoiError(f"threads must be a whole number, 1 or more, not {threads!r}.")
    return None if threads is None else int(threads)


def on_threads(threads: int | None = None) -> Mapper:
    """A mapper that uses a pool of threads; by default, one for each core, up to eight."""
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
                pending.append(pool.submit(function, block))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    return mapper


def text_blocks(texts: Texts, sample_bytes: int = 0) -> tuple[list[slice], list[int]]:
    """Slices that cover the texts, and which of them make up an even sample of about that size."""
    total, largest = int(texts.offsets[-1]), _LARGEST_BLOCK * BLOCK_BYTES
    sampled = min(total, sample_bytes)
    if sampled in (0, total):
        # An even number, so that two threads can share even a small collection.
        count = 2 * ceil(total / (2 * largest)) if total > BLOCK_BYTES // 8 else 1
        blocks = list(spans(texts.offsets, total // count + 1))
        return blocks, list(range(len(blocks) if sample_bytes else 0))
    stretches = min(ceil((total - sampled) / largest), ceil(sampled / BLOCK_BYTES))
    inside, between = (
        np.full(ceil(size / largest), size / ceil(size / largest))
        for size in (sampled / stretches, (total - sampled) / stretches)
    )
    sizes = np.tile(np.append(inside, between), stretches)
    edges = np.searchsorted(texts.offsets, np.cumsum(sizes)[:-1]).tolist()
    cuts = enumerate(pairwise([0, *edges, len(texts)]))
    filled = [(number, slice(*ends)) for number, ends in cuts if ends[0] < ends[1]]
    period = len(inside) + len(between)
    sample = [place for place, (number, _) in enumerate(filled) if number % period < len(inside)]
    return [rows for _, rows in filled], sample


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
