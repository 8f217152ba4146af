import json

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import topoi
from topoi.analysis.keywords import distinctive
from topoi.cli import main

COMMON = {"the": 0.9, "text": 0.1}
TABLE = pl.DataFrame(
    {
        "id": ["a", "b", "c", "d", "e"],
        "text": ["the dog the bone", "the dogs", "the pear the pear", "the apple", ""],
        "kind": ["pets", "pets", "fruit", None, "fruit"],
    }
)


def shares(*arguments, **options):
    return dict(topoi.keywords(*arguments, **options).select("word", "probability").rows())


def test_the_background_explains_common_words_away():
    assert shares(["text the"], COMMON, background=0.5) == pytest.approx({"text": 0.9, "the": 0.1})
    more = shares(["text the the the the"], COMMON, background=0.5)["the"]
    assert 0.1 < shares(["text the the the the"], COMMON, background=0.7)["the"] < more


@pytest.mark.parametrize("weight", [0, 0.5, 0.9])
def test_the_closed_form_is_the_limit_of_em(weight):
    random = np.random.default_rng(0)
    counts, common = random.integers(1, 30, (2, 20)) * 1.0, random.dirichlet(np.ones(25), 2)[:, :20]
    topic = np.full((2, 20), 0.05)
    for _ in range(20_000):
        topic = counts * (1 - weight) * topic / ((1 - weight) * topic + weight * common)
        topic /= topic.sum(axis=1, keepdims=True)
    found = distinctive(np.repeat([0, 1], 20), counts.ravel(), common.ravel(), weight)
    assert found == pytest.approx(topic.ravel(), abs=1e-6)


@pytest.mark.parametrize(
    "choice",
    [
        {"document": ["a", "b"]},
        {"where": {"Kind": "PETS"}},
        {"where": "kind~pet"},
        {"where": pl.col("kind") == "pets"},
        {"where": TABLE.head(2)},
    ],
)
def test_a_selection_is_compared_with_the_rest(choice):
    expected = shares(TABLE.head(2), TABLE.tail(3))
    assert shares(TABLE, **choice) == pytest.approx(expected)
    assert list(expected) == ["dog", "bone"]


def test_the_background_need_not_have_the_text_column():
    renamed = TABLE.rename({"text": "body"})
    assert shares(renamed, TABLE.tail(3), text="body") == shares(TABLE, TABLE.tail(3))


def test_each_group_gets_its_own_words():
    found = topoi.keywords(TABLE, by="kind", top=1)
    assert found.select("kind", "word").rows() == [
        ("fruit", "pear"),
        ("pets", "dog"),
        (None, "apple"),
    ]
    assert topoi.keywords(TABLE, top=1)["id"].to_list() == ["a", "b", "c", "d"]


def test_boilerplate_removed_from_the_background_is_no_keyword():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfgklmp"), 6)) for _ in range(200)]
    licence = "\nThis licence lets anyone copy the whole work free of charge"
    texts = [" ".join(random.choice(words, 30)) + licence for _ in range(31)]
    assert "licence" not in shares(texts[:1], texts[1:], top=None)


def test_the_command(tmp_path):
    (tmp_path / "a.txt").write_text("Text the")
    (tmp_path / "b.txt").write_text("the " * 9 + "text")
    arguments = [str(tmp_path / "a.txt"), "--against", str(tmp_path / "b.txt"), "--background=0.5"]
    result = CliRunner().invoke(main, ["keywords", *arguments, "--format=json"])
    assert json.loads(result.stdout)[0] == pytest.approx(
        {"word": "text", "probability": 0.9, "count": 1}
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"document": "z"}, "No document has the id 'z'"),
        ({"document": "e"}, "no words"),
        ({"document": list("abcd")}, "--against"),
        ({"by": "colour"}, "no column"),
        ({"background": 1}, "below 1"),
        ({"topic": 0}, "Only a model"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(topoi.TopoiError, match=message):
        topoi.keywords(TABLE, **options)
