"""How many topics to fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.perplexity import perplexity_of
from topoi.analysis.samples import bare_corpus, counts_of, sample_passages
from topoi.corpus.preparing import prepare
from topoi.inference.cvb0 import CVB0
from topoi.inference.fitting import check_fittable, fit_topics
from topoi.progress import progress


def choose(
    corpus: Any,
    *,
    candidates: Iterable[int] | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
) -> pl.DataFrame:
    """One row for each number of topics tried: topics, perplexity, recommended."""
    corpus = prepare(corpus)
    check_fittable(corpus, 1)
    counts = counts_of(corpus, sample_passages(corpus, 200_000, seed))
    held = np.arange(len(counts)) % 5 == 4
    train = bare_corpus(counts.take(~held), corpus.words)
    most = max(1, min(len(corpus.words), len(counts) // 2))
    tried = sorted(candidates or {min(number, most) for number in (2, 5, 10, 20, 40)})
    scores = []
    with progress("Choosing the number of topics"):
        for number in tried:
            model = fit_topics(train, number, CVB0(sweeps=30), seed=seed, threads=threads)
            scores.append(perplexity_of(model, counts.take(held) if held.any() else counts))
    best = np.arange(len(tried)) == np.argmin(scores)
    return pl.DataFrame({"topics": tried, "perplexity": scores, "recommended": best})
