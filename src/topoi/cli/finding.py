"""Options that the verbs for finding documents share."""

import sys
from typing import TYPE_CHECKING, Any

import click

from topoi.cli.options import option, option_group
from topoi.cli.output import MOST_TABLE_ROWS, cell_text, show

if TYPE_CHECKING:
    import polars as pl

    from topoi.model import TopicModel

where_option = option(
    "--where",
    multiple=True,
    metavar="FILTER",
    help="COLUMN=VALUE, COLUMN~PART, COLUMN=LOW..HIGH, 'COLUMN!=VALUE' or 'COLUMN>=VALUE'. "
    "May be repeated.",
)
filter_options = option_group(
    "filters",
    where_option,
    option("--after", metavar="DATE", help="On or after this day, or this month or year's first."),
    option("--before", metavar="DATE", help="Before this day, or this month or year's first."),
)


def topics_option(name: str, help: str, thresholds: bool = False) -> Any:
    """Topics as 3 or 3,7, and with `thresholds` 3:0.4. They arrive as a dict of thresholds."""

    def parse(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> Any:
        topics: dict[int, float | None] = {}
        for part in (part for value in values for part in value.split(",")):
            number, colon, least = part.partition(":") if thresholds else (part, "", "")
            try:
                topics[int(number)] = float(least) if colon else None
            except ValueError:
                forms = "3, 3,7 or 3:0.4" if thresholds else "3 or 3,7"
                raise click.BadParameter(
                    f"{part!r} is not a topic's number. Write {forms}; 'topoi topics' lists them."
                ) from None
        return topics

    metavar = "N[:SHARE]" if thresholds else "N"
    return click.option(name, multiple=True, callback=parse, metavar=metavar, help=help)


columns_option = click.option(
    "--columns", metavar="A,B", help="Which of your own columns to show.  [default: all]"
)


def with_columns(table: "pl.DataFrame", model: "TopicModel", columns: str | None) -> "pl.DataFrame":
    """A table of documents with only the named ones of the user's own columns, which come last."""
    from topoi.analysis.filters import own_column

    if columns is None:
        return table
    own = model.corpus.table.drop("id").columns
    ours = table.width - len(own)
    names = [own_column(model.corpus, name).name for name in columns.split(",") if name.strip()]
    places = [ours + own.index(name) for name in dict.fromkeys(names) if name != "id"]
    return table[:, [*range(ours), *places]]


def show_documents(
    table: "pl.DataFrame", model: "TopicModel", columns: str | None, output_format: str
) -> None:
    """Print documents. On a terminal each excerpt has lines of its own, under its other cells."""
    table = with_columns(table, model, columns)
    if output_format != "table" or not sys.stdout.isatty() or not 0 < len(table) <= MOST_TABLE_ROWS:
        show(table, output_format)
        return
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console = Console()
    for row in table.iter_rows(named=True):
        heading, excerpt = (
            Text.assemble((cell_text(row.pop("id")), "bold")),
            cell_text(row.pop("excerpt")),
        )
        for name, value in row.items():
            if (cell := cell_text(value)) and (name, value) != ("empty", False):
                heading.append(f"  {cell_text(name)}: ", "dim").append(cell)
        console.print(heading)
        console.print(Padding(Text(excerpt), (0, 0, 1, 4), expand=False))
