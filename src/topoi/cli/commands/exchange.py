"""export and import."""

from pathlib import Path
from typing import Any

import click

from topoi.cli.options import (
    Options,
    check_output,
    model_argument,
    reading_options,
    sources_argument,
)
from topoi.cli.output import format_option, show
from topoi.exchange.formats import ENDINGS, TABLES
from topoi.files import expanded
from topoi.notes import log


@click.command()
@model_argument
@click.option("--to", required=True, type=click.Choice(list(ENDINGS), case_sensitive=False))
@click.option("-o", "--output", metavar="PATH", help="A file or folder.  [default: beside MODEL]")
@click.option("--table", type=click.Choice(TABLES, case_sensitive=False), help="Only this table.")
@click.option("--with-text", is_flag=True, help="Add each document's text to its row.")
def export(model_path: str, to: str, output: str | None, **options: Any) -> None:
    """Write tables, figures or another tool's files.

    "--to model" writes a model with no text, ids or metadata, for sharing.
    """
    import topoi

    model, source = topoi.load(model_path), expanded(model_path)
    path = expanded(output) if output else source.with_name(source.stem + ENDINGS[to])
    if path.is_file():
        check_output(path, [source])
    for written in topoi.export(model, to, path, **options):
        log.info(f"Wrote {written}.")


@click.command("import")
@click.argument("path", metavar="FILE")
@sources_argument(required=False)
@click.option("-o", "--output", metavar="FILE", help="The model.  [default: FILE's name, .topoi]")
@click.option("--words", metavar="FILE", help="A matrix's words in order, one on each line.")
@click.option("--alpha", type=float, help="The prior for each topic.  [default: a state's, or 0.1]")
@click.option("--keep-order", is_flag=True, help="Keep the topics' numbers, whatever their sizes.")
@reading_options
@format_option
def import_model(
    path: str, source: Any, output: str | None, reading: Options, output_format: str, **options: Any
) -> None:
    """Make a model of topics found elsewhere, and apply it to the documents in SOURCE.

    FILE is a MALLET state or topic-word weights file, or a matrix as CSV, Parquet, .npy or JSON.
    """
    import topoi

    target = Path(output or Path(path).absolute().with_suffix(".topoi"))
    check_output(target, [path, *source, *filter(None, [options["words"]])])
    if output is None and target.exists():
        raise topoi.TopoiError(f"{target} exists. To replace it, name it with -o.")
    model = topoi.import_model(path, documents=source or None, **options, **reading)
    topoi.save(model, target)
    show(topoi.topics(model), output_format)
