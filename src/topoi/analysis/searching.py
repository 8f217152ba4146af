"""Search: the documents that hold a query's words, helped by its topics."""

from functools import cache

import numpy as np
import polars as pl

from topoi.analysis.excerpts import Page
from topoi.analysis.filters import Day, Where, in_topics, passing, stand_ins
from topoi.analysis.queries import Found, find, written_spans
from topoi.analysis.repeats import deep_enough, listing
from topoi.analysis.rows import Topics, best_first, require_documents, with_own_columns
from topoi.analysis.vectors import by_document, mixtures_of, overlaps, telling_words
from topoi.arrays import Array, row_blocks
from topoi.corpus.corpus import Corpus
from topoi.model import TopicModel
from topoi.notes import log

_FEEDBACK = 20  # the best matches, whose topics are taken to be the query's
_SURE_MATCHES = 100  # that many matches come before any document without the words
_LEAST_EXPECTED = 0.05  # uses of the query's words that such a document's topics must predict
_FEW_MATCHES = 10


def search(
    model: TopicModel,
    query: str,
    *,
    topic: Topics = None,
    where: Where = None,
    after: Day = None,
    before: Day = None,
    top: int | None = 10,
    exact: bool = False,
    keep_repeats: bool = False,
) -> pl.DataFrame:
    """The best documents for a query: id, score (0 to 1), a verbatim excerpt, own columns.

    Any word of the query is enough, in any of its forms; what is in "double quotes" must be there
    as written.

    topic: only documents with a good share of one of these topics.
    where: filters such as "party=Whig", "sender~sid" or "year=1900..1950", or a list of them; a
        mapping from columns to values; or a Polars expression.
    after, before: only documents dated on or after one date, and before another.
    exact: leave out documents that are on the query's topics but hold none of its words.
    keep_repeats: list duplicates, and documents that only repeat a better one's passage.
    """
    corpus = model.corpus
    require_documents(corpus)
    allowed = passing(corpus, where, after, before) & in_topics(model, topic)
    found = find(corpus, query, _FEW_MATCHES, allowed)
    scores, mixture = relevance(model, found, exact)
    holds = found.scores > 0
    listed, copies = allowed & (scores > 0), 0
    if not keep_repeats:
        matched = stand_ins(corpus, listed & holds)
        families = np.zeros(len(corpus), bool)
        families[corpus.representative[matched]] = True
        copies = (listed & holds).sum() - matched.sum()
        listed = matched | stand_ins(corpus, listed & ~families[corpus.representative])
    ranked = np.flatnonzero(listed)
    ranked = ranked[best_first(scores[ranked], None if top is None else deep_enough(top))]
    typical = cache(lambda: telling_words(model, mixture))

    def places_in(page: Page) -> Array:
        return match_places(corpus, found, page) if holds[page.row] else page.typical(typical())

    rows, excerpts, repeats = listing(
        corpus, ranked, places_in, top or len(ranked), not keep_repeats
    )
    _report(int((allowed & holds).sum()), copies, len(repeats), int((~holds[rows]).sum()))
    table = pl.DataFrame({"score": scores[rows], "excerpt": pl.Series(excerpts, dtype=pl.String)})
    return with_own_columns(corpus, rows, table)


def relevance(model: TopicModel, found: Found, exact: bool = True) -> tuple[Array, Array]:
    """Each document's score, and the query's mixture of topics.

    Half of a score is BM25, as a part of the best; half is the square of the overlap of topics.
    The query's topics are those of its words and of its best matches (Lavrenko and Croft 2001).
    """
    holds = found.scores > 0
    if not holds.any():
        return found.scores, model.shares
    best = np.flatnonzero(holds)[best_first(found.scores[holds], _FEEDBACK)]
    mixture = found.scores[best] @ mixtures_of(model, best) / found.scores[best].sum()
    chances = np.zeros(model.topic_count, np.float32)
    for term, weight in zip(found.terms, found.weights / found.weights.sum(), strict=True):
        if term.words:
            uses = model.topic_word[:, term.words].sum(axis=1)
            chances += uses
            mixture += weight * uses * model.shares / max(uses @ model.shares, 1e-300)
    mixture = mixture / mixture.sum() if mixture.any() else model.shares
    scores = (found.scores / found.scores.max() + overlaps(model, mixture) ** 2) / 2
    scores[found.suppressed] /= 2
    if exact or not chances.any() or any(term.required for term in found.terms):
        return scores * holds, mixture
    passages = model.passage_topic
    rates = np.concatenate([passages[rows] @ chances for rows in row_blocks(passages)])
    expected = by_document(model.corpus, rates) * np.minimum(model.corpus.lengths, 300)
    scores[~holds & (expected < _LEAST_EXPECTED)] = 0
    sure = scores[holds][best_first(scores[holds], _SURE_MATCHES)[-1]]
    scores[~holds] *= min(1, 0.999 * sure / max(scores[~holds].max(initial=0), 1e-30))
    return scores, mixture


def match_places(corpus: Corpus, found: Found, page: Page) -> Array:
    """Where the query's terms stand in a page, with the most telling first."""
    starts = [page.start[np.isin(page.word, term.words)] for term in found.terms]
    modelled = any(len(each) for each in starts)
    for number, term in enumerate(found.terms):
        if not len(starts[number]) and not (term.counted and modelled):
            starts[number] = np.array([s for s, _ in written_spans(corpus, term, page.text)], int)
    group = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
    start = np.concatenate(starts)
    order = np.argsort(start, kind="stable")
    return page.best_places(start[order], found.weights[group[order]], group[order])


def _report(matches: int, copies: int, repeats: int, topical: int) -> None:
    if not matches:
        log.warning("No document that passes the filters matches the query.")
    else:
        log.info(f"Documents that match: {matches:,}.")
    if copies or repeats:
        log.info(
            f"Folded duplicates ({copies:,}) and hits that repeat a better one ({repeats:,}); "
            "--keep-repeats lists them."
        )
    if topical:
        log.warning(
            f"Listed for their topics alone, with no word of the query: {topical:,}. "
            "--exact leaves them out."
        )
