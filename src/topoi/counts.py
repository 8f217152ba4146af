"""Bags of words as flat arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from topoi.arrays import Array, ArrayWriter, offsets_of, positions_in, release, row_blocks

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Counts:
    """A rows x words matrix in compressed sparse row form. A row's words ascend, each once."""

    offsets: Array  # int64, one more than there are rows
    words: Array  # int32, one for each row-word pair
    values: Array  # float32 and positive, one for each pair
    width: int  # the number of words

    @classmethod
    def from_matrix(cls, matrix: Any) -> "Counts":
        """From a dense or SciPy sparse matrix, which is left unchanged."""
        from scipy.sparse import csr_array

        sparse = csr_array(matrix, dtype=np.float32, copy=True)
        sparse.sum_duplicates()
        sparse.eliminate_zeros()
        offsets, words = sparse.indptr.astype(np.int64), sparse.indices.astype(np.int32)
        return cls(offsets, words, sparse.data, sparse.shape[1])

    @classmethod
    def from_tokens(cls, offsets: Array, tokens: Array, width: int) -> "Counts":
        """Count the word numbers `tokens[offsets[i]:offsets[i + 1]]` of each row `i`."""
        row_keys = np.arange(len(offsets)) << 32
        keys = np.repeat(row_keys[:-1], np.diff(offsets)) | tokens
        pairs, values = np.unique(keys, return_counts=True)
        words = (pairs & 0xFFFFFFFF).astype(np.int32)
        return cls(np.searchsorted(pairs, row_keys), words, values.astype(np.float32), width)

    @classmethod
    def joined(cls, blocks: Iterable["Counts"], width: int) -> "Counts":
        """The rows of all the blocks, on disk if they are many."""
        sizes, words, values = ArrayWriter(np.int64), ArrayWriter(np.int32), ArrayWriter(np.float32)
        for block in blocks:
            sizes.append(np.diff(block.offsets))
            words.append(block.words)
            values.append(block.values)
        return cls(offsets_of(sizes.finish()), words.finish(), values.finish(), width)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def matrix(self) -> "csr_array":
        """The same counts as a SciPy array that shares their memory."""
        from scipy.sparse import csr_array

        # SciPy would otherwise widen, and so copy, the word numbers to match the offsets.
        offsets = self.offsets.astype(np.int32) if len(self.words) < 2**31 else self.offsets
        return csr_array((self.values, self.words, offsets), (len(self), self.width))

    def take(self, rows: Array | slice) -> "Counts":
        """Some rows, chosen by number, by mask or, without copying, by a slice."""
        starts, stops = self.offsets[:-1][rows], self.offsets[1:][rows]
        lengths = stops - starts
        if isinstance(rows, slice) and rows.step is None and len(starts):
            pairs: Array | slice = slice(starts[0], stops[-1])
        else:
            pairs = positions_in(starts, lengths)
        return Counts(offsets_of(lengths), self.words[pairs], self.values[pairs], self.width)

    def row_totals(self) -> Array:
        """The number of tokens in each row."""
        totals = np.zeros(len(self))
        filled = np.flatnonzero(np.diff(self.offsets))
        totals[filled] = np.add.reduceat(self.values, self.offsets[filled])
        return totals

    def word_totals(self) -> Array:
        """The number of tokens of each word."""
        totals = np.zeros(self.width)
        for pairs in row_blocks(self.words):
            totals += np.bincount(self.words[pairs], self.values[pairs], self.width)
        release(self.values)
        return totals
