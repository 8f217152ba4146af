"""Finding a table's date column."""

import re
from itertools import islice

import polars as pl

from topoi.columns import as_strings, listed, matching, unused
from topoi.errors import TopoiError
from topoi.reading.dates import AmbiguousDates, has_times, iso_days, parse_dates
from topoi.reading.job import Job
from topoi.reading.orders import dates_by_file

# From the surest sign of a document's date to the weakest, as words of a column's name.
_NAMES = (
    r"^(date|datum|fecha)$",
    r"^(date ?sent|sent ?date|doc(ument)? ?date|pub(lication)? ?date|timestamp|date ?time)$",
    r"\bdate|\bdatum\b|^(created|sent|posted|published|submitted|received) ?(at|on|utc|time)?$",
    r"\b(year|jahr|année|annee|año|ano|anno)$",
    r"^(time|day|month|when|data)$",  # never of a column of numbers
)
_LOOKS_LIKE_A_DATE = re.compile(r"\s*(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})")


def with_dates(
    table: pl.DataFrame, files: pl.Series | None, job: Job
) -> tuple[pl.DataFrame, str | None]:
    """The table with its date column, named or guessed, as Dates; and that column's name.

    `files` names each row's file, where there are several.
    """
    asked, order, names = job.options.date, job.options.date_order, table.columns[1:]

    def parsed(name: str) -> tuple[pl.Series, int, str | None]:
        if files is None:
            return parse_dates(table[name], order), 0, None
        return dates_by_file(table[name], files, order, strict=asked is not None)

    if asked is not None:
        name = matching(asked, names)
        if name is None:
            raise TopoiError(
                f"There is no column {asked!r} for --date. The columns are: {listed(names)}."
            )
        dates, _, warning = parsed(name)
        if dates.null_count() == table.height:
            first = as_strings(table[name].alias("")).drop_nulls().first()
            raise TopoiError(
                f"The column {name!r} holds no dates (its first value is {str(first)[:40]!r}). "
                "Name another with --date."
            )
        return _replaced(table, dates, warning, job), name
    for name in _candidates(table):
        if (days := iso_days(table[name])) is not None and days.null_count() < len(days):
            job.note("guess", "date column (--date)", name)
            return table.clone().replace_column(table.get_column_index(name), days), name
        try:
            dates, ambiguous, warning = parsed(name)
        except AmbiguousDates as error:
            if files is None:
                job.note("guess", "dates left as text", str(error))
            else:  # many files make many guesses, and only the first few are printed
                job.warn("dates left as text", str(error))
            break
        if 2 * (dates.count() + ambiguous) > _present(table[name].alias("")).sum():
            job.note("guess", "date column (--date)", name)
            return _replaced(table, dates, warning, job), name
    return table, None


def _candidates(table: pl.DataFrame) -> list[str]:
    ranks: dict[str, float] = {}
    for column in table.get_columns()[1:]:
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", column.name).strip().lower()
        signs = _NAMES[:-1] if column.dtype.is_numeric() else _NAMES
        found: list[float] = [rank for rank, sign in enumerate(signs) if re.search(sign, words)]
        if column.dtype == pl.Date:
            found.append(0.5)
        elif column.dtype == pl.Datetime or _looks_like_dates(column):
            found.append(2.5)
        if found and not column.dtype.is_nested() and not words.startswith("original "):
            ranks[column.name] = min(found)
    return sorted(ranks, key=ranks.__getitem__)


def _looks_like_dates(column: pl.Series) -> bool:
    if column.dtype not in (pl.String, pl.Categorical):
        return False
    sample = (column.drop_nulls() if column.has_nulls() else column)[:100].to_list()
    others = (cell for cell in sample if len(cell) >= 40 or not _LOOKS_LIKE_A_DATE.match(cell))
    tenth = (len(sample) + 9) // 10
    return len(list(islice(others, tenth))) < tenth


def _present(column: pl.Series) -> pl.Series:
    return as_strings(column).str.contains(r"\S").fill_null(False)


def _replaced(table: pl.DataFrame, dates: pl.Series, warning: str | None, job: Job) -> pl.DataFrame:
    """The values as written stay in a column of their own, if the Dates leave anything out."""
    written = table[dates.name].alias("")
    unread = as_strings(written).filter(dates.alias("").is_null() & _present(written))
    kept = unused(f"original_{dates.name}", table.columns)
    if warning:
        job.warn("order of day and month", warning)
    if len(unread):
        what = "not read as a date" if warning else "not a date"
        job.note("guess", f"{what}, kept in {kept!r}", unread[0][:60], len(unread))
    if warning or len(unread) or has_times(written):
        table = table.with_columns(written.alias(kept))
    return table.with_columns(dates)
