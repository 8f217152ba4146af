"""Dates in the usual spellings."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import polars as pl

from topoi.columns import as_strings
from topoi.errors import TopoiError

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_ORDERS = {
    "day": "day", "dayfirst": "day", "dmy": "day",
    "month": "month", "monthfirst": "month", "mdy": "month",
    "year": "year", "yearfirst": "year", "ymd": "year",
}  # fmt: skip
# A time of day, with its zone. The day meant is the one written, whatever the zone.
_TIME = (
    r"(?i)(T|\b)[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?\s*([ap]\.?m\b\.?)?"
    r"\s*(Z\b|(GMT|UTC)?[+-][0-9]{2}:?([0-9]{2})?\b)?(\s*\(.*\))?|T[0-9]{6}Z?$"
)
_EXCEL_EPOCH = date(1899, 12, 30)
_JULIAN_EPOCH = 1_721_424.5
_LAST_SHORT_YEAR = 2049  # a two-digit year is 1950 to 2049

Readings = dict[str, dict[str, date]]  # for each value, its date under each order that gives one


class AmbiguousDates(TopoiError):
    """Dates that read as well with the day first as with the month first."""


def check_order(order: str | None) -> str | None:
    """Which of "day", "month" and "year" comes first, from any usual way to say so."""
    if order is None:
        return None
    if (known := _ORDERS.get(re.sub(r"[\W_]", "", str(order).lower()))) is None:
        raise TopoiError(f"--date-order is day-first, month-first or year-first, not {order!r}.")
    return known


def parse_dates(series: pl.Series, order: str | None = None) -> pl.Series:
    """A column as Dates, with null for each value that is not one.

    A bare year or month is its first day. `order` ("day-first", "month-first" or "year-first")
    settles dates such as 01/02/2020. Without it, the rest of the column must: 13/02/2020 shows
    that days come first. Raises `AmbiguousDates` if nothing does.
    """
    order = check_order(order)
    written, readings = readings_of(series)
    if written.dtype != pl.Date:
        order = order or evident_order(readings, series.name)
        written = dates_under(order, written, readings)
    return written.alias(series.name)


def readings_of(series: pl.Series) -> tuple[pl.Series, Readings]:
    """The values without their times, and what each may mean; or Dates, where that is plain."""
    series = series.alias("")  # Polars takes a name such as "^a$" for a pattern
    if isinstance(series.dtype, pl.Date | pl.Datetime):
        return series.dt.date(), {}
    if (days := iso_days(series)) is not None:
        return days, {}
    written = as_strings(series).str.replace(_TIME, " ").str.strip_chars()
    if (days := iso_days(written)) is not None:
        return days, {}
    values = written.drop_nulls().unique(maintain_order=True).to_list()
    return written, {value: dict(_readings(value)) for value in values if len(value) <= 60}


def dates_under(order: str, written: pl.Series, readings: Readings) -> pl.Series:
    dates = [reading.get("any") or reading.get(order) for reading in readings.values()]
    return written.replace_strict(
        pl.Series(list(readings), dtype=pl.String), pl.Series(dates, dtype=pl.Date), default=None
    ).cast(pl.Date)


def iso_days(series: pl.Series) -> pl.Series | None:
    """The column as Dates, if it holds nothing but days that are Dates or are written so."""
    if series.dtype != pl.String:
        return series if series.dtype == pl.Date else None
    column = pl.first()
    days = pl.when(column.str.contains(r"^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}$")).then(
        column.str.to_date("%Y-%m-%d", strict=False, cache=False)
    )
    found = series.to_frame().select(days).to_series()
    return found if found.null_count() == series.null_count() else None


def has_times(series: pl.Series) -> bool:
    """Whether the values say more than the day."""
    pattern = r"[1-9][0-9]?:[0-9]{2}|:(0[1-9]|[1-5][0-9])|^[0-9]{9,}|^[0-9]{5,7}\.[0-9]"
    return bool(as_strings(series).str.replace(r"[+-][0-9:]{5}$", "").str.contains(pattern).any())


def evident_order(readings: Readings, name: str) -> str:
    open_ones = [(v, r) for v, r in readings.items() if r and "any" not in r]
    fits = {order: sum(order in r for _, r in open_ones) for order in ("day", "month", "year")}
    if fits["year"] > max(fits["day"], fits["month"]):
        return "year"
    only_day = next((v for v, r in open_ones if "day" in r and "month" not in r), None)
    only_month = next((v for v, r in open_ones if "month" in r and "day" not in r), None)
    if bool(only_day) != bool(only_month):
        return "day" if only_day else "month"
    unsettled = next((v for v, r in open_ones if r.get("day") != r.get("month")), None)
    # Nobody writes the month first with dots.
    if unsettled is None or (not only_month and all("." in v for v, _ in open_ones)):
        return "day"
    cause = (
        f"{only_day} has the day first and {only_month} the month"
        if only_day
        else f"{unsettled} may have the day or the month first"
    )
    raise AmbiguousDates(
        f"The dates in {name!r} are ambiguous: {cause}. "
        "Add --date-order day-first or --date-order month-first."
    )


def _readings(value: str) -> Iterator[tuple[str, date]]:
    """The date under each order that makes it one; under "any" if the order does not matter."""
    for order, year, month, day in _candidates(value):
        with suppress(ValueError, OverflowError):
            if len(year) in (2, 4):
                full = int(year)
                if len(year) == 2:
                    full = _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - full) % 100
                yield order, date(full, int(month), int(day))


def _candidates(value: str) -> list[tuple[str, str, str | int, str | int]]:
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", value.lower()))
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) and not re.fullmatch(r"\d\d?\.\d{4}", text):
        return _from_number(text)
    numbers, words = re.findall(r"[0-9]+", text), re.findall(r"[a-z]+", text)
    # The last, because "mar." is also Tuesday.
    month = next((_MONTHS[word] for word in reversed(words) if word in _MONTHS), None)
    match numbers:
        case [year] if month:
            return [("any", year, month, 1)] if len(year) == 4 or not text[0].isdigit() else []
        case [year, day] if month and len(year) == 4:
            return [("any", year, month, day)]
        case [day, year] if month:
            return [("any", year, month, day)]
        case [_, _] if words == ["q"]:
            quarter, year = sorted(numbers, key=len)
            return [("any", year, 3 * int(quarter) - 2, 1)]
        case [_, _] if not words:
            number, year = sorted(numbers, key=len)
            return [("any", year, number, 1)] if len(year) == 4 else []
        case [year, number, day] if len(year) == 4 and words != ["w"] and not month:
            return [("any", year, number, day)]
        case [first, second, last] if not month:
            short = [("year", first, second, last)] if len(last) <= 2 else []
            return [("day", last, second, first), ("month", last, first, second), *short]
    return []


def _from_number(text: str) -> list[tuple[str, str, str | int, str | int]]:
    """A year, 202001, 20200131, a day as Excel or SQLite counts them, or a Unix time."""
    whole, _, fraction = text.partition(".")
    if len(whole) == 4 and not fraction.strip("0"):
        return [("any", whole, 1, 1)]
    if len(whole) == 4 and len(fraction) == 2:
        return [("any", whole, fraction, 1)]
    if len(whole) in (6, 8) and "1000" <= whole[:4] < "2200":
        return [("any", whole[:4], whole[4:6], whole[6:] or 1)]
    if len(whole) == 5 and 10_000 <= int(whole) < 73_000:
        day = _EXCEL_EPOCH + timedelta(int(whole))
    elif len(whole) == 7 and 2_378_497 <= float(text) < 2_488_070:  # 1800 to 2099
        day = date.fromordinal(int(float(text) - _JULIAN_EPOCH))
    elif len(whole) in (9, 10, 12, 13, 15, 16, 18, 19):  # seconds, down to nanoseconds
        day = datetime.fromtimestamp(int(whole[: 9 + len(whole) % 3]), UTC).date()
    else:
        return []
    return [("any", str(day.year), day.month, day.day)]
