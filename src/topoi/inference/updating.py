"""Adding documents to a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np

from topoi.arrays import Array, row_blocks
from topoi.corpus.applying import prepare_like
from topoi.corpus.joining import join
from topoi.errors import TopoiError
from topoi.inference.fitting import assemble, job_for
from topoi.inference.loop import train
from topoi.inference.online import Joining
from topoi.inference.runners import Threads
from topoi.model import TopicModel
from topoi.notes import log


def update(
    model: TopicModel,
    source: Any,
    *,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading_options: Any,
) -> TopicModel:
    """A model that has also learnt from `source`, new words included, by online LDA.

    Topics keep their numbers and names, so they may no longer be in order of size. The new
    documents follow the old ones, whose mixtures stay as they were.
    """
    if model.one_topic_each or model.background is not None:
        raise TopoiError(
            f"Only an LDA model can be updated, and this one is {model.record.method}. "
            "Use 'topoi infer' for new documents, or fit again on all of them."
        )
    new, _ = prepare_like(model.corpus, source, grow=True, threads=threads, **reading_options)
    if new.empty.all():
        raise TopoiError("The new documents have no words to learn from.")
    corpus, known = join(model.corpus, new), len(model.passage_topic)
    fresh = corpus.fitted_passages[corpus.fitted_passages >= known]
    if not len(fresh):
        raise TopoiError("Every new document is a duplicate of one that the model already holds.")
    job = job_for(corpus, fresh, model.topic_count, seed, memory)
    job = replace(job, start=_counts_behind(model, len(corpus.words)))
    with Threads(threads) as runner:
        outcome = train(Joining(alpha=model.alpha), job, runner)
    plan = {**model.record.plan, "updates": model.record.plan.get("updates", 0) + 1}
    record = replace(model.record, plan=plan)
    updated = assemble(corpus, outcome, np.arange(model.topic_count), record, threads)
    for rows, _ in zip(
        row_blocks(model.passage_topic), row_blocks(updated.passage_topic), strict=False
    ):
        updated.passage_topic[rows] = model.passage_topic[rows]
    log.info(f"Added {len(new):,} documents and {len(new.words) - len(model.words):,} new words.")
    return replace(updated, labels=model.labels, names=model.names)


def _counts_behind(model: TopicModel, words: int) -> Array:
    """Words x topics: the counts that the topics were smoothed from; new words have none."""
    known = len(model.corpus.words)
    smoothed = model.topic_word.T * (model.tokens_per_topic + known * model.beta)
    counts = np.zeros((words, model.topic_count))
    counts[:known] = np.maximum(smoothed - model.beta, 0)
    return counts
