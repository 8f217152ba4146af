"""The documents that hold a query's terms, scored by BM25 (Robertson et al. 1994)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal
from unicodedata import normalize

import numpy as np

from topoi.analysis.searching.clauses import clauses
from topoi.analysis.searching.scanning import count_written
from topoi.analysis.searching.terms import Term, terms_in
from topoi.arrays import Array, offsets_of, release, spans
from topoi.corpus.blocks import BLOCK_BYTES, read_block
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.notes import log
from topoi.threads import on_threads

SATURATION = 1.2  # BM25's k1
LENGTH_WEIGHT = 0.75  # and its b
_SUPPRESSED_COUNT = 0.25  # what a mention in a header, a stamp or a quotation is worth
_FORMS: tuple[Literal["NFC", "NFD"], ...] = "NFC", "NFD"
_CACHED_PAIRS = 1 << 16
_TASK_PAIRS = 1 << 21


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
    terms, lengths = terms_in(corpus, clause, needed), corpus.lengths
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


def _modelled_counts(corpus: Corpus, terms: list[Term]) -> Iterator[Array]:
    """Each term's count in each document. One pass over the counts is faster than an index."""
    counts, wanted = corpus.counts, np.zeros(corpus.counts.width, bool)
    wanted[[word for term in terms for word in term.words]] = True

    def search(first: int) -> Array:
        starts = range(first, min(first + _TASK_PAIRS, len(counts.words)), _CACHED_PAIRS)
        blocks = ((start, counts.words[start : start + _CACHED_PAIRS]) for start in starts)
        return np.concatenate([wanted.take(words).nonzero()[0] + at for at, words in blocks])

    tasks = range(0, len(counts.words) if wanted.any() else 0, _TASK_PAIRS)
    pairs = np.concatenate([np.empty(0, np.intp), *on_threads()(search, tasks)])
    rows = corpus.passages.document[np.searchsorted(counts.offsets, pairs, "right") - 1]
    words, values = counts.words[pairs], counts.values[pairs]
    release(counts.words, counts.values)
    for term in terms:
        own = term.covers(words)
        yield np.bincount(rows[own], values[own], len(corpus))


def _written_counts(corpus: Corpus, term: Term) -> Array:
    texts, accepts = corpus.texts, partial(term.accepts, corpus.recipe)
    counts, rows = count_written(texts, term.parts, None if term.stem is None else accepts)
    if term.is_strict:
        rows = np.union1d(rows, np.flatnonzero(counts))
    if not "".join(term.parts).isascii():  # it may be written with combining marks, or entities
        others = {tuple(normalize(form, part) for part in term.parts) for form in _FORMS}
        for parts in (others | {("&",)}) - {term.parts}:
            rows = np.union1d(rows, count_written(texts, parts)[1])
    counts[rows] = 0
    for block in spans(offsets_of(texts.offsets[rows + 1] - texts.offsets[rows]), BLOCK_BYTES):
        matches = read_block(texts, rows[block]).str.extract_all(term.pattern)
        owners = np.repeat(rows[block], matches.list.len())
        np.add.at(counts, owners[accepts(matches.explode().drop_nulls().to_list())], 1.0)
    return counts
