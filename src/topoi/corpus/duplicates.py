"""Documents that repeat an earlier one, exactly or nearly.

Documents are compared as bags of three-word shingles of their content words, after cleaning.
One-permutation MinHash (Li, Owen and Zhang 2012) proposes pairs, and each is then checked exactly.
"""

from collections.abc import Iterator

import numpy as np

from topoi.arrays import Array, ArrayWriter, offsets_of, positions_in, release, spans
from topoi.corpus.blocks import BLOCK_TOKENS
from topoi.text.keys import MULTIPLIER, mixed, run_starts
from topoi.threads import Mapper

# In content words. Shorter documents are answers that many people may give.
SHORTEST_DUPLICATE = 8
SHORTEST_NEAR_DUPLICATE = 20
LEAST_SIMILARITY = 0.7  # Jaccard's
_BINS = 48  # four to a band

Bags = tuple[Array, Array]  # tokens, and the length of each document


def find_duplicates(tokens: Array, offsets: Array, mapper: Mapper) -> tuple[Array, Array]:
    """Each document's representative, and its similarity to it.

    Document `i` is `tokens[offsets[i]:offsets[i + 1]]`.
    """
    lengths = np.diff(offsets)

    def bags(rows: Array | slice) -> Bags:
        if isinstance(rows, slice):
            chosen = tokens[offsets[rows.start] : offsets[rows.stop]]
        else:
            chosen = tokens[positions_in(offsets[rows], lengths[rows])]
        release(tokens)
        return chosen, lengths[rows]

    def similarities(rows: Array, others: Array) -> Array:
        blocks = spans(offsets_of(lengths[rows] + lengths[others]), BLOCK_TOKENS)
        pairs = ((bags(rows[block]), bags(others[block])) for block in blocks)
        return np.concatenate([np.empty(0), *mapper(_similarities, pairs)])

    writer = ArrayWriter(np.uint16, (_BINS,))
    for block in mapper(_signatures, map(bags, spans(offsets, BLOCK_TOKENS))):
        writer.append(block)
    representative = _likeliest(writer.finish(), np.flatnonzero(lengths >= SHORTEST_DUPLICATE))
    similarity = np.ones(len(lengths))
    needed = np.where(lengths >= SHORTEST_NEAR_DUPLICATE, LEAST_SIMILARITY, 1)

    def confirm(rows: Array, slack: float) -> None:
        similarity[rows] = similarities(rows, representative[rows])
        unlike = rows[similarity[rows] < needed[rows] - slack]
        representative[unlike], similarity[unlike] = unlike, 1

    confirm(np.flatnonzero(representative != np.arange(len(lengths))), 0)
    # A copy of a copy points to the original, unless a chain of edits has led too far from it.
    chained = np.flatnonzero(representative != representative[representative])
    while (representative != representative[representative]).any():
        representative[:] = representative[representative]
    confirm(chained, 0.1)
    return representative.astype(np.int32), similarity


def _shingles(bags: Bags) -> tuple[Array, Array]:
    """The key and the document of each shingle. The last two of a document are shorter."""
    tokens, lengths = bags
    words = tokens.astype(np.uint64) + np.uint64(1)
    keys, ends = words.copy(), np.cumsum(lengths)
    for step in (1, 2):
        following = np.zeros_like(words)
        following[:-step] = words[step:]
        for back in range(1, step + 1):
            following[ends[lengths >= back] - back] = 0
        keys *= MULTIPLIER
        keys += following
    return mixed(keys), np.repeat(np.arange(len(lengths)), lengths)


def _signatures(bags: Bags) -> Array:
    """Documents x bins: part of the least key that falls in each bin, or 0 if none does."""
    keys, rows = _shingles(bags)
    values = (keys >> np.uint64(32)).astype(np.uint32)
    bins = ((keys & np.uint64(0xFFFF_FFFF)) * np.uint64(_BINS) >> np.uint64(32)).view(np.int64)
    least = np.full(len(bags[1]) * _BINS, 0xFFFF_FFFF, np.uint32)
    np.minimum.at(least, rows * _BINS + bins, values)
    return (~least).astype(np.uint16).reshape(-1, _BINS)


def _likeliest(signatures: Array, rows: Array) -> Array:
    """For each document, the earlier one of `rows` with the nearest signature, or else itself."""
    likeliest, best = np.arange(len(signatures)), np.full(len(signatures), 0.5)
    for keys in _band_keys(signatures):
        filled = rows[keys[rows] != 0]
        # The row takes the low bits of the key, so that one plain sort groups and orders both.
        bits = np.uint64(len(signatures).bit_length())
        ordered = np.sort(mixed(keys[filled]) >> bits << bits | filled.view(np.uint64))
        opens = run_starts(ordered >> bits)
        members = (ordered & ((np.uint64(1) << bits) - np.uint64(1))).view(np.int64)
        later, earlier = members[~opens], members[opens][np.cumsum(opens)[~opens] - 1]
        untried = likeliest[later] != earlier
        later, earlier = later[untried], earlier[untried]
        for start in range(0, len(later), 1 << 16):
            one, other = later[start : start + (1 << 16)], earlier[start : start + (1 << 16)]
            ours, theirs = signatures[one], signatures[other]
            alike = 1 - (ours != theirs).sum(axis=1) / np.count_nonzero(ours | theirs, axis=1)
            better = alike > best[one]
            likeliest[one[better]], best[one[better]] = other[better], alike[better]
    return likeliest


def _band_keys(signatures: Array) -> Iterator[Array]:
    """The keys of each band, then of the whole signature, so that no exact copy is missed."""
    whole = np.zeros(len(signatures), np.uint64)
    for band in signatures.view(np.uint64).T:
        keys = np.ascontiguousarray(band)
        whole = mixed(whole) + keys
        yield keys
    yield whole


def _similarities(pair: tuple[Bags, Bags]) -> Array:
    """Jaccard's similarity of each document in one set to its partner in the other."""
    count = len(pair[0][1])
    bits = np.uint64(count.bit_length())
    tallies = []
    for bags in pair:
        keys, rows = _shingles(bags)
        tallies.append(np.unique(keys >> bits << bits | rows.view(np.uint64), return_counts=True))
    (ours, our_counts), (theirs, their_counts) = tallies
    places = np.searchsorted(theirs, ours).clip(max=len(theirs) - 1)
    common = np.minimum(our_counts, their_counts[places]) * (theirs[places] == ours)
    rows = (ours & ((np.uint64(1) << bits) - np.uint64(1))).view(np.int64)
    shared = np.bincount(rows, common, count)
    return shared / (pair[0][1] + pair[1][1] - shared)
