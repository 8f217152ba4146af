"""Sets and numberings of 64-bit keys, which stand in for strings wherever there are millions."""

import numpy as np

from topoi.arrays import Array

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def mixed(keys: Array) -> Array:
    """A one-to-one scrambling of uint64 keys."""
    keys = keys * MULTIPLIER
    keys ^= keys >> np.uint64(29)
    keys *= MULTIPLIER
    return keys


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Number the distinct keys in order: each key's number, and where each number first occurs.

    This is a hash table filled a round at a time, several times as fast as sorting.
    """
    positions = np.arange(len(keys))
    bits = max(4, len(keys).bit_length() - 1)
    table = np.empty(1 << bits, np.intp)
    slots = _slots(keys, bits)
    table[slots[::-1]] = positions[::-1]  # the last write wins
    leaders = table.take(slots)
    pending = np.flatnonzero(keys.take(leaders) != keys)
    rest = keys[pending]
    while len(pending):
        rest = mixed(rest)
        slots = _slots(rest, bits)
        table[slots[::-1]] = pending[::-1]
        leaders[pending] = table.take(slots)
        clashed = keys[leaders[pending]] != keys[pending]
        pending, rest = pending[clashed], rest[clashed]
    examples = np.flatnonzero(leaders == positions)
    positions[examples] = np.arange(len(examples))
    return positions.take(leaders), examples


class KeyIndex:
    """Finds which of many keys are among a few."""

    def __init__(self, keys: Array) -> None:
        self._order = np.argsort(keys, kind="stable")
        self._sorted = keys[self._order]
        self._bits = min(24, len(keys).bit_length() + 6)
        self._filter = np.zeros(1 << self._bits, bool)
        self._filter[_slots(keys, self._bits)] = True

    def __len__(self) -> int:
        return len(self._sorted)

    def find(self, keys: Array) -> tuple[Array, Array]:
        """The positions in `keys` that hold a member, and the number of each such member."""
        likely = np.flatnonzero(self._filter.take(_slots(keys, self._bits)))
        places = np.searchsorted(self._sorted, keys[likely]).clip(max=len(self) - 1)
        found = self._sorted[places] == keys[likely]
        return likely[found], self._order[places[found]]


def tally(keys: Array, least: int = 1) -> tuple[Array, Array]:
    """The keys that occur at least `least` times, ascending, and how often each does."""
    ordered = _shortened(np.sort(keys), least)
    starts = np.flatnonzero(run_starts(ordered))
    return ordered[starts], np.diff(starts, append=len(ordered)) + (least - 1)


def frequent(groups: list[Array], least: int) -> Array:
    """The keys that occur at least `least` times in all the groups, ascending."""
    ordered = np.concatenate(groups)
    ordered.sort()
    ordered = _shortened(ordered, least)
    return ordered[run_starts(ordered)]


def _shortened(ordered: Array, least: int) -> Array:
    """Sorted keys, with each run shorter by `least - 1`."""
    if least == 1:
        return ordered
    return ordered[least - 1 :][ordered[least - 1 :] == ordered[: 1 - least]]


def run_starts(values: Array) -> Array:
    """Whether each value differs from the one before."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def _slots(keys: Array, bits: int) -> Array:
    slots = keys * MULTIPLIER
    slots >>= np.uint64(64 - bits)
    return slots.view(np.int64)
