"""Which topics to trust."""

from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.coherence import npmi
from topoi.analysis.labels import labels
from topoi.analysis.likeness import cosines
from topoi.analysis.perplexity import perplexity
from topoi.analysis.ranking import TINY, top_words
from topoi.model import TopicModel

TWIN_COSINE = 0.8


def evaluate(
    model: TopicModel,
    source: Any = None,
    *,
    runs: int = 3,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading_options: Any,
) -> pl.DataFrame:
    """One row for each topic: topic, label, share, npmi, exclusivity, stability, twin, junk,
    verdict.
    """
    count, corpus, tops = model.topic_count, model.corpus, top_words(model)
    coherence = npmi(corpus.counts, tops, corpus.fitted_passages)
    own = np.take_along_axis(model.topic_word, tops, 1)
    exclusivity = (own / np.maximum(model.topic_word.sum(axis=0)[tops], TINY)).mean(axis=1)
    stable = [None] * count
    if runs and len(corpus):
        from topoi.analysis.stability import stability

        stable = stability(model, runs, threads, memory).tolist()
    alike = cosines(model.topic_word, model.topic_word) - 2 * np.eye(count)
    twins = [int(row.argmax()) if row.max() >= TWIN_COSINE else None for row in alike]
    table = pl.DataFrame(
        {
            "topic": range(count),
            "label": labels(model),
            "share": model.shares,
            "npmi": coherence,
            "exclusivity": exclusivity,
            "stability": pl.Series(stable, dtype=pl.Float64),
            "twin": pl.Series(twins, dtype=pl.Int64),
            "junk": coherence < 0,
            "verdict": ["junk: its words seldom meet" if c < 0 else "sound" for c in coherence],
        }
    )
    if source is None:
        return table
    return table.with_columns(
        perplexity=perplexity(model, source, threads=threads, **reading_options)
    )
