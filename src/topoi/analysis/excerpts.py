"""Choosing the stretch of a document that shows why it was listed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from topoi.analysis.rows import EXCERPT_CHARACTERS, excerpt
from topoi.arrays import Array, offsets_of, spans
from topoi.corpus.annotating import annotate
from topoi.corpus.corpus import Corpus

_SHORTEST_BREAK = 16  # shorter suppressed text, such as a tag, may lie within an excerpt
_SHORTEST_EXCERPT = 40
_BLOCK_BYTES = 4 << 20
_SENTENCE_START = re.compile(r"(?<!\b[A-Z])(?<!\bM[rs])[.!?][\"”')]*\s+|[。！？]|\n\s*\n|>\s*")


@dataclass(frozen=True, eq=False)
class Page:
    """A document's text, with its modelled words and its long stretches of suppressed text."""

    row: int
    text: str
    size: int  # of an excerpt, in characters
    start: Array
    word: Array
    break_start: Array
    break_end: Array

    @property
    def lead(self) -> int:
        """The furthest back that a sentence's start is sought."""
        return self.size * 5 // 12

    def best_places(self, start: Array, gain: Array, group: Array | None = None) -> Array:
        """The ascending positions `start`, best first by the marks in the window that each opens.

        With `group`, a window gains most from the first mark of each group.
        """
        if len(start) < 2:
            return start
        ahead = np.concatenate([self.break_start, [len(self.text)]])
        breaks = ahead[self.break_start.searchsorted(start, "right")]
        limit = np.minimum(start + self.size * 2 // 3, breaks)
        last = start.searchsorted(limit)

        def summed(values: Array) -> Array:
            running = np.concatenate([[0], values.cumsum()])
            return running[last] - running[:-1]

        scores = summed(gain)
        if group is not None:
            scores *= 0.1
            for each in sorted(set(group.tolist())):
                scores += (summed(group == each) > 0) * gain[group == each][0]
            # Of two equal matches, the one amid prose says more than the one in a subject line.
            prose = self.start.searchsorted(limit) - self.start.searchsorted(start - self.lead)
            scores *= 1 + np.minimum(prose, 15) / 30
        return start[np.argsort(-scores, kind="stable")]

    def around(self, place: int) -> str:
        """A verbatim excerpt that holds `place`, and if it can starts a sentence."""
        after = int(self.break_end.searchsorted(place, "right"))
        floor = int(self.break_end[after - 1]) if after else 0
        ceiling = int(self.break_start[after]) if after < len(self.break_start) else len(self.text)
        reach = max(floor, place - self.lead)
        openings = [found.end() for found in _SENTENCE_START.finditer(self.text, reach, place)]
        if openings or reach == floor:
            start = openings[-1] if openings else floor
        else:
            space = re.search(r"\s", self.text[place - self.lead // 2 : place])
            start = place - self.lead // 2 + (space.end() if space else 0)
        if ceiling <= place or ceiling - start < _SHORTEST_EXCERPT:
            ceiling = len(self.text)
        return excerpt(self.text[start : min(ceiling, start + 4 * self.size + 1)], self.size)

    def typical(self, weights: Array) -> Array:
        """The place whose words weigh most, given a weight for each word of the vocabulary."""
        return self.best_places(self.start, weights[self.word])[:1]


def pages(corpus: Corpus, rows: Array, size: int = EXCERPT_CHARACTERS) -> Iterator[Page]:
    """The pages of some distinct rows, in order."""
    sizes = corpus.texts.offsets[rows + 1] - corpus.texts.offsets[rows]
    for block in spans(offsets_of(sizes), _BLOCK_BYTES):
        tokens, words, hidden = annotate(corpus, rows[block])
        long = hidden.end - hidden.start >= _SHORTEST_BREAK
        break_start, break_end = hidden.start[long], hidden.end[long]
        edges = tokens.offsets.tolist(), offsets_of(long)[hidden.offsets].tolist()
        for row, (a, b), (c, d) in zip(rows[block].tolist(), *map(pairwise, edges), strict=True):
            found = tokens.start[a:b], words[a:b], break_start[c:d], break_end[c:d]
            yield Page(row, corpus.texts[row], size, *found)
