"""Finding a string in the verbatim text, for what the vocabulary does not hold.

The text is searched as bytes, since making a string of each document would cost far more.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, release, spans
from topoi.corpus.blocks import on_threads, read_block
from topoi.texts import BLOCK_BYTES, Texts

_CACHED_BYTES = 1 << 19
_SAMPLE_BYTES = 1 << 17
_TASK_BYTES = 1 << 24
_RELEASE_BYTES = 1 << 28
_ALPHANUMERIC = np.array([bytes([code]).isalnum() for code in range(256)])


def texts_with(texts: Texts, parts: Sequence[str]) -> Iterator[tuple[Array, pl.Series]]:
    """In blocks, the rows and texts that hold `parts` in any case, in order and with only spaces
    and punctuation between them; and perhaps a few others.
    """
    rows = _likely_rows(texts, parts)
    sizes = texts.offsets[rows + 1] - texts.offsets[rows]
    for block in spans(offsets_of(sizes), BLOCK_BYTES):
        large = len(texts.data) > _RELEASE_BYTES
        yield rows[block], read_block(texts, rows[block]) if large else texts.take(rows[block])


def _likely_rows(texts: Texts, parts: Sequence[str]) -> Array:
    data, sample = texts.data, texts.data[:_SAMPLE_BYTES].tobytes().lower()
    rarity = [(-sample.count(part.lower().encode()), len(part)) for part in parts]
    rarest = rarity.index(max(rarity))
    wanted, masks = _caseless(parts[rarest])
    if not len(wanted):
        return np.arange(len(texts))
    starts = len(data) - len(wanted) + 1
    rough = _sieve(data, wanted, masks)
    plain = all(part.isascii() and part.isalnum() for part in parts)

    def search(first: int) -> Array:
        stop = min(first + _TASK_BYTES, starts)
        blocks = range(first, stop, _CACHED_BYTES)
        places = np.concatenate([rough(at, min(at + _CACHED_BYTES, stop)) for at in blocks])
        for at in range(len(wanted)):
            places = places[data.take(places + at) | masks[at] == wanted[at]]
        if plain:
            backwards = [part[::-1] for part in reversed(parts[:rarest])]
            places = places[_may_follow(data, places, -1, backwards)]
            places = places[_may_follow(data, places + len(wanted) - 1, 1, parts[rarest + 1 :])]
        if first and first % _RELEASE_BYTES == 0:
            release(data)
        return np.searchsorted(texts.offsets, places, "right") - 1

    held = np.zeros(len(texts), bool)
    for rows in on_threads()(search, range(0, starts, _TASK_BYTES)):
        held[rows] = True
    return np.flatnonzero(held)


def _sieve(data: Array, wanted: Array, masks: Array) -> Callable[[int, int], Array]:
    """A quick test of the places from a start to a stop, which every match passes.

    Of any three bytes, the first two or the last two lie on an even address. So the text is read
    two bytes at a time, and compared with both halves of the needle's rarest three.
    """
    if len(wanted) < 3 or len(data) < len(wanted):
        return lambda start, stop: np.flatnonzero(data[start:stop] | masks[0] == wanted[0]) + start
    mask = np.bitwise_or.reduce(masks)
    folded, sample = wanted | mask, data[:_SAMPLE_BYTES] | mask
    pairs = [np.count_nonzero((sample[:-1] == a) & (sample[1:] == b)) for a, b in pairwise(folded)]
    at = int(np.argmin(np.add(pairs[:-1], pairs[1:])))
    even, odd = (folded[at + shift : at + shift + 2].copy().view(np.uint16)[0] for shift in (0, 1))

    def test(start: int, stop: int) -> Array:
        size = ((stop - start) // 2 + 1) * 2
        twos = data[start + at : start + at + size].view(np.uint16) | np.uint16(int(mask) * 0x101)
        hits = twos == even
        hits |= twos == odd
        found = np.flatnonzero(hits)
        near = twos[found]
        places = np.append(found[near == even] * 2, found[near == odd] * 2 - 1)
        return places[(places >= 0) & (places < stop - start)] + start

    return test


def _may_follow(data: Array, places: Array, step: int, parts: Sequence[str]) -> Array:
    """Whether ASCII `parts` may come next after `places`, reading in the direction `step`.

    A gap of more than two bytes, or any byte beyond ASCII, gets the benefit of the doubt.
    """
    possible, live = np.zeros(len(places), bool), np.arange(len(places))

    def ahead(distance: int) -> Array:
        return data.take(places + distance * step, mode="clip")

    for part in parts:
        apart = ~_ALPHANUMERIC[ahead(1)]
        live, places = live[apart], places[apart] + step
        places = places + step * ~_ALPHANUMERIC[ahead(1)]
        possible[live[~_ALPHANUMERIC[ahead(1)]]] = True
        for letter in part.lower().encode():
            met = ahead(1)
            possible[live[met > 127]] = True
            same = met | 0x20 == letter
            live, places = live[same], places[same] + step
    possible[live] = True
    return possible


def _caseless(needle: str) -> tuple[Array, Array]:
    """Bytes and masks such that `byte | mask` is the same in either case of the needle.

    They cover its longest stretch of characters that have one length in every spelling.
    """
    stretches: list[list[Array]] = [[]]
    for letter in needle:
        cases = [each.encode() for each in (letter, letter.upper(), letter.upper().lower())]
        if letter == "'" or len(set(map(len, cases))) > 1:
            stretches.append([])
            continue
        codes = np.array([list(case) for case in cases], np.uint8)
        union = np.bitwise_or.reduce(codes)
        stretches[-1].append(np.array([union, union ^ np.bitwise_and.reduce(codes)]))
    wanted, masks = np.hstack([np.empty((2, 0), np.uint8), *max(stretches, key=len)])
    return wanted, masks
