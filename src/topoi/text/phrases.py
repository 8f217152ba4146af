"""Pairs of words that occur together so often that they are one term."""

from math import sqrt

import numpy as np

from topoi.arrays import Array
from topoi.text.keys import KeyIndex, run_starts, tally
from topoi.text.tokens import Scan

# How a word is joined to the one before; a place in JOINERS.
JOINERS = ("", " ", "-", "")
APART, SPACE, HYPHEN, ABUTTING = range(4)
LEAST_NPMI = 0.55
MOST_PHRASES = 10_000
_FIRST, _SECOND = 1, 2

_JOIN_OF_BYTE = np.zeros(256, np.uint8)
_JOIN_OF_BYTE[[ord(" "), ord("\n"), ord("-")]] = SPACE, SPACE, HYPHEN


def joins_of(found: Scan, kept: Array) -> Array:
    """How each of the tokens `kept` is joined to the one kept before it."""
    end = found.end.take(kept[:-1])
    gaps = found.start.take(kept[1:]) - end
    after = found.data.take(end)
    joins = np.zeros(len(kept), np.uint8)
    joins[1:] = _JOIN_OF_BYTE.take(after) * (gaps == 1)
    joins[1:][gaps == 0] = ABUTTING
    returns = np.flatnonzero((after == ord("\r")) & (gaps == 2))
    joins[returns + 1] = SPACE * (found.data[end[returns] + 1] == ord("\n"))
    return joins


def pair_keys(first: Array, second: Array) -> Array:
    """One key for each pair of term numbers."""
    return (first.astype(np.int64) << 32 | second).view(np.uint64)


def learn_phrases(terms: Array, joins: Array, passages: Array, least_passages: int) -> Array:
    """Phrases x 2: the pairs of terms with high normalised pointwise mutual information
    (Bouma 2009), strongest first. `passages` gives the passage of each token.
    """
    joined = np.flatnonzero(joins[1:])
    keys = pair_keys(terms.take(joined), terms[1:].take(joined))
    least = int(np.clip(sqrt(len(terms)) / 60, 5, 25))
    pairs, counts = tally(keys, least)
    first, second = (
        (pairs >> np.uint64(32)).astype(np.intp),
        pairs.astype(np.uint32).astype(np.intp),
    )
    totals, size = np.bincount(terms).astype(float), len(terms)
    npmi = np.log(counts * size / (totals[first] * totals[second])) / np.log(size / counts)
    strong = np.flatnonzero((npmi >= LEAST_NPMI) & (first != second))

    candidates = np.column_stack([first, second])
    places, entries = Phrases(candidates[strong], len(totals)).find(terms, joins)
    seen = np.sort(entries << 32 | passages[places])
    spread = np.bincount(seen[run_starts(seen)] >> 32, minlength=len(strong))
    strong = strong[spread >= max(least_passages, least // 2, 3)]
    strong = strong[np.argsort(-counts[strong], kind="stable")[:MOST_PHRASES]]
    return candidates[strong]


class Phrases:
    """Finds some pairs of terms, given as phrases x 2, among `term_count` terms."""

    def __init__(self, pairs: Array, term_count: int) -> None:
        self._index = KeyIndex(pair_keys(*pairs.T))
        self._roles = np.zeros(term_count, np.uint8)
        self._roles[pairs[:, 0]] |= _FIRST
        self._roles[pairs[:, 1]] |= _SECOND

    def __len__(self) -> int:
        return len(self._index)

    def find(self, terms: Array, joins: Array) -> tuple[Array, Array]:
        """The position of each phrase's first word, and its number."""
        roles = self._roles.take(terms) if len(self) else np.zeros(len(terms), np.uint8)
        likely = np.flatnonzero(
            (roles[:-1] & _FIRST > 0) & (roles[1:] >= _SECOND) & (joins[1:] > 0)
        )
        places, entries = self._index.find(pair_keys(terms[likely], terms[likely + 1]))
        return likely[places], entries


def without_overlaps(at: Array, entries: Array) -> tuple[Array, Array]:
    """Of two phrases that share a word, the one with the lower number wins."""
    overlap = np.flatnonzero(np.diff(at) == 1)
    wins = np.ones(len(at), bool)
    wins[overlap + (entries[overlap] <= entries[overlap + 1])] = False
    return at[wins], entries[wins]
