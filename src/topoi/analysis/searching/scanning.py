"""Finding a string in the verbatim text, for what the vocabulary does not hold.

The text is searched as bytes, since making a string of each document would cost far more.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from topoi.arrays import Array, release
from topoi.texts import Texts
from topoi.threads import on_threads

_CACHED_BYTES = 1 << 19
_SAMPLE_BYTES = 1 << 17
_TASK_BYTES = 1 << 22
_RELEASE_BYTES = 1 << 28
_LONGEST_GAP = 8
_LONGEST_ENDING = 8  # which fills one integer
_GAP, _UNSURE = 0, 255
_FOLDED = np.full(256, _UNSURE, np.uint8)
_FOLDED[:128] = [ord(c.lower()) if c.isalnum() else _GAP for c in map(chr, range(128))]
_FOLDED[ord("_")] = _UNSURE  # it may part a phrase's words, but does not end a word
_FOLDED[ord("&")] = _UNSURE  # it may open the entity of a letter

Accepts = Callable[[list[str]], Array]


def count_written(
    texts: Texts, parts: Sequence[str], accepts: Accepts | None = None
) -> tuple[Array, Array]:
    """How often each text holds the words `parts` in any case, in order and with only spaces and
    punctuation between them; and the rows that bytes alone cannot settle, whose counts are void.

    With `accepts`, the last word may run on, and it says which of a list of such words count.
    """
    data, sample = texts.data, texts.data[:_SAMPLE_BYTES].tobytes().lower()
    rarity = [(-sample.count(part.lower().encode()), len(part)) for part in parts]
    rarest = rarity.index(max(rarity))
    wanted, masks = _caseless(parts[rarest])
    counts, unsettled = np.zeros(len(texts)), np.zeros(len(texts), bool)
    if not len(wanted):
        return counts, np.arange(len(texts))
    starts = len(data) - len(wanted) + 1
    rough, lower = _sieve(data, wanted, masks), [part.lower() for part in parts]
    # A phrase that holds its first word twice could overlap itself.
    plain = all(part.isascii() and part.isalnum() for part in parts) and lower[0] not in lower[1:]

    def search(first: int) -> tuple[Array, Array]:
        stop = min(first + _TASK_BYTES, starts)
        blocks = range(first, stop, _CACHED_BYTES)
        places = np.concatenate([rough(at, min(at + _CACHED_BYTES, stop)) for at in blocks])
        for at in range(len(wanted)):
            places = places[data.take(places + at) | masks[at] == wanted[at]]
        if first and first % _RELEASE_BYTES == 0:
            release(data)
        rows = np.searchsorted(texts.offsets, places, "right") - 1
        return _settled(texts, rows, places, lower, rarest, accepts) if plain else (rows[:0], rows)

    for sure, unsure in on_threads()(search, range(0, starts, _TASK_BYTES)):
        np.add.at(counts, sure, 1.0)
        unsettled[unsure] = True
    return counts, np.flatnonzero(unsettled)


def _settled(
    texts: Texts, rows: Array, places: Array, parts: list[str], own: int, accepts: Accepts | None
) -> tuple[Array, Array]:
    """The row of each match, and the rows in doubt, given the `places` of `parts[own]`."""
    last = places + len(parts[own]) - 1
    before, after = _Reader(texts, rows, places, -1), _Reader(texts, rows, last, 1)
    live = np.flatnonzero(last < texts.offsets[rows + 1])
    live = before.at_gap(before.through(live, [part[::-1] for part in reversed(parts[:own])]))
    live = after.through(live, parts[own + 1 :])
    if accepts is None:
        live = after.at_gap(live)
    else:
        endings, kinds = after.endings(live)
        live = live[accepts([parts[-1] + ending for ending in endings])[kinds]]
    return rows[live], rows[before.unsure | after.unsure]


class _Reader:
    """Reads on in one direction from many places at once. `live` lists those that still match."""

    def __init__(self, texts: Texts, rows: Array, places: Array, step: int) -> None:
        self._data, self._places, self._step = texts.data, places.copy(), step
        self._limits = texts.offsets[rows + 1] if step > 0 else texts.offsets[rows] - 1
        self.unsure = np.zeros(len(places), bool)

    def at_gap(self, live: Array) -> Array:
        return live[self._next(live) == _GAP]

    def through(self, live: Array, parts: Sequence[str]) -> Array:
        """Those that go on with a gap and a word, for each of `parts`."""
        for part in parts:
            live = within = self.at_gap(live)
            for _ in range(_LONGEST_GAP):
                self._places[within] += self._step
                within = self.at_gap(within)
            self.unsure[within] = True
            for letter in part.encode():
                live = live[self._next(live) == letter]
                self._places[live] += self._step
        return live

    def endings(self, live: Array) -> tuple[list[str], Array]:
        """The different ways in which the words go on, and which is each one's."""
        letters, within = np.zeros((len(live), _LONGEST_ENDING), np.uint8), np.arange(len(live))
        for column in letters.T:
            met = self._next(live[within])
            goes_on = (met != _GAP) & (met != _UNSURE)
            within = within[goes_on]
            column[within] = met[goes_on]
            self._places[live[within]] += self._step
        self.unsure[live[within]] = True
        distinct, kinds = np.unique(letters.view(np.uint64).ravel(), return_inverse=True)
        return [each.decode() for each in distinct.view(f"S{_LONGEST_ENDING}")], kinds

    def _next(self, live: Array) -> Array:
        places = self._places[live] + self._step
        met = _FOLDED.take(self._data.take(places, mode="clip"))
        met[(self._limits[live] - places) * self._step <= 0] = _GAP
        self.unsure[live[met == _UNSURE]] = True
        return met


def _sieve(data: Array, wanted: Array, masks: Array) -> Callable[[int, int], Array]:
    """A quick test of the places from a start to a stop, which every match passes.

    Of any three bytes, the first two or the last two lie on an even address. So the text is read
    two bytes at a time, and compared with both halves of the needle's rarest three.
    """

    def ends(start: int, stop: int) -> Array:
        hits = data[start:stop] | masks[0] == wanted[0]
        hits &= data[len(wanted) - 1 :][start:stop] | masks[-1] == wanted[-1]
        return np.flatnonzero(hits) + start

    if len(wanted) < 3 or len(data) < len(wanted):
        return ends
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
