"""documents, infer and notes."""

from typing import Any, get_args

import click

from topoi.cli.options import (
    Options,
    model_argument,
    reading_options,
    sources_argument,
    threads_option,
)
from topoi.cli.output import format_option, show, top_option
from topoi.notes import NoteKind


@click.command()
@model_argument
@click.option("--topic", type=int, metavar="N", help="Rank by this topic's share.")
@top_option(None, "documents")
@format_option
def documents(model_path: str, topic: int | None, top: int | None, output_format: str) -> None:
    """List a model's documents and their mixtures of topics."""
    from topoi.analysis.documents import document_blocks
    from topoi.store import load

    show(document_blocks(load(model_path), topic, top), output_format)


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

    show(inferred_blocks(load(model_path), source, threads=threads, **reading), output_format)


@click.command()
@model_argument
@click.option("--kind", type=click.Choice(get_args(NoteKind), case_sensitive=False))
@format_option
def notes(model_path: str, kind: str | None, output_format: str) -> None:
    """List what was guessed, skipped and suppressed, with counts and examples."""
    from topoi.analysis.ledger import ledger
    from topoi.store import load

    show(ledger(load(model_path), kind), output_format)
