"""Seeded samples of a corpus, which bound the time that an analysis takes."""

import re

import numpy as np

from topoi.analysis.rows import best_first
from topoi.arrays import Array, offsets_of, release
from topoi.corpus.corpus import Corpus
from topoi.corpus.given import as_given, id_table
from topoi.counts import Counts
from topoi.model import TopicModel

THINNED_LENGTH = 250

TEXT_CHARACTERS = 2_000_000
CHARACTERS_PER_TOPIC = 150_000
CHARACTERS_PER_PASSAGE = 1_400
PASSAGES_PER_TOPIC = 600
POOL_CELLS = 1_000_000


def sample_passages(corpus: Corpus, pairs: float, seed: int = 0) -> Array:
    """Fitted passages, ascending, that hold about `pairs` passage-word pairs; all, if they fit."""
    passages = corpus.fitted_passages
    sizes = np.diff(corpus.counts.offsets)
    if sizes[passages].sum() <= pairs:
        return passages
    shuffled = np.random.default_rng(seed).permutation(passages)
    return np.sort(shuffled[: np.searchsorted(np.cumsum(sizes[shuffled]), pairs) + 1])


def counts_of(corpus: Corpus, passages: Array) -> Counts:
    """The counts of some passages, in memory."""
    counts = corpus.counts.take(passages)
    release(corpus.counts.words, corpus.counts.values)
    return counts


def thinned_sample(
    corpus: Corpus, pairs: int, seed: int, topics: int
) -> tuple[Counts, tuple[str, ...], Array]:
    """Counts of about `pairs` pairs, their words, and the document that each row is from.

    Unused words are dropped, unless that would leave fewer than `topics`.
    Many passages tell more than long ones, so where there are too many pairs, long passages lose
    tokens at random.
    """
    passages, random = corpus.fitted_passages, np.random.default_rng(seed)
    sizes = np.diff(corpus.counts.offsets)[passages]
    if sizes.sum() <= pairs:
        counts = counts_of(corpus, passages)
    else:
        longest = max(THINNED_LENGTH, pairs // len(passages))
        order = random.permutation(len(passages))
        filled = np.cumsum(np.minimum(sizes[order], longest))
        passages = np.sort(passages[order[: np.searchsorted(filled, pairs) + 1]])
        counts = counts_of(corpus, passages)
        kept = np.minimum(1, longest / np.minimum(counts.row_totals(), 2 * np.diff(counts.offsets)))
        chances = np.repeat(kept, np.diff(counts.offsets))
        counts = with_values(counts, thinned(counts.values, chances, random))
    used = counts.word_totals() > 0
    used[np.flatnonzero(~used)[: max(topics - used.sum(), 0)]] = True
    numbers = np.cumsum(used, dtype=np.int32) - 1
    words = tuple(corpus.words[word] for word in np.flatnonzero(used))
    renumbered = Counts(counts.offsets, numbers[counts.words], counts.values, len(words))
    return renumbered, words, corpus.passages.document[passages]


def thinned(values: Array, chance: Array | float, random: "np.random.Generator") -> Array:
    """Counts of which each token, and each fraction of one, was kept with some chance."""
    whole = np.floor(np.minimum(values, 2.0**53))
    kept = random.binomial(whole.astype(np.int64), chance).astype(np.float32)
    return kept + (values - whole) * (random.random(len(whole)) < chance)


def with_values(counts: Counts, values: Array) -> Counts:
    """The same pairs with other counts. Those of 0 are dropped."""
    kept = values > 0
    return Counts(offsets_of(kept)[counts.offsets], counts.words[kept], values[kept], counts.width)


def bare_corpus(counts: Counts, words: tuple[str, ...]) -> Corpus:
    """A corpus that serves only to be fitted."""
    return as_given(counts, words, id_table(None, len(counts)))


def pooled_mixtures(model: TopicModel) -> tuple[Array, Array]:
    """Some fitted passages, and their mixtures as topics x passages."""
    pool = model.corpus.fitted_passages
    if len(pool) > (most := max(POOL_CELLS // model.topic_count, 2000)):
        pool = np.sort(np.random.default_rng(1).choice(pool, most, replace=False))
    mixtures = np.ascontiguousarray(model.passage_topic[pool].T)
    release(model.passage_topic)
    return pool, mixtures


def typical_texts(model: TopicModel) -> list[list[str]]:
    """For each topic, the starts of some passages that are mostly about it."""
    corpus, random = model.corpus, np.random.default_rng(0)
    if corpus.recipe.given or not len(corpus.texts.data) or not len(corpus.fitted_passages):
        return [[] for _ in range(model.topic_count)]
    pool, mixtures = pooled_mixtures(model)
    budget = min(TEXT_CHARACTERS // model.topic_count, CHARACTERS_PER_TOPIC)
    longest = min(CHARACTERS_PER_PASSAGE, max(budget // 8, 200))
    sizes = np.minimum(corpus.passages.end[pool] - corpus.passages.start[pool], longest)
    # Taking the largest weight / exponential draws by weight, without replacement. The purest
    # passages alone would be too much alike.
    odds = np.minimum(corpus.passage_lengths[pool], 30) / random.exponential(size=len(pool))
    chosen = []
    for shares in mixtures:
        order = best_first(shares**3 * odds, PASSAGES_PER_TOPIC)
        order = order[shares[order] >= shares[order].max() / 4]
        chosen.append(pool[order[: np.searchsorted(np.cumsum(sizes[order]), budget) + 1]].tolist())
    texts = _starts(corpus, sorted({passage for own in chosen for passage in own}), longest)
    return [[texts[passage] for passage in own] for own in chosen]


def _starts(corpus: Corpus, passages: list[int], longest: int) -> dict[int, str]:
    """Up to `longest` characters of each passage. A document is decoded once, however long."""
    spans, found, current, text = corpus.passages, {}, -1, ""
    columns = (column[passages].tolist() for column in (spans.document, spans.start, spans.end))
    for passage, document, start, end in zip(passages, *columns, strict=True):
        if document != current:
            current, text = document, corpus.texts[document]
        found[passage] = text[start : min(end, start + longest)]
        if end > start + longest:  # the last word may be cut short
            found[passage] = found[passage][:-48] + re.sub(r"\w+$", "", found[passage][-48:])
    release(corpus.texts.data)
    return found
