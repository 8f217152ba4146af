"""Columns as people name them and write their cells."""

import json
import re
from collections.abc import Collection, Iterable

import polars as pl

from topoi.spreadsheet import flattened


def plain(name: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def unused(name: str, taken: Collection[str]) -> str:
    """`name`, with a number after it if it is taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def listed(names: Iterable[str], most: int = 30) -> str:
    shown = [name if len(name) <= 40 else name[:40] + "..." for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "") or "none"


def matching(name: str, names: list[str]) -> str | None:
    """The one of `names` that the user means, whatever its case and spacing."""
    if name in names:
        return name
    found = [other for other in names if plain(other) == plain(str(name))]
    return found[0] if len(found) == 1 else None


def workable(column: pl.Series) -> pl.Series:
    """With a space after a name such as "^a$", which most of Polars' methods take for a pattern."""
    is_pattern = column.name.startswith("^") and column.name.endswith("$")
    return column.alias(f"{column.name} ") if is_pattern else column


def as_strings(column: pl.Series) -> pl.Series:
    """Cells as a person would write them: 7.0 is 7, and NaN is missing."""
    column = workable(column)
    if column.dtype == pl.String:
        return column
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Object:
        return pl.Series(column.name, [cell_text(cell) for cell in column], pl.String)
    return flattened(column.to_frame()).to_series().cast(pl.String)


def cell_text(cell: object) -> str | None:
    """A Python value as a string that UTF-8 can hold."""
    if cell is None or (isinstance(cell, float) and cell != cell):
        return None
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    if isinstance(cell, dict | list | bool):
        cell = json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
