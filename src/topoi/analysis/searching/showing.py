"""The spots of a document that show why a query found it."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from topoi.analysis.excerpts import Pages
from topoi.analysis.repeats import Chooser
from topoi.analysis.searching.queries import Found
from topoi.analysis.searching.terms import Term
from topoi.arrays import Array
from topoi.corpus.annotating import PAGE
from topoi.corpus.corpus import Corpus


def showing(corpus: Corpus, found: Found | None, weights: Callable[[], Array]) -> Chooser:
    """The query's terms where a document matches, or else the words that have most weight."""
    weights = cache(weights)

    def spots_in(pages: Pages) -> list[list[int]]:
        if found is None or not (holds := found.scores[pages.rows] > 0).any():
            return pages.typical(weights())
        chosen = _matches(corpus, found, pages, holds)
        if holds.all():
            return chosen
        either = zip(holds, chosen, pages.typical(weights()), strict=True)
        return [matches if matched else typical for matched, matches, typical in either]

    return spots_in


def _matches(corpus: Corpus, found: Found, pages: Pages, holds: Array) -> list[list[int]]:
    """Where the terms stand in each page that `holds` any, with the most telling first."""
    starts = [pages.start[term.covers(pages.word)] for term in found.terms]
    modelled = np.array([np.bincount(each // PAGE, minlength=len(holds)) for each in starts]) > 0
    any_modelled = modelled.any(axis=0)
    for number, term in enumerate(found.terms):
        unseen = np.flatnonzero(holds & ~(any_modelled if term.counted else modelled[number]))
        written = (_written(corpus, term, pages.texts[page]) + page * PAGE for page in unseen)
        starts[number] = np.concatenate([starts[number], *written])
    group = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
    spots = np.concatenate(starts)
    order = np.argsort(spots, kind="stable")
    spots, group = spots[order], group[order]
    return pages.by_page(spots, pages.merits(spots, found.weights[group], group))


def _written(corpus: Corpus, term: Term, text: str) -> Array:
    matches = list(re.finditer(term.pattern, text)) if term.parts else []
    right = term.accepts(corpus.recipe, [match[0] for match in matches])
    return np.array([match.start() for match in matches], np.int64)[right]
