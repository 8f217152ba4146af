"""A source as counts of single words in its segments, without boilerplate or duplicates.

A fitted corpus has phrases, lacks its rarest and commonest words and knows no sentences, so the
text is read again, by the corpus's own recipe.
"""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.rows import require_documents
from topoi.analysis.segments.boundaries import segment_kind, segment_starts, windows
from topoi.analysis.vectors import spread_of
from topoi.arrays import Array, ArrayWriter, offsets_of, release, row_blocks, spans
from topoi.corpus.blocks import BLOCK_TOKENS
from topoi.corpus.corpus import Corpus, Tokens
from topoi.corpus.duplicates import find_duplicates
from topoi.corpus.given import collected, from_bags, from_tokens
from topoi.corpus.learning import learn_and_sift, with_languages
from topoi.corpus.settings import own_stop_words
from topoi.corpus.stream import Stream, gather
from topoi.corpus.terms import Terms
from topoi.counts import Counts
from topoi.errors import TopoiError
from topoi.files import PathLike, expanded
from topoi.model import TopicModel
from topoi.notes import log
from topoi.store import load
from topoi.text import languages
from topoi.text.markup import covered
from topoi.text.recipe import Recipe
from topoi.text.sifting import Marked, Rules, Sifted, sift_in_place, terms_of
from topoi.text.tokens import tokenise
from topoi.texts import Texts
from topoi.threads import on_threads


@dataclass(frozen=True, eq=False)
class Segments:
    """The segments that say something, from the documents that are not duplicates."""

    counts: Counts  # segments x words
    document: Array  # ascending: the row of each segment's document
    words: pl.Series  # as shown
    terms: pl.Series  # as matched
    recipe: Recipe
    table: pl.DataFrame  # every document's id and own columns
    representative: Array
    in_order: Callable[[], Iterable[Tokens]]  # the words in blocks, if their order is known

    @cached_property
    def spread(self) -> Array:
        """The number of segments that hold each word."""
        return spread_of(self.counts)

    def holding(self, words: Sequence[int]) -> Array:
        """The segments that hold all of some distinct words."""
        entries = self.counts.words
        found = [np.flatnonzero(np.isin(entries[b], words)) + b.start for b in row_blocks(entries)]
        rows = np.searchsorted(self.counts.offsets, np.concatenate(found), "right") - 1
        return np.flatnonzero(np.bincount(rows) == len(words))

    def find(self, queries: Sequence[str]) -> list[list[int]]:
        """The word numbers in each query, or none if one of its words never occurs."""
        numbers = dict(zip(self.terms.to_list(), range(len(self.terms)), strict=True))
        if self.recipe.given:
            numbers = {term.lower(): number for term, number in numbers.items()} | numbers
            parts = [[query if query in numbers else query.lower()] for query in queries]
        else:
            found = tokenise(pl.Series(queries, dtype=pl.String), self.recipe.segment)
            terms = terms_of(found.forms, self.recipe).gather(found.form).to_list()
            parts = [terms[a:b] for a, b in zip(found.offsets, found.offsets[1:], strict=False)]
        places = [sorted({numbers.get(term, -1) for term in each}) for each in parts]
        return [[] if -1 in each or not self.spread[each].all() else each for each in places]


def opened(source: Any) -> Any:
    """The model that `source` names, if it is the path of a model's file; or else `source`."""
    paths = source if isinstance(source, list | tuple) else [source]
    named = isinstance(source, str) or (len(paths) == 1 and isinstance(paths[0], os.PathLike))
    return load(paths[0]) if named and _is_model(expanded(paths[0])) else source


def _is_model(path: Path) -> bool:
    """Under another name, a model would be read as a zip archive of documents."""
    with suppress(OSError, zipfile.BadZipFile):
        if path.is_file() and path.suffix.lower() != ".zip":
            with zipfile.ZipFile(path) as archive:
                return archive.namelist()[:2] == ["manifest.json", "recipe.json"]
    return path.suffix.lower() == ".topoi"


