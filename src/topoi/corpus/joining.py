"""One corpus after another."""

from dataclasses import replace

import numpy as np
import polars as pl

from topoi.arrays import Array, ArrayWriter, row_blocks
from topoi.corpus.corpus import Corpus, Passages, Tokens
from topoi.corpus.duplicates import find_duplicates
from topoi.corpus.remarks import duplicate_notes
from topoi.counts import Counts
from topoi.places import PlaceWriter
from topoi.reading.joining import joined_tables
from topoi.texts import Texts
from topoi.threads import on_threads


def join(old: Corpus, new: Corpus) -> Corpus:
    """`new` has the words of `old` and perhaps more, as `prepare_like(grow=True)` gives them."""
    if not len(old):
        return new
    tokens = None
    if old.tokens and new.tokens:
        words = chained(old.tokens.words, new.tokens.words)
        places = PlaceWriter()
        places.append(old.tokens.places)
        places.append(new.tokens.places, len(old))
        tokens = Tokens(_offsets(old.tokens.offsets, new.tokens.offsets), words, places.finish())
    table, notes = joined_tables(old.table, new.table)
    date_column = old.date_column or new.date_column
    corpus = replace(
        new,
        table=table,
        texts=Texts(
            chained(old.texts.data, new.texts.data), _offsets(old.texts.offsets, new.texts.offsets)
        ),
        passages=Passages(
            chained(old.passages.document, new.passages.document + len(old)),
            chained(old.passages.start, new.passages.start),
            chained(old.passages.end, new.passages.end),
        ),
        counts=Counts(
            _offsets(old.counts.offsets, new.counts.offsets),
            chained(old.counts.words, new.counts.words),
            chained(old.counts.values, new.counts.values),
            new.counts.width,
        ),
        representative=chained(old.representative, new.representative + len(old)),
        tokens=tokens,
        date_column=date_column if table.schema.get(date_column or "") == pl.Date else None,
        notes=(*old.notes, *new.notes, *notes),
    )
    if tokens is None or corpus.recipe.given:
        return corpus
    # Someone who adds a folder again must not have its documents counted twice.
    offsets = tokens.offsets[corpus.passage_offsets]
    found, similarity = find_duplicates(tokens.words, offsets, on_threads())
    found[: len(old)] = np.arange(len(old))
    notes = duplicate_notes(table["id"], found, similarity)
    representative = corpus.representative[found]
    return replace(corpus, representative=representative, notes=(*corpus.notes, *notes))


def chained(first: Array, second: Array) -> Array:
    """The rows of both, mapped from a scratch file if they are many."""
    writer = ArrayWriter(first.dtype, first.shape[1:])
    for array in (first, second):
        for rows in row_blocks(array):
            writer.append(array[rows])
    return writer.finish()


def _offsets(first: Array, second: Array) -> Array:
    return np.concatenate([first, second[1:] + first[-1]])
