"""How alike topics are."""

import numpy as np

from topoi.arrays import Array


def cosines(first: Array, second: Array) -> Array:
    """Rows of `first` x rows of `second`, rounded so that no ordering hangs on the last bits."""
    lengths = [np.sqrt(np.einsum("kw,kw->k", side, side)) for side in (first, second)]
    return np.round(first @ second.T / np.maximum(np.outer(*lengths), 1e-300), 9)
