import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planting import planted, themed_texts
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from topoi import TopoiError
from topoi.sklearn import TopicTransformer

TEXTS = themed_texts()


@pytest.mark.filterwarnings("ignore:.*distinct words allow only")
@parametrize_with_checks([TopicTransformer()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_grid_search_over_texts():
    pipeline = make_pipeline(TopicTransformer(), LogisticRegression())
    search = GridSearchCV(pipeline, {"topictransformer__n_components": [1, 3]}, cv=2)
    search.fit(TEXTS, np.arange(len(TEXTS)) % 3)
    assert search.best_params_ == {"topictransformer__n_components": 3}
    assert search.best_score_ == 1


def test_texts_in_any_container_give_the_same_features():
    texts = [*TEXTS, None, "xylophone"]
    fitted = pickle.loads(pickle.dumps(TopicTransformer(3).fit(texts)))
    expected = fitted.transform(texts)
    assert np.allclose(expected[-2:], 1 / 3)
    for container in (pd.Series, pl.Series, pd.DataFrame, np.array):
        assert np.array_equal(fitted.transform(container(texts)), expected)
    assert np.array_equal(fitted.transform(texts[4:5]), expected[4:5])


def test_texts_and_counts_do_not_mix():
    counts = planted()[0].counts.matrix()
    with pytest.raises(TopoiError, match="fitted to counts"):
        TopicTransformer(3).fit(counts).transform(TEXTS)
    with pytest.raises(TopoiError, match="fitted to texts"):
        TopicTransformer(3).fit(counts).fit(TEXTS).transform(counts)
    with pytest.raises(TopoiError, match="not one string"):
        TopicTransformer(3).fit("corpus.csv")


def test_lists_of_words_are_refused_with_the_fix():
    with pytest.raises(TopoiError, match="join"):
        TopicTransformer(2).fit([["dog", "ball"], ["pear"]])
