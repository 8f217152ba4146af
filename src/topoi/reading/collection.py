"""What reading gives: documents, and how they were come by."""

from dataclasses import dataclass

import polars as pl

from topoi.counts import Counts
from topoi.notes import Note
from topoi.texts import Texts


@dataclass(frozen=True, eq=False)
class Bags:
    """Documents that came already counted."""

    counts: Counts
    words: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Collection:
    """Documents in the order given."""

    table: pl.DataFrame  # "id" (strings), then the user's own columns; no text
    texts: Texts
    date_column: str | None = None  # a column of `table`, of type Date
    notes: tuple[Note, ...] = ()
    bags: Bags | None = None  # for bag-of-words formats, whose texts are blank
