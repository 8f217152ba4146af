"""fit and update."""

from typing import Any

import click

from topoi.cli.fitting import fit_from_options, fitting_options
from topoi.cli.options import (
    Options,
    check_output,
    model_argument,
    reading_options,
    running_options,
    sources_argument,
)
from topoi.cli.output import format_option, show
from topoi.notes import log


@click.command()
@sources_argument()
@click.option("-o", "--output", metavar="FILE", help="Save the model, as in -o news.topoi.")
@fitting_options
@format_option
def fit(source: Any, output: str | None, output_format: str, **options: Options) -> None:
    """Find the topics in files and folders, and print them."""
    import topoi

    if output is not None:
        check_output(output, source)
    model = fit_from_options(source, output, **options)
    if output is None:
        log.info("The model was not saved; add -o FILE.topoi to keep it.")
    show(topoi.topics(model), output_format)


@click.command()
@model_argument
@sources_argument()
@click.option("-o", "--output", metavar="FILE", help="Save the model here.  [default: MODEL]")
@reading_options
@running_options
@format_option
def update(
    model_path: str,
    source: Any,
    output: str | None,
    reading: Options,
    running: Options,
    output_format: str,
) -> None:
    """Add documents to a model, which learns from them and keeps its topic numbers."""
    import topoi

    check_output(output or model_path, source)
    model = topoi.update(topoi.load(model_path), source, **reading, **running)
    topoi.save(model, output or model_path)
    show(topoi.topics(model), output_format)
