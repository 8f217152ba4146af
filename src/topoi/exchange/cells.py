"""A table's rows as the XML of a worksheet (ECMA-376, part 1, 18.3.1), a column at a time."""

from datetime import date

import polars as pl
from xlsxwriter.utility import xl_col_to_name

# A cell names its style by number, from 1, in this order.
STYLES = (
    {"bold": True},
    {"num_format": "yyyy-mm-dd"},
    {"num_format": "yyyy-mm-dd hh:mm:ss"},
    {"num_format": "hh:mm:ss"},
)
BOLD, _DATE, _DATETIME, _TIME = (f' s="{number}"' for number in range(1, len(STYLES) + 1))

_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits
_DAYS = date(1900, 3, 1), date.max  # earlier dates are impossible or off by one
_EPOCH_DAY = 25_569  # 1 January 1970
_ESCAPES = {
    **{chr(code): f"_x{code:04X}_" for code in (*range(32), 0xFFFE, 0xFFFF) if code not in (9, 10)},
    **{"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"},
}


def rows_xml(table: pl.DataFrame, first: int, text_style: str = "") -> bytes:
    """The rows of a table of plain cells, numbered from `first`. A null is no cell."""
    cells = [
        pl.format(
            f'<c r="{xl_col_to_name(place)}{{}}"{{}}</c>',
            pl.nth(table.width),
            _cell(pl.nth(place), kind, text_style),
        )
        for place, kind in enumerate(table.dtypes)
    ]
    row = pl.concat_str(
        pl.format('<row r="{}">', pl.nth(table.width)), *cells, pl.lit("</row>"), ignore_nulls=True
    )
    numbers = pl.int_range(first, first + table.height, eager=True).cast(pl.String)
    numbered = pl.DataFrame({str(place): each for place, each in enumerate((*table, numbers))})
    return numbered.select(row.str.join("").cast(pl.Binary)).item()


def _cell(value: pl.Expr, kind: pl.DataType, text_style: str) -> pl.Expr:
    """Only numbers, truth values and dates that a spreadsheet holds exactly are not text."""
    text = value.cast(pl.String)
    if kind == pl.Boolean:
        return _number(value.cast(pl.UInt8), ' t="b"')
    if kind == pl.Time:
        return _number(value.cast(pl.Int64) / 86_400e9, _TIME)
    if kind.is_float():
        exact, number = value.is_finite(), _number(value)
    elif kind.is_integer():
        exact, number = value.cast(pl.Float64).abs() < _EXACT_BELOW, _number(value)
    elif kind == pl.Date:
        exact, number = value.is_between(*_DAYS), _number(value.cast(pl.Int32) + _EPOCH_DAY, _DATE)
    elif isinstance(kind, pl.Datetime):
        text = value.dt.to_string("%F %T%.f" + "%:z" * bool(kind.time_zone))
        exact = value.dt.date().is_between(*_DAYS) & (not kind.time_zone)
        number = _number(value.dt.epoch("ms") / 86_400e3 + _EPOCH_DAY, _DATETIME)
    else:
        # Text that looks like one of the format's escapes is itself escaped.
        text = text.str.replace_all("_(x[0-9A-Fa-f]{4})", "_x005F_${1}")
        return _text(text.str.replace_many(_ESCAPES), text_style)
    return pl.when(exact).then(number).otherwise(_text(pl.when(~exact).then(text), text_style))


def _number(value: pl.Expr, attributes: str = "") -> pl.Expr:
    return pl.format(attributes + "><v>{}</v>", value)


def _text(value: pl.Expr, style: str) -> pl.Expr:
    return pl.format(style + ' t="inlineStr"><is><t xml:space="preserve">{}</t></is>', value)
