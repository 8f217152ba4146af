"""Held-out perplexity by document completion (Wallach et al. 2009)."""

import math
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.samples import thinned, with_values
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array, release, row_blocks, spans
from topoi.corpus.applying import prepare_like
from topoi.corpus.corpus import Corpus
from topoi.counts import Counts
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log

LEAST_PROBABILITY = 1e-12  # a method without smoothing gives some words none
BLOCK_PAIRS = 1 << 20


@needs_model
def perplexity(
    model: TopicModel, source: Any, *, threads: int | None = None, **reading_options: Any
) -> float:
    """How well the model predicts new documents, as a number of equally likely words.

    A seeded random half of each passage's tokens gives its mixture, and the other half is scored.
    `source` is anything that `prepare` takes. Words that the model lacks are left out.
    """
    return perplexity_of(model, new_documents(model, source, **reading_options).counts, threads)


def new_documents(model: TopicModel, source: Any, **reading_options: Any) -> Corpus:
    """Documents in the model's words. It says how much of them that leaves out."""
    corpus, unknown = prepare_like(model.corpus, source, **reading_options)
    if unknown.any():
        log.info(f"Left out words that the model lacks: {unknown.mean():.1%} of the mean document.")
    if seen := _already_fitted(model.corpus, corpus):
        log.warning(
            f"The model was fitted to {seen:,} of these {len(corpus):,} documents, so their "
            "perplexity is not held out, and is too low. Give only new documents."
        )
    return corpus


def _already_fitted(fitted: Corpus, new: Corpus) -> int:
    """How many new documents have the id and the text of one of the model's."""
    sides = (each.table.select(pl.col("id").cast(pl.String)) for each in (fitted, new))
    old, fresh = (side.with_row_index() for side in sides)
    rows, others = old.join(fresh, on="id").drop("id").to_numpy().T
    sizes = np.diff(fitted.texts.offsets)[rows]
    alike = (sizes > 0) & (sizes == np.diff(new.texts.offsets)[others])
    pairs = zip(rows[alike].tolist(), others[alike].tolist(), strict=True)
    return sum(fitted.texts[row] == new.texts[other] for row, other in pairs)


def perplexity_of(model: TopicModel, counts: Counts, threads: int | None = None) -> float:
    """`perplexity`, for passages that are already in the model's words."""
    random, total, tokens = np.random.default_rng(0), 0.0, 0.0
    for rows in spans(counts.offsets, BLOCK_PAIRS):
        seen, unseen = halves(counts.take(rows), random)
        total += completion_scores(model, seen, unseen, threads).sum()
        tokens += unseen.values.sum(dtype=np.float64)
        release(counts.words, counts.values)
    if not tokens:
        raise TopoiError(
            "The documents hold too few of the model's words to measure perplexity. "
            "Check that they are in its language, and that the right column is read (--text)."
        )
    return math.exp(-total / tokens)


def halves(counts: Counts, random: "np.random.Generator") -> tuple[Counts, Counts]:
    """Send each token, and each fraction of one, to one side or the other by a coin's toss."""
    first = thinned(counts.values, 0.5, random)
    return with_values(counts, first), with_values(counts, counts.values - first)


def completion_scores(
    model: TopicModel, seen: Counts, unseen: Counts, threads: int | None = None
) -> Array:
    """The log-probability of each row of `unseen`, under the mixture of that row of `seen`."""
    mixtures = completion_mixtures(model, seen, threads)
    word_topic = np.ascontiguousarray(model.topic_word.T, np.float32)
    rows = np.repeat(np.arange(len(unseen)), np.diff(unseen.offsets))
    chances = np.empty(len(rows))
    for pairs in row_blocks(rows, (1 << 17) // model.topic_count):
        own, words = mixtures.take(rows[pairs], 0), word_topic.take(unseen.words[pairs], 0)
        chances[pairs] = np.einsum("pk,pk->p", own, words)
    if background := model.background:
        chances += background.weight * (background.distribution[unseen.words] - chances)
    scores = unseen.values * np.log(np.maximum(chances, LEAST_PROBABILITY))
    return np.bincount(rows, scores, len(unseen))


def completion_mixtures(model: TopicModel, seen: Counts, threads: int | None = None) -> Array:
    """Passages x topics. Where nothing was seen, the prior is the best guess."""
    from topoi.inference.folding import fold_in

    mixtures = fold_in(model, seen, threads)
    if model.alpha.sum() > 0:
        mixtures[np.diff(seen.offsets) == 0] = model.alpha / model.alpha.sum()
    return mixtures
