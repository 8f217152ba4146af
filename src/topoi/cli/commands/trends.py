"""trends."""

from typing import Any

import click

from topoi.cli.finding import filter_options, topics_option
from topoi.cli.options import Options, model_argument
from topoi.cli.output import format_option, show, top_option


@click.command()
@model_argument
@click.option("--by", metavar="COLUMN", help="Dates, numbers or groups.  [default: the dates]")
@click.option(
    "--period",
    metavar="NAME|WIDTH",
    help="day, week, month, quarter, year, decade, century, or a width.  [default: chosen]",
)
@click.option("--unit", metavar="COLUMN", help="The independent cases.  [default: documents]")
@topics_option("--topic", "Only this topic, or several.")
@click.option("--query", metavar="WORDS", help="Follow the documents with these words instead.")
@click.option("--words", type=click.IntRange(min=0), default=0, metavar="N", help="Words by bin.")
@click.option("--test", is_flag=True, help="Say for each topic whether the bins really differ.")
@filter_options
@click.option("--keep-strays", is_flag=True, help="Count dates that lie far from all the rest.")
@top_option(None, "of the leading bins")
@format_option
def trends(
    model_path: str,
    test: bool,
    words: int,
    top: int | None,
    filters: Options,
    output_format: str,
    **options: Any,
) -> None:
    """Show topics' shares over time or between groups, with 95% intervals."""
    from topoi.analysis import trends as analysis
    from topoi.store import load

    if test and words:
        raise click.UsageError("Give --test or --words, not both.")
    model = load(model_path)
    if test:
        show(analysis.differences(model, **filters, **options)[:top], output_format)
    else:
        show(analysis.trends(model, words=words, top=top, **filters, **options), output_format)
