"""documents, infer and notes."""

from typing import Any, get_args

import click

from topoi.cli.finding import columns_option, show_documents, with_columns
from topoi.cli.options import (
    Options,
    model_argument,
    reading_options,
    sources_argument,
    threads_option,
)
from topoi.cli.output import MOST_TABLE_ROWS, format_option, show, top_option
from topoi.notes import NoteKind


@click.command()
@model_argument
@click.option("--topic", type=int, metavar="N", help="Rank by this topic's share.")
@top_option(None, "documents")
@columns_option
@format_option
def documents(
    model_path: str, topic: int | None, top: int | None, columns: str | None, output_format: str
) -> None:
    """List a model's documents and their mixtures of topics."""
    import polars as pl

    from topoi.analysis.documents import document_blocks
    from topoi.store import load

    model = load(model_path)
    blocks = document_blocks(model, topic, top)
    if topic is not None and top is not None and top <= MOST_TABLE_ROWS:
        show_documents(pl.concat(blocks), model, columns, output_format)
    else:
        show((with_columns(block, model, columns) for block in blocks), output_format)


@click.command()
@model_argument
@sources_argument()
@reading_options
@threads_option
@format_option
def infer(
    model_path: str, source: Any, reading: Options, threads: int | None, output_format: str
) -> None:
    """Give the mixtures of new documents."""
    from topoi.analysis.documents import inferred_blocks
    from topoi.store import load

    model = load(model_path, documents=False)
    show(inferred_blocks(model, source, threads=threads, **reading), output_format)


@click.command()
@model_argument
@click.option("--kind", type=click.Choice(get_args(NoteKind), case_sensitive=False))
@format_option
def notes(model_path: str, kind: str | None, output_format: str) -> None:
    """List what was guessed, skipped and suppressed, with counts and examples."""
    from topoi.analysis.ledger import ledger
    from topoi.store import load

    show(ledger(load(model_path, documents=False), kind), output_format)
