"""Documents like a given one."""

from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.filters import Day, Where, in_topics, passing, stand_ins
from topoi.analysis.repeats import listing
from topoi.analysis.rows import (
    Topics,
    best_first,
    check_top,
    require_documents,
    with_ids,
    with_own_columns,
)
from topoi.analysis.similarity.neighbourhoods import neighbours
from topoi.analysis.vectors import (
    alike,
    document_counts,
    mixtures_of,
    overlaps,
    products,
    rarity,
    word_vectors,
)
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array, release, row_blocks, spans
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log
from topoi.threads import on_threads

__all__ = ["neighbours", "similar"]

SHORTLIST = 1000
_STEPS = 30
_CACHED_PAIRS = 1 << 17
_TASK_PAIRS = 1 << 22


@needs_model
def similar(
    model: TopicModel,
    id: Any = None,
    *,
    text: str | None = None,
    topic: Topics = None,
    where: Where = None,
    after: Day = None,
    before: Day = None,
    top: int | None = 10,
) -> pl.DataFrame:
    """The documents most like one of the model's, or like a new `text`: id, score (0 to 1), a
    verbatim excerpt, own columns.

    The score is the TF-IDF cosine, discounted where topics differ. Duplicates and empty documents
    are left out. `topic`, `where`, `after` and `before` are as for `search`.
    """
    corpus = model.corpus
    require_documents(corpus)
    check_top(top)
    if (id is None) == (text is None):
        raise TopoiError("Give either a document's id or --text, and not both.")
    if not isinstance(text, str | None):
        raise TopoiError(f"Give text as one string, not {type(text).__name__}.")
    allowed = passing(corpus, where, after, before) & in_topics(model, topic) & ~corpus.empty
    if text is None:
        own = np.flatnonzero(with_ids(corpus.table, str(id)))[:1]
        if corpus.empty[own[0]]:
            raise TopoiError(f"The document {id!r} has no modelled words, so none is like it.")
        counts, mixture = document_counts(corpus, own), mixtures_of(model, own)[0]
        family = corpus.representative == corpus.representative[own]
        if (copies := family.sum() - 1) > 0:
            log.info(f"Left out the document's own duplicates: {copies:,}.")
        allowed &= ~family
    else:
        from topoi.corpus.applying import prepare_like  # all of preparing, which an id does without

        counts = document_counts(prepare_like(corpus, [text])[0], np.array([0]))
        if not len(counts.words):
            raise TopoiError(
                "The model knows no word of this text. For a rare word or a name, use search."
            )
        mixture = _mixture(model, counts.words, counts.values)
    vector = word_vectors(corpus, counts).word_totals().astype(np.float32)
    rows = np.flatnonzero(stand_ins(corpus, allowed))
    if not len(rows):
        log.warning("No other document passes the filters.")
    if top is not None and len(rows) > SHORTLIST + 2 * top:
        rough = alike(_rough_cosines(corpus, vector)[rows], overlaps(model, mixture, rows))
        rows = np.sort(rows[best_first(rough, SHORTLIST + 2 * top)])
    scores = np.zeros(len(rows))
    for block in row_blocks(rows, 4096):
        cosines = products(word_vectors(corpus, document_counts(corpus, rows[block])), vector)
        scores[block] = alike(cosines, np.sqrt(mixtures_of(model, rows[block])) @ np.sqrt(mixture))
    best = best_first(scores, top)
    shared = vector * rarity(corpus)
    shown = listing(corpus, rows[best], lambda each: each.typical(shared), len(best), fold=False)
    excerpts = pl.Series(shown.excerpts, dtype=pl.String)
    table = pl.DataFrame({"score": np.minimum(scores[best], 1), "excerpt": excerpts})
    return with_own_columns(corpus, rows[best], table)


def _rough_cosines(corpus: Corpus, vector: Array) -> Array:
    """As if each document's words were all different and of average rarity."""
    counts, weights = corpus.counts, vector * rarity(corpus)

    def summed(block: slice) -> Array:
        part = counts.take(block)
        cached = spans(part.offsets, _CACHED_PAIRS)
        sums = np.concatenate([products(part.take(rows), weights) for rows in cached])
        release(counts.words, counts.values)
        return sums

    sums = np.concatenate(list(on_threads()(summed, spans(counts.offsets, _TASK_PAIRS))))
    usual = np.sqrt(np.mean(rarity(corpus)[counts.words[:: len(counts.words) // 9973 + 1]] ** 2))
    lengths = usual * np.sqrt(np.maximum(corpus.lengths, 1e-30))
    return np.bincount(corpus.passages.document, sums, len(corpus)) / lengths


def _mixture(model: TopicModel, words: Array, counts: Array) -> Array:
    """One text's mixture by EM, which is done long before the compiled fold-in would load."""
    chances, mixture = model.topic_word[:, words], model.shares
    for _ in range(_STEPS):
        tokens = mixture * (chances @ (counts / np.maximum(mixture @ chances, 1e-300)))
        mixture = (tokens + model.alpha + 1e-12) / (tokens + model.alpha + 1e-12).sum()
    return mixture
