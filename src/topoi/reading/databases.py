"""SQLite databases."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import polars as pl

from topoi.reading.choosing import asked_for, note_choice, with_most_text
from topoi.reading.columns import (
    batches_of,
    series_of,
)
from topoi.reading.decoding import decoded_cells
from topoi.reading.files import File
from topoi.reading.grids import HEAD_ROWS
from topoi.reading.job import Batch, Job

SQLITE_ROWS = 5000
_INDEX_PARTS = b"config content data docsize idx segdir segments stat".split()


def read_sqlite(file: File, job: Job) -> Iterator[Batch]:
    with file.on_disk() as path:
        # Opened as merely read-only, a database may have journal files made beside it.
        live = any(Path(f"{path}-{journal}").exists() for journal in ("wal", "journal"))
        address = f"{path.as_uri()}?{'mode=ro' if live else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = bytes  # decoded later, a column at a time
            names = asked_for(_tables(database, file, job), "table", job)
            samples = _samples(database, names, file, job) if len(names) > 1 else {}
            if samples:
                names = [with_most_text(samples, job)]
                note_choice(names, list(samples), "table", file, job)
            if len(names) == 1:
                frames = _rows_of(database, names[0], SQLITE_ROWS, job)
                yield from batches_of(frames, job, typed=False)


def _samples(
    database: sqlite3.Connection, names: list[str], file: File, job: Job
) -> dict[str, tuple[pl.DataFrame, int]]:
    """The first rows and the length of each table that has any."""
    samples = {}
    for name in names:
        try:
            count = database.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0]
        except sqlite3.OperationalError as error:  # such as a missing extension
            job.skip(f"{file.name}: {name}", str(error))
            continue
        if count:
            samples[name] = next(_rows_of(database, name, HEAD_ROWS, Job(job.options))), count
    return samples


def _tables(database: sqlite3.Connection, file: File, job: Job) -> list[str]:
    """Without those that hold a full-text index. A view can run for ever, so it must be named."""
    found = database.execute(
        "SELECT name, type = 'view', sql LIKE 'CREATE VIRTUAL %' FROM sqlite_master "
        "WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!' AND type IN ('table', 'view')"
    ).fetchall()
    if job.options.table is not None:
        return [name.decode() for name, _, _ in found]
    inner = {name + b"_" + part for name, _, virtual in found if virtual for part in _INDEX_PARTS}
    for name in (name for name, view, _ in found if view):
        job.skip(f"{file.name}: {name.decode()}", "a view, which --table would read")
    return [name.decode() for name, view, _ in found if not view and name not in inner]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _rows_of(
    database: sqlite3.Connection, table: str, size: int, job: Job
) -> Iterator[pl.DataFrame]:
    cursor = database.execute(f"SELECT * FROM {_quoted(table)}")
    while rows := cursor.fetchmany(size):
        named = enumerate(cursor.description)
        columns = (series_of(about[0], [row[place] for row in rows]) for place, about in named)
        yield pl.DataFrame([decoded_cells(column, job) for column in columns])
