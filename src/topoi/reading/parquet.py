"""Parquet files."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from topoi.columns import plain
from topoi.reading.columns import batches_of
from topoi.reading.decoding import decoded_cells
from topoi.reading.files import File
from topoi.reading.grids import LONE_NAMES
from topoi.reading.job import BATCH_ROWS, Batch, Job

_PANDAS_INDEX = "__index_level_0__"


def read_parquet(file: File, job: Job) -> Iterator[Batch]:
    # Polars would take a name for UTF-8, whatever the locale.
    with file.on_disk() as path, path.open("rb") as stream:
        scan = pl.scan_parquet(stream)
        yield from batches_of(_parquet_frames(scan, job), job)


def _parquet_frames(scan: pl.LazyFrame, job: Job) -> Iterator[pl.DataFrame]:
    schema, options = scan.collect_schema(), job.options
    names = set(map(plain, schema))
    if _PANDAS_INDEX in schema:
        meant = "date" if schema[_PANDAS_INDEX].is_temporal() else "id"
        scan = scan if meant in names else scan.rename({_PANDAS_INDEX: meant})
    asked = {plain(name) for name in (options.text, options.id, options.date) if name}
    nested = not asked <= names or (not options.text and names.isdisjoint(LONE_NAMES))
    for frame in scan.collect_batches(chunk_size=BATCH_ROWS):
        columns = chain.from_iterable(map(_fields, frame)) if nested else frame
        yield pl.DataFrame([decoded_cells(column, job) for column in columns])


def _fields(column: pl.Series) -> Iterator[pl.Series]:
    """A struct as columns such as "doc.text"."""
    if column.dtype != pl.Struct:
        yield column
        return
    for field in column.struct.unnest():
        yield from _fields(field.alias(f"{column.name}.{field.name}"))
