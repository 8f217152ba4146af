"""How alike topics are."""

import numpy as np

from topoi.arrays import Array

TWIN_COSINE, TWIN_OVERLAP = 0.7, 0.75
LEAST_LIFT = 1.01


def cosines(first: Array, second: Array | None = None) -> Array:
    """Rows of `first` x rows of `second`, rounded so that no ordering hangs on the last bits."""
    second = first if second is None else second
    lengths = [np.sqrt(np.einsum("kw,kw->k", side, side)) for side in (first, second)]
    found = first @ second.T
    found /= np.maximum(np.outer(*lengths), 1e-300)
    return found.round(9, out=found)


def distinctive(topic_word: Array, usual: Array) -> Array:
    """What each word adds to a topic's divergence from `usual`: little, if it is common."""
    return topic_word * np.log(np.maximum(topic_word / np.maximum(usual, 1e-300), LEAST_LIFT))


def twins(topic_word: Array) -> list[int | None]:
    """For each topic, another that is nearly the same, if there is one.

    The cosine compares their commonest words, which may be stop words that all topics have. So
    their overlap over all words (the Bhattacharyya coefficient) must be high too.
    """
    overlap = cosines(np.sqrt(topic_word))
    np.fill_diagonal(overlap, 0)
    found: list[int | None] = []
    for topic, row in enumerate(overlap):
        other = int(row.argmax())
        alike = (
            row[other] >= TWIN_OVERLAP and cosines(topic_word[[topic, other]])[0, 1] >= TWIN_COSINE
        )
        found.append(other if alike else None)
    return found
