"""One table of documents after another."""

import polars as pl

from topoi.notes import Note
from topoi.reading.assembling import respelled, stacked_tables, with_distinct_ids
from topoi.reading.job import Job, Options


def joined_tables(old: pl.DataFrame, new: pl.DataFrame) -> tuple[pl.DataFrame, list[Note]]:
    """All the rows and columns of both, with distinct ids. Ids that were row numbers run on."""
    numbers = pl.int_range(old.height + new.height, eager=True).cast(pl.String).alias("id")
    if all((table["id"] == numbers.head(table.height)).all() for table in (old, new)):
        new = new.with_columns(numbers.tail(new.height))
    job = Job(Options())
    spellings = {name.casefold(): name for name in old.columns}
    return with_distinct_ids(stacked_tables([old, respelled(new, spellings)]), job), job.notes
