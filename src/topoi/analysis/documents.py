"""Documents and their mixtures: the model's own, and new ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.repeats import listing
from topoi.analysis.rows import (
    best_first,
    excerpt_column,
    originals,
    quoted_rows,
    require_documents,
    with_own_columns,
)
from topoi.analysis.vectors import telling_words
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array, release, row_blocks
from topoi.corpus.corpus import Corpus
from topoi.model import TopicModel

_FEW_WORDS = 20  # modelled ones
_SLIGHT_SHARE = 0.2


@needs_model
def documents(model: TopicModel, topic: int | None = None, top: int | None = None) -> pl.DataFrame:
    """One row for each document, in order: id, empty, topic, mixture, duplicate_of, own columns.

    With `topic`, they are ranked by its `share`, and empty documents and duplicates are left out.
    The `top` ones, or else the first 200, have an `excerpt`: their most typical passage, verbatim.
    Notes of a few words, and documents that repeat an earlier one's passage, are put further down.
    """
    return pl.concat(document_blocks(model, topic, top))


def document_blocks(
    model: TopicModel, topic: int | None = None, top: int | None = None
) -> Iterator[pl.DataFrame]:
    """The table of `documents`, a part at a time."""
    corpus = model.corpus
    require_documents(corpus)
    if topic is None:
        rows = best_first(np.zeros(len(corpus)), top)
    else:
        rows = np.flatnonzero(corpus.distinct)
        rows = rows[reading_order(corpus, rows, topic_shares(model, topic)[rows])]
        weights = telling_words(model, [topic])
        shown = listing(corpus, rows, lambda pages: pages.typical(weights), quoted_rows(top))
        rows, excerpts = shown.then_rest(rows)[:top], shown.excerpts
    for block in _blocks(model, rows):
        table = _mixtures(model, block)
        if topic is None:
            table = table.with_columns(originals(corpus, block))
        else:
            table.insert_column(2, table["mixture"].arr.get(topic).alias("share"))
            table = table.with_columns(excerpt_column(excerpts, len(block)))
            excerpts = excerpts[len(block) :]
        yield with_own_columns(corpus, block, table)


@needs_model
def infer(
    model: TopicModel, source: Any, *, threads: int | None = None, **reading_options: Any
) -> pl.DataFrame:
    """The rows of `documents` for new ones, with `unknown_share`: the part the model cannot read.

    `source` is anything that `prepare` takes. A document with no known word is flagged `empty`.
    """
    return pl.concat(inferred_blocks(model, source, threads=threads, **reading_options))


def inferred_blocks(
    model: TopicModel, source: Any, *, threads: int | None = None, **reading_options: Any
) -> Iterator[pl.DataFrame]:
    """The table of `infer`, a part at a time."""
    applied, unknown = apply(model, source, threads=threads, **reading_options)
    for block in _blocks(applied, np.arange(len(applied.corpus))):
        table = _mixtures(applied, block).with_columns(unknown_share=unknown[block])
        yield with_own_columns(applied.corpus, block, table)


def apply(
    model: TopicModel, source: Any, *, threads: int | None = None, **reading_options: Any
) -> tuple[TopicModel, Array]:
    """The same topics over new documents, and the share of each one's words that is unknown."""
    from topoi.corpus.applying import prepare_like
    from topoi.inference.folding import fold_in

    corpus, unknown = prepare_like(model.corpus, source, threads=threads, **reading_options)
    mixtures = fold_in(model, corpus.counts, threads)
    return replace(model, corpus=corpus, passage_topic=mixtures, token_topics=None), unknown


def topic_shares(model: TopicModel, topic: int) -> Array:
    """One topic's share of every document."""
    column, mixtures = model.check_topic(topic), model.doc_topic
    return np.concatenate([mixtures[rows, column].copy() for rows in row_blocks(mixtures)])


def reading_order(corpus: Corpus, rows: Array, shares: Array) -> Array:
    """Places in `rows`, by share. A note of a few words is easily all one topic and says little,
    so fuller documents with over half the share of the best of them come first.
    """
    lengths = corpus.lengths[corpus.distinct]
    full = corpus.lengths[rows] >= min(_FEW_WORDS, lengths @ lengths / max(lengths.sum(), 1) / 4)
    leading = full & (shares > shares.max(where=full, initial=0) / 2) & (shares > _SLIGHT_SHARE)
    return best_first(shares.astype(float) + leading)


def _blocks(model: TopicModel, rows: Array) -> Iterator[Array]:
    step = max(1, (1 << 20) // model.topic_count)
    for start in range(0, max(len(rows), 1), step):
        yield rows[start : start + step]
        release(model.doc_topic)


def _mixtures(model: TopicModel, rows: Array) -> pl.DataFrame:
    mixtures = model.doc_topic[rows]
    table = pl.DataFrame(
        {"empty": model.corpus.empty[rows], "topic": mixtures.argmax(axis=1), "mixture": mixtures}
    )
    return table.with_columns(pl.when(~pl.col("empty")).then("topic"))
