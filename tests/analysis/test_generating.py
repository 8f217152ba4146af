import json

import numpy as np
import pytest
from click.testing import CliRunner

import topoi
from topoi.analysis import generating
from topoi.cli import main

TOPICS = {"sport": {"goal": 3, "team": 1}, "finance": ["bank"], "gossip, news": ["star", "team"]}


def frequencies(column):
    counted = column.explode().value_counts(normalize=True)
    return dict(counted.rows())


@pytest.fixture
def model():
    return topoi.from_topic_word(TOPICS, alpha=[1, 2, 1])


@pytest.mark.parametrize(
    "mixture",
    [
        {"Sport": 0.5, 1: 0.2, "2": 0.3},
        [5, 2, 3],
        "sport=50%, finance=20%, gossip, news=30%",
        "50% sport, 20% finance, 30% 2",
        "0.5,0.2,.3",
    ],
)
def test_words_follow_the_mixture(model, mixture):
    drawn = topoi.generate(model, 200, 200, mixture)
    assert frequencies(drawn["topics"]) == pytest.approx({0: 0.5, 1: 0.2, 2: 0.3}, abs=0.01)
    expected = {"goal": 0.375, "team": 0.275, "bank": 0.2, "star": 0.15}
    assert frequencies(drawn["words"]) == pytest.approx(expected, abs=0.01)
    tokens = drawn.explode("words", "topics")
    assert all(
        word in list(TOPICS.values())[t] for word, t in tokens["words", "topics"].unique().rows()
    )


def test_mixtures_come_from_the_prior(model):
    mixtures = topoi.generate(model, 5000, 1)["mixture"].to_numpy()
    assert mixtures.mean(axis=0) == pytest.approx([0.25, 0.5, 0.25], abs=0.01)
    assert mixtures[:, 1].var() == pytest.approx(0.05, abs=0.005)


def test_one_topic_each_and_the_background():
    options = {"background": {"the": 1}, "background_weight": 0.4, "shares": [6, 3, 1]}
    drawn = topoi.generate(topoi.from_topic_word(TOPICS, one_topic_each=True, **options), 2000, 30)
    assert drawn["topics"].list.drop_nulls().list.n_unique().max() == 1
    assert drawn["mixture"].to_numpy().mean(axis=0) == pytest.approx([0.6, 0.3, 0.1], abs=0.03)
    assert frequencies(drawn["topics"])[None] == frequencies(drawn["words"])["the"]
    assert frequencies(drawn["words"])["the"] == pytest.approx(0.4, abs=0.01)


def test_a_seed_fixes_the_documents_however_many_follow(model, monkeypatch):
    monkeypatch.setattr(generating, "_TOKENS_PER_BLOCK", 100)
    many = topoi.generate(model, 50, 10, vary_length=True)
    assert many["id"].to_list() == list(map(str, range(50)))
    assert many.head(13).equals(topoi.generate(model, 13, 10, vary_length=True))
    assert many["text"].equals(
        topoi.generate(model, 50, 10, vary_length=True, text_only=True)["text"]
    )
    assert not many.equals(topoi.generate(model, 50, 10, vary_length=True, seed=1))
    assert np.mean(many["words"].list.len().to_list()) == pytest.approx(10, abs=1.5)


def test_the_command_tags_each_word_of_a_written_model(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(TOPICS))
    arguments = ["generate", str(tmp_path / "m.json"), "-n1", "--length=2", "--mixture=finance"]
    assert "bank/1 bank/1" in CliRunner().invoke(main, arguments).stdout


@pytest.mark.parametrize("mixture", ["art=1", "7=1", [1, 1], [0, 0, 0], [-1, 1, 1], {0: "much"}])
def test_bad_mixtures_are_refused(model, mixture):
    with pytest.raises(topoi.TopoiError):
        topoi.generate(model, mixture=mixture)
