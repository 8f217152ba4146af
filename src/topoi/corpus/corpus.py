"""A prepared collection: the documents, their passages and the words counted in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import Array, release, spans
from topoi.counts import Counts
from topoi.notes import Note
from topoi.places import Places
from topoi.text.recipe import Recipe
from topoi.texts import Texts


@dataclass(frozen=True, eq=False)
class Passages:
    """The units that are modelled. Every document has at least one, in order."""

    document: Array  # int32, ascending: the row of each passage's document
    start: Array  # int64: the passage is text[start:end], in characters
    end: Array  # int64


@dataclass(frozen=True, eq=False)
class Tokens:
    """The word numbers of passage `i`, in reading order, are `words[offsets[i]:offsets[i + 1]]`."""

    offsets: Array  # int64
    words: Array  # int32
    places: Places | None = None  # None where the text must be read again to tell them

    def blocks(self, size: int) -> Iterator[tuple[slice, "Tokens"]]:
        """Consecutive passages with about `size` tokens, and their own tokens."""
        for rows in spans(self.offsets, size):
            offsets = self.offsets[rows.start : rows.stop + 1]
            yield rows, Tokens(offsets - offsets[0], self.words[offsets[0] : offsets[-1]])
            release(self.words)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Documents ready to be modelled. Make one with `prepare`, `from_tokens` or `from_counts`."""

    table: pl.DataFrame  # one row for each document: "id" (strings), then the user's own columns
    texts: Texts
    passages: Passages
    counts: Counts  # passages x words
    words: tuple[str, ...]  # as shown: distinct, and spelled as in the documents
    terms: tuple[str, ...]  # as matched: the stem, or the stems of a phrase, behind each word
    recipe: Recipe
    representative: Array  # int32: the row that stands for each document; its own, if no duplicate
    tokens: Tokens | None = None  # None where the order of words is unknown
    date_column: str | None = None  # a column of `table`, of type Date
    notes: tuple[Note, ...] = ()

    @staticmethod
    def from_tokens(
        documents: Iterable[Iterable[str]], ids: Iterable[Any] | None = None
    ) -> "Corpus":
        """From a list of words for each document. Nothing is pruned, split or merged."""
        from topoi.corpus.given import from_tokens

        return from_tokens(documents, ids)

    @staticmethod
    def from_counts(
        matrix: Any, words: Iterable[str], ids: Iterable[Any] | None = None
    ) -> "Corpus":
        """From a dense or sparse documents x words matrix. Counts may be fractions."""
        from topoi.corpus.given import from_counts

        return from_counts(matrix, words, ids)

    def __len__(self) -> int:
        return self.table.height

    def _repr_html_(self) -> str:
        return str(import_module("topoi.reporting.notebook").corpus_html(self))

    def __repr__(self) -> str:
        return (
            f"<Corpus: {len(self):,} documents, {len(self.counts):,} passages, "
            f"{len(self.words):,} words>"
        )

    @cached_property
    def passage_offsets(self) -> Array:
        """Document `i` owns the passages from `passage_offsets[i]` up to the next offset."""
        return np.searchsorted(self.passages.document, np.arange(len(self) + 1))

    @cached_property
    def passage_lengths(self) -> Array:
        """The number of modelled tokens in each passage."""
        return self.counts.row_totals()

    @cached_property
    def lengths(self) -> Array:
        """The number of modelled tokens in each document."""
        return np.bincount(self.passages.document, self.passage_lengths, len(self))

    @cached_property
    def empty(self) -> Array:
        """Whether each document has no modelled word."""
        return self.lengths == 0

    @cached_property
    def distinct(self) -> Array:
        """Whether each document counts in fits and averages: neither empty nor a duplicate."""
        return ~self.empty & (self.representative == np.arange(len(self)))

    @cached_property
    def fitted_passages(self) -> Array:
        """The numbers of the passages that topics are fitted to."""
        return np.flatnonzero(self.distinct[self.passages.document] & (self.passage_lengths > 0))

    def passage_text(self, passage: int) -> str:
        """A passage, verbatim."""
        spans = self.passages
        return self.texts[spans.document[passage]][spans.start[passage] : spans.end[passage]]
