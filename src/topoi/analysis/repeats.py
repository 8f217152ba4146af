"""Passing over documents that say what an earlier one said, as forwards and replies do."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from topoi.analysis.excerpts import Page, pages
from topoi.analysis.rows import EXCERPT_CHARACTERS
from topoi.arrays import Array
from topoi.corpus.corpus import Corpus

_LEAST_RUNS = 7  # a shorter excerpt is something that many people may write
_REPEATED_RUNS = 0.5  # of an excerpt's runs of four words
_REPEATED_EXCERPTS = 0.7  # of a document's excerpts
_MOST_EXCERPTS = 8
_CONTEXT = 500  # characters
_MOST_REPEATS = 2000
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")

Run = tuple[str, ...]


class Listing(NamedTuple):
    rows: Array
    excerpts: list[str]
    repeats: Array  # the rows passed over on the way

    def then_rest(self, ranked: Array) -> Array:
        """`rows`, followed by the others of `ranked`."""
        return np.append(self.rows, ranked[~np.isin(ranked, self.rows)])


def listing(
    corpus: Corpus, ranked: Array, places_in: Callable[[Page], Array], count: int, fold: bool = True
) -> Listing:
    """The first `count` of the rows `ranked` that are no repeats, each with an excerpt.

    `places_in` gives the positions in a page that are worth showing, best first. A document is a
    repeat if the text at most of them was seen near such a place of an earlier document.
    """
    rows: list[int] = []
    excerpts: list[str] = []
    repeats: list[int] = []
    seen: dict[Run, int] = {}
    for page in _pages(corpus, ranked, count):
        places = _apart(places_in(page))
        folding = fold and len(repeats) < _MOST_REPEATS
        shown = _fresh(page, places, seen) if folding else page.around(places[0])
        if shown is None:
            repeats.append(page.row)
            continue
        rows.append(page.row)
        excerpts.append(shown)
        if len(rows) == count:
            break
        reached = 0
        for place in sorted(places) if folding else ():
            near = page.text[max(reached - 50, place - _CONTEXT, 0) : place + _CONTEXT]
            seen.update(dict.fromkeys(runs_in(near), page.row))
            reached = place + _CONTEXT
    return Listing(np.array(rows, np.intp), excerpts, np.array(repeats, np.intp))


def deep_enough(count: int) -> int:
    """How many ranked rows `listing` may need, to list `count`."""
    return count + _MOST_REPEATS


def _pages(corpus: Corpus, ranked: Array, count: int) -> Iterator[Page]:
    """Read in batches, of which the first is usually enough."""
    done, step = 0, count + count // 4 + 1
    while done < len(ranked):
        yield from pages(corpus, ranked[done : done + step])
        done, step = done + step, max(10, (done + step) // 2)


def _apart(places: Array) -> list[int]:
    """The best few places whose excerpts differ."""
    chosen: list[int] = []
    while len(places) and len(chosen) < _MOST_EXCERPTS:
        chosen.append(int(places[0]))
        places = places[np.abs(places - places[0]) > EXCERPT_CHARACTERS // 2]
    return chosen or [0]


def _fresh(page: Page, places: list[int], seen: dict[Run, int]) -> str | None:
    """The best excerpt that is new, or None for a repeat."""
    new, old = [], 0
    for place in places:
        shown = page.around(place)
        runs = runs_in(shown)
        if len(runs) >= _LEAST_RUNS:
            sources = Counter(seen[run] for run in runs if run in seen).most_common(2)
            if sum(times for _, times in sources) >= _REPEATED_RUNS * len(runs):
                old += 1
            else:
                new.append(shown)
    if old > _REPEATED_EXCERPTS * (old + len(new)):
        return None
    return new[0] if old else page.around(places[0])


def runs_in(text: str) -> list[Run]:
    """Every four words in a row."""
    words = _WORD.findall(text.lower())
    return list(zip(words, words[1:], words[2:], words[3:], strict=False))
