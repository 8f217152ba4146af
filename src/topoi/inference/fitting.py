"""From a corpus and settings to a model."""

from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from topoi.arrays import Array, ArrayWriter, release, row_blocks
from topoi.corpus.corpus import Corpus, Tokens
from topoi.errors import TopoiError, whole_number
from topoi.inference.checkpoints import Checkpoints
from topoi.inference.cluster import Cluster, connected
from topoi.inference.folding import fold_in
from topoi.inference.loop import Outcome, train
from topoi.inference.memory import fit_allowance, memory_limit
from topoi.inference.method import Job, Method
from topoi.inference.runners import Runner, Threads
from topoi.inference.steering import SeededTopics
from topoi.model import MOST_TOPICS, Record, TopicModel


def fit_topics(
    corpus: Corpus,
    topics: int,
    method: Method,
    *,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    seeded: SeededTopics | None = None,
    cluster: Any = None,
    checkpoint: Path | None = None,
    resume: bool = False,
) -> TopicModel:
    """Fit `topics` topics to the corpus's distinct passages, and fold in the others."""
    topics = whole_number("The number of topics", topics, 1)
    check_fittable(corpus, topics)
    job = job_for(corpus, corpus.fitted_passages, topics, seed, memory)
    if seeded:
        job = replace(job, start=seeded.counts(job))
    with ExitStack() as stack:
        runner: Runner
        if cluster is None:
            runner = Threads(threads)
        else:
            runner = Cluster(stack.enter_context(connected(cluster)), threads)
            checkpoint = checkpoint or Path(stack.enter_context(TemporaryDirectory()))
        checkpoints = Checkpoints(checkpoint, resume, method, job) if checkpoint else None
        outcome = train(method, job, stack.enter_context(runner), checkpoints)
    order = np.argsort(-outcome.estimate.tokens_per_topic, kind="stable")
    # The limit sets a method's waves and its spare topics, and so can change its numbers.
    plan = outcome.plan | {"memory": job.limit} if "waves" in outcome.plan else outcome.plan
    record = Record(method.name, asdict(method), job.seed, plan, outcome.trace, outcome.stopped)
    model = assemble(corpus, outcome, order, record, threads)
    return seeded.naming(model, order) if seeded else model


def job_for(
    corpus: Corpus, passages: Array, topics: int, seed: int, memory: str | int | None
) -> Job:
    limit = memory_limit(memory)
    allowance = fit_allowance(corpus, topics, limit)
    return Job(corpus.counts, passages, topics, whole_number("seed", seed, 0), allowance, limit)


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
    if found.token_topics is None or corpus.tokens is None:
        return model
    sampled = np.argsort(order).astype(np.int32)[found.token_topics]
    return replace(model, token_topics=_in_text_order(model, corpus.tokens, sampled))


def _in_text_order(model: TopicModel, tokens: Tokens, sampled: Array) -> Array:
    """A sampler gives the fitted passages' tokens, by word. Others get their likeliest topic."""
    fitted = np.zeros(len(tokens.offsets) - 1, bool)
    fitted[model.corpus.fitted_passages] = True
    topics, used = ArrayWriter(np.int32), 0
    for rows, own in tokens.blocks(1 << 18):
        words, passages = own.words, np.arange(rows.start, rows.stop).repeat(np.diff(own.offsets))
        by_word = np.argsort(passages << 32 | words, kind="stable")
        drawn, other = by_word[fitted[passages]], by_word[~fitted[passages]]
        block = np.empty(len(words), np.int32)
        block[drawn], used = sampled[used : used + len(drawn)], used + len(drawn)
        weights = model.topic_word.T[words[other]] * model.passage_topic[passages[other]]
        block[other] = weights.argmax(axis=1)
        topics.append(block)
    return topics.finish()
