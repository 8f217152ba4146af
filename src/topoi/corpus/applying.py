"""A corpus's recipe applied to new documents and to queries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import Array, ArrayWriter, offsets_of, release, spans
from topoi.corpus.blocks import BLOCK_TOKENS, read_block, text_blocks
from topoi.corpus.corpus import Corpus, Passages, Tokens
from topoi.corpus.given import as_given, collected, from_bags, from_tokens
from topoi.corpus.matching import Matcher, matcher_of
from topoi.corpus.pruning import usual_least_spread
from topoi.corpus.splitting import given_tokens
from topoi.corpus.stream import Run, gather
from topoi.corpus.terms import UNKNOWN, count_words, survey
from topoi.counts import Counts
from topoi.places import Places, PlaceWriter
from topoi.reading.collection import Collection
from topoi.text.sifting import sift
from topoi.threads import Mapper, on_threads


def prepare_like(
    corpus: Corpus,
    source: Any,
    *,
    grow: bool = False,
    threads: int | None = None,
    **reading_options: Any,
) -> tuple[Corpus, Array]:
    """New documents in the words of `corpus`, and the share of each one's words that it lacks.

    `source` is anything that `prepare` takes, or lists of words. No document is marked as a
    duplicate, so that each one's result depends on it alone. With `grow`, new words follow the
    old ones in the vocabulary; in raw text, only those that `prepare` would not find too rare.
    """
    matcher, mapper = matcher_of(corpus), on_threads(threads)
    if isinstance(source, list | tuple) and source and isinstance(source[0], list | tuple):
        source = from_tokens(source)
    if not isinstance(source, Corpus):
        collection = collected(source, reading_options | {"threads": threads})
        if collection.bags is not None:
            source = from_bags(collection)
        elif corpus.recipe.given:
            source = _split_as_given(matcher, collection)
        else:
            return _from_text(matcher, collection, grow, mapper)
    return _from_corpus(matcher, source, grow)


def lookup(corpus: Corpus, text: str | Iterable[str]) -> tuple[Array, list[str]]:
    """The word numbers of a query or a list of seeds, in order, and the words not found.

    Stop words are in neither. A word that the vocabulary has only inside phrases gives those
    phrases.
    """
    matcher = matcher_of(corpus)
    queries = [text] if isinstance(text, str) else list(text)
    found: list[int] = []
    missing: list[str] = []
    if corpus.recipe.given:
        words = []
        for query, number in zip(queries, matcher.of_words(queries)[1], strict=True):
            if number >= 0:
                words.append(query)
            else:
                tokens, spelled = given_tokens(matcher, pl.Series([query]))
                words += [spelled[word] for word in tokens["word"]]
        numbers = matcher.of_words(words)[1]
        missing = [word for word, number in zip(words, numbers, strict=True) if number < 0]
        return numbers[numbers >= 0], list(dict.fromkeys(missing))

    sifted = sift(matcher.query_rules, pl.Series(queries or [""], dtype=pl.String))
    terms, numbers = matcher.of_forms(sifted.forms)
    kept = numbers[len(terms.stems) :] >= 0  # a phrase that was pruned is looked up word by word
    numbers = numbers[np.append(np.ones(len(terms.stems), bool), kept)]
    terms = replace(terms, pairs=terms.pairs[kept])
    merged, _ = terms.merger.terms(Run(sifted.form, sifted.joins, sifted.offsets))
    for form, term in zip(sifted.form.tolist(), merged.tolist(), strict=True):
        if term < 0:  # the second word of a phrase
            continue
        if numbers[term] >= 0:
            found.append(numbers[term])
        elif phrases := matcher.phrases_with.get(terms.names[term]):
            found += phrases
        else:
            missing.append(sifted.forms[form])
    return np.array(found, np.intp), list(dict.fromkeys(missing))


def _from_text(
    matcher: Matcher, collection: Collection, grow: bool, mapper: Mapper
) -> tuple[Corpus, Array]:
    texts = collection.texts
    blocks = (read_block(texts, rows) for rows in text_blocks(texts)[0])
    stream = gather(mapper(partial(sift, matcher.rules), blocks))
    terms, numbers = matcher.of_forms(stream.forms)
    words, names = matcher.words, matcher.terms
    if grow:
        counted = np.diff(stream.offsets) > 0
        usage = survey(stream, terms, counted, mapper)
        least = usual_least_spread(int(counted.sum()))
        new = np.flatnonzero((numbers == UNKNOWN) & (usage.spread >= least)).tolist()
        spelled, named = (each.gather(new).to_list() for each in (usage.spellings, terms.names))
        words, names = _grow(matcher, numbers, new, spelled, named)
    counts, tokens, unknown = count_words(stream, terms, numbers, len(words), mapper)
    prepared = Corpus(
        collection.table,
        texts,
        stream.passages,
        counts,
        words,
        names,
        matcher.recipe,
        np.arange(len(texts), dtype=np.int32),
        tokens,
        collection.date_column,
        (*collection.notes, *stream.notes),
    )
    return prepared, _unknown_share(prepared, unknown)


def _split_as_given(matcher: Matcher, collection: Collection) -> Corpus:
    texts = collection.texts
    numbers: dict[str, int] = {}
    sizes, ends, flat = ArrayWriter(np.int64), ArrayWriter(np.int64), ArrayWriter(np.int32)
    places = PlaceWriter()
    for _, block in texts.blocks():
        found, own = given_tokens(matcher, block)
        places.append(Places.between(found["start"].to_numpy(), found["end"].to_numpy()))
        renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in own], np.int32)
        flat.append(renumbered[found["word"].to_numpy()])
        sizes.append(np.bincount(found["row"].to_numpy(), minlength=len(block)))
        ends.append(block.str.len_chars().to_numpy())
    tokens = Tokens(offsets_of(sizes.finish()), flat.finish(), places.finish())
    words = tuple(numbers)
    counts = Counts.from_tokens(tokens.offsets, tokens.words, len(words))
    corpus = as_given(counts, words, collection.table, tokens)
    return replace(
        corpus,
        texts=texts,
        passages=Passages(corpus.passages.document, corpus.passages.start, ends.finish()),
        date_column=collection.date_column,
        notes=collection.notes,
    )


def _from_corpus(matcher: Matcher, source: Corpus, grow: bool) -> tuple[Corpus, Array]:
    words, names = matcher.words, matcher.terms
    counts, tokens, unknown = source.counts, source.tokens, np.zeros(len(source.counts))
    if source.words != words:
        terms, numbers = matcher.of_words(source.words)
        if grow:
            new = np.flatnonzero((numbers == UNKNOWN) & (counts.word_totals() > 0)).tolist()
            spelled = [source.words[word] for word in new]
            words, names = _grow(matcher, numbers, new, spelled, [terms[word] for word in new])
        counts, unknown = _renumbered_counts(counts, numbers, len(words))
        tokens = tokens and _renumbered_tokens(tokens, numbers)
    prepared = replace(
        source,
        counts=counts,
        tokens=tokens,
        words=words,
        terms=names,
        recipe=matcher.recipe,
        representative=np.arange(len(source), dtype=np.int32),
    )
    return prepared, _unknown_share(prepared, unknown)


def _grow(
    matcher: Matcher, numbers: Array, new: list[int], spelled: Sequence[str], terms: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words and terms with the new ones added. Their `numbers` are filled in."""
    words, names = list(matcher.words), list(matcher.terms)
    of_word: dict[str, int] = {word: number for number, word in enumerate(words)}
    of_term: dict[str, int] = {}
    for place, word, term in zip(new, spelled, terms, strict=True):
        number = of_word.get(word, of_term.get(term, len(words)))
        if number == len(words):
            words.append(word)
            names.append(term)
        numbers[place] = of_word[word] = of_term[term] = number
    return tuple(words), tuple(names)


