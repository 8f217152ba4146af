import pytest
from planting import THEMES, themed_texts

import topoi

RARE = {"music": "violin cello sonata orchestra concerto oboe"}


@pytest.fixture(scope="module")
def corpus():
    return topoi.prepare(themed_texts(300) + themed_texts(8, RARE))


@pytest.mark.parametrize("seed_words", [{"Music": ["Violins", "cello"]}, ["Music: Violins, cello"]])
def test_seeds_hold_a_small_theme_that_would_get_no_topic(corpus, seed_words):
    free = topoi.topics(topoi.fit(corpus, 3))
    assert not {words[0] for words in free["words"]} & set(RARE["music"].split())
    model = topoi.fit(corpus, 4, seed_words=seed_words)
    last = topoi.topics(model).row(3, named=True)
    assert last["label"] == "Music"
    assert set(last["words"][:6]) == set(RARE["music"].split())
    assert last["share"] == pytest.approx(8 / 308, abs=0.01)


def test_each_name_follows_its_own_topic(corpus):
    model = topoi.fit(corpus, 4, seed_words={name: THEMES[name].split()[0] for name in THEMES})
    for topic, name in model.names.items():
        assert model.words[model.topic_word[topic].argmax()] in THEMES[name]


def test_missing_seeds_are_reported(corpus, caplog):
    topoi.fit(corpus, 4, seed_words="music: cello, zither, the")
    assert "zither, the" in caplog.text
    with pytest.raises(topoi.TopoiError, match="zither"):
        topoi.fit(corpus, 4, seed_words="music: zither")
    with pytest.raises(topoi.TopoiError, match="at least"):
        topoi.fit(corpus, 1, seed_words=["a: cello", "b: apple"])
