"""associations, entropy and keywords."""

from pathlib import Path
from typing import Any

import click

from topoi.cli.finding import where_option
from topoi.cli.options import (
    Options,
    option_group,
    preparing_options,
    reading_options,
    sources_argument,
    threads_option,
)
from topoi.cli.output import format_option, show, top_option

segment_option = click.option(
    "--segment",
    default="sentence",
    metavar="sentence|line|paragraph|document|WORDS",
    help="What two words must share to be together.  [default: sentence]",
)


@click.command()
@sources_argument()
@click.option("--word", metavar="WORD", help="Show the words most tied to this one.")
@segment_option
@click.option(
    "--measure",
    type=click.Choice(["mi", "pmi", "npmi"], case_sensitive=False),
    default="mi",
    help="What to rank by.  [default: mi]",
)
@click.option(
    "--min-together",
    type=click.IntRange(min=0),
    metavar="N",
    help="Leave out pairs in fewer segments.  [default: 0 for mi, else up to 5]",
)
@top_option(30, "pairs")
@reading_options
@preparing_options
@threads_option
@format_option
def associations(reading: Options, preparing: Options, output_format: str, **options: Any) -> None:
    """List the words that occur together, or keep apart. SOURCE may be a model."""
    import topoi

    show(topoi.associations(**options, **reading, **preparing), output_format)


@click.command()
@sources_argument()
@click.option("--word", metavar="WORD", multiple=True, required=True, help="May be repeated.")
@click.option("--given", metavar="WORD", help="Also show what is left once this word is known.")
@segment_option
@reading_options
@preparing_options
@threads_option
@format_option
def entropy(reading: Options, preparing: Options, output_format: str, **options: Any) -> None:
    """Say how hard a word's presence is to predict, in bits. SOURCE may be a model."""
    import topoi

    show(topoi.entropy(**options, **reading, **preparing), output_format)


@click.command()
@sources_argument()
@click.option(
    "--against",
    metavar="SOURCE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="The background; may be repeated.  [default: the rest of the corpus]",
)
@click.option("--document", metavar="ID", multiple=True, help="Take this document as the text.")
@option_group("filters", where_option)
@click.option("--topic", type=int, metavar="N", help="Take a model's documents of this main topic.")
@click.option("--by", metavar="COLUMN", help="Give keywords for each value of this column.")
@click.option("--background", default=0.95, show_default=True, help="The background's weight.")
@top_option(20, "words of each text")
@reading_options
@preparing_options
@threads_option
@format_option
def keywords(
    against: tuple[Path, ...],
    document: tuple[str, ...],
    filters: Options,
    reading: Options,
    preparing: Options,
    output_format: str,
    **options: Any,
) -> None:
    """List the words that set a text apart from a background. SOURCE may be a model."""
    import topoi

    chosen = {"against": against, "document": document, **filters}
    options |= {name: value or None for name, value in chosen.items()}
    show(topoi.keywords(**options, **reading, **preparing), output_format)
