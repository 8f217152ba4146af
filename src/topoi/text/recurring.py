"""Lines and passages that recur across documents: stamps, footers, signatures and licences.

Both are matched on their words, with every number made the same. Lines are matched whole.
Passages are matched through overlapping shingles of a few words, which finds them however they
are wrapped and wherever a scanner has misread a word.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from isal.isal_zlib import crc32

from topoi.arrays import Array, offsets_of, positions_in
from topoi.text.keys import MULTIPLIER, KeyIndex, mixed, run_starts
from topoi.text.recipe import Recipe
from topoi.text.tokens import Scan

SHINGLE = 6
SHORTEST_PASSAGE = 14  # tokens; a shorter run must be most of its line, or it is only an idiom
LONGEST_LINE = 40
NOBODY = -1
_SHORTEST_STAMP = 3
_COLUMN_GAP = 4  # bytes
# Each is three bytes, of which the first is "[" or the second 0x98.
_TICKED = [mark.encode() for mark in ("☑", "☒", "[x]", "[X]")]
_UNTICKED = [mark.encode() for mark in ("☐", "[ ]")]

Entries = tuple[tuple[str, int], ...]


@dataclass(frozen=True, eq=False)
class Lines:
    """The tokens of a scan that are not markup, cut into lines."""

    found: Scan
    tokens: Array  # their positions in the scan
    shingle_keys: Array  # of the shingle that starts at each token; some run into the next text
    offsets: Array  # of each text's tokens
    starts: Array  # of each line's tokens, and the end of the last
    candidates: Array  # the lines that could be boilerplate
    line_keys: Array  # one for each candidate

    def rows_of(self, positions: Array) -> Array:
        """The text that holds each of `tokens[positions]`."""
        return np.searchsorted(self.offsets, positions, "right") - 1

    def spelled(self, first: Array, sizes: Array) -> list[str]:
        """Runs of tokens, as a recipe holds them."""
        forms = self.found.form[self.tokens[positions_in(first, sizes)]]
        words = self.found.masked_forms.gather(forms)
        table = pl.DataFrame({"word": words, "run": np.repeat(np.arange(len(first)), sizes)})
        runs = table.group_by("run", maintain_order=True).agg(pl.col("word").str.join(" "))
        return runs["word"].to_list()

    def verbatim(self, first: Array, _: Array) -> list[str]:
        """The lines in which some runs of tokens start, as they were written."""
        breaks = self.found.line_breaks
        after = np.searchsorted(breaks, self.found.start[self.tokens[first]])
        return [line.strip() for line in map(self.found.verbatim, breaks[after - 1], breaks[after])]

    def checksums(self, rows: Array) -> Array:
        """The CRC-32 of each of the texts `rows`."""
        distinct, places = np.unique(rows, return_inverse=True)
        starts, data = self.found.text_starts, self.found.data.data
        bounds = zip(starts[distinct].tolist(), starts[distinct + 1].tolist(), strict=True)
        return np.array([crc32(data[a : b - 1]) for a, b in bounds], np.int64)[places]


def lines_of(found: Scan, hidden: Array) -> Lines:
    """The lines of a scan, without the tokens that are `hidden`."""
    tokens = np.flatnonzero(~hidden)
    keys = _form_keys(found.masked_forms).take(found.form.take(tokens))
    heads = np.searchsorted(found.start, found.line_ends)
    heads = heads[run_starts(heads)]  # ends with the number of tokens, since the data ends a line
    starts = np.searchsorted(tokens, heads)
    filled = np.append(np.diff(starts) > 0, True)
    starts, heads = starts[filled], heads[filled][:-1]
    sizes = np.diff(starts)
    initial = found.data[found.start[heads]]
    # A few words that start in lower case are the tail of a wrapped paragraph.
    tail = (sizes < 4) & (initial >= ord("a")) & (initial <= ord("z"))
    chosen = np.flatnonzero((sizes <= LONGEST_LINE) & ~tail & ~hidden[heads])
    line_keys = _line_keys(keys[positions_in(starts[chosen], sizes[chosen])], sizes[chosen])
    offsets = np.searchsorted(tokens, found.offsets)
    return Lines(found, tokens, _shingle_keys(keys), offsets, starts, chosen, line_keys)


@dataclass(frozen=True, eq=False)
class Hits:
    """Where known lines or shingles occur among the tokens of some `Lines`."""

    entry: Array
    first: Array
    size: Array
    row: Array

    @classmethod
    def joined(cls, groups: list["Hits"], first_rows: Array) -> "Hits":
        """The hits of several blocks, with the rows counted through them all."""
        return cls(
            np.concatenate([each.entry for each in groups]),
            np.concatenate([each.first for each in groups]),
            np.concatenate([each.size for each in groups]),
            np.concatenate([each.row + first_rows[n] for n, each in enumerate(groups)]),
        )

    def where(self, chosen: Array) -> "Hits":
        return Hits(self.entry[chosen], self.first[chosen], self.size[chosen], self.row[chosen])


def line_hits(lines: Lines, index: KeyIndex) -> Hits:
    """The known lines, except where one is a whole short text, such as an answer to a survey."""
    places, entries = index.find(lines.line_keys)
    numbers = lines.candidates[places]
    first = lines.starts[numbers]
    hits = Hits(entries, first, lines.starts[numbers + 1] - first, lines.rows_of(first))
    return hits.where(hits.size < np.diff(lines.offsets)[hits.row])


def stamp_hits(lines: Lines, index: KeyIndex) -> Hits:
    """The known lines that share a line with other text, across a wide gap."""
    found, tokens = lines.found, lines.tokens
    gaps = found.start.take(tokens[1:]) - found.end.take(tokens[:-1])
    # Shingles find the longer ones.
    parts = line_parts(lines, np.flatnonzero(gaps >= _COLUMN_GAP) + 1, _SHORTEST_STAMP, SHINGLE - 1)
    places, entries = index.find(parts.entry)
    hits = replace(parts.where(places), entry=entries)
    return hits.where(hits.size < np.diff(lines.offsets)[hits.row])


def line_parts(lines: Lines, cuts: Array, shortest: int, longest: int) -> Hits:
    """The lines, cut before the tokens `cuts`. A part's `entry` is the key of its words."""
    opens = np.zeros(len(lines.tokens) + 1, bool)
    opens[cuts] = opens[lines.starts] = True
    starts = np.flatnonzero(opens)
    first, size = starts[:-1], np.diff(starts)
    fits = (size >= shortest) & (size <= longest)
    first, size = first[fits], size[fits]
    forms = lines.found.form[lines.tokens[positions_in(first, size)]]
    keys = _line_keys(_form_keys(lines.found.masked_forms)[forms], size)
    return Hits(keys, first, size, lines.rows_of(first))


