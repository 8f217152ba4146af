"""select."""

from typing import Any

import click

from topoi.cli.finding import (
    columns_option,
    filter_options,
    show_documents,
    topics_option,
    with_columns,
)
from topoi.cli.options import Options, check_output, model_argument
from topoi.cli.output import format_option, show, top_option
from topoi.errors import TopoiError
from topoi.files import expanded


@click.command()
@model_argument
@topics_option("--keep", "Keep documents about these topics, such as 3,7 or 3:0.1.", True)
@topics_option("--discard", "Leave documents about these topics.", True)
@click.option("--threshold", type=float, help="[default: a share of 0.2 to keep, 0.5 to discard]")
@click.option("--query", metavar="WORDS", help="Keep documents with any of these words.")
@click.option("--both", is_flag=True, help="Require the topics and the query, not either.")
@click.option("--any-passage", is_flag=True, help="Keep a long document for one passage.")
@click.option("--keep-empty", is_flag=True, help="Keep documents with no words to judge by.")
@filter_options
@click.option("--distinct", is_flag=True, help="List duplicates' ids in one row with the first.")
@click.option("--all", "everything", is_flag=True, help="List every document, kept or not.")
@top_option(None, "documents")
@click.option("--sample", type=int, metavar="N", help="Draw N to mark, from both sides of the cut.")
@click.option("--seed", type=int, default=0, help="For --sample.  [default: 0]")
@click.option("--marked", metavar="FILE", help="Estimate recall and precision from that sample.")
@columns_option
@click.option("-o", "--output", metavar="FILE", help="Write a .csv, .xlsx, .json or .txt of ids.")
@format_option
def select(
    model_path: str,
    filters: Options,
    sample: int | None,
    seed: int,
    marked: str | None,
    columns: str | None,
    output: str | None,
    output_format: str,
    **rule: Any,
) -> None:
    """Make a reading list from topics and a query, and measure what it misses."""
    from topoi.analysis import selecting
    from topoi.cli.sheets import check_sheet, write_sheet
    from topoi.store import load

    listing = {name: rule.pop(name) for name in ("top", "distinct", "everything")}
    if (sample is not None) + (marked is not None) + any(listing.values()) > 1:
        raise click.UsageError(
            "Give only one of --sample, --marked and the list's --top, --distinct or --all."
        )
    if output is not None:
        check_output(output, [model_path, marked or model_path])
        check_sheet(output, ids_only=sample is None and marked is None)
        if sample is not None and expanded(output).exists():
            raise TopoiError(f"{output} exists, and may hold marks. Name another file.")
    model = load(model_path)
    if marked is not None:
        table, columns = selecting.review_estimate(model, marked, **filters, **rule), None
    elif sample is not None:
        table = selecting.review_sample(model, sample, seed=seed, **filters, **rule)
    else:
        table = selecting.select(model, **filters, **rule, **listing)
    if output is not None:
        write_sheet(with_columns(table, model, columns), output)
    elif sample is None and marked is None:
        show_documents(table, model, columns, output_format)
    else:
        show(with_columns(table, model, columns), output_format)
