"""fit."""

from typing import Any

import click

from topoi.cli.fitting import fit_from_options, fitting_options
from topoi.cli.options import Options, check_output, sources_argument
from topoi.cli.output import format_option, show
from topoi.notes import log


@click.command()
@sources_argument()
@click.option("-o", "--output", metavar="FILE", help="Save the model, as FILE.topoi.")
@fitting_options
@format_option
def fit(source: Any, output: str | None, output_format: str, **options: Options) -> None:
    """Find the topics in files and folders, and print them."""
    import topoi

    if output is not None:
        check_output(output, source)
    model = fit_from_options(source, **options)
    if output is None:
        log.info("The model was not saved; add -o FILE.topoi to keep it.")
    else:
        topoi.save(model, output)
    show(topoi.topics(model), output_format)
