"""Each topic's best passages, with no repeats."""

from typing import Any

import numpy as np

from topoi.analysis.excerpts import pages_of
from topoi.analysis.repeats import Run, runs_in
from topoi.analysis.rows import best_first, excerpt
from topoi.arrays import Array
from topoi.corpus.annotating import PAGE
from topoi.model import TopicModel
from topoi.reporting.inclusion import Typical, typical

SHOWN = 6
_CANDIDATES = 14
_CHARACTERS = 420
_MOST_REPEATED = 0.4  # of an excerpt's runs of words
_LONGEST_ANNOTATED = 400_000  # bytes; boilerplate hardly matters inside a longer document


def best_passages(model: TopicModel, documents: Typical) -> list[list[dict[str, Any]]]:
    """For each topic, up to `SHOWN` of: row, start (in characters), share, verbatim text."""
    corpus, candidates = model.corpus, _candidates(model, documents)
    rows = np.unique(corpus.passages.document[np.concatenate(candidates)])
    rows = rows[np.diff(corpus.texts.offsets)[rows] < _LONGEST_ANNOTATED]
    annotated = {
        row: (pages, page)
        for pages in pages_of(corpus, rows, _CHARACTERS)
        for page, row in enumerate(pages.rows.tolist())
    }
    usual = np.maximum(model.shares @ model.topic_word, 1e-300)

    def quoted(topic: int, passage: int) -> dict[str, Any]:
        spans = corpus.passages
        row, first, last = (int(each[passage]) for each in (spans.document, spans.start, spans.end))
        pages, page = annotated.get(row, (None, 0))
        text = pages.texts[page] if pages else corpus.texts[row]
        a, b = pages.start.searchsorted(np.add([first, last], page * PAGE)) if pages else (0, 0)
        if pages and a < b:
            spots, words = pages.start[a:b], pages.word[a:b]
            chances = model.topic_word[topic, words]
            telling = np.sqrt(chances) * np.log1p(chances / usual[words])
            spot = int(spots[pages.merits(spots, telling).argmax()])
            first, shown = spot % PAGE, pages.around(spot)
        else:
            shown = excerpt(text[first:last], _CHARACTERS)
        start = text.index(shown, max(first - _CHARACTERS, 0))
        share = float(model.passage_topic[passage, topic])
        return {"row": row, "start": start, "share": share, "text": shown}

    found: list[list[dict[str, Any]]] = [[] for _ in candidates]
    for topic, passages in enumerate(candidates):
        seen: set[Run] = set()
        for quote in (quoted(topic, passage) for passage in passages.tolist()):
            runs = set(runs_in(quote["text"])) or {(quote["text"].lower(),)}
            if quote["text"] and len(runs & seen) <= _MOST_REPEATED * len(runs):
                seen |= runs
                found[topic].append(quote)
            if len(found[topic]) == SHOWN:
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
