"""Tables in binary files: Parquet, workbooks and SQLite."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from topoi.reading.columns import (
    batches_of,
    choose_columns,
    listed,
    matching,
    plain,
    series_of,
    unused,
    words_a_cell,
)
from topoi.reading.decoding import decoded_cells
from topoi.reading.files import File, check_package
from topoi.reading.grids import HEAD_ROWS, find_header, without_empty_rows
from topoi.reading.job import BATCH_ROWS, Batch, Job, Unreadable

SQLITE_ROWS = 5000
MOST_CELLS = 100_000_000
_PANDAS_INDEX = "__index_level_0__"


def read_parquet(file: File, job: Job) -> Iterator[Batch]:
    with file.on_disk() as path:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        if "id" not in map(plain, scan.collect_schema()):
            scan = scan.rename({_PANDAS_INDEX: "id"}, strict=False)
        yield from batches_of(scan.collect_batches(chunk_size=BATCH_ROWS), job)


def read_workbook(file: File, job: Job) -> Iterator[Batch]:
    """The sheet with the most text, and every other that has the same columns."""
    import zipfile

    import fastexcel

    with file.on_disk() as path:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as package:
                check_package(package, path.stat().st_size)
                for part in package.namelist():
                    if re.fullmatch(r"xl/worksheets/[^/]*\.xml", part):
                        _check_extent(package.read(part))
        book = fastexcel.read_excel(path.read_bytes())
    names = _asked_for(book.sheet_names, "sheet", job)
    jobs = {name: Job(job.options) for name in names}
    sheets = {name: _sheet(book, name, file, jobs[name]) for name in names}
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    if not sheets:
        return
    best = _with_most_text({name: (sheet, sheet.height) for name, sheet in sheets.items()}, job)
    columns = sheets[best].columns
    same = [
        name for name in sheets if [*map(plain, sheets[name].columns)] == [*map(plain, columns)]
    ]
    _note_choice(same, list(sheets), "sheet", file, job)
    frames: list[pl.DataFrame] = []
    for name in same:
        job.notes.extend(jobs[name].notes)
        frame = sheets[name].rename(dict(zip(sheets[name].columns, columns, strict=True)))
        if len(same) > 1:
            frame = frame.with_columns(pl.lit(name).alias(unused("sheet", columns)))
        frames.extend(frame.iter_slices(BATCH_ROWS))
    yield from batches_of(frames, job, typed=False)


def _check_extent(sheet: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far cell could take all the memory."""
    columns = set(re.findall(rb'<c r="([A-Z]{2,3})[0-9]+"[^<>/]*>', sheet))
    if not columns:
        return
    widest = max(columns, key=lambda letters: (len(letters), letters))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(widest)))
    rows = re.findall(rb'<c r="[A-Z]+([0-9]{1,9})"[^<>/]*>', sheet)
    if width * (height := max(map(int, rows), default=0)) > MOST_CELLS:
        raise Unreadable(
            f"a sheet reaches column {widest.decode()} and row {height:,}, past the limit of "
            f"{MOST_CELLS:,} cells. Delete the stray cells, or save it as CSV"
        )


def _sheet(book: Any, name: str, file: File, job: Job) -> pl.DataFrame:
    grid = book.load_sheet(name, header_row=None, dtypes="string").to_polars()
    if not grid.width:
        return grid
    if any(column.str.contains(r"^-?[0-9]+\.([0-9]{7}|0000)[0-9]*$").any() for column in grid):
        # As strings, numbers are rounded to nine places.
        exact = book.load_sheet(name, header_row=None, dtypes="float").to_polars()
        grid = grid.with_columns(
            pl.when(column.cast(pl.Float64, strict=False) != exact[column.name])
            .then(exact[column.name].cast(pl.String))
            .otherwise(column)
            for column in grid
        )
    grid = grid.with_columns(pl.all().str.replace_all("\r\n?", "\n"))
    names, start = find_header(grid.head(HEAD_ROWS).rows(), file.name, job)
    body = without_empty_rows(grid.slice(start), file.name, job)
    return body.rename(dict(zip(grid.columns, names, strict=False)))


def read_sqlite(file: File, job: Job) -> Iterator[Batch]:
    import sqlite3

    with file.on_disk() as path:
        # Opened as merely read-only, a database may have journal files made beside it.
        live = any(Path(f"{path}-{journal}").exists() for journal in ("wal", "journal"))
        address = f"{path.as_uri()}?{'mode=ro' if live else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = bytes  # decoded later, a column at a time
            # A view can run for ever, so it is read only when it is named.
            found = database.execute(
                "SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!' "
                "AND (type = 'table' OR (type = 'view' AND ?))",
                [job.options.table is not None],
            )
            names = _asked_for([name.decode() for (name,) in found], "table", job)
            samples = {}
            for name in names:
                try:
                    count = database.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0]
                except sqlite3.OperationalError as error:  # such as a missing extension
                    job.skip(f"{file.name}: {name}", str(error))
                    continue
                if count:
                    samples[name] = (
                        next(_rows_of(database, name, HEAD_ROWS, Job(job.options))),
                        count,
                    )
            if samples:
                best = _with_most_text(samples, job)
                _note_choice([best], list(samples), "table", file, job)
                yield from batches_of(_rows_of(database, best, SQLITE_ROWS, job), job)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _rows_of(database: Any, table: str, size: int, job: Job) -> Iterator[pl.DataFrame]:
    cursor = database.execute(f"SELECT * FROM {_quoted(table)}")
    while rows := cursor.fetchmany(size):
        named = zip(cursor.description, zip(*rows, strict=True), strict=True)
        columns = (series_of(about[0], cells) for about, cells in named)
        yield pl.DataFrame([decoded_cells(c, job) if c.dtype == pl.Binary else c for c in columns])


def _asked_for(names: list[str], what: str, job: Job) -> list[str]:
    if job.options.table is None:
        return names
    if (name := matching(job.options.table, names)) is None:
        raise Unreadable(
            f"there is no {what} {job.options.table!r} for --table; the {what}s are {listed(names)}"
        )
    return [name]


def _with_most_text(samples: dict[str, tuple[pl.DataFrame, int]], job: Job) -> str:
    """Of tables given as their first rows and their length."""

    def words(name: str) -> tuple[float, int]:
        sample, count = samples[name][0].head(HEAD_ROWS), samples[name][1]
        try:
            text, _ = choose_columns(sample, Job(job.options))
        except Unreadable:
            return -1, count
        return (count * words_a_cell(sample[text]) if text else 0), count

    return max(samples, key=words) if len(samples) > 1 else next(iter(samples))


def _note_choice(chosen: list[str], names: list[str], what: str, file: File, job: Job) -> None:
    if len(names) > 1:
        job.note("guess", f"{what} (--table)", listed(chosen))
    for name in names:
        if name not in chosen:
            job.skip(f"{file.name}: {name}", f"another {what}, which --table would read")
