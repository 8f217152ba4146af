"""Restricting documents by their own columns. Every verb with `where` goes through here."""

import math
import operator
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.rows import Topics, as_list, topic_numbers
from topoi.arrays import Array, row_blocks
from topoi.columns import as_strings, listed, matching, workable
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log
from topoi.reading.dates import AmbiguousDates, parse_dates
from topoi.reading.orders import column_dates

Where = str | Iterable[str] | Mapping[str, Any] | pl.Expr | None
Day = str | int | date | None

_CONDITION = re.compile(r"(.+?)(!=|!~|>=|<=|==|=|~|>|<)(.*)", re.DOTALL)
_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_TRUTHS = {"yes": "true", "1": "true", "no": "false", "0": "false"}


def passing(corpus: Corpus, where: Where = None, after: Day = None, before: Day = None) -> Array:
    """Whether each document meets every condition.

    where: conditions such as "party=Whig", "sender~sid", "year>=1900" and "year=1900..1950"; a
        mapping from columns to a value or a list of values; or a Polars expression. Several
        values for one column are alternatives.
    after, before: on or after one date, and before another, in the model's date column.
    """
    dates = [
        (date_column(corpus, "--where 'COLUMN>=VALUE'"), sign, str(day))
        for sign, day in ((">=", after), ("<", before))
        if day is not None
    ]
    return rows_passing(corpus.table, where, dates)


def rows_passing(
    table: pl.DataFrame, where: Where, more: Iterable[tuple[str, str, str]] = ()
) -> Array:
    """`passing` for any table. `more` holds further conditions: a column, a sign and a value."""
    kept = np.ones(table.height, bool)
    if isinstance(where, pl.Expr):
        kept, where = _evaluated(table, where), None
    conditions = [*_conditions(where), *more]
    tests: dict[object, tuple[str, Array, Array]] = {}
    for number, (name, sign, value) in enumerate(conditions):
        column = column_of(table, name)
        met, blank = _test(table, column, sign.lstrip("!"), value)
        key = column.name if sign in ("=", "~") else number
        if key in tests:
            met = met | tests[key][1]
        tests[key] = column.name, ~met if sign.startswith("!") else met, blank
    possible = kept.copy()
    for _, met, blank in tests.values():
        kept &= met
        possible &= met | blank
    for name, blank in {name: blank for name, _, blank in tests.values()}.items():
        if count := (possible & ~kept & blank).sum():
            log.warning(f"Documents with no readable {name!r} fail the filter: {count:,}.")
    return kept


def in_topics(model: TopicModel, topics: Topics) -> Array:
    """Whether one of `topics` is each document's main one, or a good share of it. With no topic
    named, every document is in.
    """
    chosen = topic_numbers(model, topics)
    if not chosen:
        return np.ones(len(model.corpus), bool)
    mixtures, least = model.doc_topic, good_share(model)
    inside = [
        mixtures[rows, chosen].max(axis=1) >= np.minimum(least, mixtures[rows].max(axis=1))
        for rows in row_blocks(mixtures)
    ]
    return np.concatenate(inside) & ~model.corpus.empty


def good_share(model: TopicModel) -> float:
    """The share from which a document is taken to be about a topic."""
    return max(0.2, 1 / model.topic_count)


def stand_ins(corpus: Corpus, allowed: Array) -> Array:
    """`allowed`, with only the first of each family of duplicates."""
    rows = np.flatnonzero(allowed)[::-1]
    first = np.full(len(corpus), -1)
    first[corpus.representative[rows]] = rows  # the last write wins
    return first[corpus.representative] == np.arange(len(corpus))


def own_column(corpus: Corpus, name: str) -> pl.Series:
    """One of the user's columns, whatever the case and spacing of `name`."""
    return column_of(corpus.table, name)


def column_of(table: pl.DataFrame, name: str) -> pl.Series:
    """`own_column` for any table."""
    if (found := matching(name, table.columns)) is None:
        raise TopoiError(f"There is no column {name!r}. The columns are: {listed(table.columns)}.")
    return table[found]


def date_column(corpus: Corpus, instead: str) -> str:
    """The name of the model's date column. `instead` is what to suggest if it has none."""
    if corpus.date_column is None:
        unread = [note.example for note in corpus.notes if note.what == "dates left as text"]
        cause = unread[0] if unread else "Fit or import it from a table that has dates."
        raise TopoiError(
            f"This model has no date column. {cause} Or use {instead}; "
            f"the columns are: {listed(corpus.table.columns)}."
        )
    return corpus.date_column


def value_keys(column: pl.Series) -> pl.Series:
    """Cells as compared: without case or spare spaces, or the brackets around a mail address."""
    cells = pl.first()
    bare = cells.str.replace_all(r"mailto:|[<>‹›«»\[\]()\"' ,;]", "")
    keys = pl.when(cells.str.contains(r"\w@\w")).then(bare).otherwise(cells)
    return _folded(column).to_frame("cells").select(keys).to_series()


def _folded(column: pl.Series) -> pl.Series:
    lower = as_strings(column).fill_null("").str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_all(r"\s+", " ").str.strip_chars()


