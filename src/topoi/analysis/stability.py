"""Stability: whether a topic comes back when the model is fitted from other seeds."""

import numpy as np

from topoi.analysis.likeness import cosines
from topoi.analysis.samples import bare_corpus, counts_of, sample_passages
from topoi.arrays import Array
from topoi.inference.catalogue import method_from
from topoi.inference.fitting import fit_topics
from topoi.model import TopicModel
from topoi.progress import progress

SAMPLE_PAIRS = 3_000_000
SAMPLE_PAIRS_PER_TOPIC = 30_000


def stability(model: TopicModel, runs: int, threads: int | None, memory: str | int | None) -> Array:
    """Each topic's cosine with its partner in a refit, as a mean over `runs` refits.

    Partners are matched one to one, so that of two twins only one can come back.
    """
    from scipy.optimize import linear_sum_assignment

    record, count = model.record, model.topic_count
    method = method_from(record.method, **record.settings)
    passages = sample_passages(model.corpus, max(SAMPLE_PAIRS, SAMPLE_PAIRS_PER_TOPIC * count))
    corpus = model.corpus
    if len(passages) < len(corpus.fitted_passages):
        corpus = bare_corpus(counts_of(corpus, passages), corpus.words)
    total = np.zeros(count)
    with progress("Refitting from other seeds") as report:
        for run in range(1, runs + 1):
            seed = record.seed + run
            refit = fit_topics(corpus, count, method, seed=seed, threads=threads, memory=memory)
            alike = cosines(model.topic_word, refit.topic_word)
            total += alike[linear_sum_assignment(alike, maximize=True)]
            report(run / runs)
    return total / runs
