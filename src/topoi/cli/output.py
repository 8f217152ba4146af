"""Printing tables."""

import io
import re
import shutil
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from topoi.notes import log

if TYPE_CHECKING:
    import polars as pl

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="How to print the result.  [default: table]",
)

MOST_TABLE_ROWS = 200
_BLOCK_ROWS = 100_000
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def top_option(default: int | None, what: str = "rows") -> Any:
    return click.option(
        "--top",
        type=click.IntRange(min=1),
        default=default,
        show_default=True,
        help=f"How many {what} to show.",
    )


def visible(text: str) -> str:
    """Text that a terminal shows rather than obeys."""
    return _CONTROLS.sub("\ufffd", text)


def show(result: "pl.DataFrame | Iterable[pl.DataFrame]", output_format: str) -> None:
    """Print a table, or the blocks of a long one, on stdout."""
    import polars as pl

    blocks: Iterable[Any] = result
    if isinstance(result, pl.DataFrame):  # as text, a long table is several times its size
        blocks = result.iter_slices(_BLOCK_ROWS) if result.height else [result]
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if output_format == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")
    {"table": _show_table, "csv": _show_csv, "json": _show_json}[output_format](blocks)


def _show_csv(blocks: "Iterable[pl.DataFrame]") -> None:
    from topoi.spreadsheet import for_csv

    for number, block in enumerate(blocks):
        sys.stdout.write(for_csv(block).write_csv(include_header=number == 0))


def _show_json(blocks: "Iterable[pl.DataFrame]") -> None:
    from topoi.spreadsheet import without_bytes

    rows = (without_bytes(block).write_json()[1:-1] for block in blocks if block.height)
    sys.stdout.write("[" + next(rows, ""))
    sys.stdout.writelines(f",{text}" for text in rows)
    sys.stdout.write("]\n")


def _show_table(blocks: "Iterable[pl.DataFrame]") -> None:
    rows: list[list[str]] = []
    total = 0
    for block in blocks:
        heading = [cell_text(name) for name in block.columns]
        numeric = [dtype.is_numeric() for dtype in block.dtypes]
        shown = block.head(MOST_TABLE_ROWS - len(rows))
        rows += ([cell_text(value) for value in row] for row in shown.iter_rows())
        total += block.height
    lines, terminal = _aligned([heading, *rows], numeric), sys.stdout.isatty()
    if terminal and max(map(_width, lines)) > shutil.get_terminal_size().columns:
        _show_wrapped(heading, rows, numeric)
    else:
        lines[0] = click.style(lines[0], bold=True) if terminal else lines[0]
        click.echo("\n".join(lines))
    if total > MOST_TABLE_ROWS:
        log.warning(
            f"Showing {MOST_TABLE_ROWS} of {total:,} rows; --format csv or json gives them all."
        )


def _aligned(rows: list[list[str]], numeric: list[bool]) -> list[str]:
    """A line for each row. Rich takes longer over this than most verbs take over their work."""
    columns = []
    for cells, right in zip(zip(*rows, strict=True), numeric, strict=True):
        widest, pad = max(map(_width, cells)), str.rjust if right else str.ljust
        columns.append([pad(cell, widest - _width(cell) + len(cell)) for cell in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _show_wrapped(heading: list[str], rows: list[list[str]], numeric: list[bool]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for name, right in zip(heading, numeric, strict=True):
        table.add_column(Text(name), justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)


def cell_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.3f}" if abs(value) >= 0.01 or value == 0 else f"{value:.2g}"
        case [float(), *_]:  # a mixture: only its main topics fit on a line
            main = sorted(enumerate(value), key=lambda pair: -pair[1])[:3]
            return " ".join(f"{topic}:{share:.0%}" for topic, share in main if share >= 0.005)
        case list():
            return ", ".join(map(cell_text, value))
        case _:
            return visible(" ".join(str(value).split()))
