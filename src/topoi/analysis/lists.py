"""Reading back a short table, of names or ids, that topoi wrote and a person may have edited."""

import re
from pathlib import Path

import polars as pl

from topoi.columns import as_strings, listed, matching
from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.spreadsheet import FORMULA_START


def read_columns(path: PathLike, *names: str) -> list[tuple[str, ...]]:
    """The rows of some columns as strings, without blank rows or the guard against formulas."""
    from topoi.reading.sources import collect

    # Named, an id column is never made up from the numbers of the rows.
    table = collect(Path(path), id="id" if "id" in names else None, need_text=False).table
    columns = []
    for name in names:
        if (found := matching(name, table.columns)) is None:
            own = listed(column for column in table.columns if column != "id")
            raise TopoiError(
                f"{path} needs the columns {' and '.join(names)}, but it has these: {own}."
            )
        columns.append(unguarded(as_strings(table[found]).fill_null("")))
    return [row for row in zip(*columns, strict=True) if any(row)]


def read_ids(path: PathLike) -> list[str]:
    """The column id of a table, or the lines of a .txt file such as `select` writes."""
    from topoi.reading.sources import read

    if Path(path).suffix.lower() == ".txt":
        lines = [line.strip() for line in read(path, input_format="lines")["text"] if line.strip()]
        if "id" not in re.split(r"[\t,;]", lines[0].lower()):
            return lines
    return [row[0] for row in read_columns(path, "id")]


def unguarded(cells: pl.Series) -> pl.Series:
    """Without the apostrophe that kept a spreadsheet from taking a cell for a formula."""
    return cells.str.replace(f"^'{FORMULA_START[1:]}", "$1")
