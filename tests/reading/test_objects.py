import subprocess
import sys
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading.samples import texts

from topoi import TopoiError, read
from topoi.reading.sources import collect


@pytest.mark.parametrize(
    "kind", [list, tuple, iter, partial(pd.Series, dtype=object), partial(np.array, dtype=object)]
)
def test_strings_are_texts_and_never_paths(kind):
    found = collect(kind([__file__, None, float("nan"), "a \ud83d"]))
    assert texts(found) == [__file__, "", "", "a \ufffd"]
    assert found.table["id"].to_list() == ["0", "1", "2", "3"]


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pd.DataFrame, dict])
def test_tables(kind):
    found = collect(kind({"n": [1.5, None], "Body": ["a b", None], "id": [7.0, 8.0]}))
    assert texts(found) == ["a b", ""]
    assert found.table.rows() == [("7", 1.5), ("8", None)]


def test_a_pandas_index_is_the_id():
    table = pd.DataFrame(
        {"text": list("abc"), "when": pd.to_datetime(["2020-01-02"] * 3, utc=True)}
    )
    assert collect(table.iloc[1:]).table.rows() == [(id, date(2020, 1, 2)) for id in "12"]
    assert collect(table.set_axis(["x", "y", "z"])["text"]).table["id"].to_list() == list("xyz")
    assert collect(table.set_index("when")).date_column == "when"


def test_pandas_without_pyarrow_and_no_needless_imports():
    script = (
        "import sys; sys.modules['pyarrow'] = None\n"
        "import pandas as pd, topoi\n"
        "table = pd.DataFrame({'text': ['a', None], 'g': pd.Categorical(['x', 'y'])})\n"
        "assert topoi.read(table).rows() == [('0', 'a', 'x'), ('1', '', 'y')]\n"
        "assert not {'chardet', 'pypdfium2', 'fastexcel', 'loky', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no documents"),
        ([["a", "b"]], "from_tokens"),
        (3, "Give a path"),
        ("a\nb", "in a list"),
    ],
)
def test_what_is_not_documents(source, message):
    with pytest.raises(TopoiError, match=message):
        collect(source)


def test_what_read_found_survives_until_the_table_changes(save):
    path = save("t.csv", "id,body,filed,year\na,one two,01/02/2020,1999\nb,three,03/04/2020,2001\n")
    documents = read(path, date="filed", date_order="month-first")
    assert collect(documents).notes == collect(path, date="filed", date_order="mdy").notes
    assert collect(documents, date="year").date_column == "year"
    filtered = collect(documents.filter(pl.col("id") == "b"))
    assert (texts(filtered), filtered.date_column) == (["three"], "filed")
    documents[0, "text"] = "edited in place"
    assert texts(collect(documents)) == ["edited in place", "three"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [("a b\n\nc\n", ["a b", "", "c"]), ('{"text": "a"}\n', ["a"]), ("id;Body\n1;a b\n", ["a b"])],
)
def test_standard_input(save, monkeypatch, content, expected):
    with save("piped", content).open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert texts(collect("-")) == expected


@pytest.mark.parametrize("cell", ["words", "2020-01-31", "2020-01-31 10:30"])
def test_a_column_named_like_a_pattern(cell):
    found = collect(pl.DataFrame({"text": ["plums"], "^a.*$": [cell]}))
    assert str(found.table["^a.*$"][0]) == cell[:10]
