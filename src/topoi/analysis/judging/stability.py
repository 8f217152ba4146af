"""Stability: whether a topic comes back when the model is fitted from other seeds."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from topoi.analysis.likeness import cosines, distinctive
from topoi.analysis.samples import bare_corpus, counts_of, sample_passages
from topoi.arrays import Array
from topoi.inference.catalogue import method_from
from topoi.inference.fitting import fit_topics
from topoi.model import TopicModel
from topoi.progress import progress

SAMPLE_PAIRS = 3_000_000


def stability(model: TopicModel, runs: int, threads: int | None, memory: str | int | None) -> Array:
    """The cosine between each topic's distinctive words and its partner's in a refit.

    It is a mean over `runs` refits. Partners are matched one to one, so that of two twins only
    one can come back.
    """
    record, count = model.record, model.topic_count
    method = method_from(record.method, **record.settings)
    counts = counts_of(model.corpus, sample_passages(model.corpus, SAMPLE_PAIRS))
    corpus, usual = bare_corpus(counts, model.corpus.words), model.shares @ model.topic_word
    own, total = distinctive(model.topic_word, usual), np.zeros(count)
    with progress("Refitting from other seeds") as report:
        for run in range(1, runs + 1):
            seed = record.seed + run
            refit = fit_topics(corpus, count, method, seed=seed, threads=threads, memory=memory)
            alike = cosines(own, distinctive(refit.topic_word, usual))
            total += alike[linear_sum_assignment(alike, maximize=True)]
            report(run / runs)
    return total / runs
