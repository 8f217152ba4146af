"""Choosing the stretch of a document that shows why it was listed."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from topoi.analysis.rows import EXCERPT_CHARACTERS, excerpt
from topoi.arrays import Array, offsets_of, spans
from topoi.corpus.annotating import PAGE, annotate
from topoi.corpus.corpus import Corpus

_SHORTEST_BREAK = 16  # shorter suppressed text, such as a tag, may lie within an excerpt
_SHORTEST_EXCERPT = 40
_BLOCK_BYTES = 4 << 20
_GAIN_UNITS = 1 << 32  # sums of whole numbers are exact, so no page's choice depends on another's
# A search is five times faster if its pattern opens with a set of characters.
_SENTENCE_START = re.compile(
    r"[.!?。！？\n>](?:(?<=[.!?])(?<!\b[A-Z].)(?<!\bM[rs].)[\"”')]*\s+"
    r"|(?<=[。！？])|(?<=\n)\s*\n|(?<=>)\s*)"
)


class Pages:
    """Some documents' text, with their modelled words and their long stretches of suppressed text.

    A spot is a character's place in its text, plus PAGE times the text's place among these.
    """

    def __init__(self, corpus: Corpus, rows: Array, size: int) -> None:
        self.rows, self._size = rows, size
        self.texts = [corpus.texts[row] for row in rows.tolist()]
        (self.start, _), self.word, hidden = annotate(corpus, rows)
        long = hidden.end - hidden.start >= _SHORTEST_BREAK
        self._break_start = np.append(hidden.start[long], len(rows) * PAGE)
        self._break_end = [0, *hidden.end[long].tolist()]
        self._lead = size * 5 // 12  # the furthest back that a sentence's start is sought

    def merits(self, spots: Array, gain: Array, group: Array | None = None) -> Array:
        """For each of some ascending spots, the gain of those in the window that it opens.

        With `group`, a window gains most from the first spot of each group.
        """
        breaks = self._break_start[self._break_start.searchsorted(spots, "right")]
        limit = np.minimum(spots + self._size * 2 // 3, breaks)
        last = spots.searchsorted(limit)

        def summed(values: Array) -> Array:
            running = offsets_of(values)
            return running[last] - running[:-1]

        merits = summed((gain * _GAIN_UNITS).astype(np.int64)) / _GAIN_UNITS
        if group is not None:
            merits *= 0.1
            for each in np.flatnonzero(np.bincount(group)):
                merits += (summed(own := group == each) > 0) * gain[own.argmax()]
            # Of two equal matches, the one amid prose says more than the one in a subject line.
            prose = self.start.searchsorted(limit) - self.start.searchsorted(spots - self._lead)
            merits *= 1 + np.minimum(prose, 15) / 30
        return merits

    def by_page(self, spots: Array, merits: Array) -> list[list[int]]:
        """Each page's own of some ascending spots, best first."""
        ranked = spots[np.lexsort((-merits, spots // PAGE))].tolist()
        return [ranked[a:b] for a, b in pairwise(self._edges(spots).tolist())]

    def typical(self, weights: Array) -> list[list[int]]:
        """Each page's spot whose words weigh most, given a weight for every word."""
        merits, edges = self.merits(self.start, weights[self.word]), self._edges(self.start)
        return [
            [int(self.start[a + merits[a:b].argmax()])] if a < b else []
            for a, b in pairwise(edges.tolist())
        ]

    def around(self, spot: int) -> str:
        """A verbatim excerpt that holds `spot`, and if it can starts a sentence."""
        page, place = divmod(spot, PAGE)
        text, lead, after = self.texts[page], self._lead, bisect_right(self._break_end, spot)
        floor = max(0, self._break_end[after - 1] - page * PAGE)
        ceiling = min(len(text), int(self._break_start[after - 1]) - page * PAGE)
        reach = max(floor, place - lead)
        openings = [found.end() for found in _SENTENCE_START.finditer(text, reach, place)]
        if openings or reach == floor:
            start = openings[-1] if openings else floor
        else:
            space = re.search(r"\s", text[place - lead // 2 : place])
            start = place - lead // 2 + (space.end() if space else 0)
        if ceiling <= place or ceiling - start < _SHORTEST_EXCERPT:
            ceiling = len(text)
        return excerpt(text[start : min(ceiling, start + 4 * self._size + 1)], self._size)

    def _edges(self, spots: Array) -> Array:
        return spots.searchsorted(np.arange(len(self.rows) + 1) * PAGE)


def pages_of(corpus: Corpus, rows: Array, size: int = EXCERPT_CHARACTERS) -> Iterator[Pages]:
    """Some rows in order, a few megabytes at a time, for excerpts of `size` characters."""
    sizes = corpus.texts.offsets[rows + 1] - corpus.texts.offsets[rows]
    return (Pages(corpus, rows[block], size) for block in spans(offsets_of(sizes), _BLOCK_BYTES))
