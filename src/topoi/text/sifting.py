"""One block of texts through a recipe, as far as its content words. All pure functions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from threading import RLock

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.places import Places
from topoi.text.keys import run_starts
from topoi.text.languages import stems, stopped_tokens
from topoi.text.markup import KINDS, Spans, find_markup
from topoi.text.passages import passage_starts
from topoi.text.phrases import APART, joins_of
from topoi.text.recipe import Recipe
from topoi.text.recurring import Boilerplate, Lines, lines_of
from topoi.text.tokens import Scan, scan

RECURRING = "recurring text"
_EXAMPLE_BYTES = 160
_VAST_BYTES = 12 << 20
_VAST_TURN = RLock()

# For each kind of text and an example of it, how many times it was suppressed.
Suppressions = Counter[tuple[str, str]]


class Rules:
    """The parts of a recipe that act on a block, made ready once."""

    def __init__(self, recipe: Recipe) -> None:
        self.clean, self.segment = recipe.clean, recipe.segment
        self.split = recipe.split_above, recipe.passage_words
        self.stop_words = [pl.Series(words, dtype=pl.String) for words in recipe.stop_words]
        self.boilerplate = Boilerplate(recipe)


@dataclass(frozen=True, eq=False)
class Marked:
    """A scan with its markup found: all that can be done before anything is learnt."""

    found: Scan
    markup: Spans
    hidden: Array  # whether each token is markup
    lines: Lines | None


@dataclass(frozen=True, eq=False)
class Sifted:
    """The content words of a block. Token `i` is spelled `forms[form[i]]`."""

    forms: pl.Series
    form: Array
    joins: Array  # how each token is joined to the one before
    offsets: Array  # of each passage's tokens
    row: Array  # the text of each passage, and its characters
    start: Array
    end: Array
    suppressions: Suppressions
    places: Places | None = None


def mark(rules: Rules, texts: pl.Series, with_lines: bool = True) -> Marked:
    """Scan a block, and find its markup if it is to be cleaned."""
    with _in_turn(texts):
        found, none = scan(texts, rules.segment), np.empty(0, np.intp)
        if rules.clean:
            markup, hidden = find_markup(texts, found)
        else:
            markup, hidden = Spans(none, none, none), np.zeros(len(found.form), bool)
        return Marked(found, markup, hidden, lines_of(found, hidden) if with_lines else None)


def sift(rules: Rules, block: pl.Series | Marked) -> Sifted:
    """The content words of a block of texts, by passage, with their places."""
    with _in_turn(block):
        sifted, found, kept, spans = sift_in_place(rules, block)
        places = Places.between(*found.located(found.start.take(kept), found.end.take(kept)))
        start, end = _united(spans)
        rows = np.searchsorted(found.text_starts, start, "right") - 1
        hidden = np.column_stack([rows, *found.located(start, end)]).astype(np.uint32)
        return replace(sifted, places=replace(places, hidden=hidden))


def sift_in_place(rules: Rules, block: pl.Series | Marked) -> tuple[Sifted, Scan, Array, Spans]:
    """The content words, the scan, which of its tokens they are, and what was suppressed."""
    with _in_turn(block):
        marked = block if isinstance(block, Marked) else mark(rules, block, bool(rules.boilerplate))
        return _sifted(rules, marked)


def _in_turn(block: pl.Series | Marked) -> AbstractContextManager[object]:
    """Work on a block takes up to 40 times its size, so threads take vast ones one at a time."""
    size = len(block.found.data) if isinstance(block, Marked) else block.estimated_size()
    return _VAST_TURN if size > _VAST_BYTES else nullcontext()


def _sifted(rules: Rules, block: Marked) -> tuple[Sifted, Scan, Array, Spans]:
    found, spans = block.found, block.markup
    dropped = stopped_tokens(found, rules.stop_words) | block.hidden
    if rules.boilerplate and block.lines:
        recurring = rules.boilerplate.find(block.lines)
        dropped[recurring] = True
        spans = _with_recurring(spans, found, recurring)
    kept = np.flatnonzero(~dropped)

    rows, first, start = passage_starts(found, *rules.split)
    end = np.minimum(np.append(start[1:], len(found.data)), found.text_starts[rows + 1] - 1)
    offsets = np.append(np.searchsorted(kept, first), len(kept))
    joins = joins_of(found, kept)
    joins[offsets[offsets < len(kept)]] = APART

    form = found.form.take(kept)
    used = np.zeros(len(found.forms), bool)
    used[form] = True
    sifted = Sifted(
        found.forms.filter(used),
        (np.cumsum(used, dtype=np.int32) - 1).take(form),
        joins,
        offsets,
        rows,
        *found.located(start, end),
        _suppressions(found, spans),
    )
    return sifted, found, kept, spans


def terms_of(forms: pl.Series | Sequence[str], recipe: Recipe) -> pl.Series:
    """What each spelling is matched as."""
    column = pl.Series(forms, dtype=pl.String)
    return stems(column, recipe.languages) if recipe.stem else column


def _with_recurring(spans: Spans, found: Scan, tokens: Array) -> Spans:
    opens = run_starts(tokens - np.arange(len(tokens)))
    opens |= run_starts(np.searchsorted(found.offsets, tokens, "right"))
    return Spans(
        np.append(spans.kind, np.full(opens.sum(), len(KINDS))),
        np.append(spans.start, found.start[tokens[opens]]),
        np.append(spans.end, found.end[tokens[np.roll(opens, -1)]]),
    )


def _united(overlapping: Spans) -> tuple[Array, Array]:
    order = np.argsort(overlapping.start)
    start, reach = overlapping.start[order], np.maximum.accumulate(overlapping.end[order])
    opens = start > np.append(-1, reach)[:-1]
    return start[opens], reach[np.roll(opens, -1)]


def _suppressions(found: Scan, spans: Spans) -> Suppressions:
    """One example for each kind of markup, and the start of each recurring text."""

    def examples(chosen: Array) -> Iterator[str]:
        starts, data = spans.start[chosen], found.data.data
        ends = np.minimum(spans.end[chosen], starts + _EXAMPLE_BYTES)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            yield " ".join(str(data[start:end], "utf-8", "ignore").split())

    counted: Suppressions = Counter()
    kinds, firsts, counts = np.unique(spans.kind, True, return_counts=True)
    for kind, example, count in zip(kinds, examples(firsts), counts.tolist(), strict=True):
        if kind < len(KINDS):
            counted[KINDS[kind], example] = count
    counted.update((RECURRING, example) for example in examples(spans.kind == len(KINDS)))
    return counted
