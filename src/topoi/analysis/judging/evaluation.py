"""Which topics to trust."""

import re
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.judging.coherence import exclusivity, pair_npmi
from topoi.analysis.judging.perplexity import new_documents, perplexity_of
from topoi.analysis.labelling.labels import labels
from topoi.analysis.likeness import twins
from topoi.analysis.ranking import TINY, top_words
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.errors import whole_number
from topoi.model import TopicModel
from topoi.notes import log
from topoi.text.english import STOP_WORDS

LEAST_SIZE = 0.02  # as a part of the mean topic's
LEAST_DIVERGENCE = 0.05  # from the whole corpus, in nats
LEAST_LIFT = 0.6  # the log lift of the top words, as a part of the median topic's
MOST_SCRAPS = 0.75  # of the top words
LEAST_ATTRACTION = 0.02  # NPMI, with pairs that avoid each other counted as 0
LOOSE_ATTRACTION = 0.05
LEAST_STABILITY = 0.6

_SCRAP = re.compile(r"[a-z]{1,3}|[\W\d_]+")


@needs_model
def evaluate(
    model: TopicModel,
    source: Any = None,
    *,
    runs: int = 3,
    words: int = 10,
    threads: int | None = None,
    memory: str | int | None = None,
    **reading_options: Any,
) -> pl.DataFrame:
    """A row a topic: topic, label, share, npmi, exclusivity, stability, twin, junk, verdict.

    source: new documents. Every row then ends with the model's `perplexity` on them.
    runs: how many refits from other seeds measure stability. With 0 nothing is fitted.
    words: how many of each topic's likeliest words NPMI and exclusivity judge; fewer if the
        vocabulary is tiny.

    What cannot be measured is null: stability with no refits, and NPMI with no documents.
    """
    whole_number("runs", runs, 0)
    count, tops, reference = model.topic_count, top_words(model, words), model.corpus
    # In a tiny vocabulary, a topic's list would run on into the other topics' words.
    tops = tops[:, : max(len(model.words) // min(count, 3), 2)]
    extra = {}
    if source is not None:
        held_out = new_documents(model, source, **reading_options)
        extra["perplexity"] = perplexity_of(model, held_out.counts, threads)
        reference = reference if len(reference) else held_out
    pairs = _pairs(reference, tops)
    stable = _stability(model, runs, threads, memory)
    doubles, faults = twins(model.topic_word), _faults(model, tops, pairs)
    unknown = [None] * count
    loose = unknown if pairs is None else (pairs.clip(0).mean(axis=1) < LOOSE_ATTRACTION).tolist()
    columns = {
        "topic": range(count),
        "label": labels(model),
        "share": model.shares,
        "npmi": pl.Series(unknown if pairs is None else pairs.mean(axis=1), dtype=pl.Float64),
        "exclusivity": exclusivity(model.topic_word, tops),
        "stability": pl.Series(stable, dtype=pl.Float64),
        "twin": pl.Series(doubles, dtype=pl.Int64),
        "junk": [fault is not None for fault in faults],
        "verdict": list(map(_verdict, faults, doubles, stable, loose)),
    }
    return pl.DataFrame(columns).with_columns(**extra)


def _pairs(corpus: Corpus, tops: Array) -> Array | None:
    if not len(corpus) or not len(corpus.fitted_passages) or tops.shape[1] < 2:
        return None
    return pair_npmi(corpus.counts, tops, corpus.fitted_passages)


def _stability(
    model: TopicModel, runs: int, threads: int | None, memory: str | int | None
) -> list[Any]:
    if runs and len(model.corpus) and model.record.method != "imported":
        from topoi.analysis.judging.stability import stability

        return stability(model, runs, threads, memory).tolist()
    if runs:
        log.info("Stability is not measured: a shared or imported model cannot be fitted again.")
    return [None] * model.topic_count


def _faults(model: TopicModel, tops: Array, pairs: Array | None) -> list[str | None]:
    """Why each topic is junk, if it is."""
    rows, count, words = model.topic_word, model.topic_count, model.corpus.words
    usual = np.maximum(model.shares @ rows, TINY)
    divergence = np.array([row @ np.log(np.maximum(row, TINY) / usual) for row in rows])
    own = np.maximum(np.take_along_axis(rows, tops, axis=1), usual[tops] / 10)
    lift = np.log(own / usual[tops]).mean(axis=1)
    scraps = np.array([np.mean([_is_scrap(words[word]) for word in top]) for top in tops])
    # Where much of the vocabulary is short words or codes, they are what the corpus is made of.
    coded = np.mean([_is_scrap(word) for word in words[:: len(words) // 500 + 1]]) > 0.3
    tests = {
        "it is almost empty": model.shares * count < LEAST_SIZE,
        "its words are scraps, codes or function words": (scraps > MOST_SCRAPS) & ~coded,
        "it is no different from the whole corpus": (divergence < LEAST_DIVERGENCE) & (count > 1),
        "its words are general ones, used everywhere": (
            (lift < LEAST_LIFT * np.median(lift)) & (exclusivity(rows, tops) < 0.3)
        ),
    }
    # A few new documents may simply not touch a topic, so only the model's own can condemn it.
    if pairs is not None and len(words) > tops.shape[1] and len(model.corpus.counts) > 1:
        # In short texts many pairs never meet, so a negative mean is judged against the others.
        means = pairs.mean(axis=1)
        tests["its words seldom occur together"] = (means < min(0, np.median(means) - 0.1)) | (
            pairs.clip(0).mean(axis=1) < LEAST_ATTRACTION
        )
    return [next((why for why in tests if tests[why][topic]), None) for topic in range(count)]


def _is_scrap(word: str) -> bool:
    return word.lower() in STOP_WORDS or bool(_SCRAP.fullmatch(word))


def _verdict(fault: str | None, twin: int | None, stable: float | None, loose: bool | None) -> str:
    if fault:
        return f"junk: {fault}"
    doubts = [
        twin is not None and f"twin: nearly the same as topic {twin}",
        stable is not None
        and stable < LEAST_STABILITY
        and "unstable: other seeds cut it differently",
        loose and "loose: its words go together only weakly",
    ]
    merits = ["coherent"] * (loose is not None) + ["distinct"] + ["stable"] * (stable is not None)
    return "; ".join(doubt for doubt in doubts if doubt) or f"sound: {', '.join(merits)}"
