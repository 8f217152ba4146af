"""Where the tokens and the suppressed text lie in the verbatim documents."""

from dataclasses import dataclass, field

import numpy as np

from topoi.arrays import SELDOM_READ, Array, ArrayWriter, release, row_blocks

_LONGEST = 255  # characters; more than two of the longest words


@dataclass(frozen=True, eq=False)
class Places:
    """Token `i` is `text[start[i]:start[i] + size[i]]` of its own document, in characters."""

    start: Array  # uint32
    size: Array  # uint8
    # uint32, a row for each suppressed stretch in order: its document, start and end.
    hidden: Array = field(default_factory=lambda: np.empty((0, 3), np.uint32))

    @classmethod
    def between(cls, start: Array, end: Array) -> "Places":
        return cls(start.astype(np.uint32), np.minimum(end - start, _LONGEST).astype(np.uint8))

    def of_tokens(self, tokens: Array | slice) -> "Places":
        """Some tokens alone, with no suppressed text."""
        release(self.start, self.size)
        return Places(self.start[tokens], self.size[tokens])

    def with_phrases(self, firsts: Array) -> "Places":
        """With each of the tokens `firsts` stretched to the end of the next one."""
        size, ends = self.size.copy(), self.start[firsts + 1] + self.size[firsts + 1]
        size[firsts] = np.minimum(ends - self.start[firsts], _LONGEST)
        return Places(self.start, size, self.hidden)


class PlaceWriter:
    """Joins the places of consecutive documents. If any are unknown, all are."""

    def __init__(self, hidden_as: Places | None = None) -> None:
        """`hidden_as` has the suppressed text of all the documents, if only tokens will come."""
        self._start = ArrayWriter(np.uint32, room=SELDOM_READ)
        self._size = ArrayWriter(np.uint8, room=SELDOM_READ)
        self._hidden, self._known = ArrayWriter(np.uint32, (3,), SELDOM_READ), True
        if hidden_as:
            self._hide(hidden_as.hidden, 0)

    def append(self, places: Places | None, first_row: int = 0) -> None:
        if places is None:
            self._known = False
            return
        for writer, array in ((self._start, places.start), (self._size, places.size)):
            for tokens in row_blocks(array):
                writer.append(array[tokens])
        self._hide(places.hidden, first_row)

    def finish(self) -> Places | None:
        places = Places(self._start.finish(), self._size.finish(), self._hidden.finish())
        return places if self._known else None

    def _hide(self, hidden: Array, first_row: int) -> None:
        for rows in row_blocks(hidden):
            self._hidden.append(hidden[rows] + np.array([first_row, 0, 0], np.uint32))
