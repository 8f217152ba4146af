"""Sorting documents into periods, ranges of a number, or groups."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.filters import value_keys
from topoi.arrays import Array
from topoi.columns import as_strings, workable
from topoi.errors import TopoiError
from topoi.notes import log
from topoi.reading.orders import column_dates

# Each period's NumPy unit, its length in that unit, and the shift that makes it start on a Monday
# or a round year.
PERIODS = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
    "decade": ("Y", 10, 0),
    "century": ("Y", 100, 70),
}
MOST_BINS = 50_000
_STRAY_SHARE = 0.05  # at each end
_LEAST_STRAY_DAYS = 90
_FEW_VALUES = 12


@dataclass(frozen=True, eq=False)
class Bins:
    """Document `i` is in the bin named `names[number[i]]`, or in none if its number is -1."""

    names: pl.Series
    number: Array
    ordered: bool  # whether the bins lie along a scale, on which some may be gaps


def binned(
    table: pl.DataFrame, name: str, rows: Array, period: Any = None, keep_strays: bool = False
) -> Bins:
    """The bins of `rows` by a column. Those that fall in none are counted in a warning."""
    column = workable(table[name])
    period = period.strip().lower() if isinstance(period, str) else period
    if isinstance(column.dtype, pl.Date | pl.Datetime) or (
        period and not column.dtype.is_numeric()
    ):
        column = _dates(table, name)
    elif not column.dtype.is_numeric() or (period is None and _are_codes(column)):
        bins = groups(column.gather(rows))
        _check_present(column, bins.number >= 0)
        return bins
    everyone = column.cast(pl.Int32 if column.dtype == pl.Date else pl.Float64).to_numpy()
    values = everyone[rows].astype(float)
    present = np.isfinite(values)
    _check_present(column, present)
    if not keep_strays and (column.dtype == pl.Date or _are_years(column)):
        # Judged against the whole corpus, since a filter may leave one tight burst.
        low, high = _core(everyone, _LEAST_STRAY_DAYS if column.dtype == pl.Date else 10)
        strays = present & ((values < low) | (values > high))
        if 0 < strays.sum() < present.sum():
            log.warning(
                f"Left out documents whose {column.name!r} is far from the rest: {strays.sum():,}, "
                f"such as {column[int(rows[strays][0])]}. --keep-strays counts them."
            )
            present &= ~strays
    scale = _periods if column.dtype == pl.Date else _ranges
    number = np.full(len(rows), -1)
    names, number[present] = scale(values[present], period)
    return Bins(names, number, True)


def groups(column: pl.Series) -> Bins:
    """A bin for each value, in order. Spellings that differ only in case or spacing are one."""
    textual = not (
        column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype == pl.Boolean
    )
    shown = keys = column.fill_nan(None) if column.dtype.is_float() else column
    if textual:
        shown = as_strings(column).str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)
        keys = value_keys(column).replace("", None)
    table = pl.DataFrame({"name": shown, "key": keys})
    spellings = table.drop_nulls().group_by("key", "name").len()
    names = spellings.sort("key", "len", "name", descending=[False, True, False])
    number = keys.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
    return Bins(names.filter(pl.col("key").is_first_distinct())["name"], number, False)


def _dates(table: pl.DataFrame, name: str) -> pl.Series:
    column, dates = workable(table[name]), column_dates(table, name)
    if column.count() and not dates.count():
        raise TopoiError(
            f"The column {column.name!r} holds no readable dates (its first value is "
            f"{str(column.drop_nulls()[0])[:40]!r}), so it has no periods. Leave out --period."
        )
    return dates


def _check_present(column: pl.Series, present: Array) -> None:
    if not present.any():
        raise TopoiError(f"None of these documents has a {column.name!r}. Name another with --by.")
    if not present.all():
        what = "undated documents," if column.dtype == pl.Date else "documents"
        log.warning(
            f"Left out {what} with no readable {column.name!r}: "
            f"{(~present).sum():,} of {len(present):,}."
        )


def _are_years(column: pl.Series) -> bool:
    values = column.drop_nulls().cast(pl.Float64).to_numpy()
    years = (values >= 1000) & (values <= 2200) & (values == np.round(values))
    return bool(len(values) and years.mean() >= 1 - 2 * _STRAY_SHARE)


def _are_codes(column: pl.Series) -> bool:
    """Whether numbers are a few labels, rather than points on a scale that may have gaps."""
    values = np.unique(column.cast(pl.Float64).drop_nulls().drop_nans().to_numpy())
    if len(values) > 2 * _FEW_VALUES or _are_years(column):
        return False
    return not len(values) or (values != np.round(values)).any() or np.ptp(values) > 2 * len(values)


def _core(values: Array, least_gap: float) -> tuple[float, float]:
    """The range left once the few values beyond a gap wider than all the rest are set aside."""
    ordered = np.sort(values[np.isfinite(values)]).astype(float)
    few = math.ceil(_STRAY_SHARE * len(ordered)) if len(ordered) >= 10 else 0
    first, last = few, len(ordered) - 1 - few
    wide = np.flatnonzero(np.diff(ordered) > max(ordered[last] - ordered[first], least_gap))
    return (
        ordered[wide[wide < first].max(initial=-1) + 1],
        ordered[wide[wide >= last].min(initial=len(ordered) - 1)],
    )


def _suits(bins: float, documents: int) -> bool:
    """Whether that many bins can be read at a glance, and have something in them."""
    return bins <= 2 * _FEW_VALUES or bins <= min(72, documents / 4)


def _periods(days: Array, period: Any) -> tuple[pl.Series, Array]:
    dates = days.astype(np.int64).astype("datetime64[D]")

    def numbers(name: str, of: Array) -> Array:
        unit, length, shift = PERIODS[name]
        return (of.astype(f"datetime64[{unit}]").astype(np.int64) + shift) // length

    if period is None:
        # Dates known only to the month or year get no finer bins.
        finest = next(u for u in "YMD" if (dates.astype(f"datetime64[{u}]") == dates).all())
        names = list(PERIODS)[[unit for unit, *_ in PERIODS.values()].index(finest) :]
        ends = np.array([dates.min(), dates.max()])
        suited = (name for name in names if _suits(np.ptp(numbers(name, ends)) + 1, len(days)))
        period = next(suited, "century")
        log.info(f"Each bin is a {period}; --period sets another.")
    if period not in PERIODS:
        raise TopoiError(f"A period of dates is one of {', '.join(PERIODS)}; not {period!r}.")
    unit, length, shift = PERIODS[period]
    steps, number = _spread(numbers(period, dates))
    starts = (steps * length - shift).astype(f"datetime64[{unit}]").astype("datetime64[D]")
    return pl.Series(np.maximum(starts, np.datetime64("0001-01-01"))), number


def _ranges(values: Array, period: Any) -> tuple[pl.Series, Array]:
    whole, span = (values == np.round(values)).all(), np.ptp(values)
    if period is None:
        widths = _round_numbers(1 if whole or not span else span / 100)
        width = next(width for width in widths if _suits(span / width + 1, len(values)))
        if width != 1 or not whole:
            log.info(f"Each bin is {width:g} wide, named by its start; --period sets another.")
    else:
        try:
            width = float({"year": 1, "decade": 10, "century": 100}.get(period, period))
        except ValueError:
            width = math.nan
        if not 0 < width < math.inf:
            raise TopoiError(
                f"This column holds numbers, so its period is a width such as 5; not {period!r}."
            )
    steps, number = _spread(np.floor(np.round(values / width, 9)))
    starts = pl.Series(np.round(steps * width, 9 - math.floor(math.log10(min(width, 1)))))
    exact = width == round(width) and np.abs(values).max() < 2**53
    return starts.cast(pl.Int64) if exact else starts, number


def _round_numbers(least: float) -> Iterator[float]:
    for power in range(math.floor(math.log10(least)), 308):
        yield from (step * 10.0**power for step in (1, 2, 5))


def _spread(steps: Array) -> tuple[Array, Array]:
    """Every step from the least to the greatest, and the place among them of each one given."""
    if np.ptp(steps) >= MOST_BINS:
        raise TopoiError(f"That makes over {MOST_BINS:,} bins. Set a longer --period.")
    return steps.min() + np.arange(int(np.ptp(steps)) + 1), (steps - steps.min()).astype(np.intp)
