"""One table of documents after another."""

import polars as pl

from topoi.columns import workable
from topoi.notes import Note
from topoi.reading.assembling import respelled, stacked_tables, with_distinct_ids
from topoi.reading.job import Job, Options
from topoi.reading.orders import ADDED_IN


def joined_tables(old: pl.DataFrame, new: pl.DataFrame) -> tuple[pl.DataFrame, list[Note]]:
    """All the rows and columns of both, with distinct ids. Ids that were row numbers run on."""
    numbers = pl.int_range(old.height + new.height, eager=True).cast(pl.String).alias("id")
    if all((table["id"] == numbers.head(table.height)).all() for table in (old, new)):
        new = new.with_columns(numbers.tail(new.height))
    if ADDED_IN in old.columns or any(map(_may_be_dates, new)):
        # If it is taken as dates later, each part must settle its own order of day and month.
        old = old if ADDED_IN in old.columns else old.with_columns(pl.lit("fit").alias(ADDED_IN))
        new = new.with_columns(pl.lit(f"update {old[ADDED_IN].n_unique()}").alias(ADDED_IN))
    job = Job(Options())
    spellings = {name.casefold(): name for name in old.columns}
    return with_distinct_ids(stacked_tables([old, respelled(new, spellings)]), job), job.notes


def _may_be_dates(column: pl.Series) -> bool:
    if column.dtype != pl.String or column.name.startswith("original_"):
        return False
    return 2 * workable(column).str.contains(r"^\s*\d\d?[-/.]\d\d?[-/.]\d\d").sum() > column.count()
