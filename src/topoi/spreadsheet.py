"""Tables made safe for a spreadsheet to open."""

import re

import polars as pl

FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """The table with only plain cells: a list is joined, and other nested values become JSON."""
    return pl.DataFrame([_flat(column) for column in table])


def for_csv(table: pl.DataFrame) -> pl.DataFrame:
    """Flatten, and put an apostrophe before any cell or heading that would run as a formula."""
    quoted = flattened(table).with_columns(pl.col(pl.String).str.replace(FORMULA_START, "'$1"))
    return quoted.rename(lambda name: re.sub(FORMULA_START, r"'\1", name))


def _flat(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(", ")
    if dtype.is_nested():
        wrapped = column.to_frame("v").to_struct().struct.json_encode()
        return wrapped.str.slice(len('{"v":')).str.head(-1).alias(column.name)
    if dtype == pl.Duration:
        return column.dt.to_string("iso")
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    return column.cast(pl.String) if isinstance(dtype, pl.Categorical | pl.Enum) else column
