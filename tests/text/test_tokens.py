import re
import sys
import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topoi.errors import TopoiError
from topoi.text.keys import KeyIndex, number_keys, tally
from topoi.text.tokens import tokenise


def words(text):
    found = tokenise(pl.Series([text], dtype=pl.String))
    return found.forms.gather(found.form).to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Dog's bone—gone!", "the dog bone gone"),
        ("Don’t 'quote' l'homme O'Brien", "don't quote homme o'brien"),
        ("C++ and C# on X11 in 1993, at 10am, B6", "c++ and c# on x11 in at"),
        ("'dogs' ''twas o''clock g++'s #tag a+b ac++ café's", "dogs twas clock g++ tag ac café"),
        ("ﬁne co\xadoperation Ｗｉｄｅ", "fine cooperation wide"),
        ("İstanbul ΟΔΟΣ Straße", "istanbul οδος straße"),
        ("हिन्दी भाषा। தமிழ் மொழி", "हिन्दी भाषा தமிழ் மொழி"),
        ("我们在北京学习", "我们 在 北京 学习"),
        ("ภาษาไทยง่าย", "ภาษา ไทย ง่าย"),
        ("ディストリビューションの方法", "ディストリビューション 方法"),
        ("nul\0and\x01controls 🙂", "nul and controls"),
        ("&Uuml;ber caf&#233;&nbsp;na&#xEF;ve Stra&szlig;e", "über café nbsp naïve straße"),
        ("", ""),
        (None, ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_composed_and_decomposed_text_agree():
    text = "Café naïve Việt 한국어 がんばる"
    assert words(unicodedata.normalize("NFD", text)) == words(text)


def test_long_words_that_start_alike_stay_distinct():
    stem = "pneumonoultramicroscopicsilicovolcanoconiosis"
    listed = [stem[:size] + end for size in range(6, 45) for end in "xy"]
    assert words(" ".join(listed * 2)) == listed * 2


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text("abZéЖ —.\n“", max_size=30), max_size=5))
def test_tokens_and_offsets_match_a_regular_expression(texts):
    found = tokenise(pl.Series(texts, dtype=pl.String))
    for row, text in enumerate(texts):
        own = slice(*found.offsets[row : row + 2])
        actual = zip(
            found.forms.gather(found.form[own]), found.start[own], found.end[own], strict=True
        )
        assert list(actual) == [(m[0].lower(), *m.span()) for m in re.finditer(r"\w\w+", text)]


def test_the_extra_is_needed_for_chinese_but_not_for_a_stray_word(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    assert words("plain English words " * 100 + "北京")[-1] == "北京"
    with pytest.raises(TopoiError, match="asian"):
        words("我们在北京学习")


def test_keys_against_numpy():
    keys = np.random.default_rng(0).integers(0, 3000, 5000).astype(np.uint64)
    distinct, first, counts = np.unique(keys, return_index=True, return_counts=True)
    numbers, examples = number_keys(keys)
    assert np.array_equal(examples, np.sort(first))
    assert np.array_equal(keys[examples][numbers], keys)
    assert np.array_equal(tally(keys, 3), (distinct[counts >= 3], counts[counts >= 3]))
    places, members = KeyIndex(distinct[::-7]).find(keys)
    assert np.array_equal(places, np.flatnonzero(np.isin(keys, distinct[::-7])))
    assert np.array_equal(distinct[::-7][members], keys[places])
