"""evaluate and choose."""

import re
from typing import Any

import click

from topoi.cli.options import (
    Options,
    model_argument,
    preparing_options,
    reading_options,
    running_options,
    sources_argument,
    threads_option,
)
from topoi.cli.output import format_option, show
from topoi.errors import TopoiError
from topoi.notes import log


@click.command()
@model_argument
@sources_argument(required=False)
@click.option(
    "--runs",
    type=click.IntRange(min=0),
    default=3,
    show_default=True,
    help="Refits from other seeds, to measure stability. 0 skips them.",
)
@click.option(
    "--words", type=click.IntRange(2, 100), default=10, show_default=True, help="Words to judge."
)
@reading_options
@threads_option
@click.option("--memory", metavar="SIZE", help="The most for the refits, such as 2GB.")
@format_option
def evaluate(
    model_path: str, source: Any, reading: Options, output_format: str, **options: Any
) -> None:
    """Say which topics to trust, and how well they predict the new documents in SOURCE."""
    import topoi

    table = topoi.evaluate(topoi.load(model_path), source or None, **options, **reading)
    if source and output_format == "table":
        show(table.drop("perplexity"), output_format)
        click.echo(f"\nHeld-out perplexity: {table['perplexity'][0]:.1f}")
    else:
        show(table, output_format)


@click.command()
@sources_argument()
@click.option(
    "--candidates", metavar="N,N,...", help="The numbers to compare.  [default: a search]"
)
@reading_options
@preparing_options
@running_options
@format_option
def choose(source: Any, candidates: str | None, output_format: str, **options: Options) -> None:
    """Compare numbers of topics, and recommend one."""
    import topoi

    numbers = None
    if candidates is not None:
        if not re.fullmatch(r"[,;\s]*(?:[0-9]{1,9}(?:[,;\s]+|$))+", candidates):
            raise TopoiError(f"Cannot read --candidates {candidates!r}. Write them as 10,20,40.")
        numbers = [int(number) for number in re.findall("[0-9]+", candidates)]
    threads = options["running"].get("threads")
    corpus = topoi.prepare(source, threads=threads, **options["reading"], **options["preparing"])
    table = topoi.choose(corpus, candidates=numbers, **options["running"])
    show(table, output_format)
    best = table.filter("recommended")["topics"].item()
    log.info(f"Recommended: {best}. Fit that many with: topoi fit SOURCE -k {best}")
