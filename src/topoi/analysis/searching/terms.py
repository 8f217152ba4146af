"""What the words of a query stand for: words of the vocabulary, and text to look for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from html.entities import codepoint2name
from itertools import pairwise, takewhile
from unicodedata import category, normalize

import numpy as np
import polars as pl

from topoi.analysis.searching.clauses import QUOTED
from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.corpus.matching import folded, matcher_of
from topoi.corpus.splitting import given_tokens
from topoi.corpus.terms import IGNORED
from topoi.errors import TopoiError
from topoi.text.recipe import Recipe
from topoi.text.sifting import terms_of
from topoi.text.tokens import scan

MOST_TERMS = 300
# Polars limits the size of a pattern, so a longer phrase is refused, or sought only as typed.
MOST_PARTS, _MOST_RESPELLED = 200, 500  # words, and letters
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_ANY_GAP = r"[\W_]+"


@dataclass(frozen=True, eq=False)
class Term:
    """A word, a number or a phrase to look for."""

    shown: str
    words: tuple[int, ...] = ()  # in the vocabulary: the word, and the phrases that hold it
    parts: tuple[str, ...] = ()  # as written, with only spaces and punctuation between them
    stem: str | None = None  # if set, a match runs on to the end of a word with this stem, or any
    counted: bool = False  # whether `words` covers every use in the modelled text
    required: bool = False
    gap: str = _ANY_GAP  # the pattern between two parts
    _verdicts: dict[str, bool] = field(default_factory=dict)

    @property
    def pattern(self) -> str:
        """A regular expression, in Polars' dialect."""
        ends = self.parts[0][0], self.parts[-1][-1]
        first, last = (_is_lettered(c) and not _UNSPACED.match(c) for c in ends)
        tail = r"(?:\w|&#?\w+;)*" if self.stem is not None else r"\b{end-half}" * last
        is_short = sum(map(len, self.parts)) <= _MOST_RESPELLED
        body = self.gap.join(map(_word_pattern if is_short else pl.escape_regex, self.parts))
        return "(?i)" + r"\b{start-half}" * first + body + tail

    @property
    def is_strict(self) -> bool:
        """Whether some punctuation may not lie between its parts."""
        return self.gap != _ANY_GAP

    def covers(self, words: Array) -> Array:
        """Whether each of some word numbers is one of the term's."""
        return self._table.take(words, mode="clip")

    @cached_property
    def _table(self) -> Array:
        return np.bincount(np.array(self.words, int), minlength=max(self.words, default=0) + 2) > 0

    def accepts(self, recipe: Recipe, spellings: list[str]) -> Array:
        """Whether each match of the pattern has the term's stem."""
        if not self.stem:
            return np.ones(len(spellings), bool)
        if new := list(set(spellings).difference(self._verdicts)):
            stems = terms_of(list(map(_first_word, new)), recipe)
            self._verdicts.update(zip(new, (stem == self.stem for stem in stems), strict=True))
        return np.array([self._verdicts[spelling] for spelling in spellings], bool)


def terms_in(corpus: Corpus, query: str, needed: bool) -> list[Term]:
    """The terms of one clause. If it is `needed`, so are its quoted phrases."""
    loose, wildcard = QUOTED.sub(" ", query), re.compile(rf"({_word_in(query)})\*+(?!\w)")
    if re.search(r"\*\w", loose) or any("*" in phrase for phrase in QUOTED.findall(query)):
        raise TopoiError("A * can only stand for the end of a word outside quotes, as in liby*.")
    loose, alternatives = re.subn(r"\bOR\b", " ", loose)
    written = [Term(f"{start}*", (), (start,), "") for start in wildcard.findall(loose)]
    for phrase in QUOTED.findall(query):
        if parts := _parts(phrase):
            written.append(Term(" ".join(parts), (), parts, required=needed and not alternatives))
    if written and not len(corpus.texts.data):
        raise TopoiError("This model has counts but no text, so leave out the quotes and any *.")
    loose = wildcard.sub(" ", loose)
    terms = [*(_given_terms if corpus.recipe.given else _loose_terms)(corpus, loose), *written]
    if not terms:
        raise TopoiError(
            f"The query {query!r} has only stop words. Add a rarer word, or put it in "
            '"double quotes" to find it as written.'
        )
    if len(terms) > MOST_TERMS:
        raise TopoiError(
            f"A query may have {MOST_TERMS} different words, not {len(terms):,}. "
            "For a whole text, use: topoi similar MODEL --text TEXT"
        )
    if (longest := max(len(term.parts) for term in terms)) > MOST_PARTS:
        raise TopoiError(f"A phrase may have {MOST_PARTS} words, not {longest:,}. Quote a part.")
    return terms