def segments(
    source: Any,
    segment: str | int = "sentence",
    *,
    language: str | Sequence[str] | None = None,
    stem: bool | None = None,
    keep_boilerplate: bool = False,
    keep_duplicates: bool = False,
    keep_common: bool = False,
    stop_words: PathLike | Iterable[str] | None = None,
    spared: Sequence[str] = (),
    cleaned_like: Recipe | None = None,
    threads: int | None = None,
    **reading_options: Any,
) -> Segments:
    """Count the words in each segment of anything that `prepare` takes, a model or its file.

    The options are those of `prepare`. The words of `spared` are counted even if they are stop
    words, and the boilerplate of `cleaned_like` is suppressed as well as the source's own.
    """
    kind, source = segment_kind(segment), opened(source)
    mapper = on_threads(threads)
    if isinstance(source, Segments):
        return source
    for unused in ("split", "phrases", "min_documents"):  # they shape only a fitted vocabulary
        reading_options.pop(unused, None)
    if isinstance(source, TopicModel):
        source = source.corpus
    elif isinstance(source, list | tuple) and source and isinstance(source[0], list | tuple):
        source = from_tokens(source)
    elif not isinstance(source, Corpus):
        source = collected(source, reading_options | {"threads": threads})
        source = source if source.bags is None else from_bags(source)
    known, own = isinstance(source, Corpus), own_stop_words(stop_words)
    if known:
        require_documents(source)
        if source.recipe.given:
            return _as_given(source, kind, own)

    recipe = source.recipe if known else Recipe(stem=True, clean=True)
    named = None if language is None or language == "auto" else languages.named_languages(language)
    if named is not None or not known:
        recipe = with_languages(recipe, source.texts, named)
    unstopped = set(tokenise(pl.Series(spared, dtype=pl.String)).forms) if spared else set()
    lists = (() if keep_common else set(each) - unstopped for each in recipe.stop_words)
    recipe = replace(
        recipe.for_sharing() if keep_boilerplate else recipe,
        stop_words=tuple(tuple(sorted(each)) for each in lists),
        own_stop_words=tuple(sorted({*recipe.own_stop_words, *own} - unstopped)),
        stem=recipe.stem if stem is None else bool(stem),
        clean=recipe.clean and not keep_boilerplate,
        split_above=0,
    )
    stream, spoken, recipe = _sift(source.texts, recipe, kind, not known, cleaned_like, mapper)
    owners, rows = stream.passages.document, np.arange(source.table.height)
    if keep_duplicates or known:
        representative = rows if keep_duplicates else source.representative
    else:
        firsts = np.searchsorted(owners, np.arange(len(rows) + 1))
        representative = find_duplicates(stream.form, stream.offsets[firsts], mapper)[0]
    kept = spoken & (representative == rows)[owners]
    suppressed = sum(note.count for note in stream.notes if note.kind == "suppressed")
    copies = (representative != rows).sum()
    if suppressed or copies:
        log.info(
            f"Left out {suppressed:,} stretches of boilerplate and {copies:,} duplicate documents; "
            "--keep-boilerplate and --keep-duplicates keep them."
        )
    counts, words, terms, in_order = _count(stream, kept, recipe, mapper)
    return Segments(
        counts, owners[kept], words, terms, recipe, source.table, representative, in_order
    )


def _sift(
    texts: Texts, recipe: Recipe, kind: str | int, learn: bool, also: Recipe | None, mapper: Any
) -> tuple[Stream, Array, Recipe]:
    """The content words by segment, whether each segment has any word that is not boilerplate,
    and the recipe with the boilerplate that was found.
    """
    if recipe.clean and also:
        recipe = replace(
            recipe,
            recurring_lines=recipe.recurring_lines + also.recurring_lines,
            recurring_shingles=recipe.recurring_shingles + also.recurring_shingles,
        )
    spoken = ArrayWriter(bool)

    def noted(blocks: Iterable[tuple[Sifted, Array]]) -> Iterator[Sifted]:
        for block, says in blocks:
            spoken.append(says)
            yield block

    stream, recipe = learn_and_sift(
        texts,
        recipe,
        mapper,
        learn=learn,
        sifter=partial(_cut, kind),
        gatherer=lambda blocks: gather(noted(blocks)),
    )
    return stream, spoken.finish(), recipe


