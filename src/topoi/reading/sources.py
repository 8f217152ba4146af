"""Whatever the user has, to a collection of documents."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from topoi.errors import TopoiError
from topoi.reading.assembling import Keeper, assemble
from topoi.reading.collection import Collection
from topoi.reading.dates import check_order
from topoi.reading.formats import check_format
from topoi.reading.frames import in_pieces, read_object
from topoi.reading.job import Job, Options, Unreadable
from topoi.reading.paths import read_paths
from topoi.texts import Texts


class Documents(pl.DataFrame):
    """What `read` returns: a Polars table that remembers how it was read while it is unchanged."""

    _origin: tuple[pl.DataFrame, Collection] | None = None  # whose texts are left blank


def read(
    *paths: Any,
    text: str | None = None,
    id: str | None = None,
    date: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    date_order: str | None = None,
    table: str | None = None,
    need_text: bool = True,
    threads: int | None = None,
) -> pl.DataFrame:
    """Read files, folders and zip archives into a table of id, text and the user's columns.

    `text`, `id` and `date` name columns, `encoding` and `input_format` say how files are written,
    `date_order` is "day-first" or "month-first", and `table` names a sheet or a SQLite table.
    Whatever is left out is guessed. `threads` is the most processes that parse documents. The table
    holds all the text in memory; for a corpus too large for that, give the paths straight to
    `prepare` or `fit`.
    """
    options = Options(text, id, date, encoding, input_format, date_order, table, need_text, threads)
    if len(paths) == 1 and isinstance(paths[0], list | tuple):
        paths = tuple(paths[0])
    columns: list[pl.Series] = []

    def keep(batches: Iterable[pl.Series]) -> Texts:
        columns.extend(batch.fill_null("") if batch.has_nulls() else batch for batch in batches)
        return Texts.blank(sum(map(len, columns)))

    if all(isinstance(path, str | os.PathLike) for path in paths):
        collection = _from_paths([os.fspath(path) for path in paths], options, keep)
    else:
        collection = _collect(paths[0] if len(paths) == 1 else paths, options)
    documents = Documents(_as_table(collection, columns))
    documents._origin = documents.clone(), replace(collection, texts=Texts.blank(len(documents)))
    return documents


def collect(source: Any, **options: Any) -> Collection:
    """The documents of a path, a list of Path objects, a table, or a list of texts.

    A string alone is a path, and "-" is standard input; strings in a list are texts. The options
    are those of `read`. With `need_text=False` a table is taken as it stands: only a column named
    "text" is the text, ids may repeat or be null, and no date column is guessed.
    """
    return _collect(source, Options(**options))


def _collect(source: Any, options: Options) -> Collection:
    if isinstance(source, Documents) and source._origin and source.equals(source._origin[0]):
        column, source = source["text"], source._origin[1]
        if source.bags is None:
            source = replace(source, texts=Texts.from_batches(in_pieces(column)))
    if isinstance(source, Collection):
        return _again(source, options)
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif not (isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike)):
        return _from_object(source, options)
    if not all(isinstance(path, str | os.PathLike) for path in source):
        raise TopoiError("A list holds either paths or texts, not both.")
    return _from_paths([os.fspath(path) for path in source], options)


def _from_paths(
    paths: list[str], options: Options, keep: Keeper = Texts.from_batches
) -> Collection:
    check_order(options.date_order)
    if not paths:
        raise TopoiError("There is nothing to read. Name a file or a folder.")
    job = Job(replace(options, input_format=check_format(options.input_format)))
    shown = "standard input" if paths == ["-"] else paths[0] if len(paths) == 1 else "these paths"
    try:
        return assemble(read_paths(paths, job), job, shown, keep)
    except Unreadable as error:
        raise TopoiError(f"Cannot read {shown}: {error}.") from error


def _from_object(source: Any, options: Options) -> Collection:
    check_order(options.date_order)
    job = Job(options)
    try:
        shown = f"this {type(source).__name__}"
        return assemble(read_object(source, job), job, shown, Texts.from_batches)
    except Unreadable as error:
        raise TopoiError(f"Cannot read the table: {error}.") from error


def _again(collection: Collection, options: Options) -> Collection:
    """A collection as it is, or with other columns as its text, id or date."""
    same_text = options.text in (None, "text")
    settles_dates = options.date_order and not collection.date_column
    same_date = options.date in (None, collection.date_column) and not settles_dates
    if same_text and same_date and options.id in (None, "id"):
        return collection
    options = replace(options, date=options.date or collection.date_column)
    changed = _from_object(_as_table(collection), options)
    changed = replace(changed, notes=tuple(dict.fromkeys(collection.notes + changed.notes)))
    return replace(changed, texts=collection.texts, bags=collection.bags) if same_text else changed


def _as_table(collection: Collection, columns: Sequence[pl.Series] = ()) -> pl.DataFrame:
    """With the texts in `columns`, if they were kept there."""
    if collection.bags:  # so that a filtered copy of the table still holds its words
        columns = list(collection.bags.spelled())
    texts = pl.concat(columns or [block for _, block in collection.texts.blocks()])
    ids, *others = collection.table
    return pl.DataFrame([ids, texts.alias("text"), *others])
