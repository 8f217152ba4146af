"""The spots of a document that show why a query found it."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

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
        if term.parts and len(unseen):
            starts[number] = np.append(starts[number], _written(corpus, term, pages, unseen))
    group = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
    spots = np.concatenate(starts)
    order = np.argsort(spots, kind="stable")
    spots, group = spots[order], group[order]
    return pages.by_page(spots, pages.merits(spots, found.weights[group], group))


def _written(corpus: Corpus, term: Term, pages: Pages, chosen: Array) -> Array:
    """The spots of a term in the text of some pages. Polars gives no positions, only strings."""
    found = pl.DataFrame({"text": [pages.texts[page] for page in chosen.tolist()]}).select(
        gaps=pl.first().str.split(term.pattern, literal=False),
        matches=pl.first().str.extract_all(term.pattern),
    )
    spots, spellings = [], []
    for page, (gaps, matches) in zip(chosen, found.iter_rows(), strict=True):
        spot = page * PAGE
        for gap, match in zip(gaps, matches, strict=False):
            spots.append(spot := spot + len(gap))
            spellings.append(match)
            spot += len(match)
    return np.array(spots, np.int64)[term.accepts(corpus.recipe, spellings)]
