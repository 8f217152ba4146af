"""search and similar."""

from typing import Any

import click

from topoi.cli.finding import columns_option, filter_options, show_documents, topics_option
from topoi.cli.options import Options, model_argument
from topoi.cli.output import format_option, top_option

_within_topics = topics_option("--topic", "Only documents about this topic, or one of several.")


@click.command()
@model_argument
@click.argument("query", nargs=-1, required=True, metavar="QUERY")
@_within_topics
@filter_options
@click.option("--exact", is_flag=True, help="Only documents that hold a word of the query.")
@click.option("--keep-repeats", is_flag=True, help="List duplicates and repeated passages too.")
@top_option(10, "documents")
@columns_option
@format_option
def search(
    model_path: str,
    query: tuple[str, ...],
    filters: Options,
    columns: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Find the documents that best match some words.

    Any one word is enough. To require a word or a phrase as written, put it in double quotes,
    inside the shell's own: '"no fly zone" libya'. AND, OR and NOT are operators,
    and liby* matches any ending.
    """
    import topoi

    model = topoi.load(model_path)
    hits = topoi.search(model, " ".join(query), **filters, **options)
    show_documents(hits, model, columns, output_format)


@click.command()
@model_argument
@click.argument("id", required=False)
@click.option("--text", help="A new text to compare with, in place of an id.")
@click.option("--file", metavar="FILE", help="A new document to compare with.")
@_within_topics
@filter_options
@top_option(10, "documents")
@columns_option
@format_option
def similar(
    model_path: str,
    file: str | None,
    filters: Options,
    columns: str | None,
    output_format: str,
    **options: Any,
) -> None:
    """Find the documents most like one of the model's, or like a new text."""
    import topoi

    model = topoi.load(model_path)
    if file is not None:
        if options["text"] is not None or options["id"] is not None:
            raise click.UsageError("Give only one of an id, --text and --file.")
        options["text"] = "\n\n".join(topoi.read(file)["text"])
    show_documents(topoi.similar(model, **filters, **options), model, columns, output_format)
