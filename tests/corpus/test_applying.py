import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from topoi import Corpus, prepare
from topoi.corpus.annotating import PAGE, annotate
from topoi.corpus.applying import lookup, prepare_like
from topoi.corpus.joining import join
from topoi.text.recipe import Recipe


@pytest.fixture
def texts(prose):
    stamped = [f"Café dogs {prose(30)} White House <br>\nSecret stamp {n}" for n in range(250)]
    thread = [f"{prose(20)}\nThe minister will telephone the embassy" for _ in range(20)]
    return [*stamped, *thread, "", prose(1200)]


@pytest.fixture
def corpus(texts):
    return prepare(texts, min_documents=1)


def dense(corpus):
    return corpus.counts.matrix().toarray()


def test_training_documents_get_their_counts_in_any_batch(corpus, texts):
    stored = replace(corpus, recipe=Recipe.from_json(corpus.recipe.as_json()))
    again, unknown = prepare_like(stored, texts)
    assert np.array_equal(dense(again), dense(corpus))
    assert not unknown.any()
    for row in (0, 250, 251):
        assert np.array_equal(dense(prepare_like(stored, [texts[row]])[0])[0], dense(corpus)[row])


def test_unknown_share(corpus):
    new, unknown = prepare_like(corpus, ["the embassy of zebras", "zebras", "the", ""])
    assert unknown.tolist() == [0.5, 1, 0, 0]
    assert new.empty.tolist() == [False, True, True, True]
    assert new.words == corpus.words


@pytest.mark.parametrize(
    "source", [["Zebras, embassies, zebras"], [["zebras", "Embassies", "the"]]]
)
def test_growing_appends_words(corpus, source, modelled):
    new, unknown = prepare_like(corpus, source, grow=True)
    assert new.words == (*corpus.words, "zebras")
    assert modelled(new, 0)[:2] == ["zebras", "embassy"]
    assert unknown.tolist() == [0]
    assert lookup(new, "zebra")[0].tolist() == [len(corpus.words)]


def test_words_taken_as_given():
    corpus = Corpus.from_tokens([["U.S.", "the", "Dog"]])
    other = Corpus.from_counts([[1.5, 2, 0.5]], ["Dog", "U.S.", "dog"])
    new, unknown = prepare_like(corpus, other)
    assert (dense(new).tolist(), unknown.tolist()) == ([[2, 0, 1.5]], [0.125])
    new, unknown = prepare_like(corpus, ["The U.S. dog, barking"])
    assert (dense(new).tolist(), unknown.tolist()) == ([[1, 1, 1]], [0.25])
    assert spelled_out(new, [0]) == [([("The", "the"), ("U.S.", "U.S."), ("dog", "Dog")], [])]
    numbers, missing = lookup(corpus, ["U.S.", "dog cat"])
    assert (numbers.tolist(), missing) == ([0, 2], ["cat"])


def test_lookup(corpus):
    def found(query):
        numbers, missing = lookup(corpus, query)
        return [corpus.words[number] for number in numbers], missing

    assert found("The white houses and Zebras") == (["white house"], ["zebras"])
    assert found(["embassies", "house"]) == (["embassy", "white house"], [])
    assert found("") == found([]) == ([], [])


def spelled_out(corpus, rows):
    """For each row, its tokens as written and as words, and its suppressed text."""
    tokens, words, hidden = annotate(corpus, rows)
    found = [([], []) for _ in rows]

    def written(start, end):
        return corpus.texts[rows[start // PAGE]][start % PAGE : end % PAGE]

    for start, end, word in zip(*tokens, words, strict=True):
        found[start // PAGE][0].append((written(start, end), corpus.words[word]))
    for start, end in zip(*hidden, strict=True):
        found[start // PAGE][1].append(written(start, end))
    return found


def unplaced(corpus):
    return replace(corpus, tokens=replace(corpus.tokens, places=None))


def test_annotations_agree_with_the_counts(corpus, modelled):
    rows = [271, 3, 270, 251]
    found = spelled_out(corpus, rows)
    for row, (tokens, _) in zip(rows, found, strict=True):
        written, words = ([token[side].lower() for token in tokens] for side in (0, 1))
        assert written == words == modelled(corpus, row)
    assert [text for _, hidden in found for text in hidden] == [
        "<br>",
        "Secret stamp 3",
        "The minister will telephone the embassy",
    ]


def test_places_that_are_held_equal_those_found_by_reading_again(corpus):
    more = ["Ünïcödé → the White House <b>ambassador</b>", "", "日本 embassy… white\r\nhouse"]
    grown = join(corpus, prepare_like(corpus, more)[0])
    rows = list(range(len(grown)))[::-1]
    assert grown.tokens.places
    assert spelled_out(grown, rows) == spelled_out(unplaced(grown), rows)
    assert spelled_out(grown, rows[:1]) == [
        ([("embassy", "embassy"), ("white\r\nhouse", "white house")], [])
    ]
    assert join(unplaced(corpus), prepare_like(corpus, more)[0]).tokens.places is None


def test_numba_is_not_imported():
    code = "import sys, topoi.corpus.applying; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
