import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from mailroom import archive, run, topic_of
from planting import THEMES

import topoi
from topoi.analysis.trends import differences
from topoi.model import Record


def with_shares(shares, **columns):
    """A model whose documents have exactly these mixtures."""
    count, topics = shares.shape
    corpus = topoi.Corpus.from_counts(np.ones((count, 1)), ["word"])
    object.__setattr__(corpus, "table", corpus.table.hstack(pl.DataFrame(columns)))
    ones, names = np.ones(topics), tuple(map(str, range(topics)))
    mixtures = shares.astype(np.float32)
    return topoi.TopicModel(
        corpus, ones[:, None], mixtures, ones, ones, 1, Record(""), labels=names
    )


def bins_of(values, **options):
    table = topoi.trends(with_shares(np.ones((len(values), 1)), x=values), "x", **options)
    return dict(table.select("bin", "documents").rows())


def test_shares_are_means_and_gaps_stay_gaps(caplog):
    model = archive()
    table = topoi.trends(model, period="month")
    assert table.columns == ["bin", "topic", "label", "share", "low", "high", "documents"]
    march = table.filter(bin=date(2020, 3, 1))
    assert march["documents"].to_list() == [0] * 3
    assert march["share"].null_count() == march["high"].null_count() == 3
    assert np.allclose(table["share"][:3], model.doc_topic[:45].mean(axis=0))
    assert "undated" in caplog.text


def test_duplicates_and_empty_documents_stay_out():
    odd = topoi.trends(archive(), "sender").filter(bin="Odd")
    assert odd["documents"][0] == archive().corpus.distinct[180:].sum() == 4


def test_a_unit_counts_once():
    shares = np.array([[1, 0]] * 9 + [[0, 1]])
    table = topoi.trends(with_shares(shares, g=["x"] * 10, who=[*"aaaaaaaaAb"]), "g", unit="who")
    assert table.select("share", "documents", "units").row(0) == (0.5, 10, 2)


def test_strays_do_not_stretch_the_bins(caplog):
    days = [date(2020, 1, 1) + timedelta(day) for day in range(700)]
    strayed = [date(1900, 1, 1), date(1970, 1, 1), *days, date(9999, 12, 31)]
    assert bins_of(strayed) == bins_of(days)
    assert "far from the rest: 3" in caplog.text
    assert sum(bins_of(strayed, keep_strays=True).values()) == 703


def test_bins_suit_their_column():
    assert bins_of([2001, 2001, 2003]) == {2001: 2, 2002: 0, 2003: 1}
    assert bins_of([1999, 2000, 2009], period="decade") == {1990: 1, 2000: 2}
    assert bins_of([101, 9000, 101]) == {101: 2, 9000: 1}
    assert bins_of([0.1, 0.3, float("nan")], period=0.1) == {0.1: 1, 0.2: 0, 0.3: 1}
    assert bins_of(["Whig", "whig ", "Whig", "", None]) == {"Whig": 3}
    assert bins_of([date(2001, 1, 1), date(2002, 1, 1)]).keys() == {
        date(y, 1, 1) for y in (2001, 2002)
    }
    assert bins_of([date(2024, 5, 5)], period="week") == {date(2024, 4, 29): 1}
    assert bins_of(["5 May 1865"], period="century") == {date(1800, 1, 1): 1}
    assert len(bins_of(np.linspace(0, 1e6, 1000))) <= 72


@pytest.mark.parametrize("prior", [0.02, 0.1, 1, 20])
@pytest.mark.parametrize("size", [1, 3, 10, 30, 200])
def test_intervals_cover(prior, size):
    shares = np.random.default_rng(size).dirichlet([prior] * 10, 200 * size)
    table = topoi.trends(with_shares(shares, g=np.repeat(np.arange(200), size)), "g", period=1)
    coverage = ((table["low"] <= 0.1) & (table["high"] >= 0.1)).mean()
    assert 0.935 <= coverage <= (0.985 if size >= 30 else 1)


def test_units_keep_an_authors_habits_from_passing_for_a_difference():
    random, alarms = np.random.default_rng(0), np.zeros(2)
    who = np.repeat(np.arange(20), 15)
    for _ in range(30):
        habits = random.dirichlet([0.5] * 5, 20)
        shares = 0.8 * habits[who] + 0.2 * random.dirichlet([0.5] * 5, len(who))
        model = with_shares(shares, who=who, side=who < 6)
        alarms += [differences(model, "side", unit=u)["differs"].any() for u in (None, "who")]
    assert alarms[0] > 20
    assert alarms[1] <= 3


def test_real_differences_are_found():
    table = differences(archive(), "sender", where="sender!=odd")
    assert table["differs"].all()
    assert table.filter(topic=topic_of("puppy"))["bin"].item() == "dogs"


def test_words_by_bin():
    row = topoi.trends(archive(), "sender", topic=topic_of("mast"), words=4).row(0, named=True)
    assert row["bin"] == "ships"
    assert len(set(row["words"]) & set(THEMES["ships"].split())) == 4


def test_following_a_query(tmp_path):
    result = run(tmp_path, "trends", "--by", "sender", "--query", "mango", "--format", "json")
    first = json.loads(result.stdout)[0]
    expected = archive().corpus.texts.take(slice(None)).str.contains("mango").sum()
    assert (first["bin"], first["matches"], first["share"]) == ("fruit", expected, expected / 60)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--by", "author"], "no column 'author'"),
        (["--unit", "author"], "no column 'author'"),
        (["--topic", 3], "no topic 3"),
        (["--period", "fortnight"], "one of day"),
        (["--by", "sender", "--period", "year"], "no readable dates"),
        (["--where", "sender=odd"], "None of these documents has a 'date'"),
        (["--after", 2030], "passes the filters"),
        (["--period", "year", "--test"], "one bin"),
    ],
)
def test_mistakes_name_their_cause(tmp_path, arguments, cause):
    result = run(tmp_path, "trends", *arguments)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_a_model_without_dates_says_so():
    with pytest.raises(topoi.TopoiError, match="no date column"):
        topoi.trends(with_shares(np.ones((2, 1)), g=[1, 2]))
