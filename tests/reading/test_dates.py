from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topoi import TopoiError
from topoi.reading.dates import parse_dates
from topoi.reading.sources import collect

SPELLINGS = [
    "2020-03-04", "2020/3/4", "20200304", "2020-03-04T23:59:00-08:00", "2020-03-04 01:02:03.456Z",
    "4 March 2020", "March 4th, 2020", "04-Mar-20", "Wed, 4 Mar 2020 10:00:00 +0100 (CET)",
    "Wednesday, March 4, 2020 3:31 PM", "Wed Mar 04 10:00:00 +0000 2020", "4. März 2020",
    "4 de marzo de 2020", "04.03.2020", "2020年3月4日", "43894", 43894, 43894.75, 1583323200,
    1583323200000, datetime(2020, 3, 4, 12),
]  # fmt: skip


@pytest.mark.parametrize("value", SPELLINGS)
def test_usual_spellings(value):
    assert parse_dates(pl.Series([value, None])).to_list() == [date(2020, 3, 4), None]


def test_a_period_is_its_first_day():
    found = parse_dates(pl.Series(["1790", "2020-03", "Mar 2020", "03/2020", "2020 Q2"]))
    assert found.to_list() == [date(1790, 1, 1), *[date(2020, 3, 1)] * 3, date(2020, 4, 1)]


def test_what_is_not_a_date_is_null():
    values = ["", "soon", "2020-13-01", "31/02/2020", "12", "4 March", "March 4", "1.2.3", "12:30"]
    assert parse_dates(pl.Series(values)).to_list() == [None] * len(values)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.dates(date(1950, 1, 1), date(2049, 12, 31)), max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%m-%d-%y", "%d.%m.%y %H:%M", "%Y-%m-%d"]),
)
def test_one_telling_date_settles_the_column(days, spelling):
    days = [*days, date(2020, 1, 31)]
    assert parse_dates(pl.Series([day.strftime(spelling) for day in days])).to_list() == days


def test_ambiguous_dates_block_only_when_named():
    table = pl.DataFrame({"text": ["a", "b"], "Date": ["01/02/2020", "03/04/2020"]})
    guessed = collect(table)
    assert guessed.date_column is None
    assert guessed.table["Date"].equals(table["Date"])
    assert any("--date-order" in note.example for note in guessed.notes)
    with pytest.raises(TopoiError, match=r"01/02/2020.*--date-order"):
        collect(table, date="date")
    assert collect(table, date_order="day-first").table["Date"][0] == date(2020, 2, 1)
    assert collect(guessed, date_order="mdy").table["Date"][0] == date(2020, 1, 2)


def test_both_orders_in_one_column_are_refused():
    with pytest.raises(TopoiError, match="13/01/2020 has the day first and 01/13/2020 the month"):
        parse_dates(pl.Series(["13/01/2020", "01/13/2020", "01/02/2020"]))


def test_unreadable_dates_are_counted_and_kept():
    given = ["2020-01-02", "unknown", "2020-01-03"]
    found = collect(pl.DataFrame({"text": ["a"] * 3, "date": given}))
    assert found.table["date"].to_list() == [date(2020, 1, 2), None, date(2020, 1, 3)]
    assert found.table["original_date"].to_list() == given
    assert [note.count for note in found.notes if note.example == "unknown"] == [1]


@pytest.mark.parametrize("name", ["sentiment", "sentences", "candidate", "time", "data", "zip"])
def test_other_numbers_are_not_taken_for_dates(name):
    assert collect(pl.DataFrame({"text": ["a", "b"], name: [1999, 43894]})).date_column is None


def test_a_full_date_is_preferred_to_a_year():
    table = pl.DataFrame({"text": ["a"], "year": [1999], "publishedAt": ["2 May 1999"]})
    assert collect(table).date_column == "publishedAt"
    assert collect(table.drop("publishedAt")).table["year"][0] == date(1999, 1, 1)
