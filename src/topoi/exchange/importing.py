"""Models made elsewhere, or written by hand."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from topoi.analysis.documents import apply
from topoi.analysis.labelling.labels import with_names
from topoi.arrays import Array, ArrayWriter, row_blocks
from topoi.corpus.given import check_columns
from topoi.errors import TopoiError
from topoi.exchange.foreign import read_topics, read_words, unpacked
from topoi.exchange.matrices import check_size
from topoi.exchange.state import read_state
from topoi.files import PathLike, expanded
from topoi.model import Background, Record, TopicModel
from topoi.notes import log
from topoi.store import vocabulary_only
from topoi.text.recipe import Recipe

ALPHA = 0.1
_LARGEST = 1e100  # so that no sum overflows
_NOT_NUMBERS = (TypeError, ValueError, OverflowError)
_NOMINAL_TOKENS = 1e6  # where only the topics' shares are known


def import_model(
    path: PathLike,
    words: PathLike | Iterable[str] | None = None,
    *,
    documents: Any = None,
    alpha: float | Sequence[float] | None = None,
    keep_order: bool = False,
    **reading_options: Any,
) -> TopicModel:
    """Read a MALLET state or topic-word weights file, or a matrix as CSV, Parquet, .npy or JSON.

    words: a list, or a file with one on each line, for a matrix that does not name its own.
    The other arguments are those of `from_topic_word`. A state brings its own documents as
    tokens, and its own priors; `documents` and `alpha` replace them.
    """
    if not isinstance(path, str | os.PathLike):
        raise TopoiError("import_model reads a file. For a matrix in memory, use from_topic_word.")
    path, encoding = expanded(path), reading_options.get("encoding")
    blocks = unpacked(path)
    first = next(blocks, b"")
    if first.startswith(b"#doc source"):
        model = read_state(chain([first], blocks), path)
        if alpha is not None:
            model = replace(model, alpha=_per_topic("alpha", alpha, model.topic_count))
        return _finished(model, documents, keep_order, reading_options)
    found = read_topics(path, encoding)
    if isinstance(words, str | Path):
        words = read_words(expanded(words), encoding)
    if words is not None:
        found["words"] = words
    options = {"documents": documents, "alpha": alpha, "keep_order": keep_order}
    return from_topic_word(**found, **options, **reading_options)


def from_topic_word(
    matrix: Any,
    words: Iterable[str] | None = None,
    *,
    names: Sequence[str] | None = None,
    shares: Sequence[float] | Array | None = None,
    alpha: float | Sequence[float] | Array | None = None,
    background: Mapping[str, float] | None = None,
    background_weight: float = 0.5,
    one_topic_each: bool = False,
    documents: Any = None,
    keep_order: bool = False,
    **reading_options: Any,
) -> TopicModel:
    """A model from topics x words weights, dense or sparse, or from topics written by hand:
    `{"pets": {"dog": 2, "cat": 1}, "fruit": ["apple", "pear"]}`. Rows are scaled to sum to 1.

    shares: the topics' sizes; by default those in `documents`, or else a matrix's row sums.
    alpha: the prior on mixtures, one value or one for each topic; 0.1 by default.
    background: the frequencies of words that make up `background_weight` of every document.
    documents: anything that `prepare` takes. Words are matched as given, whatever their case.
    keep_order: keep the topics' numbers. Otherwise they are numbered largest first, and
        `model.record.plan["original_topics"]` has the old number of each.
    """
    written = isinstance(matrix, Mapping)
    if written:
        names = list(map(str, matrix)) if names is None else names
        matrix, words = _written(list(matrix.values()), background or ())
    elif words is None and all(isinstance(name, str) for name in getattr(matrix, "columns", [0])):
        words = list(matrix.columns)
    weights, vocabulary = _checked(matrix, words)
    count, sums = len(weights), weights.sum(axis=1)
    if shares is not None:
        sizes = _per_topic("shares", shares, count)
    else:  # rounding must not reorder rows that were all meant to sum to 1
        sizes = np.ones(count) if written or sums.max() < 1.01 else sums
    if sizes.sum() <= 1.01 * count:
        sizes = sizes * _NOMINAL_TOKENS / sizes.sum()
    model = TopicModel(
        vocabulary_only(vocabulary, vocabulary, Recipe(given=True)),
        weights / sums[:, None],
        np.empty((0, count), np.float32),
        sizes,
        _per_topic("alpha", ALPHA if alpha is None else alpha, count),
        0.0,
        Record("imported"),
        bool(one_topic_each),
        None if background is None else _background(background, background_weight, vocabulary),
    )
    if names is not None:
        if len(names) != count:
            raise TopoiError(f"There are {len(names):,} names for {count:,} topics.")
        model = with_names(model, dict(enumerate(map(str, names))))
    return _finished(model, documents, keep_order, reading_options, shares is None)


def _written(topics: list[Any], more_words: Iterable[str]) -> tuple[Array, list[str]]:
    try:
        bags = [
            topic if isinstance(topic, Mapping) else Counter(_listed(topic)) for topic in topics
        ]
        columns = {word: n for n, word in enumerate(dict.fromkeys(chain(*bags, more_words)))}
        weights = [np.fromiter(bag.values(), float) for bag in bags]
    except _NOT_NUMBERS as error:
        raise TopoiError(
            'Write each topic as words with weights, {"dog": 2, "cat": 1}, or as a list of words.'
        ) from error
    check_size(len(bags), len(columns))
    matrix = np.zeros((len(bags), len(columns)))
    for row, bag, own in zip(matrix, bags, weights, strict=True):
        row[[columns[word] for word in bag]] = own
    return matrix, list(columns)


def _listed(topic: Any) -> Iterable[str]:
    return topic.replace(",", " ").split() if isinstance(topic, str) else list(topic)


def _checked(matrix: Any, words: Iterable[str] | None) -> tuple[Array, tuple[str, ...]]:
    try:
        weights = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float)
    except _NOT_NUMBERS as error:
        raise TopoiError("The topics must be a topics x words matrix of numbers.") from error
    vocabulary = _in_order(words)
    if weights.ndim == 2 and weights.shape[1] != len(vocabulary) == len(weights):
        log.info("The matrix has a row for each word, so its columns are taken as the topics.")
        weights = weights.T
    check_columns(weights.shape, vocabulary, "topic")
    check_size(*weights.shape)
    if not weights.size:
        raise TopoiError("The matrix is empty. Give at least one topic and one word.")
    if not 0 <= weights.min() <= weights.max() < _LARGEST:
        raise TopoiError(
            "A weight is negative, missing or infinite. If they are logarithms, exponentiate them."
        )
    if not weights.any(axis=1).all():
        raise TopoiError(f"Topic {weights.any(axis=1).argmin()} has no word with a weight above 0.")
    return np.ascontiguousarray(weights), vocabulary


def _in_order(words: Any) -> tuple[str, ...]:
    """The word of each column. scikit-learn maps words to columns, and gensim the reverse."""
    if isinstance(words, Mapping):
        by_word = all(isinstance(key, str) for key in words)
        by_column = {n: word for word, n in words.items() if isinstance(n, Integral)}
        by_column = by_column if by_word else dict(words)
        words = [by_column[n] for n in sorted(by_column)] if len(by_column) == len(words) else None
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise TopoiError("The matrix does not name its words. List them, in order, with --words.")
    # JSON can spell half of a character, which nothing else can hold.
    return tuple(str(word).encode(errors="replace").decode() for word in words)


def _per_topic(name: str, values: Any, count: int) -> Array:
    try:
        found = np.broadcast_to(np.array(values, float), count).copy()
    except _NOT_NUMBERS as error:
        raise TopoiError(
            f"{name} must be one number, or one for each of {count} topics."
        ) from error
    if found.min() < 0 or not 0 < found.max() < _LARGEST or (name == "alpha" and 0 in found):
        raise TopoiError(f"{name} must be positive.")
    return found


def _background(given: Mapping[str, float], weight: float, words: tuple[str, ...]) -> Background:
    if not 0 <= weight < 1:
        raise TopoiError(f"The background's weight must be from 0 to below 1, not {weight!r}.")
    if strange := given.keys() - set(words):
        raise TopoiError(f"The background has {min(strange)!r}, which is not one of the words.")
    frequencies = _checked([[given.get(word, 0) for word in words]], words)[0][0]
    return Background(frequencies / frequencies.sum(), float(weight))


def _finished(
    model: TopicModel, documents: Any, keep_order: bool, reading: Any, resize: bool = True
) -> TopicModel:
    if documents is not None:
        model, unknown = apply(model, documents, **reading)
        corpus, mixtures = model.corpus, model.passage_topic
        if corpus.empty.all():
            raise TopoiError("The documents have none of the model's words. Are those stems?")
        log.info(f"The model lacks {unknown.mean():.0%} of a document's words, on average.")
        if resize:
            sizes = sum(corpus.passage_lengths[p] @ mixtures[p] for p in row_blocks(mixtures))
            model = replace(model, tokens_per_topic=np.asarray(sizes))
    order = np.argsort(-model.tokens_per_topic, kind="stable")
    if keep_order or (order == np.arange(len(order))).all():
        return model
    log.info(
        f"Topics are numbered largest first; their old numbers are {', '.join(map(str, order))}. "
        "--keep-order keeps those."
    )
    return _reordered(model, order)


def _reordered(model: TopicModel, order: Array) -> TopicModel:
    new, token_topics = np.argsort(order), None
    mixtures = ArrayWriter(np.float32, order.shape)
    for rows in row_blocks(model.passage_topic):
        mixtures.append(model.passage_topic[rows][:, order])
    if model.token_topics is not None:
        writer = ArrayWriter(np.int32)
        for part in row_blocks(model.token_topics):
            writer.append(new[model.token_topics[part]])
        token_topics = writer.finish()
    return replace(
        model,
        topic_word=model.topic_word[order],
        passage_topic=mixtures.finish(),
        tokens_per_topic=model.tokens_per_topic[order],
        alpha=model.alpha[order],
        record=replace(model.record, plan={"original_topics": order.tolist()}),
        token_topics=token_topics,
        names={int(new[topic]): name for topic, name in model.names.items()},
    )
