"""Corpora whose words are taken as given: nothing is pruned, split or merged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import offsets_of
from topoi.corpus.corpus import Corpus, Passages, Tokens
from topoi.counts import Counts
from topoi.errors import TopoiError
from topoi.reading.collection import Collection
from topoi.text.recipe import Recipe
from topoi.texts import Texts

_NO_DOCUMENTS = "There are no documents. Give at least one."


def from_tokens(documents: Iterable[Iterable[str]], ids: Iterable[Any] | None = None) -> Corpus:
    """See `Corpus.from_tokens`."""
    tokens, words = number_tokens(documents)
    counts = Counts.from_tokens(tokens.offsets, tokens.words, len(words))
    return as_given(counts, words, id_table(ids, len(counts)), tokens)


def from_counts(matrix: Any, words: Iterable[str], ids: Iterable[Any] | None = None) -> Corpus:
    """See `Corpus.from_counts`."""
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise TopoiError("Give the words as a list of strings, one for each column of the counts.")
    names = _strings(words)
    try:
        if not hasattr(matrix, "tocsr"):
            matrix = np.asarray(matrix, np.float32)
    except (TypeError, ValueError) as error:
        raise TopoiError("The counts must be a documents x words matrix of numbers.") from error
    check_columns(matrix.shape, names, "document")
    counts = Counts.from_matrix(matrix)
    bad = np.flatnonzero(~np.isfinite(counts.values) | (counts.values < 0))
    if len(bad):
        row = np.searchsorted(counts.offsets, bad[0], "right") - 1
        raise TopoiError(
            f"Row {row} has the count {counts.values[bad[0]]} for {names[counts.words[bad[0]]]!r}. "
            "Counts cannot be negative, NaN or infinite."
        )
    return as_given(counts, names, id_table(ids, len(counts)))


def check_columns(shape: tuple[int, ...], words: Sequence[str], row: str) -> None:
    """Refuse a matrix that lacks one column for each word. `row` says what its rows stand for."""
    if len(shape) != 2 or shape[1] != len(words):
        raise TopoiError(
            f"The matrix has shape {shape}, but there are {len(words):,} words. "
            f"Give one row for each {row} and one column for each word."
        )
    if len(set(words)) < len(words):
        repeated = Counter(words).most_common(1)[0][0]
        raise TopoiError(f"The word {repeated!r} is repeated. Give each column its own word.")


@dataclass(frozen=True)
class Deferred:
    """A source that reads itself, given the options for reading."""

    read: Callable[[dict[str, Any]], Collection]


def collected(source: Any, reading_options: dict[str, Any]) -> Collection:
    """Read a source that has at least one document."""
    if isinstance(source, Deferred):
        return source.read(reading_options)
    if not isinstance(source, Collection):
        from topoi.reading.sources import collect

        source = collect(source, **reading_options)
    if not source.table.height:
        raise TopoiError(_NO_DOCUMENTS)
    return source


def from_bags(collection: Collection) -> Corpus:
    """The corpus of documents that were read as counts."""
    assert collection.bags is not None
    corpus = as_given(collection.bags.counts, collection.bags.words, collection.table)
    return replace(corpus, date_column=collection.date_column, notes=collection.notes)


def as_given(
    counts: Counts, words: tuple[str, ...], table: pl.DataFrame, tokens: Tokens | None = None
) -> Corpus:
    """A corpus with no text, and one passage for each row of `counts`."""
    if not len(counts):
        raise TopoiError(_NO_DOCUMENTS)
    rows, zeros = np.arange(len(counts), dtype=np.int32), np.zeros(len(counts), np.int64)
    texts, passages = Texts.blank(len(counts)), Passages(rows, zeros, zeros)
    return Corpus(table, texts, passages, counts, words, words, Recipe(given=True), rows, tokens)


def number_tokens(documents: Iterable[Iterable[str]]) -> tuple[Tokens, tuple[str, ...]]:
    """Lists of words as numbers, with the words in order of first appearance."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    try:
        lists = [each if isinstance(each, list) else _word_list(each) for each in documents]
        offsets = offsets_of(np.fromiter(map(len, lists), np.int64, len(lists)))
        flat = map(numbers.__getitem__, chain.from_iterable(lists))
        return Tokens(offsets, np.fromiter(flat, np.int32, offsets[-1])), _strings(numbers)
    except TypeError as error:
        raise TopoiError(
            "Each document must be a list of words, as in [['red', 'apple'], ['dog']]. "
            "For raw text, use topoi.prepare."
        ) from error


def id_table(ids: Iterable[Any] | None, rows: int) -> pl.DataFrame:
    """The user's ids, or else the numbers of the rows."""
    if ids is None:
        return pl.select(id=pl.int_range(rows).cast(pl.String))
    names = [str(name) for name in ids]
    if len(names) != rows:
        raise TopoiError(f"There are {len(names):,} ids for {rows:,} documents. Give one for each.")
    return pl.DataFrame({"id": names}, {"id": pl.String})


def _word_list(document: Iterable[str]) -> Sequence[str]:
    if isinstance(document, str | bytes):
        raise TypeError("a string is not a list of words")
    return list(document)


def _strings(words: Iterable[Any]) -> tuple[str, ...]:
    listed = list(words)
    for word in listed:
        if not isinstance(word, str):
            raise TopoiError(f"Words must be strings, and {word!r} is not. Convert them with str.")
    return tuple(map(str, listed))
