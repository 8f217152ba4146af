"""Tables made safe for a spreadsheet to open."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl

FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """The table with only plain cells: a list is joined, and other nested values become JSON."""
    return _changed(
        without_bytes(table), lambda dtype: dtype.is_numeric() or dtype == pl.String, _flat
    )


def without_bytes(table: pl.DataFrame) -> pl.DataFrame:
    """The table with bytes, at any depth, in hexadecimal. Neither JSON nor a cell can hold them."""
    return _changed(table, lambda dtype: "Binary" not in str(dtype), _hexed)


def _changed(
    table: pl.DataFrame, stays: Callable[[Any], bool], change: Callable[[pl.Series], pl.Series]
) -> pl.DataFrame:
    """Each column is changed under a safe name, since Polars takes one like "*" for a pattern."""
    table = table.clone()
    for place, (name, dtype) in enumerate(table.schema.items()):
        if not stays(dtype):
            table.replace_column(place, change(table.to_series(place).alias("v")).alias(name))
    return table


def _hexed(column: pl.Series) -> pl.Series:
    return column.to_frame().select(v=_hex(pl.col("v"), column.dtype)).to_series()


def _hex(value: pl.Expr, dtype: Any) -> pl.Expr:
    if isinstance(dtype, pl.Array):
        value = value.arr.to_list()
    if isinstance(dtype, pl.List | pl.Array):
        return value.list.eval(_hex(pl.element(), dtype.inner))
    if isinstance(dtype, pl.Struct):
        fields = (_hex(value.struct[n], f.dtype).alias(f.name) for n, f in enumerate(dtype.fields))
        return pl.when(value.is_not_null()).then(pl.struct(fields))
    return value.bin.encode("hex") if dtype == pl.Binary else value


def for_csv(table: pl.DataFrame) -> pl.DataFrame:
    """Flatten, and put an apostrophe before any cell or heading that would run as a formula."""
    quoted = flattened(table).with_columns(pl.col(pl.String).str.replace(FORMULA_START, "'$1"))
    quoted.columns = [re.sub(FORMULA_START, r"'\1", name) for name in quoted.columns]
    return quoted


def _flat(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(", ")
    if dtype.is_nested():
        wrapped = column.to_frame("v").to_struct().struct.json_encode()
        return wrapped.str.slice(len('{"v":')).str.head(-1).set(column.is_null(), None)
    if dtype == pl.Duration:
        return column.dt.to_string("iso")
    return column.cast(pl.String) if isinstance(dtype, pl.Categorical | pl.Enum) else column
