"""Each topic's best passages, with no repeats."""

import re
from typing import Any

import numpy as np

from topoi.analysis.rows import best_first, excerpt
from topoi.arrays import Array
from topoi.corpus.annotating import annotate
from topoi.model import TopicModel
from topoi.reporting.inclusion import Typical, typical

SHOWN = 6
_CANDIDATES = 14
_CHARACTERS = 420
_LEAD_IN = 160  # how far back the start of a sentence is sought
_LONG_BOILERPLATE = 25  # characters; an excerpt that is long enough stops there
_MOST_REPEATED = 0.4  # of an excerpt's runs of words
_LONGEST_ANNOTATED = 400_000  # bytes; boilerplate hardly matters inside a longer document
_SENTENCE_END = re.compile(r"[.!?][\"”’)]?\s+|[。！？]|\n\s*\n")


def best_passages(model: TopicModel, documents: Typical) -> list[list[dict[str, Any]]]:
    """For each topic, up to `SHOWN` of: row, start (in characters), share, verbatim text."""
    corpus, candidates = model.corpus, _candidates(model, documents)
    rows = np.unique(corpus.passages.document[np.concatenate(candidates)])
    tokens, hidden = annotate(
        corpus, rows[np.diff(corpus.texts.offsets)[rows] < _LONGEST_ANNOTATED]
    )
    row, start, word = (tokens[name].to_numpy() for name in ("row", "start", "word"))
    keys = (row << 32) + start
    hidden_ends = (hidden["row"].to_numpy() << 32) + hidden["end"].to_numpy()
    long = hidden.filter(hidden["end"] - hidden["start"] >= _LONG_BOILERPLATE)
    long_starts = (long["row"].to_numpy() << 32) + long["start"].to_numpy()
    usual = np.maximum(model.shares @ model.topic_word, 1e-300)
    found: list[list[dict[str, Any]]] = []
    for topic, passages in enumerate(candidates):
        found.append([])
        seen: set[tuple[str, ...]] = set()
        for passage in passages.tolist():
            own = int(corpus.passages.document[passage])
            first, last = int(corpus.passages.start[passage]), int(corpus.passages.end[passage])
            text, base = corpus.texts[own], own << 32
            inside = slice(*np.searchsorted(keys, [base + first, base + last]))
            if inside.stop > inside.start:
                chances = model.topic_word[topic, word[inside]]
                telling = np.sqrt(chances) * np.log1p(chances / usual[word[inside]])
                at = _densest(start[inside], telling)
                before = hidden_ends[: np.searchsorted(hidden_ends, base + at, "right")]
                first = _opening(text, max(first, int(before[-1]) - base if len(before) else 0), at)
                after = slice(*np.searchsorted(long_starts, [base + at + _LEAD_IN, base + last]))
                last = int(long_starts[after].min(initial=base + last)) - base
            shown = excerpt(text[first:last], size=_CHARACTERS)
            runs = _runs(shown)
            if shown and len(runs & seen) <= _MOST_REPEATED * len(runs):
                seen |= runs
                share = float(model.passage_topic[passage, topic])
                start_at = (
                    text.index(shown[:40], first) if shown[:40] in text[first:last] else first
                )
                found[-1].append({"row": own, "start": start_at, "share": share, "text": shown})
            if len(found[-1]) == SHOWN:
                break
    return found


def _candidates(model: TopicModel, documents: Typical) -> list[Array]:
    """Each topic's most typical passages: one from a document, unless documents run short."""
    corpus, fitted = model.corpus, model.corpus.fitted_passages
    split = len(corpus.counts) > len(corpus)
    passages = typical(model.passage_topic, corpus.passage_lengths) if split else documents
    main, worth = passages.main[fitted], passages.worth[fitted]
    found = []
    for topic in range(model.topic_count):
        own = np.flatnonzero(main == topic)
        own = own[best_first(worth[own], 200)]
        again = np.ones(len(own))
        again[np.unique(corpus.passages.document[fitted[own]], return_index=True)[1]] = 0
        found.append(fitted[own[best_first(worth[own] - 0.25 * again, _CANDIDATES)]])
    return found


def _densest(starts: Array, weights: Array) -> int:
    totals = np.append(0, np.cumsum(weights))
    ends = np.searchsorted(starts, starts + _CHARACTERS - _LEAD_IN // 2)
    return int(starts[np.argmax(totals[ends] - totals[:-1])])


def _opening(text: str, earliest: int, at: int) -> int:
    """The start of the sentence that holds `at`, if it is near and not before `earliest`."""
    reach = max(earliest, at - _LEAD_IN)
    ends = [match.end() for match in _SENTENCE_END.finditer(text, reach, at)]
    return ends[-1] if ends else earliest if reach == earliest else at


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[\u2e80-\u9fff]|\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}
