"""The page's word associations."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.associations import associations, partners, segments
from topoi.analysis.ranking import top_words
from topoi.analysis.rows import require_documents
from topoi.arrays import Array
from topoi.corpus.blocks import read_block
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.texts import Texts

MOST_ASSOCIATED_BYTES = 16_000_000  # of more text than this, a sample is read
_SAMPLE_BYTES = 8_000_000
_PARTNERED_WORDS, _PAIRS, _PARTNERS = 1500, 50, 15


def associations_part(model: TopicModel) -> dict[str, Any]:
    """The strongest pairs as [a, b, mi, attract, together], and the main words' partners."""
    require_documents(model.corpus)
    corpus, distinct = model.corpus, np.flatnonzero(model.corpus.distinct)
    size = max(np.diff(corpus.texts.offsets)[distinct].sum(), 4 * corpus.lengths.sum())
    sample = _spread(distinct, _SAMPLE_BYTES / size if size > MOST_ASSOCIATED_BYTES else 1)
    whole = len(sample) == len(distinct) and len(corpus.texts.data) <= MOST_ASSOCIATED_BYTES
    found = segments(corpus if whole else _only(corpus, sample))
    tops = top_words(model, 100).T.ravel().tolist()
    words = dict.fromkeys(part for word in tops for part in corpus.words[word].split())
    columns = "word_b", pl.col("mi").round(7), pl.col("direction") != "avoid", "together"
    near = partners(found, list(words)[:_PARTNERED_WORDS], _PARTNERS).select("word_a", *columns)
    pairs = associations(found, top=_PAIRS).select("word_a", *columns)
    if pairs.is_empty() or near.is_empty():
        raise TopoiError("No two words occur together.")
    return {
        "pairs": pairs.rows(),
        "partners": list(near.rows_by_key("word_a").items()),
        "sampled": len(sample) if len(sample) < len(distinct) else None,
    }


def _only(corpus: Corpus, rows: Array) -> Corpus:
    """As much of a corpus of just `rows` as `segments` reads."""
    if corpus.recipe.given:  # its counts are read, but for those of duplicates
        standing = np.full(len(corpus), rows[0], np.int32)
        standing[rows] = rows
        return replace(corpus, representative=standing)
    texts = Texts.from_batches([read_block(corpus.texts, rows)])
    own = np.arange(len(rows), dtype=np.int32)
    return replace(corpus, table=corpus.table[rows], texts=texts, representative=own)


def _spread(rows: Array, part: float) -> Array:
    """About that part of `rows`, evenly spread."""
    return rows[np.linspace(0, len(rows) - 1, max(1, round(part * len(rows)))).round().astype(int)]
