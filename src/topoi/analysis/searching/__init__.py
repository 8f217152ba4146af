"""Search: the documents that hold a query's words, helped by its topics."""

import numpy as np
import polars as pl

from topoi.analysis.filters import Day, Where, in_topics, passing, stand_ins
from topoi.analysis.repeats import deep_enough, listing
from topoi.analysis.rows import Topics, best_first, check_top, require_documents, with_own_columns
from topoi.analysis.searching.queries import Found, find
from topoi.analysis.searching.showing import showing
from topoi.analysis.vectors import mixtures_of, over_passages, overlaps, telling_words
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array
from topoi.model import TopicModel
from topoi.notes import log

_FEEDBACK = 20  # the best matches, whose topics are taken to be the query's
_SURE_MATCHES = 100  # that many matches come before any document without the words
_LEAST_EXPECTED = 0.05  # uses of the query's words that such a document's topics must predict
_LONGEST = 300  # words; a longer document is no likelier to be about them
_FEW_MATCHES = 10


@needs_model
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
    as written. AND, OR, NOT, -word and a closing * work as in docs/finding.md.

    topic: only documents with a good share of one of these topics.
    where: filters such as "party=Whig", "sender~sid" or "year=1900..1950", or a list of them; a
        mapping from columns to values; or a Polars expression.
    after, before: only documents dated on or after one date, and before another.
    exact: leave out documents that are on the query's topics but hold none of its words.
    keep_repeats: list duplicates, and documents that only repeat a better one's passage.
    """
    corpus = model.corpus
    require_documents(corpus)
    check_top(top)
    allowed = passing(corpus, where, after, before) & in_topics(model, topic)
    found = find(corpus, query, _FEW_MATCHES, allowed)
    scores, mixture = relevance(model, found)
    holds = found.scores > 0
    matches = int((matching := allowed & holds).sum())
    listed = matching if keep_repeats else stand_ins(corpus, matching)
    copies = matches - int(listed.sum())
    exact = exact or not matches or found.strict
    if not exact and (top is None or 2 * top > min(_SURE_MATCHES, matches - copies)):
        others = allowed & ~holds & ~corpus.empty
        if not keep_repeats:
            others = stand_ins(corpus, others)
            others &= ~np.isin(corpus.representative, corpus.representative[listed])
        topical = _topical(model, found, mixture, np.flatnonzero(others))
        sure = np.sort(scores[listed])[-_SURE_MATCHES:][0]
        scores[others] = topical * min(1, 0.999 * sure / topical.max(initial=1e-30))
        listed |= others & (scores > 0)
    ranked = np.flatnonzero(listed)
    ranked = ranked[best_first(scores[ranked], None if top is None else deep_enough(top))]
    spots_in = showing(corpus, found, lambda: telling_words(model, mixture))
    rows, excerpts, repeats = listing(
        corpus, ranked, spots_in, top or len(ranked), not keep_repeats
    )
    _report(matches, copies, len(repeats), int((~holds[rows]).sum()))
    table = pl.DataFrame({"score": scores[rows], "excerpt": pl.Series(excerpts, dtype=pl.String)})
    return with_own_columns(corpus, rows, table)


def relevance(model: TopicModel, found: Found) -> tuple[Array, Array]:
    """The score of each document that matches, and the query's mixture of topics.

    Half of a score is BM25, as a part of the best; half is the square of the overlap of topics.
    The query's topics are those of its words and of its best matches (Lavrenko and Croft 2001).
    """
    holds = found.scores > 0
    if not holds.any():
        return found.scores, model.shares
    best = np.flatnonzero(holds)[best_first(found.scores[holds], _FEEDBACK)]
    mixture = found.scores[best] @ mixtures_of(model, best) / found.scores[best].sum()
    for term, weight in zip(found.terms, found.weights / found.weights.sum(), strict=True):
        if term.words:
            uses = model.topic_word[:, term.words].sum(axis=1)
            mixture += weight * uses * model.shares / max(uses @ model.shares, 1e-300)
    mixture = mixture / mixture.sum() if mixture.any() else model.shares
    scores = np.zeros(len(holds))
    overlap = overlaps(model, mixture, np.flatnonzero(holds))
    scores[holds] = (found.scores[holds] / found.scores.max() + np.minimum(overlap, 1) ** 2) / 2
    scores[found.suppressed] /= 2
    return scores, mixture


def _topical(model: TopicModel, found: Found, mixture: Array, rows: Array) -> Array:
    """The scores of `rows`, which hold no word of the query, or 0 where their topics make those
    words unlikely. So a subject draws in its documents, and a rare name none.
    """
    words = [word for term in found.terms for word in term.words]
    chances = model.topic_word[:, words].sum(axis=1).astype(np.float32)
    rates = over_passages(model, rows, lambda mixtures: mixtures @ chances)
    likely = rates * np.minimum(model.corpus.lengths[rows], _LONGEST) >= _LEAST_EXPECTED
    scores = np.zeros(len(rows))
    scores[likely] = overlaps(model, mixture, rows[likely]) ** 2 / 2
    return scores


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