def _evaluated(table: pl.DataFrame, where: pl.Expr) -> Array:
    try:
        met = table.with_columns(id=where)["id"]
    except pl.exceptions.PolarsError as error:
        raise TopoiError(f"Cannot apply the filter: {str(error).splitlines()[0]}") from error
    if met.dtype != pl.Boolean:
        raise TopoiError(f"A filter must give true or false for each document, not {met.dtype}.")
    return met.fill_null(False).to_numpy(writable=True)


def _conditions(where: Any) -> Iterator[tuple[str, str, str]]:
    if isinstance(where, Mapping):
        for name, values in where.items():
            if not (choices := as_list(values)):
                raise TopoiError(f"The filter on {name!r} lists no values. Give at least one.")
            yield from ((name, "=", "" if value is None else str(value)) for value in choices)
        return
    for text in [where] if isinstance(where, str) else where or ():
        if (parts := _CONDITION.fullmatch(str(text))) is None:
            raise TopoiError(
                f"Cannot read the filter {text!r}. Write COLUMN=VALUE, COLUMN~PART, "
                "COLUMN=LOW..HIGH or 'COLUMN>=VALUE', in quotes if it has < or >."
            )
        yield parts[1].strip(), parts[2].replace("==", "="), parts[3].strip()


def _test(table: pl.DataFrame, column: pl.Series, sign: str, value: str) -> tuple[Array, Array]:
    """Whether each cell meets a condition, and whether it had nothing to compare."""
    dated = isinstance(column.dtype, pl.Date | pl.Datetime)
    if sign == "~" or not value or (sign == "=" and not dated and not column.dtype.is_numeric()):
        met = _test_text(column, sign, value)
        if met.any() or sign == "~" or not value:
            return met, np.zeros(len(column), bool)
        if ".." not in value:
            common = as_strings(column).drop_nulls().value_counts(sort=True, name="\0").to_series()
            log.warning(
                f"No document has {column.name}={value}. The commonest values are: "
                f"{listed(common, 8)}. To match a part, write {column.name}~{value}."
            )
            return met, met
    cells = _comparable(table, column.name)
    bounds = [(sign, value)]
    if sign == "=":
        low, dots, high = value.partition("..")
        bounds = [(">=", low.strip()), ("<=", (high if dots else low).strip())]
    inside = cells.is_not_null()
    for order, bound in bounds:
        if bound:
            first, last = _period(bound) if cells.dtype == pl.Date else 2 * [_number(bound, cells)]
            inside &= _ORDERS[order](cells, first if order in (">=", "<") else last)
    return inside.fill_null(False).to_numpy(), cells.is_null().to_numpy()


def _test_text(column: pl.Series, sign: str, value: str) -> Array:
    folded = _folded if sign == "~" else value_keys
    wanted = folded(pl.Series([value])).item()
    if column.dtype == pl.Boolean:
        wanted = _TRUTHS.get(wanted, wanted)
    if sign in _ORDERS:
        raise TopoiError(f"The filter {column.name}{sign} needs a value after the sign.")
    if sign == "~":
        return folded(column).str.contains(wanted, literal=True).to_numpy()
    met = (folded(column) == wanted).to_numpy(writable=True)
    if isinstance(column.dtype, pl.List) and wanted:  # any member of a list will do
        members = column.to_frame("member").with_row_index().explode("member")
        met[members["index"].filter(folded(members["member"]) == wanted).to_numpy()] = True
    return met


def _comparable(table: pl.DataFrame, name: str) -> pl.Series:
    """A column as numbers or Dates."""
    column = workable(table[name])
    if column.dtype.is_numeric():
        return column.fill_nan(None) if column.dtype.is_float() else column
    if isinstance(column.dtype, pl.Date | pl.Datetime):
        return column.dt.date()
    numbers = as_strings(column).str.strip_chars().cast(pl.Float64, strict=False)
    cells = numbers if 2 * numbers.count() > column.count() else column_dates(table, name)
    if 2 * cells.count() <= column.count():
        raise TopoiError(
            f"The column {name!r} holds neither numbers nor dates, so it has no ranges. "
            f"Write {name}=VALUE or {name}~PART."
        )
    return cells


def _number(text: str, column: pl.Series) -> float:
    try:
        if math.isfinite(number := float(text)):
            return int(text) if text.isdecimal() and number < 2**63 else number
    except ValueError:
        pass
    raise TopoiError(f"The column {column.name!r} holds numbers, and {text!r} is not one.")


def _period(text: str) -> tuple[date, date]:
    """The first and last day of a day, a month, a quarter or a year."""
    try:
        first = parse_dates(pl.Series([text])).item()
    except AmbiguousDates as error:
        raise TopoiError(
            f"The date {text} may have the day or the month first. Write it as YYYY-MM-DD."
        ) from error
    if first is None:
        raise TopoiError(f"Cannot read the date {text!r}. Write it as 2012, 2012-09 or 2012-09-11.")
    parts = re.findall(r"\d+|[^\W\d_]+", text.lower())
    if len(parts) == 1 and len(text) in (4, 6):
        months = 12 if len(text) == 4 else 1
    else:
        months = 3 if "q" in parts else int(len(parts) == 2)
    if not months:
        return first, first
    years, month = divmod(first.month - 1 + months, 12)
    if first.year + years > date.max.year:
        return first, date.max
    return first, date(first.year + years, month + 1, 1) - timedelta(1)
