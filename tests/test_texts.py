import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from topoi.texts import Texts


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(st.characters(codec="utf-8"), max_size=20), max_size=6), st.slices(6))
def test_any_rows_come_back_as_they_were_given(strings, rows):
    texts = Texts.from_batches([pl.Series(strings, dtype=pl.String)])
    assert texts.take(rows).to_list() == strings[rows]
    assert texts.take(np.arange(len(strings))[rows]).to_list() == strings[rows]


def test_a_damaged_byte_costs_one_character():
    texts = Texts(np.frombuffer(b"a\xffbc", np.uint8), np.array([0, 3, 4]))
    assert texts.take(slice(None)).to_list() == ["a\ufffdb", "c"]
