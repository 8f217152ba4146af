"""Cutting long texts into passages of about equal length, at the best break nearby."""

import numpy as np

from topoi.arrays import Array, positions_in
from topoi.text.tokens import Scan

# What a break is worth, against a cost of 1 for the farthest that a cut may move.
_LINE, _SENTENCE, _PARAGRAPH = 1.1, 2.2, 3.3
_STOPS = np.frombuffer(b".!?", np.uint8)
_WIDE_STOPS = [int.from_bytes(mark.encode()) for mark in "。！？।…"]
_OPENERS = [tuple(mark.encode()) for mark in "\"'([*_“‘«¿¡「『（"]


def passage_starts(found: Scan, split_above: int, size: int) -> tuple[Array, Array, Array]:
    """For each passage: its text, its first token, and where it starts in the scan's bytes."""
    lengths = np.diff(found.offsets)
    pieces = np.ones(len(lengths), np.intp)
    if split_above:
        long = lengths > split_above
        pieces[long] = np.maximum(2, np.rint(lengths[long] / size))
    rows = np.repeat(np.arange(len(lengths)), pieces)
    places = positions_in(np.zeros_like(pieces), pieces)
    first, start = (
        found.offsets[rows] + places * lengths[rows] // pieces[rows],
        found.text_starts[rows],
    )
    cuts = np.flatnonzero(places)
    if len(cuts):
        reach = size // 3
        moves = np.arange(-reach, reach + 1)
        options = first[cuts, None] + moves
        worth = _break_worth(found, options.ravel()).reshape(options.shape)
        first[cuts] += moves[np.argmax(worth - np.abs(moves) / (reach + 1), axis=1)]
        start[cuts] = _with_openers(found.data, found.start[first[cuts]])
    return rows, first, start


def _break_worth(found: Scan, tokens: Array) -> Array:
    """How good a place the gap before each token is for a cut."""
    data, begin, end = found.data, found.end[tokens - 1], found.start[tokens]
    worth = np.zeros(len(tokens))
    wide = np.flatnonzero((end - begin > 1) | (data[begin] == ord("\n")))
    tokens, begin, end = tokens[wide], begin[wide], end[wide]
    breaks = np.searchsorted(found.line_breaks, end) - np.searchsorted(found.line_breaks, begin)
    three = (
        data[begin].astype(np.int32) << 16 | data[begin + 1].astype(np.int32) << 8 | data[begin + 2]
    )
    # "Mr. Hyde" and "e.g. this" end no sentence.
    before = found.start[tokens - 1]
    abbreviated = (begin - before == 1) | (begin - before <= 3) & (data[before] < ord("a"))
    goes_on = (data[end] >= ord("a")) & (data[end] <= ord("z"))
    stop = np.isin(data[begin], _STOPS) & ~abbreviated | np.isin(three, _WIDE_STOPS)
    sentence = np.where(goes_on, _SENTENCE - 0.7, _SENTENCE) + 0.5 * breaks
    worth[wide] = np.select([breaks > 1, stop, breaks > 0], [_PARAGRAPH, sentence, _LINE])
    return worth


def _with_openers(data: Array, starts: Array) -> Array:
    """Move each start back over a quote or bracket, which belongs to the word that follows."""
    moved = starts.copy()
    for mark in _OPENERS:
        before = data[starts[:, None] + np.arange(-len(mark), 0)]
        moved[(before == mark).all(axis=1)] -= len(mark)
    return moved
