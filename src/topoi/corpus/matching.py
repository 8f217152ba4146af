"""Finding a corpus's words in other words and text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, combinations
from unicodedata import normalize
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.corpus.terms import IGNORED, UNKNOWN, Terms
from topoi.text.sifting import Rules, terms_of
from topoi.text.tokens import normalised

_LONGEST_PHRASE = 12


def folded(word: str) -> str:
    """One spelling for a word in any case, however its accents and apostrophes are typed."""
    return word.lower() if word.isascii() else normalize("NFC", word.lower()).replace("’", "'")


class Matcher:
    """A vocabulary and its recipe, indexed as each part is first needed."""

    def __init__(self, corpus: Corpus) -> None:
        self.words, self.terms, self.recipe = corpus.words, corpus.terms, corpus.recipe

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.recipe)

    @cached_property
    def query_rules(self) -> Rules:
        """Nothing in a query is boilerplate."""
        return Rules(replace(self.recipe.for_sharing(), clean=False, split_above=0))

    @cached_property
    def _term_numbers(self) -> dict[str, int]:
        ignored = (
            *self.recipe.common_terms,
            *terms_of(self.recipe.own_stop_words, self.recipe),
        )
        return dict.fromkeys(ignored, IGNORED) | _numbered(self.terms)

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return _numbered(self.words)

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(word): word for word in reversed(self.words)}

    @cached_property
    def folded_words(self) -> pl.Series:
        """With the words of phrases, whose punctuation is their own too."""
        return pl.Series([*self._by_folded, *chain(*self.given_phrases)], dtype=pl.String)

    @cached_property
    def phrases_with(self) -> dict[str, list[int]]:
        """For each stem, or run of them, the words that are longer phrases with it."""
        holders: dict[str, list[int]] = {}
        terms: dict[tuple[str, ...], str] = {each: " ".join(each) for each in self.recipe.phrases}
        for phrase, term in (self.given_phrases if self.recipe.given else terms).items():
            if (number := self._term_numbers.get(term, UNKNOWN)) >= 0:
                for start, stop in combinations(range(min(len(phrase), _LONGEST_PHRASE) + 1), 2):
                    if stop - start < len(phrase):
                        holders.setdefault(" ".join(phrase[start:stop]), []).append(number)
        return holders

    @cached_property
    def given_phrases(self) -> dict[tuple[str, ...], str]:
        """Of words taken as given, those like "new_york" or "new york", by their folded parts."""
        joined = (word for word in reversed(self.words) if "_" in word or " " in word)
        split = ((tuple(re.split("[_ ]", folded(word))), word) for word in joined)
        return {parts: word for parts, word in split if all(parts)}

    def of_forms(self, forms: pl.Series) -> tuple[Terms, Array]:
        """The terms that some spellings make, and each one's word, UNKNOWN or IGNORED."""
        terms = Terms.of(terms_of(forms, self.recipe), self.recipe.phrases)
        return terms, self.of_terms(terms.names.to_list())

    def of_words(self, words: Sequence[str]) -> tuple[Sequence[str], Array]:
        """The term behind each of another corpus's words, and its word, UNKNOWN or IGNORED."""
        exact = np.array([self.word_numbers.get(word, UNKNOWN) for word in words], np.intp)
        if self.recipe.given or (exact >= 0).all():
            return words, exact
        forms = normalised(pl.Series(words, dtype=pl.String))
        parts = forms.str.replace_all("[-_]", " ").str.split(" ").to_list()
        stems = iter(terms_of([part for each in parts for part in each], self.recipe))
        terms = [" ".join(next(stems) for _ in each) for each in parts]
        numbers = self.of_terms(terms)
        stopped = forms.is_in([word for each in self.recipe.stop_words for word in each]).to_numpy()
        numbers[stopped | ~forms.str.contains(r"\p{L}").to_numpy()] = IGNORED
        return terms, np.where(exact >= 0, exact, numbers)

    def spelled(self, word: str) -> str:
        """As the vocabulary has it, where only the case differs; or else in lower case."""
        return word if word in self.word_numbers else self._by_folded.get(w := folded(word), w)

    def of_terms(self, terms: Iterable[str]) -> Array:
        """Each one's word, UNKNOWN or IGNORED."""
        numbers = self._term_numbers
        return np.array([numbers.get(term, UNKNOWN) for term in terms], np.intp)


_matchers: WeakKeyDictionary[Corpus, Matcher] = WeakKeyDictionary()


def matcher_of(corpus: Corpus) -> Matcher:
    """The corpus's matcher, which lasts as long as the corpus does."""
    if corpus not in _matchers:
        _matchers[corpus] = Matcher(corpus)
    return _matchers[corpus]


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return dict(zip(names, range(len(names)), strict=True))
