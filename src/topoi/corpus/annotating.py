"""The modelled words and the suppressed text of some documents, with their places."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topoi.arrays import Array, offsets_of, positions_in, release
from topoi.corpus.corpus import Corpus
from topoi.texts import Texts


class Stretches(NamedTuple):
    """Those of the `i`th document asked for are `offsets[i]:offsets[i + 1]`, in order."""

    offsets: Array
    start: Array  # in characters of the document's verbatim text
    end: Array

    @property
    def owners(self) -> Array:
        """The place of each one's document among those asked for."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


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
    at = positions_in(first, last - first)
    start = places.start[at].astype(np.int64)
    found = Stretches(offsets_of(last - first), start, start + places.size[at])
    words, edges = tokens.words[at], np.array([chosen, chosen + 1], np.int32)
    first, last = places.hidden[:, 0].searchsorted(edges)
    hidden = places.hidden[positions_in(first, last - first), 1:].T.astype(np.int64)
    release(tokens.words, places.start, places.size)
    return Annotations(found, words, Stretches(offsets_of(last - first), *hidden))


def _read_again(corpus: Corpus, rows: Array) -> Corpus:
    # These bring in all of preparing, which most tables do not need.
    from topoi.corpus.applying import prepare_like
    from topoi.corpus.blocks import read_block
    from topoi.reading.collection import Collection

    texts = Texts.from_batches([read_block(corpus.texts, rows)])
    return prepare_like(corpus, Collection(corpus.table[rows], texts))[0]
