"""Tables and lists that are already in memory."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from topoi.columns import as_strings, cell_text, plain, unused
from topoi.errors import TopoiError
from topoi.reading.columns import ID_NAMES, batches_of, series_of
from topoi.reading.decoding import decoded_cells
from topoi.reading.job import BATCH_BYTES, BATCH_ROWS, Batch, Job, Options
from topoi.reading.jsons import frame_of


def read_object(source: Any, job: Job) -> Iterator[Batch]:
    if isinstance(source, pl.LazyFrame):
        return batches_of(source.collect_batches(chunk_size=BATCH_ROWS), job)
    if isinstance(source, pl.DataFrame):
        return batches_of(source.iter_slices(BATCH_ROWS), job)
    if isinstance(source, pl.Series):
        return _read_texts(source, None, job)
    if hasattr(source, "iloc") and source.ndim == 2:
        index = _pandas_index(source)
        blocks = (slice(row, row + BATCH_ROWS) for row in range(0, len(source), BATCH_ROWS))
        return batches_of((_from_pandas(source, index, rows, job) for rows in blocks), job)
    if hasattr(source, "iloc"):
        index = _pandas_index(source)
        return _read_texts(_pandas_cells(source), None if index is None else as_strings(index), job)
    if isinstance(source, set | frozenset):  # whose own order differs from run to run
        return _read_texts(sorted(source, key=str), None, job)
    if isinstance(source, dict):
        if all(isinstance(value, str | None) for value in source.values()):
            return _read_texts(source.values(), pl.Series([str(key) for key in source]), job)
        if len({len(v) if hasattr(v, "__len__") else -1 for v in source.values()} - {-1}) == 1:
            frame = pl.DataFrame([series_of(str(k), list(v)) for k, v in source.items()])
            return read_object(frame, job)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        return _read_texts(source, None, job)
    raise TopoiError(
        f"Cannot read documents from a {type(source).__name__}. "
        "Give a path, a list of strings, or a pandas or Polars table."
    )


def _read_texts(texts: Iterable[Any], ids: pl.Series | None, job: Job) -> Iterator[Batch]:
    remaining, start = iter(texts), 0
    while cells := list(islice(remaining, BATCH_ROWS)):
        if all(isinstance(cell, dict) for cell in cells):
            yield from batches_of([frame_of([*cells, *remaining])], job)
            return
        try:
            column = pl.Series(cells, dtype=pl.String)
        except (TypeError, ValueError, pl.exceptions.PolarsError):
            column = pl.Series(
                [_text(cell, start + n) for n, cell in enumerate(cells)], dtype=pl.String
            )
        for part in in_pieces(column):
            yield Batch(part, None if ids is None else ids.slice(start, len(part)), pl.DataFrame())
            start += len(part)


def in_pieces(column: pl.Series) -> Iterator[pl.Series]:
    """Small pieces are joined in memory that is used again, which halves the cost."""
    step = max(1, int(len(column) * BATCH_BYTES / max(1, column.estimated_size())))
    return (column.slice(first, step) for first in range(0, len(column), step))


def _text(cell: Any, row: int) -> str | None:
    if type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if cell is None or isinstance(cell, str | bytes | int | float):
        return cell_text(cell)
    raise TopoiError(
        f"Document {row} is a {type(cell).__name__}, not a string. "
        "For lists of words, use Corpus.from_tokens; for counts, Corpus.from_counts."
    )


def _from_pandas(table: Any, index: pl.Series | None, rows: slice, job: Job) -> pl.DataFrame:
    """Column by column, since Polars' own conversion needs pyarrow."""
    columns: dict[str, pl.Series] = {}
    for name, column in table.iloc[rows].items():
        columns[unused(str(name), columns)] = _pandas_column(column)
    if index is None:
        return pl.DataFrame(columns)
    index = index[rows]
    has_id = job.options.id or any(plain(name) in ID_NAMES for name in columns)
    label = table.index.name
    if job.options.id is not None and str(label) == job.options.id:
        return pl.DataFrame({job.options.id: index, **columns})
    if has_id and label is None and index.dtype.is_integer():  # left over from a filter
        return pl.DataFrame(columns)
    if has_id or index.dtype.is_temporal():  # then the index is one more column
        usual = "date" if index.dtype.is_temporal() else "index"
        return pl.DataFrame({**columns, unused(str(label or usual), columns): index})
    return pl.DataFrame({"id": index, **columns})


def _pandas_index(table: Any) -> pl.Series | None:
    """The index, unless it only counts the rows from 0."""
    index = table.index
    if index.name is None and index.dtype.kind == "i" and index.tolist() == list(range(len(index))):
        return None
    if index.nlevels > 1:
        return pl.Series(["/".join(map(str, key)) for key in index], dtype=pl.String)
    return _pandas_column(index.to_series())


def _pandas_column(column: Any) -> pl.Series:
    if getattr(column.dtype, "tz", None):
        column = column.dt.tz_localize(None)  # the day on the writer's own calendar
    if column.dtype.kind in "mM" and type(column.dtype).__module__.startswith("numpy"):
        return pl.Series(column.dt.as_unit("us").to_numpy())
    cells = series_of("", _pandas_cells(column))
    return decoded_cells(cells, Job(Options()))


def _pandas_cells(column: Any) -> list[Any]:
    missing = column.isna().tolist()
    return [None if gone else cell for cell, gone in zip(column.tolist(), missing, strict=True)]
