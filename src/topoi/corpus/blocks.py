"""Cutting a collection's texts into blocks of work."""

from itertools import pairwise
from math import ceil

import numpy as np
import polars as pl

from topoi.arrays import Array, release, spans
from topoi.texts import Texts

BLOCK_BYTES = 1 << 20
_LARGEST_BLOCK = 3  # times that; work on the distinct words grows more slowly than a block does
BLOCK_TOKENS = 1 << 18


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
    blocks = [rows for _, rows in filled]
    # A block grows to hold a whole document, so a few vast ones would swell the sample.
    held = np.cumsum([np.ptp(texts.offsets[[blocks[n].start, blocks[n].stop]]) for n in sample])
    return blocks, sample[: max(1, int(np.searchsorted(held, 2 * sample_bytes)))]


def read_block(texts: Texts, rows: Array | slice) -> pl.Series:
    """Some texts as a column, leaving none of a mapped file in memory."""
    block = texts.take(rows)
    release(texts.data)
    return block


def evenly(count: int, most: int) -> list[int]:
    """At most `most` of the numbers below `count`, evenly spread."""
    taken = min(count, most)
    return [(2 * place + 1) * count // (2 * taken) for place in range(taken)]