def _loose_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    """Words, and as wholes such things as 9/11, case numbers and mail addresses."""
    words = []
    for piece in text.split():
        parts = _parts(piece)
        if len(parts) > 1 and piece.isascii() and re.search(r"[0-9@]", piece):
            # 9/11 is a date however it is written, but 9:11 is a time.
            gap = ("[:.]" if ":" in piece else r"[^\w:]+") if "".join(parts).isdigit() else _ANY_GAP
            yield Term(piece, (), parts, gap=gap)
            words += [
                part for part in parts if part.isalpha() and len(part) > 2 and "@" not in piece
            ]
        else:
            words.append(piece)
    if words:
        yield from _word_terms(corpus, " ".join(words))


def _word_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    recipe, matcher = corpus.recipe, matcher_of(corpus)
    forms = text.lower().split()
    if not (text.isascii() and all(map(str.isalpha, forms))):  # a scan takes milliseconds
        scanned = scan(pl.Series([text]), recipe.segment)
        forms = scanned.forms.gather(scanned.form).to_list()
    stems = terms_of(forms, recipe).to_list()
    stopped = {word for words in recipe.stop_words for word in words}
    weak: dict[str, Term] = {}
    terms: dict[str, Term] = {}
    for form, stem, number in zip(forms, stems, matcher.of_terms(stems).tolist(), strict=True):
        # In a corpus of several languages, one's stop word may be another's noun.
        if form in stopped and (len(recipe.languages) < 2 or form not in matcher.word_numbers):
            continue
        words = (*[number] * (number >= 0), *matcher.phrases_with.get(stem, ()))
        start = next(stem[:n] for n in range(len(stem), -1, -1) if form.startswith(stem[:n]))
        inflects = recipe.stem and len(start) > 2 and form.isalpha() and not _UNSPACED.match(form)
        term = Term(
            form, words, (start if inflects else form,), stem if inflects else None, number >= 0
        )
        common = number < 0 and form.isalpha() and (number == IGNORED or len(form.encode()) == 1)
        (weak if common else terms)[stem] = term
    for first, second in pairwise(stems):
        for number in matcher.phrases_with.get(first, ()):
            if corpus.terms[number] == f"{first} {second}":
                terms[corpus.terms[number]] = Term(corpus.words[number], (number,), counted=True)
    # Words pruned for being everywhere count only if the query has no others.
    yield from (terms or weak).values()


def _given_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    matcher = matcher_of(corpus)
    words = given_tokens(matcher, pl.Series([text]))[1]  # the phrases, and their own words too
    for word, number in zip(words, matcher.of_words(words)[1].tolist(), strict=True):
        numbers = (
            *[number] * (number >= 0),
            *matcher.phrases_with.get(folded(word).replace("_", " "), ()),
        )
        written = (word,) * (word.lower() in text.lower())
        yield Term(word, numbers, written, counted=number >= 0)


def _is_lettered(character: str) -> bool:
    return category(character)[0] in "LMN"


def _word_in(text: str) -> str:
    """A pattern for its words. Python's own leave out combining marks, such as Hindi's vowels."""
    marks = "".join(sorted(mark for mark in set(text) if category(mark)[0] == "M"))
    return rf"(?:[^\W_]|[{marks}])+" if marks else r"[^\W_]+"


def _parts(text: str) -> tuple[str, ...]:
    return tuple(re.findall(f"{_word_in(text)}[+#]*", text))


def _first_word(match: str) -> str:
    """A match may run on through an entity that is no letter."""
    return "".join(takewhile(lambda c: c == "_" or _is_lettered(c), folded(unescape(match))))


def _word_pattern(word: str) -> str:
    """As typed too, since composing takes some letters of India's scripts apart."""
    pattern = "".join(map(_any_spelling, composed := normalize("NFC", word)))
    return pattern if composed == word else f"(?:{pattern}|{pl.escape_regex(word)})"


def _any_spelling(character: str) -> str:
    """A pattern for it as one character, as a letter with combining marks, or as an entity."""
    if character.isascii():
        return "['’]" if character == "'" else pl.escape_regex(character)
    spellings = [character, normalize("NFD", character)]
    for code in (ord(each) for each in (character.lower(), character.upper()) if len(each) == 1):
        spellings += [f"&#0*{code};", f"&#x0*{code:x};"]
        spellings += [f"&{codepoint2name[code]};"] if code in codepoint2name else []
    return f"(?:{'|'.join(dict.fromkeys(spellings))})"
