"""From a corpus and settings to a model."""

from dataclasses import asdict

import numpy as np

from topoi.arrays import Array, release, row_blocks
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.inference.folding import fold_in
from topoi.inference.loop import Outcome, train
from topoi.inference.memory import memory_limit
from topoi.inference.method import Job, Method, whole_number
from topoi.inference.runners import Threads
from topoi.model import Record, TopicModel

MOST_TOPICS = 20_000


def fit_topics(
    corpus: Corpus,
    topics: int,
    method: Method,
    *,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
) -> TopicModel:
    """Fit `topics` topics to the corpus's distinct passages, and fold in the others."""
    topics, seed = whole_number("The number of topics", topics, 1), whole_number("seed", seed, 0)
    threads = None if threads is None else whole_number("threads", threads, 1)
    check_fittable(corpus, topics)
    job = Job(corpus.counts, corpus.fitted_passages, topics, seed, memory_limit(memory) // 2)
    with Threads(threads) as runner:
        outcome = train(method, job, runner)
    record = Record(method.name, asdict(method), seed, outcome.plan, outcome.trace, outcome.stopped)
    order = np.argsort(-outcome.estimate.tokens_per_topic, kind="stable")
    return assemble(corpus, outcome, order, record, threads)


def check_fittable(corpus: Corpus, topics: int) -> None:
    if not len(corpus):
        raise TopoiError("There are no documents to fit.")
    if not len(corpus.fitted_passages):
        raise TopoiError("There are no words to fit: every document is empty or only stop words.")
    if topics > len(corpus.words):
        raise TopoiError(
            f"Cannot fit {topics:,} topics to {len(corpus.words):,} distinct words. "
            f"Ask for {len(corpus.words):,} topics or fewer."
        )
    if topics > MOST_TOPICS:
        raise TopoiError(f"Cannot fit {topics:,} topics: the limit is {MOST_TOPICS:,}.")


def assemble(
    corpus: Corpus, outcome: Outcome, order: Array, record: Record, threads: int | None
) -> TopicModel:
    """The model whose topic i is the outcome's topic `order[i]`, with a row for every passage."""
    found, mixtures = outcome.estimate, outcome.passage_topic
    for rows in row_blocks(mixtures):
        mixtures[rows] = np.take(mixtures[rows], order, axis=1)
    model = TopicModel(
        corpus,
        found.topic_word[order],
        mixtures,
        found.tokens_per_topic[order],
        found.alpha[order],
        found.beta,
        record,
        found.one_topic_each,
        found.background,
    )
    # A duplicate and its representative are solved alike, so that equal texts get equal rows.
    copies = np.bincount(corpus.representative, minlength=len(corpus))[corpus.representative] > 1
    unsolved = np.flatnonzero(copies[corpus.passages.document] | (corpus.passage_lengths == 0))
    for block in row_blocks(unsolved, 1 << 16):
        mixtures[unsolved[block]] = fold_in(model, corpus.counts.take(unsolved[block]), threads)
        release(mixtures)
    return model
