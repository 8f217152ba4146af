import numpy as np
import polars as pl
import pytest
from planting import THEMES, distances, planted, themed_texts

import topoi


@pytest.fixture(scope="module")
def model():
    return topoi.label(topoi.fit(themed_texts(), 3), 1, "mine")


def test_minibatches_recover_planted_topics():
    corpus, truth = planted(6, documents=3000)
    fitted = topoi.fit(corpus, 6, method=topoi.Online(batch=500, sweeps=2))
    assert distances(truth, fitted.topic_word).max() < 0.1
    assert len(fitted.record.trace) == 2


def test_a_stream_can_be_fitted():
    fitted = topoi.fit(iter(themed_texts()), 3, method="online")
    assert len(set(fitted.doc_topic[::3].argmax(axis=1))) == 1


def test_an_update_learns_new_words_and_keeps_numbers_names_and_documents(model, tmp_path):
    more = themed_texts(200, {"fruit": THEMES["fruit"] + " papaya"}, seed=1)
    topoi.save(model, tmp_path / "m.topoi")
    updated = topoi.update(topoi.load(tmp_path / "m.topoi"), more)
    fruit = model.topic_word[:, model.words.index("apple")].argmax()
    assert updated.words == [*model.words, "papaya"]
    assert updated.topic_word[:, -1].argmax() == fruit
    assert updated.topic_word[fruit, -1] > 0.07
    assert (updated.topic_word[:, :-1].argmax(axis=0) == model.topic_word.argmax(axis=0)).all()
    assert updated.names == {1: "mine"}
    np.testing.assert_array_equal(updated.doc_topic[:90], model.doc_topic)
    table = topoi.documents(updated)
    assert table["id"].to_list() == [str(row) for row in range(290)]
    assert (table["topic"][90:] == fruit).all()
    assert updated.corpus.texts[90] == more[0]
    assert updated.tokens_per_topic.sum() == pytest.approx(updated.corpus.lengths.sum(), rel=1e-3)


def test_documents_added_again_count_once(model):
    again = pl.DataFrame(
        {"id": ["0", "x"], "text": [themed_texts()[0], "apple lemon"], "n": [1, 2]}
    )
    updated = topoi.update(model, again)
    added = topoi.documents(updated).tail(2).select("id", "duplicate_of", "n").rows()
    assert added == [("0#2", "0", 1), ("x", None, 2)]
    assert updated.tokens_per_topic.sum() == pytest.approx(model.tokens_per_topic.sum() + 2)
    with pytest.raises(topoi.TopoiError, match="duplicate"):
        topoi.update(model, themed_texts())


def test_only_lda_can_be_updated():
    with pytest.raises(topoi.TopoiError, match="plsa"):
        topoi.update(topoi.fit(themed_texts(), 3, method="plsa"), ["apple"])