def shingle_hits(lines: Lines, index: KeyIndex) -> tuple[Hits, Array]:
    """The known shingles that add up to a long passage or most of a line, or that open or close
    a text; and whether each is of the first sort, which is less often chance.
    """
    first, entries = index.find(lines.shingle_keys)
    hits = Hits(entries, first, np.full(len(first), SHINGLE), lines.rows_of(first))
    hits = hits.where(first + SHINGLE <= lines.offsets[hits.row + 1])
    if not len(hits.first):
        return hits, np.empty(0, bool)
    # One misread word between two shingles does not end a run.
    opens = run_starts(hits.row) | (np.diff(hits.first, prepend=0) > SHINGLE + 1)
    start, end = hits.first[opens], hits.first[np.roll(opens, -1)] + SHINGLE
    line_start = lines.starts[np.searchsorted(lines.starts, start, "right") - 1]
    line_end = lines.starts[np.searchsorted(lines.starts, end)]
    text_start, text_end = lines.offsets[hits.row[opens]], lines.offsets[hits.row[opens] + 1]
    most = 3 * (end - start) >= 2 * (line_end - line_start)
    sure = most & (line_end - line_start < text_end - text_start) | (
        end - start >= SHORTEST_PASSAGE
    )
    run = np.cumsum(opens) - 1
    kept = (sure | ((start == text_start) != (end == text_end)))[run]
    return hits.where(kept), sure[run][kept]


