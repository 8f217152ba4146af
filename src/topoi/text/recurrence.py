"""Learning which lines and passages are boilerplate.

Text is boilerplate when it recurs in documents that otherwise differ. Text that is nearly all of
its documents is an answer that many gave, or a duplicate, and is left alone.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt
from typing import Any

import numpy as np

from topoi.arrays import Array
from topoi.text.keys import KeyIndex, run_starts, tally
from topoi.text.recurring import (
    NOBODY,
    SHINGLE,
    Entries,
    Hits,
    Lines,
    coverage,
    line_hits,
    shingle_hits,
)

MOST_ENTRIES = 50_000
_PAGE_REPEATS = 10  # within the few documents that have it, as a page header does
_WIDESPREAD = 0.1  # of the documents; rarer text may be a real message, so one copy is kept


@dataclass(frozen=True, eq=False)
class _Evidence:
    lines: Hits
    shingles: Hits
    own: Array  # the number of tokens in each text that do not recur
    sizes: Array
    checksums: Array


def learn_boilerplate(
    blocks: Sequence[Lines], mapper: Callable[..., Iterable[Any]] = map
) -> tuple[Entries, Entries]:
    """The recurring lines and shingles of some blocks of texts, as a recipe holds them."""
    texts = sum(len(block.offsets) - 1 for block in blocks)
    few = max(3, min(20, ceil(sqrt(texts) / 2)), texts // 1000)
    many = max(few, min(20, ceil(texts / 3)))
    line_keys = tally(np.concatenate([block.line_keys for block in blocks]), few)[0]
    shingle_keys = tally(np.concatenate([block.shingle_keys for block in blocks]), few)[0]
    if not len(line_keys) and not len(shingle_keys):
        return (), ()
    evidence = list(mapper(partial(_gather, KeyIndex(line_keys), KeyIndex(shingle_keys)), blocks))

    own = np.concatenate([each.own for each in evidence])
    sizes = np.concatenate([each.sizes for each in evidence])
    checksums = np.concatenate([each.checksums for each in evidence])
    original = np.zeros(texts, bool)
    original[np.unique(checksums, return_index=True)[1]] = True
    differs = original & (own >= np.maximum(4, 0.05 * sizes))
    mostly_own = differs & (own >= 0.3 * sizes)
    first_rows = np.cumsum([0, *(len(each.own) for each in evidence)])

    def entries(groups: list[Hits], count: int, whole_lines: bool) -> Entries:
        entry = np.concatenate([hits.entry for hits in groups])
        row = np.concatenate([hits.row + first_rows[n] for n, hits in enumerate(groups)])
        size = np.concatenate([hits.size for hits in groups])
        start = np.concatenate([hits.first for hits in groups])
        pairs = np.sort(entry << 32 | row)
        repeats = np.bincount(entry, mostly_own[row], count)
        pairs = pairs[run_starts(pairs)]
        holders, rows = pairs >> 32, pairs & 0xFFFFFFFF
        spread = np.bincount(holders, differs[rows], count)
        example = np.full(count, len(entry))
        np.minimum.at(example, entry, np.arange(len(entry)))
        length = np.append(size, 0)[example]
        recurs = spread >= many
        recurs |= (np.bincount(holders, mostly_own[rows], count) >= few) & (length >= SHINGLE)
        if whole_lines:
            recurs |= (repeats >= max(few, _PAGE_REPEATS)) & (length >= 3)
        chosen = np.flatnonzero(recurs)
        chosen = chosen[np.argsort(-spread[chosen], kind="stable")[:MOST_ENTRIES]]
        chosen = chosen[np.argsort(example[chosen])]
        hit = example[chosen]
        message = (spread < _WIDESPREAD * texts) & (repeats < 2 * spread)
        keepers = np.where(message[chosen], checksums[row[hit]], NOBODY).tolist()
        cuts = np.searchsorted(row[hit], first_rows)
        spelled = []
        for number, block in enumerate(blocks):
            here = hit[cuts[number] : cuts[number + 1]]
            spelled += block.spelled(start[here], size[here]) if len(here) else []
        return tuple(zip(spelled, keepers, strict=True))

    return (
        entries([each.lines for each in evidence], len(line_keys), True),
        entries([each.shingles for each in evidence], len(shingle_keys), False),
    )


def _gather(line_index: KeyIndex, shingle_index: KeyIndex, block: Lines) -> _Evidence:
    lines, shingles = line_hits(block, line_index), shingle_hits(block, shingle_index)
    recurring = np.flatnonzero(coverage(block, lines, shingles))
    sizes = np.diff(block.offsets)
    own = sizes - np.diff(np.searchsorted(recurring, block.offsets))
    return _Evidence(lines, shingles, own, sizes, block.checksums(np.arange(len(sizes))))
