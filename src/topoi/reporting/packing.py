"""The page's data as compressed parts. assets/data.js unpacks them."""

import base64
import json
from typing import Any

import numpy as np
import polars as pl
from isal import isal_zlib

from topoi.arrays import Array, offsets_of, positions_in, spans
from topoi.corpus.annotating import PAGE, annotate
from topoi.corpus.blocks import read_block
from topoi.model import TopicModel

CHUNK_BYTES = 1 << 18  # of text: what the page unpacks to show one document
BATCH_CHUNKS = 8  # work on the distinct words grows more slowly than a batch does
_LEVEL = 2
_CANDIDATE_TOPICS = 8


def compressed(data: bytes) -> bytes:
    return isal_zlib.compress(data, _LEVEL)


def packed(data: bytes) -> bytes:
    """Compressed, and in an alphabet that can neither end an element nor open a comment."""
    return base64.b64encode(compressed(data))


def packed_json(value: Any) -> bytes:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    return packed(text.encode(errors="replace"))


def chunk_edges(model: TopicModel, rows: Array) -> list[int]:
    """The place in `rows` at which each chunk of text starts, and where the last ends."""
    sizes = offsets_of(np.diff(model.corpus.texts.offsets)[rows] + 1)
    return [0, *(chunk.stop for chunk in spans(sizes, CHUNK_BYTES))]


def text_parts(model: TopicModel, rows: Array, edges: list[int], first: int) -> dict[str, bytes]:
    """The text and the marks of some consecutive chunks, of which the first has number `first`."""
    batch = rows[edges[0] : edges[-1]]
    bounds, numbers = _marks(model, batch)
    texts, parts = read_block(model.corpus.texts, batch), {}
    for chunk in range(len(edges) - 1):
        start, stop = edges[chunk] - edges[0], edges[chunk + 1] - edges[0]
        own = numbers[:, bounds[start] : bounds[stop]]
        values = np.concatenate([np.diff(bounds[start : stop + 1]).astype("<i4"), *own])
        # Small numbers compress far better with all their first bytes together, and so on.
        parts[f"marks-{first + chunk}"] = packed(values.view(np.uint8).reshape(-1, 4).T.tobytes())
        text = texts[start:stop].str.join("").cast(pl.Binary).item()
        parts[f"text-{first + chunk}"] = packed(text)
    return parts


def _marks(model: TopicModel, rows: Array) -> tuple[Array, Array]:
    """Where each row's marks begin; and in three rows the gap before each, its length and its
    code: 0 for boilerplate, or the topic plus 1.
    """
    tokens, words, hidden = annotate(model.corpus, rows)
    codes = _word_topics(model, rows, tokens.start, words) + 1
    start, end, codes = (each[codes > 0] for each in (*tokens, codes))
    at = np.searchsorted(start, hidden.start, "right")
    start, end = np.insert(start, at, hidden.start), np.insert(end, at, hidden.end)
    origins = np.arange(len(rows) + 1) * PAGE
    bounds, before = np.searchsorted(start, origins), np.append(0, end)
    before = np.maximum(before[:-1], origins[:-1].repeat(np.diff(bounds)))
    return bounds, np.array([start - before, end - start, np.insert(codes, at, 0)], "<i4")


def _word_topics(model: TopicModel, rows: Array, start: Array, word: Array) -> Array:
    """Each token's likeliest topic among its passage's main ones, or -1 for the background."""
    corpus = model.corpus
    firsts = corpus.passage_offsets[rows]
    counts = corpus.passage_offsets[rows + 1] - firsts
    own = positions_in(firsts, counts)
    # What comes before a document's first passage counts with it.
    starts = np.where(own == firsts.repeat(counts), 0, corpus.passages.start[own])
    edges = np.searchsorted(start, np.arange(len(rows)).repeat(counts) * PAGE + starts)
    mixtures, sizes = model.passage_topic[own], np.diff(edges, append=len(word))
    main = np.argsort(-mixtures, axis=1)[:, : 1 if model.one_topic_each else _CANDIDATE_TOPICS]
    topics, best = np.zeros(len(word), np.int64), np.full(len(word), -1.0)
    chances, width = model.topic_word.ravel(), len(corpus.words)
    for candidate, share in zip(main.T, np.take_along_axis(mixtures, main, 1).T, strict=True):
        topic = candidate.repeat(sizes)
        chance = chances.take(topic * width + word) * share.repeat(sizes)
        np.putmask(topics, chance > best, topic)
        np.maximum(best, chance, out=best)
    if (background := model.background) is not None:
        odds = background.weight / (1 - background.weight)
        topics[background.distribution[word] * odds > best] = -1
    return topics
