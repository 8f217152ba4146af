"""Learning which lines and passages are boilerplate.

Text is boilerplate when it recurs in documents that otherwise differ. Text that is nearly all of
its documents is an answer that many gave, or a duplicate, and is left alone. So are the choices
that people ticked on a form.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil, sqrt
from typing import Any

import numpy as np

from topoi.arrays import Array, offsets_of, positions_in
from topoi.notes import Note
from topoi.text.choices import MOST_CHOSEN, listed_choices, ticked
from topoi.text.keys import KeyIndex, frequent, tally
from topoi.text.recurring import (
    NOBODY,
    SHINGLE,
    SHORTEST_PASSAGE,
    Entries,
    Hits,
    Lines,
    coverage,
    line_hits,
    shingle_hits,
)

MOST_ENTRIES = 50_000
# In a large sample, the documents needed: few if they are mostly their own text, or else many.
_FEW, _MANY = 10, 20
_PAGE_REPEATS = 10  # within the few documents that have it, as a page header does
_EDGE_SHARE = 0.2  # of the documents, for a few words that open or close them
_ALONE = 0.25  # texts that say only this, for each that says more, make it an answer
_FORM_WORDS = 150  # in the usual text, at most
_WIDESPREAD = 0.1  # of the documents; rarer text may be a real message, so one copy is kept


@dataclass(frozen=True, eq=False)
class _Evidence:
    lines: Hits
    shingles: Hits
    own: Array  # the number of tokens in each text that do not recur
    sure: Array  # for each of `shingles`
    outer: Array  # for each of `lines`: whether its text's own words are all on one side of it
    checksums: Array
    whole_lines: Array  # the candidates that make up a whole short text, once for each text
    whole_shingles: Array


def learn_boilerplate(
    blocks: Sequence[Lines],
    mapper: Callable[..., Iterable[Any]] = map,
    subjects: Lines | None = None,
) -> tuple[Entries, Entries, list[Note]]:
    """The recurring lines and shingles of some blocks of texts, as a recipe holds them, and
    any guess that was made.

    `subjects` are those of the same texts. Like an answer, a subject has something to say.
    """
    texts = sum(len(block.offsets) - 1 for block in blocks)
    few = max(3, min(_FEW, ceil(sqrt(texts) / 2)), texts // 2000)
    many = max(few, min(_MANY, ceil(texts / 3)), texts // 1000)
    line_keys = frequent([block.line_keys for block in blocks], few)
    shingle_keys = frequent([block.shingle_keys for block in blocks], few)
    if not len(line_keys) and not len(shingle_keys):
        return (), (), []
    indexes = KeyIndex(line_keys), KeyIndex(shingle_keys)
    evidence = list(mapper(partial(_gather, *indexes), blocks))
    wholes = [(each.whole_lines, each.whole_shingles) for each in evidence]
    wholes += [_wholes(*indexes, subjects)] if subjects else []
    whole_lines, whole_shingles = map(np.concatenate, zip(*wholes, strict=True))
    sample = _Sample(blocks, evidence)

    lines = _Tally(sample, [each.lines for each in evidence], len(line_keys))
    recurs = lines.spread >= many
    recurs |= (lines.holders(sample.mostly_own) >= few) & (lines.length >= SHINGLE)
    recurs |= (lines.repeats >= max(few, _PAGE_REPEATS)) & (lines.length >= 3)
    forms = sample.may_be_forms
    in_lists, notes = listed_choices(blocks, sample.first_rows, few) if forms else ([], [])
    if in_lists:
        recurs &= ~lines.reaches(in_lists)
    choices, more = lines.choices(recurs, np.concatenate([each.outer for each in evidence]))
    line_entries = lines.entries(recurs & ~lines.answers(whole_lines) & ~choices)

    shingles = _Tally(sample, [each.shingles for each in evidence], len(shingle_keys))
    sure = np.concatenate([each.sure for each in evidence])
    recurs = shingles.spread >= max(many, _EDGE_SHARE * texts)
    recurs |= shingles.holders(sample.differs, sure) >= many
    recurs |= shingles.holders(sample.mostly_own, sure) >= few
    recurs &= ~shingles.answers(whole_shingles)
    if choices.any():
        chosen = (each.lines.where(choices[each.lines.entry]) for each in evidence)
        recurs &= ~shingles.reaches(map(coverage, blocks, chosen))
    if in_lists:
        recurs &= ~shingles.reaches(in_lists)
    # With their digits masked, all tables of numbers look alike.
    worded = (entry for entry in shingles.entries(recurs) if max(map(len, entry[0].split())) > 1)
    return line_entries, tuple(worded), notes + more


class _Sample:
    """The texts of all the blocks, and which of them are witnesses to boilerplate."""

    def __init__(self, blocks: Sequence[Lines], evidence: list[_Evidence]) -> None:
        self.blocks = blocks
        self.first_rows = offsets_of(np.array([len(each.own) for each in evidence]))
        self.checksums = np.concatenate([each.checksums for each in evidence])
        own = np.concatenate([each.own for each in evidence])
        sizes = np.concatenate([np.diff(block.offsets) for block in blocks])
        # Mail is short too, but much of it is headers and quotes.
        plain = sizes.sum() >= 0.9 * sum(len(block.found.form) for block in blocks)
        self.may_be_forms = plain and np.median(sizes) <= _FORM_WORDS
        original = np.zeros(len(own), bool)
        original[np.unique(self.checksums, return_index=True)[1]] = True
        self.differs = original & (own >= np.maximum(4, 0.05 * sizes))
        self.mostly_own = self.differs & (own >= 0.3 * sizes)


class _Tally:
    """How often each candidate occurs in a sample."""

    def __init__(self, sample: _Sample, groups: list[Hits], count: int) -> None:
        self._sample, self._groups, self._count = sample, groups, count
        self._hits = hits = Hits.joined(groups, sample.first_rows)
        self._example = np.full(count, len(hits.entry))
        np.minimum.at(self._example, hits.entry, np.arange(len(hits.entry)))
        self.length = np.append(hits.size, 0)[self._example]
        self.repeats = np.bincount(hits.entry, sample.mostly_own[hits.row], count)
        self.spread = self.holders(sample.differs)

    def holders(self, witnesses: Array, hits: Array | bool = True) -> Array:
        """In how many of the texts that are `witnesses` each candidate has one of the `hits`."""
        pairs = (self._hits.entry << 32 | self._hits.row)[witnesses[self._hits.row] & hits]
        return np.bincount(tally(pairs)[0] >> 32, minlength=self._count)

    def reaches(self, marked: Iterable[Array]) -> Array:
        """Whether each candidate ever takes in a token that is `marked` in its block."""
        inside = [
            before[hits.first + hits.size] > before[hits.first]
            for before, hits in zip(map(offsets_of, marked), self._groups, strict=True)
        ]
        return self.holders(self._sample.differs, np.concatenate(inside)) > 0

    def answers(self, wholes: Array) -> Array:
        """Whether each candidate is often all that a text says, and so has something to say."""
        alone = np.bincount(wholes, minlength=self._count)
        return alone >= np.maximum(3, _ALONE * self.spread)

    def choices(self, recurs: Array, outer: Array) -> tuple[Array, list[Note]]:
        """Which of the recurring lines were ticked on a form, and a note if any were."""
        sample, hits = self._sample, self._hits
        found = recurs & (self.spread <= MOST_CHOSEN * sample.differs.sum())
        found &= self.holders(sample.differs, outer) >= 0.5 * self.spread
        if not found.any() or not sample.may_be_forms:
            return np.zeros_like(found), []
        chosen = np.flatnonzero(found)[np.argsort(-self.spread[found], kind="stable")]
        places = np.full(self._count, -1)
        places[chosen] = np.arange(len(chosen))
        uses, lines = hits.where(found[hits.entry]), self._of_examples(Lines.verbatim, chosen)
        found[chosen], notes = ticked(lines, places[uses.entry], uses.row, len(sample.differs))
        return found, notes

    def entries(self, recurs: Array) -> Entries:
        """The chosen candidates, each with the first text to hold it if that keeps its copy."""
        sample, chosen = self._sample, np.flatnonzero(recurs)
        chosen = chosen[np.argsort(-self.spread[chosen], kind="stable")[:MOST_ENTRIES]]
        chosen = chosen[np.argsort(self._example[chosen])]
        rare = self.spread < _WIDESPREAD * len(sample.checksums)
        message = rare & (self.repeats < _PAGE_REPEATS * self.spread)
        firsts = sample.checksums[self._hits.row[self._example[chosen]]]
        keepers = np.where(message[chosen], firsts, NOBODY).tolist()
        return tuple(zip(self._of_examples(Lines.spelled, chosen), keepers, strict=True))

    def _of_examples(self, spell: Callable[..., list[str]], chosen: Array) -> list[str]:
        """The first hit of each of the candidates `chosen`, as a string."""
        hits, found = self._hits.where(self._example[chosen]), np.empty(len(chosen), object)
        places = np.searchsorted(self._sample.first_rows, hits.row, "right") - 1
        for place in set(places.tolist()):
            own = places == place
            found[own] = spell(self._sample.blocks[place], hits.first[own], hits.size[own])
        return found.tolist()


def _gather(line_index: KeyIndex, shingle_index: KeyIndex, block: Lines) -> _Evidence:
    lines = line_hits(block, line_index)
    shingles, sure = shingle_hits(block, shingle_index)
    recurring = np.flatnonzero(coverage(block, lines, shingles))
    edges, at = (each - np.searchsorted(recurring, each) for each in (block.offsets, lines.first))
    outer = (at == edges[lines.row]) | (at == edges[lines.row + 1])
    checksums = block.checksums(np.arange(len(edges) - 1))
    wholes = _wholes(line_index, shingle_index, block)
    return _Evidence(lines, shingles, np.diff(edges), sure, outer, checksums, *wholes)


def _wholes(line_index: KeyIndex, shingle_index: KeyIndex, block: Lines) -> tuple[Array, Array]:
    """The candidate lines and shingles in the texts that are one short line."""
    first, size = block.starts[block.candidates], np.diff(block.starts)[block.candidates]
    whole = (size == np.diff(block.offsets)[block.rows_of(first)]) & (size < SHORTEST_PASSAGE)
    places = positions_in(first[whole], np.maximum(0, size[whole] - SHINGLE + 1))
    shingles = block.shingle_keys[places]
    return line_index.find(block.line_keys[whole])[1], shingle_index.find(shingles)[1]
