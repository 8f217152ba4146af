"""Passing over documents that say what an earlier one said, as forwards and replies do."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from topoi.analysis.excerpts import Pages, pages_of
from topoi.analysis.rows import EXCERPT_CHARACTERS
from topoi.arrays import Array
from topoi.corpus.annotating import PAGE
from topoi.corpus.corpus import Corpus

_LEAST_RUNS = 7  # a shorter excerpt is something that many people may write
_REPEATED_RUNS = 0.5  # of an excerpt's runs of four words
_REPEATED_EXCERPTS = 0.7  # of a document's excerpts
_MOST_EXCERPTS = 8
_CONTEXT = 500  # characters
_MOST_REPEATS = 2000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")

Run = tuple[str, ...]
Chooser = Callable[[Pages], list[list[int]]]


class Listing(NamedTuple):
    rows: Array
    excerpts: list[str]
    repeats: Array  # the rows passed over on the way

    def then_rest(self, ranked: Array) -> Array:
        """`rows`, followed by the others of `ranked`."""
        return np.append(self.rows, ranked[~np.isin(ranked, self.rows)])


def listing(
    corpus: Corpus, ranked: Array, spots_in: Chooser, count: int, fold: bool = True
) -> Listing:
    """The first `count` of the rows `ranked` that are no repeats, each with an excerpt.

    `spots_in` gives the spots of each page that are worth showing, best first. A document is a
    repeat if the text at most of them was seen near such a spot of an earlier document.
    """
    rows: list[int] = []
    excerpts: list[str] = []
    repeats: list[int] = []
    seen: dict[Run, int] = {}
    for row, pages, spots in _chosen(corpus, ranked, spots_in, count + fold * (count // 4 + 1)):
        folding = fold and len(repeats) < _MOST_REPEATS
        spots = _apart(spots) if folding else spots
        shown = _fresh(pages, spots, seen) if folding and seen else pages.around(spots[0])
        if shown is None:
            repeats.append(row)
            continue
        rows.append(row)
        excerpts.append(shown)
        if len(rows) == count:
            break
        reached = 0
        for page, place in (divmod(spot, PAGE) for spot in sorted(spots)) if folding else ():
            near = pages.texts[page][max(reached - 50, place - _CONTEXT, 0) : place + _CONTEXT]
            seen.update(dict.fromkeys(runs_in(near), row))
            reached = place + _CONTEXT
    return Listing(np.array(rows, np.intp), excerpts, np.array(repeats, np.intp))


def deep_enough(count: int) -> int:
    """How many ranked rows `listing` may need, to list `count`."""
    return count + _MOST_REPEATS


def _chosen(
    corpus: Corpus, ranked: Array, spots_in: Chooser, step: int
) -> Iterator[tuple[int, Pages, list[int]]]:
    """Each row with at least one spot. They are read in batches; the first is usually enough."""
    done = 0
    while done < len(ranked):
        for pages in pages_of(corpus, ranked[done : done + step]):
            for page, spots in enumerate(spots_in(pages)):
                yield int(pages.rows[page]), pages, spots or [page * PAGE]
        done, step = done + step, max(10, (done + step) // 2)


def _apart(spots: list[int]) -> list[int]:
    """The best few spots whose excerpts differ."""
    chosen: list[int] = []
    for spot in spots:
        if all(abs(spot - other) > EXCERPT_CHARACTERS // 2 for other in chosen):
            chosen.append(spot)
            if len(chosen) == _MOST_EXCERPTS:
                break
    return chosen


def _fresh(pages: Pages, spots: list[int], seen: dict[Run, int]) -> str | None:
    """The best excerpt that is new, or None for a repeat."""
    best, new, old = pages.around(spots[0]), [], 0
    for shown in chain([best], map(pages.around, spots[1:])):
        runs = runs_in(shown)
        if len(runs) >= _LEAST_RUNS:
            sources = Counter(seen[run] for run in runs if run in seen).most_common(2)
            if sum(times for _, times in sources) >= _REPEATED_RUNS * len(runs):
                old += 1
            else:
                new.append(shown)
        if best in new and len(spots) - len(new) <= _REPEATED_EXCERPTS * len(spots):
            return best  # whatever the rest are
    if old > _REPEATED_EXCERPTS * (old + len(new)):
        return None
    return new[0] if old else best


def runs_in(text: str) -> list[Run]:
    """Every four words in a row."""
    words = _WORD.findall(text.lower())
    return list(zip(words, words[1:], words[2:], words[3:], strict=False))
