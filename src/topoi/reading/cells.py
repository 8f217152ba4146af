"""Giving a type to a column whose cells all came as strings."""

import re

import polars as pl

_MISSING = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]
# A column whose first cell is a word or an ISO date is spared the tests below.
_MAY_BE_TYPED = re.compile(r"(?i)\s*(?:$|true|false|(?!\d{4}-\d)[-−\d])")
_DECIMAL = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?$"


def typed(column: pl.Series) -> pl.Series:
    """Numbers or booleans, where nothing is lost by it: 007, and 1.10 beside 1.1, stay strings."""
    if column.dtype != pl.String:
        return column
    first = column[0] if len(column) else None
    if first and first.strip() not in _MISSING and not _MAY_BE_TYPED.match(first):
        return _stripped(column)
    numbers = column.cast(pl.Int64, strict=False)
    if numbers.count() and numbers.cast(pl.String).equals(column):
        return numbers
    column = _stripped(column)
    # "NA" is a gap among numbers; among words it is Namibia.
    cells = column.replace(_MISSING, None)
    values = cells.drop_nulls()
    if values.is_empty():
        return column
    if values.head(1).str.contains(r"^(?i:true|false)$").item():
        if values.str.contains(r"^(?i:true|false)$").all():
            return cells.str.to_lowercase() == "true"
        return column
    if not values.head(100).str.contains(r"^[-−]?\d[\d.,．\s'’eE+-]*$").all():
        return column
    # 1.200 beside 4 may be twelve hundred; a program that wrote decimals would give 4.000.
    pointed = cells.str.contains(".", literal=True)
    may_be_thousands = cells.str.contains(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$")
    if pointed.any() and not pointed.all() and (may_be_thousands == pointed).all():
        return column
    cells = _with_points(cells.str.normalize("NFKC").str.replace("−", "-", literal=True))
    if cells.str.contains(r"^(0|-?[1-9][0-9]{0,17})$").all():
        return cells.cast(pl.Int64)
    if cells.str.contains(_DECIMAL).all():
        numbers = cells.cast(pl.Float64)
        if numbers.n_unique() == cells.n_unique():
            return numbers
    return column


def _stripped(column: pl.Series) -> pl.Series:
    column = column.str.strip_chars()
    return column.replace("", None) if column.min() == "" else column


def _with_points(cells: pl.Series) -> pl.Series:
    """Without marks for thousands, and with decimal points, if only one reading fits them all."""
    readings = [
        cells.str.replace_all(marks, "").str.replace(point, ".", literal=True)
        for marks, point in (("[,'’]", "."), ("[.'’]", ","), (" ", ","))
        if cells.str.contains(
            rf"^-?([1-9][0-9]{{0,2}}({marks}[0-9]{{3}})+|[0-9]+)(\{point}[0-9]+)?$"
        ).all()
    ]
    agreed = readings and all(reading.equals(readings[0]) for reading in readings)
    return readings[0] if agreed else cells
