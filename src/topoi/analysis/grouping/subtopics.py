"""Topics within one topic, or within a selection of documents."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from topoi.analysis.grouping.narrowing import narrowed
from topoi.analysis.rows import as_list, require_documents, with_ids
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array, row_blocks
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log

USUAL_NUMBERS = (2, 3, 4, 5, 6, 8, 10, 12)


@needs_model
def subtopics(
    model: TopicModel,
    topic: int | None = None,
    *,
    ids: Iterable[Any] | None = None,
    topics: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
) -> TopicModel:
    """A new model of the passages whose main topic is `topic`, of the documents `ids`, or of both.

    It is fitted by the same method, and holds those documents under their own ids.
    ids: a list of ids, or a table with the column id, such as `select` and `search` give.
    topics: how many; left out, `choose` recommends a number up to 12.
    """
    from topoi.analysis.judging.choosing import choose
    from topoi.inference.catalogue import method_from
    from topoi.inference.fitting import check_fittable, fit_topics

    corpus, record = model.corpus, model.record
    require_documents(corpus)
    if topic is None and ids is None:
        raise TopoiError("Name the topic to look within, or the ids of some documents.")
    kept = np.ones(len(corpus.counts), bool)
    if ids is not None:
        kept &= _named(corpus, ids)[corpus.passages.document]
    if topic is not None:
        kept &= _led_by(model, model.check_topic(topic)) & (corpus.passage_lengths > 0)
        if not kept.any():
            among = "" if ids is None else " of those documents"
            raise TopoiError(f"Topic {topic} is the main topic of no passage{among}. Try another.")
    part = narrowed(corpus, kept)
    log.info(f"Looking within {len(part):,} of {len(corpus):,} documents.")
    seed = record.seed if seed is None else seed
    if topics is None:
        check_fittable(part, 1)
        most = min(len(part.words), len(part.fitted_passages) // 2)
        numbers = [number for number in USUAL_NUMBERS if number <= most] or [1]
        tried = choose(part, candidates=numbers, seed=seed, threads=threads, memory=memory)
        topics = tried.filter("recommended")["topics"].item()
        log.info(f"Number of sub-topics chosen: {topics}; -k sets another number.")
    imported = record.method == "imported"
    method = method_from("cvb0") if imported else method_from(record.method, **record.settings)
    return fit_topics(part, topics, method, seed=seed, threads=threads, memory=memory)


def _named(corpus: Corpus, ids: Iterable[Any]) -> Array:
    """Whether each document has one of the ids."""
    if "id" in getattr(ids, "columns", ()):
        ids = ids["id"]  # type: ignore[index]
    if not (wanted := as_list(ids)):
        raise TopoiError("The selection is empty. Give the id of at least one document.")
    return with_ids(corpus.table, wanted)


def _led_by(model: TopicModel, topic: int) -> Array:
    mixtures = model.passage_topic
    return np.concatenate([mixtures[rows].argmax(axis=1) == topic for rows in row_blocks(mixtures)])
