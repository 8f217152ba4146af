"""Documents as vectors of words and of topics, and how alike two of them are."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from topoi.arrays import Array, offsets_of, positions_in, release, row_blocks
from topoi.corpus.corpus import Corpus
from topoi.counts import Counts
from topoi.model import TopicModel
from topoi.text.keys import run_starts

_FLOOR = 0.05  # so that topics still rank the documents that share no word
_DAMPED_COUNT = 4  # up to about here, each use of a word counts in full
_CACHED_CELLS = 1 << 17
_BLOCKS_PER_RELEASE = 256

_rarities: WeakKeyDictionary[Corpus, Array] = WeakKeyDictionary()


def alike(cosine: Array, overlap: Array) -> Array:
    """From 0 to 1: the cosine of two documents' words, discounted where their topics differ."""
    return (cosine + _FLOOR) * (overlap * np.sqrt(overlap)) * (1 / (1 + _FLOOR))


def overlaps(model: TopicModel, mixture: Array, rows: Array) -> Array:
    """Some documents' overlap with a mixture: Σ √(pq), after Bhattacharyya."""
    roots = np.sqrt(mixture).astype(np.float32)
    return over_passages(model, rows, lambda mixtures: np.sqrt(mixtures) @ roots)


def over_passages(model: TopicModel, rows: Array, function: Callable[[Array], Array]) -> Array:
    """For each of `rows`, the mean of a function of its passages' mixtures, weighted by length."""
    corpus, step = model.corpus, _CACHED_CELLS // model.topic_count + 1
    passages, edges = _passages(corpus, rows)
    values = corpus.passage_lengths[passages]
    for number, start in enumerate(range(0, len(passages), step), 1):
        block = slice(start, start + step)
        values[block] *= function(model.passage_topic.take(passages[block], axis=0))
        if number % _BLOCKS_PER_RELEASE == 0:
            release(model.passage_topic)
    return np.add.reduceat(values, edges[:-1]) / np.maximum(corpus.lengths[rows], 1e-30)


def mixtures_of(model: TopicModel, rows: Array) -> Array:
    """`doc_topic[rows]` without working out the other rows, and with zeros for empty ones."""
    passages, edges = _passages(model.corpus, rows)
    weighted = model.passage_topic[passages] * model.corpus.passage_lengths[passages, None]
    sums = np.add.reduceat(weighted, edges[:-1]) if len(passages) > len(rows) else weighted
    return (sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-30)).astype(np.float32)


def telling_words(model: TopicModel, topics: Array | list[int]) -> Array:
    """For each word, the chance that a use of it belongs to some topics.

    They are a list of numbers, or an array with a weight for every topic.
    """
    weights = np.isin(np.arange(model.topic_count), topics) if isinstance(topics, list) else topics
    own, every = np.array([model.shares * weights, model.shares]) @ model.topic_word
    return own / np.maximum(every, 1e-300)


def document_counts(corpus: Corpus, rows: Array) -> Counts:
    """Documents x words, with each document's passages added up."""
    passages, edges = _passages(corpus, rows)
    parts = corpus.counts.take(passages)
    if len(passages) == len(rows):
        return parts
    offsets = parts.offsets[edges]
    keys = np.repeat(np.arange(len(rows)) << 32, np.diff(offsets)) | parts.words
    order = np.argsort(keys, kind="stable")  # which merges the sorted runs
    opens, values = run_starts(keys.take(order)), parts.values.take(order)
    again = np.flatnonzero(~opens)  # few, so adding them is sooner than summing every run
    sums = values[opens]
    np.add.at(sums, again - np.arange(1, len(again) + 1), values[again])
    offsets -= np.searchsorted(again, offsets)
    return Counts(offsets, parts.words.take(order)[opens], sums, parts.width)


def word_vectors(corpus: Corpus, counts: Counts) -> Counts:
    """Rows of counts as TF-IDF vectors of length 1, or 0 if they have no word."""
    values = np.log1p(counts.values / _DAMPED_COUNT) * rarity(corpus).take(counts.words)
    lengths = np.sqrt(replace(counts, values=values**2).row_totals())
    values /= np.repeat(np.maximum(lengths, 1e-30).astype(np.float32), np.diff(counts.offsets))
    return replace(counts, values=values)


def products(counts: Counts, vector: Array) -> Array:
    """`counts.matrix() @ vector`, which is done long before SciPy would be imported."""
    return replace(counts, values=counts.values * vector.take(counts.words)).row_totals()


def rarity(corpus: Corpus) -> Array:
    """Each word's inverse frequency among the passages."""
    if corpus not in _rarities:
        odds = (len(corpus.counts) + 1) / (spread_of(corpus.counts) + 0.5)
        _rarities[corpus] = np.log(odds).astype(np.float32)
    return _rarities[corpus]


def spread_of(counts: Counts) -> Array:
    """The number of rows that hold each word."""
    spread = np.zeros(counts.width, np.int64)
    for block in row_blocks(counts.words, 1 << 19):
        spread += np.bincount(counts.words[block], minlength=counts.width)
    return spread


def _passages(corpus: Corpus, rows: Array) -> tuple[Array, Array]:
    """The passages of some documents, end to end, and where each document's begin."""
    starts = corpus.passage_offsets[rows]
    sizes = corpus.passage_offsets[rows + 1] - starts
    return positions_in(starts, sizes), offsets_of(sizes)
