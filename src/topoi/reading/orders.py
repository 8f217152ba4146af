"""Dates from several files, each of which may put the day or the month first."""

import re

import polars as pl

from topoi.columns import workable
from topoi.notes import log
from topoi.reading.dates import (
    AmbiguousDates,
    Readings,
    check_order,
    dates_under,
    evident_order,
    parse_dates,
    readings_of,
)

ADDED_IN = "added_in"  # the column that tells updates apart
FEWEST_WITNESSES = 3  # files that must show one order before it is assumed for others
_ADVICE = "--date-order day-first or --date-order month-first"


def files_of(table: pl.DataFrame) -> pl.Series | None:
    """Where each row came from, in a table that was read from several tables or added to."""
    origins = [table[ADDED_IN]] if ADDED_IN in table.columns else []
    # Our column is numbered where the user has one of that name, which may list anything.
    named = [c for c in table if re.fullmatch(r"(?i)file(_\d+)?", c.name) and c.dtype == pl.String]
    if named and (files := pl.select(pl.coalesce(named[::-1])).to_series()).n_unique() > 1:
        from topoi.reading.formats import names_a_table

        origins += [files] * all(map(names_a_table, files.drop_nulls().unique()))
    if not origins:
        return None
    return (
        pl.select(pl.concat_str(origins, separator=": ", ignore_nulls=True)).to_series().alias("")
    )


def column_dates(table: pl.DataFrame, name: str) -> pl.Series:
    """`parse_dates` for a column that was not chosen as the dates while it was read."""
    try:
        if (files := files_of(table)) is None:
            return parse_dates(workable(table[name]))
        dates, _, warning = dates_by_file(workable(table[name]), files, None, strict=True)
    except AmbiguousDates as error:
        raise AmbiguousDates(f"{error} Give it to 'topoi fit', with --date {name!r}.") from error
    if warning:
        log.warning(warning)
    return dates


def dates_by_file(
    series: pl.Series, files: pl.Series, order: str | None, strict: bool
) -> tuple[pl.Series, int, str | None]:
    """The column as Dates, how many of them were left out as ambiguous, and a warning.

    `files` names each row's file. `order` settles the files that do not contradict it. Raises
    `AmbiguousDates` if no date is settled or, where `strict`, if any is not.
    """
    written, readings = readings_of(series)
    if written.dtype == pl.Date:
        return written.alias(series.name), 0, None
    is_open = written.is_in([value for value, r in readings.items() if r and "any" not in r])
    rows = pl.DataFrame({"file": files, "value": written}).filter(is_open)
    groups = rows.group_by("file", maintain_order=True).agg(pl.col("value").unique())
    by_file = {file: {value: readings[value] for value in own} for file, own in groups.iter_rows()}
    orders, unsettled, warning = _settled(series, by_file, check_order(order))
    dates = dates_under("any", written, readings)
    for each in set(orders.values()):
        chosen = files.is_in([file for file, found in orders.items() if found == each])
        dates = dates_under(each, written, readings).zip_with(chosen, dates)
    if unsettled:
        cause = f"{_dates_of(series, unsettled)} may have the day or the month first"
        if strict or not dates.count():
            raise AmbiguousDates(f"{cause}, so are ambiguous. Add {_ADVICE}.")
        warning = f"{cause}, so those documents have no date. Add {_ADVICE}."
    return dates.alias(series.name), int(rows["file"].is_in(unsettled).sum()), warning


def _settled(
    series: pl.Series, by_file: dict[str, Readings], given: str | None
) -> tuple[dict[str, str], list[str], str | None]:
    """The order of each file that has one, the other files, and a warning of any surprise."""
    orders: dict[str, str] = {}
    shown: list[str] = []
    silent: list[str] = []
    torn: list[str] = []  # files with dates in both orders
    for file, own in by_file.items():
        try:
            found = evident_order(own, series.name)
        except AmbiguousDates:
            if given:
                orders[file] = given
            else:
                either = _fits("day", own) == _fits("month", own) == len(own)
                (silent if either else torn).append(file)
            continue
        rival = given or ("month" if found == "day" else "day")
        is_shown = _fits(found, own) > _fits(rival, own)
        orders[file] = found if is_shown else given or found
        shown += [found] * is_shown
    if given and shown:
        others = _dates_of(series, [file for file, found in orders.items() if found != given])
        return orders, [], f"{others} do not fit --date-order, so keep their own order."
    if silent and not torn and len(shown) >= FEWEST_WITNESSES and len(set(shown)) == 1:
        warning = (
            f"{_dates_of(series, silent)} are ambiguous, and were read {shown[0]}-first as in "
            f"{len(shown):,} other files. If that is wrong, add {_ADVICE}."
        )
        return orders | dict.fromkeys(silent, shown[0]), [], warning
    return orders, silent + torn, None


def _fits(order: str, readings: Readings) -> int:
    return sum(order in reading for reading in readings.values())


def _dates_of(series: pl.Series, files: list[str]) -> str:
    more = f" and {len(files) - 5:,} more files" if len(files) > 5 else ""
    return f"The dates in {series.name!r} of {', '.join(files[:5])}{more}"
