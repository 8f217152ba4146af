"""The content words of a whole collection in reading order, gathered from its sifted blocks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from topoi.arrays import SELDOM_READ, Array, ArrayWriter, offsets_of, release, spans
from topoi.corpus.blocks import BLOCK_TOKENS
from topoi.corpus.corpus import Passages
from topoi.notes import Note
from topoi.places import Places, PlaceWriter
from topoi.text.keys import run_starts
from topoi.text.sifting import RECURRING, Sifted, Suppressions
from topoi.text.tokens import number_strings

MOST_RECURRING_NOTES = 100
_NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True, eq=False)
class Run:
    """The tokens of some consecutive passages."""

    form: Array
    joins: Array
    offsets: Array  # from 0
    places: Places | None = None


@dataclass(frozen=True, eq=False)
class Stream:
    """Token `i` is spelled `forms[form[i]]`. The arrays of tokens may be mapped from disk."""

    forms: pl.Series
    form: Array  # int32
    joins: Array  # uint8
    offsets: Array  # of each passage's tokens
    passages: Passages
    notes: list[Note]
    places: Places | None

    def by_document(self) -> "Stream":
        """The same tokens, with each document as one passage."""
        first = np.flatnonzero(run_starts(self.passages.document))
        last = np.append(first[1:], len(self.passages.document))
        whole = Passages(
            self.passages.document[first], self.passages.start[first], self.passages.end[last - 1]
        )
        return replace(
            self, offsets=np.append(self.offsets[first], self.offsets[-1]), passages=whole
        )

    def blocks(self) -> list[slice]:
        """Slices of the passages, each with a like number of tokens."""
        return list(spans(self.offsets, BLOCK_TOKENS))

    def runs(self, blocks: Iterable[slice], placed: bool = False) -> Iterator[Run]:
        """The tokens of each slice of passages, with their places if they are to be `placed`."""
        for block in blocks:
            offsets = self.offsets[block.start : block.stop + 1]
            tokens = slice(offsets[0], offsets[-1])
            places = self.places.of_tokens(tokens) if placed and self.places else None
            yield Run(self.form[tokens], self.joins[tokens], offsets - offsets[0], places)
            release(self.form, self.joins)


def gather(blocks: Iterable[Sifted]) -> Stream:
    """Join blocks, giving their spellings one numbering."""
    lexicon, joins, sizes = _Lexicon(), ArrayWriter(np.uint8), ArrayWriter(np.int64)
    document, start, end = ArrayWriter(np.int32), ArrayWriter(np.int64), ArrayWriter(np.int64)
    suppressed, places, rows = _Suppressed(), PlaceWriter(), 0
    for block in blocks:
        lexicon.add(block.forms, block.form)
        joins.append(block.joins)
        sizes.append(np.diff(block.offsets))
        document.append(block.row + rows)
        start.append(block.start)
        end.append(block.end)
        places.append(block.places, rows)
        rows += block.row[-1] + 1
        suppressed.add(block.suppressions)
    passages = Passages(document.finish(), start.finish(), end.finish())
    offsets = offsets_of(sizes.finish())
    notes = suppressed.notes()
    return Stream(*lexicon.finish(), joins.finish(), offsets, passages, notes, places.finish())


class _Lexicon:
    """Renumbers the tokens of several blocks at a time, so that the total work stays linear."""

    def __init__(self) -> None:
        self._forms = pl.Series(dtype=pl.String)
        self._tokens = ArrayWriter(np.int32, room=SELDOM_READ)
        self._waiting: list[tuple[pl.Series, Array]] = []

    def add(self, forms: pl.Series, tokens: Array) -> None:
        self._waiting.append((forms, tokens))
        if len(self._waiting) >= max(32, len(self._forms) // 50_000):
            self._merge()

    def finish(self) -> tuple[pl.Series, Array]:
        self._merge()
        return self._forms, self._tokens.finish()

    def _merge(self) -> None:
        first = len(self._forms)
        joined = pl.concat([self._forms, *(forms for forms, _ in self._waiting)], rechunk=True)
        self._forms, numbers = number_strings(joined)
        numbers = numbers.astype(np.int32)
        for forms, tokens in self._waiting:
            self._tokens.append(numbers[first : first + len(forms)].take(tokens))
            first += len(forms)
        self._waiting = []


class _Suppressed:
    """Counts of what was suppressed, in bounded memory. Texts that differ in digits are one."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, suppressions: Suppressions) -> None:
        for (kind, example), times in suppressions.items():
            key = kind, example.translate(_NO_DIGITS)[:60] if kind == RECURRING else ""
            if key[1] and key not in self._counts and len(self._counts) > 50_000:
                key = kind, ""
            self._counts[key] += times
            self._examples.setdefault(key, example)

    def notes(self) -> list[Note]:
        ranked = [
            Note("suppressed", key[0], self._examples[key], times)
            for key, times in self._counts.most_common()
        ]
        recurring = [note for note in ranked if note.what == RECURRING]
        listed, rest = recurring[:MOST_RECURRING_NOTES], recurring[MOST_RECURRING_NOTES:]
        if rest:
            times = sum(note.count for note in rest)
            listed.append(Note("suppressed", f"other {RECURRING}", rest[0].example, times))
        return [note for note in ranked if note.what != RECURRING] + listed
