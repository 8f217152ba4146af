"""Learning a recipe's languages, boilerplate and phrases, each from a sample of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.corpus.blocks import evenly, read_block, text_blocks
from topoi.corpus.stream import Stream, gather
from topoi.corpus.terms import Terms
from topoi.notes import Note
from topoi.progress import progress
from topoi.text.keys import run_starts
from topoi.text.languages import UNSPACED, detect_languages, stop_words, stopped_tokens
from topoi.text.phrases import learn_phrases
from topoi.text.recipe import Recipe
from topoi.text.recurrence import learn_boilerplate
from topoi.text.recurring import Entries, Lines
from topoi.text.sifting import Marked, Rules, mark, sift
from topoi.text.tokens import Scan, scan
from topoi.texts import Texts
from topoi.threads import Mapper

BOILERPLATE_BYTES = 24 << 20
_PHRASE_BLOCKS = 16
_LANGUAGE_TEXTS = 400
_LANGUAGE_BYTES = 320


def with_languages(recipe: Recipe, texts: Texts, named: Sequence[str] | None) -> Recipe:
    """The recipe for the languages that are `named`, or else for those of the texts."""
    sample = _language_sample(texts)
    codes = detect_languages(sample) if named is None else tuple(named)
    return replace(
        recipe,
        languages=codes,
        stop_words=tuple(map(stop_words, codes)),
        segment=sample.segmented or not UNSPACED.isdisjoint(codes),
    )


def _language_sample(texts: Texts) -> Scan:
    """A stretch from the middle of each of some texts; several, if the texts are few."""
    rows = evenly(len(texts), _LANGUAGE_TEXTS)
    stretches = []
    for row in rows:
        start, stop = texts.offsets[row : row + 2].tolist()
        places = max(1, (stop - start) // _LANGUAGE_BYTES)
        for place in evenly(places, _LANGUAGE_TEXTS // len(rows)):
            stretch = texts.data[start + place * _LANGUAGE_BYTES : stop][:_LANGUAGE_BYTES]
            stretches.append(stretch.tobytes().decode(errors="ignore"))
    return scan(pl.Series(stretches))


def learn_and_sift(
    texts: Texts,
    recipe: Recipe,
    mapper: Mapper,
    *,
    learn: bool = True,
    table: pl.DataFrame | None = None,
    sifter: Callable[[Rules, pl.Series | Marked], Any] = sift,
    gatherer: Callable[[Iterable[Any]], Stream] = gather,
) -> tuple[Stream, Recipe]:
    """The content words of the texts, and the recipe with the boilerplate that was found added.

    `table` has the texts' other columns. `sifter` works on each block, and `gatherer` joins what
    it returns.
    """
    blocks, sample = text_blocks(texts, BOILERPLATE_BYTES if recipe.clean and learn else 0)
    marked: dict[int, Marked] = {}
    guesses: list[Note] = []
    with progress("Preparing") as report:
        steps = count(1)

        def run(function: Callable[[Any], Any], work: Iterable[Any]) -> Iterator[Any]:
            for result in mapper(function, work):
                report(next(steps) / (len(sample) + len(blocks)))
                yield result

        if sample:
            columns = (read_block(texts, blocks[number]) for number in sample)
            marked.update(zip(sample, run(partial(mark, Rules(recipe)), columns), strict=True))
            subjects = _subjects(table, [blocks[number] for number in sample], recipe)
            lines, shingles, guesses = learn_boilerplate(
                [m.lines for m in marked.values() if m.lines], mapper, subjects
            )
            recipe = replace(
                recipe,
                recurring_lines=_with_content(lines, recipe) + recipe.recurring_lines,
                recurring_shingles=shingles + recipe.recurring_shingles,
            )
        work = (
            marked.pop(number) if number in marked else read_block(texts, rows)
            for number, rows in enumerate(blocks)
        )
        stream = gatherer(run(partial(sifter, Rules(recipe)), work))
    return replace(stream, notes=guesses + stream.notes), recipe


def _subjects(table: pl.DataFrame | None, blocks: list[slice], recipe: Recipe) -> Lines | None:
    for column in () if table is None else table:
        if column.name.lower() == "subject" and column.dtype == pl.String:
            subjects = pl.concat([column[rows] for rows in blocks]).fill_null("")
            return mark(Rules(recipe), subjects).lines
    return None


def _with_content(lines: Entries, recipe: Recipe) -> Entries:
    """A line such as "Yes" or "12" is never modelled, so it is not shown as suppressed."""
    if not lines:
        return lines
    found = scan(pl.Series([text for text, _ in lines], dtype=pl.String), False)
    content = found.rows[~stopped_tokens(found, Rules(recipe).stop_words)]
    return tuple(lines[row] for row in content[run_starts(content)])


def with_phrases(stream: Stream, terms: Terms, counted: Array, barred: Array, least: int) -> Terms:
    """`terms` with the phrases of the passages that are `counted`, save those of `barred` stems."""
    blocks = stream.blocks()
    blocks = [blocks[number] for number in evenly(len(blocks), _PHRASE_BLOCKS)]
    pieces = []
    for block, run in zip(blocks, stream.runs(blocks), strict=True):
        passages = np.repeat(
            np.arange(block.start, block.stop, dtype=np.int32), np.diff(run.offsets)
        )
        kept = slice(None) if counted[block].all() else counted[passages]
        pieces.append((terms.of_form.take(run.form[kept]), run.joins[kept], passages[kept]))
    tokens, joins, passages = map(np.concatenate, zip(*pieces, strict=True))
    pairs = learn_phrases(tokens, joins, passages, least)
    return Terms(terms.stems, terms.of_form, pairs[~barred[pairs].any(axis=1)])
