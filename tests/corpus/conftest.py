import random

import pytest


@pytest.fixture
def prose():
    """Makes runs of invented words, which are no stop words and share no stem."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdgkptz" for vowel in "aou"]
    words = [f"{first}{second}x" for first in syllables for second in syllables]
    return lambda size: " ".join(rng.choices(words, k=size))


@pytest.fixture
def modelled():
    """Gives the words of a document, in order."""

    def words(corpus, row):
        start, stop = corpus.tokens.offsets[corpus.passage_offsets[row : row + 2]]
        return [corpus.words[word] for word in corpus.tokens.words[start:stop]]

    return words