def _renumbered_counts(counts: Counts, numbers: Array, width: int) -> tuple[Counts, Array]:
    words, values = ArrayWriter(np.int32), ArrayWriter(np.float32)
    sizes, unknown = ArrayWriter(np.int64), ArrayWriter(np.float64)
    for rows in spans(counts.offsets, BLOCK_TOKENS):
        block = counts.take(rows)
        new, row = numbers[block.words], np.repeat(np.arange(len(block)), np.diff(block.offsets))
        pairs, places = np.unique((row << 32 | new)[new >= 0], return_inverse=True)
        words.append(pairs & 0xFFFFFFFF)
        values.append(np.bincount(places, block.values[new >= 0]))
        sizes.append(np.bincount(pairs >> 32, minlength=len(block)))
        unknown.append(np.bincount(row, block.values * (new == UNKNOWN), len(block)))
        release(counts.words, counts.values)
    renumbered = Counts(offsets_of(sizes.finish()), words.finish(), values.finish(), width)
    return renumbered, unknown.finish()


def _renumbered_tokens(tokens: Tokens, numbers: Array) -> Tokens:
    words, sizes, places = ArrayWriter(np.int32), ArrayWriter(np.int64), PlaceWriter(tokens.places)
    for rows, block in tokens.blocks(BLOCK_TOKENS):
        new = numbers[block.words]
        known = np.flatnonzero(new >= 0)
        words.append(new[known])
        sizes.append(np.diff(np.searchsorted(known, block.offsets)))
        places.append(tokens.places and tokens.places.of_tokens(known + tokens.offsets[rows.start]))
    return Tokens(offsets_of(sizes.finish()), words.finish(), places.finish())


def _unknown_share(corpus: Corpus, unknown_by_passage: Array) -> Array:
    unknown = np.bincount(corpus.passages.document, unknown_by_passage, len(corpus))
    return unknown / np.where(unknown > 0, unknown + corpus.lengths, 1)
