"""The modelled words and the suppressed text of some documents, with their places."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topoi.arrays import Array, positions_in, release
from topoi.corpus.corpus import Corpus
from topoi.texts import Texts

PAGE = 1 << 32  # more characters than any document has


class Stretches(NamedTuple):
    """Ascending places in characters. Those of the `i`th document count from `i * PAGE`."""

    start: Array
    end: Array


class Annotations(NamedTuple):
    """A phrase is one token, and no two tokens or two suppressed stretches overlap."""

    tokens: Stretches
    words: Array  # one for each token
    hidden: Stretches


def annotate(corpus: Corpus, rows: Sequence[int] | Array) -> Annotations:
    """For one or more documents. If the corpus holds no places, their text is read again."""
    chosen = np.asarray(rows, np.intp)
    if not (corpus.tokens and corpus.tokens.places):
        corpus, chosen = _read_again(corpus, chosen), np.arange(len(chosen))
    assert corpus.tokens and corpus.tokens.places
    tokens, places = corpus.tokens, corpus.tokens.places
    first, last = tokens.offsets[corpus.passage_offsets[[chosen, chosen + 1]]]
    origins, at = np.arange(len(chosen)) * PAGE, positions_in(first, last - first)
    start, words = places.start[at] + origins.repeat(last - first), tokens.words[at]
    found = Stretches(start, start + places.size[at])
    first, last = places.hidden[:, 0].searchsorted(np.array([chosen, chosen + 1], np.uint32))
    hidden = places.hidden[positions_in(first, last - first), 1:].T + origins.repeat(last - first)
    release(tokens.words, places.start, places.size)
    return Annotations(found, words, Stretches(*hidden))


def _read_again(corpus: Corpus, rows: Array) -> Corpus:
    # These bring in all of preparing, which most tables do not need.
    from topoi.corpus.applying import prepare_like
    from topoi.corpus.blocks import read_block
    from topoi.reading.collection import Collection

    texts = Texts.from_batches([read_block(corpus.texts, rows)])
    return prepare_like(corpus, Collection(corpus.table[rows], texts))[0]
