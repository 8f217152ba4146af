"""A cut: the rule that parts the documents to read from the rest."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.analysis.filters import Day, Where, good_share, passing
from topoi.analysis.rows import Topics, require_documents, topic_numbers
from topoi.analysis.searching import relevance
from topoi.analysis.searching.queries import Found, find
from topoi.arrays import Array, row_blocks
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log

Thresholds = Topics | Mapping[int, float | None]

DISCARDED_SHARE = 0.5
KEPT = ("topic and query", "topic", "query", "query in boilerplate", "not cut", "duplicate")
REASONS = (*KEPT, "empty", "below the cut", "discarded topic", "filter")


@dataclass(frozen=True, eq=False)
class Cut:
    """What a rule makes of each document."""

    kept: Array
    reason: Array  # a place in REASONS
    score: Array  # from 0 to 1; the highest are best read first
    topics: list[int]  # those to keep
    found: Found | None

    def reasons(self, rows: Array) -> pl.Series:
        return pl.Series("reason", REASONS).gather(self.reason[rows])


def cut(
    model: TopicModel,
    *,
    keep: Thresholds = None,
    discard: Thresholds = None,
    threshold: float | None = None,
    query: str | None = None,
    both: bool = False,
    any_passage: bool = False,
    keep_empty: bool = False,
    where: Where = None,
    after: Day = None,
    before: Day = None,
) -> Cut:
    """Apply a rule, whose parts `select` describes."""
    corpus = model.corpus
    require_documents(corpus)
    topics, unwanted = _topics(model, keep), _topics(model, discard)
    if clash := topics.keys() & unwanted.keys():
        raise TopoiError(f"Topic {min(clash)} is both kept and discarded. Choose one.")
    if both and not (topics and query is not None):
        raise TopoiError("--both needs topics to --keep and a --query.")
    if threshold is not None and not (topics or unwanted):
        raise TopoiError("A threshold needs a topic to --keep or to --discard.")
    allowed = passing(corpus, where, after, before)
    least = good_share(model) if threshold is None else threshold
    topical, score = _reaching(model, topics, least, any_passage)
    least = DISCARDED_SHARE if threshold is None else threshold
    dropped, dross = _reaching(model, unwanted, least, False)
    found, matched = None, np.zeros(len(corpus), bool)
    reason = np.full(len(corpus), REASONS.index("below the cut"), np.int8)

    def mark(name: str, rows: Array) -> None:
        reason[rows] = REASONS.index(name)

    if query is not None:
        found = find(corpus, query, math.inf)
        matched = found.scores > 0
        score = (score + relevance(model, found)[0]) / (2 if topics else 1)
        mark("query", matched & (not both))
        mark("query in boilerplate", found.suppressed & (not both))
    elif not topics:
        score = (1 - dross) * ~corpus.empty
        mark("not cut", allowed)
    mark("topic", topical & (not both))
    mark("topic and query", topical & matched)
    mark("discarded topic", dropped)
    # Near-duplicates may fall on either side of a threshold, but are reviewed together.
    families = np.zeros(len(corpus), bool)
    families[corpus.representative[reason < len(KEPT)]] = True
    mark("duplicate", families[corpus.representative] & (reason >= len(KEPT)))
    mark("empty", corpus.empty & ~matched)
    mark("filter", ~allowed)
    unjudged = reason == REASONS.index("empty")
    kept = (reason < len(KEPT)) | (unjudged & (keep_empty or not (topics or found)))
    result = Cut(kept, reason, score, list(topics), found)
    _report(result, int((unjudged & ~kept).sum()))
    return result


def _topics(model: TopicModel, given: Thresholds) -> dict[int, float | None]:
    own = given if isinstance(given, Mapping) else {}
    return {topic: own.get(topic) for topic in topic_numbers(model, given)}


def _reaching(
    model: TopicModel, topics: dict[int, float | None], usual: float, any_passage: bool
) -> tuple[Array, Array]:
    """Whether each document reaches a threshold, and its share of all the topics.

    Topics with no threshold of their own are added up, and held to the usual one.
    """
    corpus = model.corpus
    if not topics:
        return np.zeros(len(corpus), bool), np.zeros(len(corpus))
    mixtures = model.passage_topic if any_passage else model.doc_topic

    def share(columns: Iterable[int]) -> Array:
        sums = np.concatenate([mixtures[r, list(columns)].sum(1) for r in row_blocks(mixtures)])
        if any_passage:
            sums *= corpus.passage_lengths > 0
            sums = np.maximum.reduceat(sums, corpus.passage_offsets[:-1])
        return np.minimum(sums, 1) * ~corpus.empty

    tests = [([topic], least) for topic, least in topics.items() if least is not None]
    if pooled := [topic for topic, least in topics.items() if least is None]:
        tests.append((pooled, usual))
    reached = np.zeros(len(corpus), bool)
    for columns, least in tests:
        if not isinstance(least, float | int | np.number) or not 0 <= least <= 1:
            raise TopoiError(f"A threshold is a share from 0 to 1, such as 0.2; not {least!r}.")
        reached |= share(columns) >= least
    return reached & ~corpus.empty, share(topics).astype(float)


def _report(result: Cut, empty: int) -> None:
    for verb, side in (("Kept", result.kept), ("Left", ~result.kept)):
        counts = np.bincount(result.reason[side], minlength=len(REASONS))
        parts = ", ".join(f"{n} ({c:,})" for n, c in zip(REASONS, counts, strict=True) if c)
        log.info(f"{verb} {side.sum():,} of {len(side):,} documents{parts and ': '}{parts}.")
    if empty:
        log.warning(
            f"Empty documents, such as scans with no text, cannot be judged and were not kept: "
            f"{empty:,}. --keep-empty keeps them, and --all lists them."
        )
