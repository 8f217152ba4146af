import numpy as np
import pytest
from scipy import sparse

from topoi import Corpus, TopoiError


def test_tokens_are_taken_as_given():
    corpus = Corpus.from_tokens([["The", "the", "New York", "the"], [], ("1",)], ids=[7, 8, 9])
    assert corpus.words == ("The", "the", "New York", "1")
    assert corpus.counts.matrix().toarray().tolist() == [[1, 2, 1, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    assert corpus.table["id"].to_list() == ["7", "8", "9"]
    assert corpus.empty.tolist() == [False, True, False]
    assert repr(corpus) == "<Corpus: 3 documents, 3 passages, 4 words>"


@pytest.mark.parametrize("kind", [list, np.array, sparse.csr_matrix, sparse.coo_array])
def test_counts_are_taken_as_given(kind):
    rows = [[0.5, 0, 0], [2, 1, 0]]
    corpus = Corpus.from_counts(kind(rows), np.array(["a", "b", "unused"]))
    assert corpus.counts.matrix().toarray().tolist() == rows
    assert corpus.words == ("a", "b", "unused")


@pytest.mark.parametrize(
    ("matrix", "words", "message"),
    [
        ([[1, -1]], ["a", "b"], "negative"),
        ([[1, np.nan]], ["a", "b"], "NaN"),
        ([[1, 1]], ["a", "a"], "repeated"),
        ([[1, 1]], ["a"], "shape"),
        ([1, 1], ["a", "b"], "shape"),
        ([["x", "y"]], ["a", "b"], "numbers"),
        ([[1, 1]], "ab", "list of strings"),
        (np.zeros((0, 1)), ["a"], "no documents"),
    ],
)
def test_bad_counts(matrix, words, message):
    with pytest.raises(TopoiError, match=message):
        Corpus.from_counts(matrix, words)


@pytest.mark.parametrize(
    ("documents", "ids", "message"),
    [
        (["red apple"], None, "list of words"),
        ([None], None, "list of words"),
        ([[1]], None, "strings"),
        ([], None, "no documents"),
        ([["a"]], [1, 2], "2 ids"),
    ],
)
def test_bad_tokens(documents, ids, message):
    with pytest.raises(TopoiError, match=message):
        Corpus.from_tokens(documents, ids)