def _cut(kind: str | int, rules: Rules, block: pl.Series | Marked) -> tuple[Sifted, Array]:
    sifted, found, kept, suppressed = sift_in_place(rules, block)
    rows, first = segment_starts(found, kind)
    edges = np.append(first, len(found.form))
    says = np.diff(offsets_of(~covered(found, suppressed))[edges]) > 0
    offsets, unplaced = np.searchsorted(kept, edges), np.zeros(len(rows), np.int64)
    return replace(sifted, offsets=offsets, row=rows, start=unplaced, end=unplaced), says


def _count(
    stream: Stream, kept: Array, recipe: Recipe, mapper: Any
) -> tuple[Counts, pl.Series, pl.Series, Callable[[], Iterable[Tokens]]]:
    """The `kept` segments' counts, each term's commonest spelling, the terms, and `in_order`."""
    stems = terms_of(stream.forms, recipe)
    found = Terms.of(stems)
    terms, term_of = found.stems, found.of_form
    allowed = ~stems.is_in(terms_of(recipe.own_stop_words, recipe).implode()).to_numpy()

    def tokens_of(block: slice) -> Tokens:
        run = next(stream.runs([block]))
        used = allowed[run.form] & np.repeat(kept[block], np.diff(run.offsets))
        offsets = offsets_of(np.diff(offsets_of(used)[run.offsets])[kept[block]])
        return Tokens(offsets, term_of.take(run.form[used]))

    def count(block: slice) -> Counts:
        tokens = tokens_of(block)
        return Counts.from_tokens(tokens.offsets, tokens.words, len(terms))

    counts = Counts.joined(mapper(count, stream.blocks()), len(terms))
    totals = np.zeros(len(stems), np.int64)
    for block in row_blocks(stream.form):
        totals += np.bincount(stream.form[block], minlength=len(totals))
    words = found.commonest(stream.forms, totals)
    return counts, words, terms, lambda: mapper(tokens_of, stream.blocks())


def _as_given(corpus: Corpus, kind: str | int, stop_words: Sequence[str]) -> Segments:
    """Words that came as tokens or counts are not cleaned, and have no punctuation to cut at."""
    words, counts, rows = pl.Series(corpus.words, dtype=pl.String), corpus.counts, corpus.passages
    owners = rows.document
    if isinstance(kind, int):
        if (tokens := corpus.tokens) is None:
            raise TopoiError("Counts have no word order, and so no windows. Segment by document.")
        passages, first = windows(tokens.offsets, kind)
        owners, offsets = owners[passages], np.append(first, len(tokens.words))
        counts = Counts.from_tokens(offsets, tokens.words, len(words))
    elif kind != "document":
        log.info(f"Words that came as tokens or counts have no {kind}s; using whole documents.")
    kept = corpus.distinct[owners] & (np.diff(counts.offsets) > 0)
    allowed = ~words.str.to_lowercase().is_in(list(stop_words)).to_numpy()

    def filtered(block: slice) -> Counts:
        part = counts.take(block).take(kept[block])
        used = allowed[part.words]
        release(counts.words, counts.values)
        return Counts(offsets_of(used)[part.offsets], part.words[used], part.values[used], 0)

    def in_order() -> Iterator[Tokens]:
        if corpus.tokens is not None:
            yield from (block for _, block in corpus.tokens.blocks(BLOCK_TOKENS))

    joined = Counts.joined(map(filtered, spans(counts.offsets, BLOCK_TOKENS)), len(words))
    return Segments(
        joined,
        owners[kept],
        words,
        words,
        corpus.recipe,
        corpus.table,
        corpus.representative,
        in_order,
    )
