"""topics."""

import click

from topoi.cli.options import model_argument
from topoi.cli.output import format_option, show


@click.command()
@model_argument
@format_option
def topics(model_path: str, output_format: str) -> None:
    """List a model's topics."""
    import topoi

    show(topoi.topics(topoi.load(model_path)), output_format)
