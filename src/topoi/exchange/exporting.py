"""A model as tables, as figures, or in another tool's format."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO

from topoi.analysis.labelling.labels import with_labels
from topoi.analysis.rows import require_documents
from topoi.errors import TopoiError
from topoi.exchange import ldavis, mallet, tables
from topoi.exchange.formats import ENDINGS, FIGURES, TABLES
from topoi.exchange.sharing import for_sharing
from topoi.files import PathLike, expanded, make_folder, replacing
from topoi.model import TopicModel
from topoi.notes import log
from topoi.store import write_model

Writers = Mapping[str, Callable[[BinaryIO], None]]


def export(
    model: TopicModel, to: str, path: PathLike, *, table: str | None = None, with_text: bool = False
) -> list[Path]:
    """Write the model in the format `to`, and return the files written.

    to: "csv", "parquet", "mallet", "svg", "png" or "pdf", which fill the folder `path`; or "xlsx",
        "mallet-state", "pyldavis" or "model" (no documents, for sharing), which are one file.
    table: only "topics", "documents", "words" or "topic_word". A `path` that ends in .csv or
        .parquet is one file with one table: by default, the documents.
    with_text: add each document's text to its row.
    """
    to, path = str(to).lower(), expanded(path)
    if to not in ENDINGS:
        raise TopoiError(f"Cannot export to {to!r}. The formats are {', '.join(ENDINGS)}.")
    if to in ("csv", "parquet", "xlsx"):
        return _export_tables(with_labels(model), to, path, table, with_text)
    if table is not None or with_text:
        raise TopoiError("--table and --with-text apply only to csv, xlsx and parquet.")
    if to in FIGURES:
        from topoi.reporting.figures import save_figures

        return save_figures(model, path, to)
    if to == "mallet":
        return _write_folder(path, mallet.result_writers(model))
    if to == "pyldavis":
        return _write_file(path, partial(ldavis.write_ldavis, model))
    if to == "mallet-state":
        require_documents(model.corpus)
        return _write_file(path, partial(mallet.write_state, model))
    write_model(for_sharing(model), path)
    log.info(
        f"The shared model holds no text, ids or metadata. It does hold the topics' labels and "
        f"{len(model.corpus.words):,} words from the documents, which may include names."
    )
    return [path]


def _export_tables(
    model: TopicModel, to: str, path: Path, table: str | None, with_text: bool
) -> list[Path]:
    made, single = tables.tables(model, with_text), path.suffix.lower() == f".{to}"
    if table not in (None, *TABLES):
        raise TopoiError(f"There is no table {table!r}. The tables are {', '.join(TABLES)}.")
    if table == "documents" or with_text:
        require_documents(model.corpus)
    if to == "xlsx":
        from topoi.exchange.workbook import write_workbook

        chosen = [table] if table else [name for name in made if name != "topic_word"]
        return _write_file(path, partial(write_workbook, tables={n: made[n] for n in chosen}))
    write = tables.write_csv if to == "csv" else tables.write_parquet
    writers = {name: partial(write, blocks=blocks()) for name, blocks in made.items()}
    if single:
        if table is None:
            table = "documents" if "documents" in made else "topics"
            log.info(
                f"Writing the table of {table}; --table names another, and a folder takes all."
            )
        return _write_file(path, writers[table])
    files = {f"{name}.{to}": write for name, write in writers.items()}
    return _write_folder(path, files, table and f"{table}.{to}")


def _write_file(path: Path, write: Callable[[BinaryIO], None]) -> list[Path]:
    with replacing(path) as file:
        write(file)
    return [path]


def _write_folder(folder: Path, writers: Writers, only: str | None = None) -> list[Path]:
    """No file takes its place until all are written."""
    paths = [folder / name for name in writers if only in (None, name)]
    there = [path for path in paths if path.exists()]
    # An earlier export would have left them all; a lone documents.csv may be the user's source.
    if there and not all((folder / name).exists() for name in writers):
        raise TopoiError(f"Exporting would replace {there[0]}. Name another folder with -o.")
    make_folder(folder)
    with ExitStack() as drafts:
        for path in paths:
            writers[path.name](drafts.enter_context(replacing(path)))
    return paths