def coverage(lines: Lines, *groups: Hits) -> Array:
    """Whether each token of `lines` lies in a hit."""
    inside = np.zeros(len(lines.tokens), bool)
    for hits in groups:
        sizes = np.minimum(hits.size, np.diff(hits.first, append=len(inside)))
        inside[positions_in(hits.first, sizes)] = True
    return inside


class Boilerplate:
    """A recipe's recurring text, ready to be looked for."""

    def __init__(self, recipe: Recipe) -> None:
        lines, shingles = recipe.recurring_lines, recipe.recurring_shingles
        self._keepers = [np.array([crc for _, crc in each], np.int64) for each in (lines, shingles)]
        keys, sizes = _entry_keys(lines)
        keys = _line_keys(keys, sizes)
        self._lines = KeyIndex(keys)
        stamps = (self._keepers[0] == NOBODY) & (sizes >= _SHORTEST_STAMP) & (sizes < SHINGLE)
        self._stamps = KeyIndex(keys[stamps])
        keys, sizes = _entry_keys(shingles)
        self._shingles = KeyIndex(_shingle_keys(keys)[offsets_of(sizes)[:-1]])

    def __bool__(self) -> bool:
        return bool(len(self._lines) or len(self._shingles))

    def find(self, lines: Lines) -> Array:
        """The positions in the scan of the tokens to suppress."""
        groups = [line_hits(lines, self._lines)]
        if len(self._shingles):
            groups.append(shingle_hits(lines, self._shingles)[0])
        for number, hits in enumerate(groups):
            keepers = self._keepers[number][hits.entry]
            stays = keepers != NOBODY
            stays[stays] = keepers[stays] == lines.checksums(hits.row[stays])
            groups[number] = hits.where(~stays)
        if len(self._stamps):
            groups.append(stamp_hits(lines, self._stamps))
        tokens = lines.tokens[coverage(lines, *groups)]
        return tokens[~_after_ticks(lines.found, tokens)]


def _after_ticks(found: Scan, tokens: Array) -> Array:
    """Whether the last box before each token in its line is ticked. A form that prints all its
    boxes has the same words in every copy.
    """
    data = found.data
    boxes = np.append(np.flatnonzero(data == ord("[")), np.flatnonzero(data == 0x98) - 1)
    threes = data[boxes[:, None] + np.arange(3)].view("S3").ravel()
    if not len(ticks := boxes[np.isin(threes, _TICKED)]):
        return np.zeros(len(tokens), bool)
    marks = np.sort(np.concatenate([ticks, boxes[np.isin(threes, _UNTICKED)], found.line_breaks]))
    return np.isin(marks[np.searchsorted(marks, found.start[tokens]) - 1], ticks)


def _form_keys(forms: pl.Series) -> Array:
    return forms.hash().to_numpy()  # differs between versions of Polars, so it is never stored


def _entry_keys(entries: Entries) -> tuple[Array, Array]:
    if not entries:
        return np.empty(0, np.uint64), np.empty(0, np.intp)
    words = pl.Series([text for text, _ in entries], dtype=pl.String).str.split(" ")
    return _form_keys(words.explode()), words.list.len().to_numpy().astype(np.intp)


def _line_keys(keys: Array, sizes: Array) -> Array:
    if not len(sizes):
        return np.empty(0, np.uint64)
    places = positions_in(np.zeros_like(sizes), sizes).view(np.uint64)
    return np.add.reduceat(mixed(keys + places), offsets_of(sizes)[:-1])


def _shingle_keys(keys: Array) -> Array:
    shingles = keys.copy()
    for step in range(1, SHINGLE):
        shingles *= MULTIPLIER
        shingles[:-step] += keys[step:]
    return shingles
