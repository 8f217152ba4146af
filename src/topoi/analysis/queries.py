"""A query's terms, and the documents that hold them, scored by BM25 (Robertson et al. 1994)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from topoi.analysis.clauses import QUOTED, clauses
from topoi.analysis.scanning import texts_with
from topoi.arrays import Array, release
from topoi.corpus.corpus import Corpus
from topoi.corpus.matching import matcher_of
from topoi.corpus.terms import IGNORED
from topoi.errors import TopoiError
from topoi.notes import log
from topoi.text.sifting import terms_of
from topoi.text.tokens import scan

SATURATION = 1.2  # BM25's k1
LENGTH_WEIGHT = 0.75  # and its b
MOST_TERMS = 300
_SUPPRESSED_COUNT = 0.25  # what a mention in a header, a stamp or a quotation is worth
_BLOCK_PAIRS = 1 << 18
_PART = re.compile(r"[^\W_]+[+#]*")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_WILDCARD = re.compile(r"([^\W_]+)\*+(?!\w)")


@dataclass(frozen=True, eq=False)
class Term:
    """A word, a number or a phrase to look for."""

    shown: str
    words: tuple[int, ...] = ()  # in the vocabulary: the word, and the phrases that hold it
    parts: tuple[str, ...] = ()  # as written, with only spaces and punctuation between them
    stem: str | None = None  # if set, a match runs on to the end of a word with this stem, or any
    counted: bool = False  # whether `words` covers every use in the modelled text
    required: bool = False

    @property
    def pattern(self) -> str:
        """A regular expression, for Python and Polars alike."""
        ends = self.parts[0][0], self.parts[-1][-1]
        first, last = (bool(c.isalnum() and not _UNSPACED.match(c)) for c in ends)
        tail = r"\w*" if self.stem is not None else r"\b" * last
        return "(?i)" + r"\b" * first + r"[\W_]+".join(map(_literal, self.parts)) + tail


@dataclass(frozen=True, eq=False)
class Found:
    """What a query found."""

    terms: list[Term]
    weights: Array  # each term's inverse document frequency
    scores: Array  # each document's BM25; 0 if it holds no term, or lacks a required one
    suppressed: Array  # whether each document holds counted terms only in text left unmodelled
    strict: bool  # whether the query rules out the documents that do not match it


def find(corpus: Corpus, query: str, enough: float = 1, among: Array | bool = True) -> Found:
    """Score every document.

    A word outside the vocabulary is looked for in the text itself, headers and boilerplate
    included. So is one that is modelled in fewer than `enough` of the documents `among`.
    """
    wanted, unwanted = clauses(query)
    each = [_find_clause(corpus, clause, enough, among, True) for clause in wanted]
    if len(each) == 1 and not unwanted:
        return each[0]
    kept = np.all([found.scores > 0 for found in each], axis=0)
    for clause in unwanted:
        barred = _find_clause(corpus, clause, enough, among, False)
        kept &= (barred.scores == 0) | barred.suppressed
    return Found(
        [term for found in each for term in found.terms],
        np.concatenate([found.weights for found in each]),
        sum(found.scores for found in each) * kept,
        np.any([found.suppressed for found in each], axis=0) & kept,
        strict=True,
    )


def _find_clause(
    corpus: Corpus, clause: str, enough: float, among: Array | bool, needed: bool
) -> Found:
    terms, lengths = _terms(corpus, clause, needed), corpus.lengths
    average = lengths.sum() / max(np.count_nonzero(lengths), 1) or 1
    scores, plain = np.zeros(len(corpus)), np.zeros(len(corpus), bool)
    possible, found, weights, missing = np.ones(len(corpus), bool), [], [], []
    for term, counts in zip(terms, _modelled_counts(corpus, terms), strict=True):
        plain |= counts > 0
        if term.parts and (not term.counted or ((counts > 0) & among).sum() < enough):
            written = _written_counts(corpus, term)
            plain |= (written > 0) & (not term.counted)
            counts = np.maximum(
                counts, (written > 0) * _SUPPRESSED_COUNT if term.counted else written
            )
        rows = np.flatnonzero(counts)
        if term.required:
            possible &= counts > 0
        if not len(rows):
            missing += [term] * bool(term.parts or not term.words)
            continue
        found.append(term)
        weights.append(np.log(1 + (len(corpus) - len(rows) + 0.5) / (len(rows) + 0.5)))
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths[rows] / average)
        scores[rows] += weights[-1] * counts[rows] / (counts[rows] + damping)
    if missing:
        names = ", ".join(repr(term.shown) for term in missing)
        if needed and (not found or any(term.required for term in missing)):
            raise TopoiError(f"No document holds {names}. Check the spelling, or try other words.")
        log.warning(f"No document holds {names}.")
    scores *= possible
    strict = any(term.required for term in found)
    return Found(found, np.array(weights), scores, (scores > 0) & ~plain, strict)


def written_spans(corpus: Corpus, term: Term, text: str) -> list[tuple[int, int]]:
    """Where a term is written in one text."""
    matches = list(re.finditer(term.pattern, text)) if term.parts else []
    if not matches:
        return []
    right = _same_stem(corpus, term, pl.Series([match[0] for match in matches]))
    return [match.span() for match, kept in zip(matches, right, strict=True) if kept]


def _terms(corpus: Corpus, query: str, needed: bool) -> list[Term]:
    loose = QUOTED.sub(" ", query)
    if re.search(r"\*\w", loose) or any("*" in phrase for phrase in QUOTED.findall(query)):
        raise TopoiError("A * can only stand for the end of a word outside quotes, as in liby*.")
    loose, alternatives = re.subn(r"\bOR\b", " ", loose)
    written = [Term(f"{start}*", (), (start,), "") for start in _WILDCARD.findall(loose)]
    for phrase in QUOTED.findall(query):
        if parts := tuple(_PART.findall(phrase)):
            written.append(Term(" ".join(parts), (), parts, required=needed and not alternatives))
    if written and not len(corpus.texts.data):
        raise TopoiError("This model has counts but no text, so leave out the quotes and any *.")
    loose = _WILDCARD.sub(" ", loose)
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
    return terms


def _loose_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    """Words, and as wholes such things as 9/11, case numbers and mail addresses."""
    words = []
    for piece in text.split():
        parts = _PART.findall(piece)
        if len(parts) > 1 and piece.isascii() and re.search(r"[0-9@]", piece):
            yield Term(piece, (), tuple(parts))
            words += [
                part for part in parts if part.isalpha() and len(part) > 2 and "@" not in piece
            ]
        else:
            words.append(piece)
    if words:
        yield from _word_terms(corpus, " ".join(words))


def _word_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    recipe, matcher = corpus.recipe, matcher_of(corpus)
    scanned = scan(pl.Series([text]), recipe.segment)
    forms = scanned.forms.gather(scanned.form).to_list()
    stems = terms_of(forms, recipe).to_list()
    stopped = {word for words in recipe.stop_words for word in words}
    weak: dict[str, Term] = {}
    terms: dict[str, Term] = {}
    for form, stem, number in zip(forms, stems, matcher.of_words(forms)[1].tolist(), strict=True):
        # In a corpus of several languages, one's stop word may be another's noun.
        if form in stopped and (number < 0 or len(recipe.languages) < 2):
            continue
        words = (*[number] * (number >= 0), *matcher.phrases_with.get(stem, ()))
        start = next(stem[:n] for n in range(len(stem), -1, -1) if form.startswith(stem[:n]))
        inflects = recipe.stem and len(start) > 2 and form.isalpha() and not _UNSPACED.match(form)
        term = Term(
            form, words, (start if inflects else form,), stem if inflects else None, number >= 0
        )
        common = number < 0 and form.isalpha() and (number == IGNORED or len(form.encode()) == 1)
        (weak if common else terms)[stem] = term
    pairs = [" ".join(pair) for pair in pairwise(forms)]
    for pair, number in zip(pairs, matcher.of_words(pairs)[1].tolist(), strict=True):
        if number >= 0:
            terms[pair] = Term(corpus.words[number], (number,), counted=True)
    # Words pruned for being everywhere count only if the query has no others.
    yield from (terms or weak).values()


def _given_terms(corpus: Corpus, text: str) -> Iterator[Term]:
    matcher = matcher_of(corpus)
    words = list(dict.fromkeys(word for word, *_ in matcher.given_tokens(text)))
    for word, number in zip(words, matcher.of_words(words)[1].tolist(), strict=True):
        yield Term(word, (number,) * (number >= 0), (word,), counted=number >= 0)


def _literal(word: str) -> str:
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", word).replace("'", "['’]")


def _modelled_counts(corpus: Corpus, terms: list[Term]) -> Iterator[Array]:
    """Each term's count in each document. One pass over the counts is faster than an index."""
    counts, wanted = corpus.counts, np.zeros(corpus.counts.width, bool)
    wanted[[word for term in terms for word in term.words]] = True
    starts = range(0, len(counts.words) if wanted.any() else 0, _BLOCK_PAIRS)
    blocks = (wanted.take(counts.words[s : s + _BLOCK_PAIRS]).nonzero()[0] + s for s in starts)
    pairs = np.concatenate([np.empty(0, np.intp), *blocks])
    rows = corpus.passages.document[np.searchsorted(counts.offsets, pairs, "right") - 1]
    words, values = counts.words[pairs], counts.values[pairs]
    release(counts.words, counts.values)
    for term in terms:
        own = np.isin(words, term.words)
        yield np.bincount(rows[own], values[own], len(corpus))


def _written_counts(corpus: Corpus, term: Term) -> Array:
    counts = np.zeros(len(corpus))
    for rows, texts in texts_with(corpus.texts, term.parts):
        table = pl.DataFrame({"row": rows, "match": texts.str.extract_all(term.pattern)})
        table = table.explode("match").drop_nulls()
        np.add.at(counts, table["row"].to_numpy()[_same_stem(corpus, term, table["match"])], 1)
    return counts


def _same_stem(corpus: Corpus, term: Term, spellings: pl.Series) -> Array:
    if not term.stem or not len(spellings):
        return np.ones(len(spellings), bool)
    lower = spellings.str.to_lowercase()
    distinct = lower.unique()
    right = distinct.filter(terms_of(distinct, corpus.recipe) == term.stem)
    return lower.is_in(right.implode()).to_numpy()
