"""From spellings to terms (stems and phrases), and from terms to counted words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from topoi.arrays import Array, ArrayWriter, offsets_of
from topoi.corpus.corpus import Tokens
from topoi.corpus.stream import Run, Stream
from topoi.counts import Counts
from topoi.places import PlaceWriter
from topoi.text.keys import number_keys, run_starts, tally
from topoi.text.phrases import JOINERS, Phrases, pair_keys, without_overlaps
from topoi.text.tokens import number_strings
from topoi.threads import Mapper

# In place of a word's number.
UNKNOWN, IGNORED = -1, -2


@dataclass(frozen=True, eq=False)
class Terms:
    """The terms of some spellings. Phrase `i` is term `len(stems) + i`."""

    stems: pl.Series
    of_form: Array  # int32
    pairs: Array  # phrases x 2, of stems

    @classmethod
    def of(cls, form_stems: pl.Series, phrases: Sequence[tuple[str, str]] = ()) -> "Terms":
        """From the stem of each spelling, with those of the phrases that they can make."""
        stems, numbers = number_strings(form_stems)
        wanted = pl.Series([stem for phrase in phrases for stem in phrase], dtype=pl.String)
        places = number_strings(pl.concat([stems, wanted]))[1][len(stems) :].reshape(-1, 2)
        return cls(stems, numbers.astype(np.int32), places[(places < len(stems)).all(axis=1)])

    @cached_property
    def phrases(self) -> tuple[tuple[str, str], ...]:
        return tuple(zip(*(self.stems.gather(side) for side in self.pairs.T), strict=True))

    @cached_property
    def names(self) -> pl.Series:
        """Every term, as `Corpus.terms` has it."""
        return pl.concat([self.stems, pl.Series(map(" ".join, self.phrases), dtype=pl.String)])

    @cached_property
    def merger(self) -> "Merger":
        return Merger(self.of_form, Phrases(self.pairs, len(self.stems)), len(self.stems))

    def commonest(self, forms: pl.Series, totals: Array) -> pl.Series:
        """Each stem's commonest form. A tie goes to the shorter, then to the earlier."""
        merit = totals << 8 | 255 - forms.str.len_bytes().to_numpy()
        most = np.zeros(len(self.stems), np.int64)
        np.maximum.at(most, self.of_form, merit)
        best = np.flatnonzero(merit == most[self.of_form])
        chosen = np.full(len(most), len(totals))
        np.minimum.at(chosen, self.of_form[best], best)
        return forms.gather(chosen)


@dataclass(frozen=True, eq=False)
class Merger:
    """All that the work on a block needs of `Terms`."""

    of_form: Array
    phrases: Phrases
    first_phrase: int

    def terms(self, run: Run) -> tuple[Array, Array]:
        """Each token's term, and where phrases start. A phrase's second word has the term -1."""
        terms = self.of_form.take(run.form)
        at, entries = without_overlaps(*self.phrases.find(terms, run.joins))
        terms[at], terms[at + 1] = self.first_phrase + entries, -1
        return terms, at


@dataclass(frozen=True, eq=False)
class Usage:
    """How the terms are used."""

    spread: Array  # the number of counted passages that hold each term
    totals: Array  # its tokens, in all passages
    spellings: pl.Series  # its commonest real spelling


def survey(stream: Stream, terms: Terms, counted: Array, mapper: Mapper) -> Usage:
    """Count terms and spellings. Only the passages that are `counted` add to a term's spread."""
    size, forms = len(terms.stems) + len(terms.pairs), stream.forms
    spread, totals = np.zeros(size, np.int64), np.zeros(size, np.int64)
    form_totals = np.zeros(len(forms), np.int64)
    spellings: Counter[tuple[int, ...]] = Counter()
    blocks = stream.blocks()
    work = zip(stream.runs(blocks), (counted[block] for block in blocks), strict=True)
    for held, used, phrases in mapper(partial(_survey, terms.merger), work):
        spread[held[0]] += held[1]
        form_totals[used[0]] += used[1]
        spellings.update(phrases)
    np.add.at(totals, terms.of_form, form_totals)

    phrase_spellings: dict[int, str] = {}
    for (term, first, join, second), times in spellings.most_common():
        if term not in phrase_spellings:
            phrase_spellings[term] = forms[first] + JOINERS[join] + forms[second]
        totals[term] += times
    phrases = [phrase_spellings.get(term) for term in range(len(terms.stems), size)]
    single = terms.commonest(forms, form_totals)
    return Usage(spread, totals, pl.concat([single, pl.Series(phrases, dtype=pl.String)]))


def count_words(
    stream: Stream, terms: Terms, word_of_term: Array, width: int, mapper: Mapper
) -> tuple[Counts, Tokens, Array]:
    """The counts and tokens of the passages, and how many unknown tokens each has."""
    tokens, words, values = ArrayWriter(np.int32), ArrayWriter(np.int32), ArrayWriter(np.float32)
    sizes, placed = ArrayWriter(np.int64, (3,)), PlaceWriter(stream.places)
    work = partial(_count, terms.merger, np.append(word_of_term, IGNORED).astype(np.int32), width)
    for counts, block, unknown in mapper(work, stream.runs(stream.blocks(), placed=True)):
        tokens.append(block.words)
        placed.append(block.places)
        words.append(counts.words)
        values.append(counts.values)
        sizes.append(np.column_stack([np.diff(counts.offsets), np.diff(block.offsets), unknown]))
    pairs, lengths, unknown = sizes.finish().T
    counts = Counts(offsets_of(pairs), words.finish(), values.finish(), width)
    return counts, Tokens(offsets_of(lengths), tokens.finish(), placed.finish()), unknown


def _survey(
    merger: Merger, work: tuple[Run, Array]
) -> tuple[tuple[Array, Array], tuple[Array, Array], dict[tuple[int, ...], int]]:
    run, counted = work
    terms, at = merger.terms(run)
    lengths = np.diff(run.offsets)
    shift = len(lengths).bit_length()
    narrow = (merger.first_phrase + len(merger.phrases)) << shift < 2**31  # sorts twice as fast
    dtype: type[np.signedinteger] = np.int32 if narrow else np.int64
    keys = terms.astype(dtype) << shift | np.repeat(np.arange(len(lengths), dtype=dtype), lengths)
    keys = np.sort(keys[np.repeat(counted, lengths) & (terms >= 0)])
    holders = keys[run_starts(keys)] >> shift
    starts = np.flatnonzero(run_starts(holders))

    alone = np.ones(len(terms), bool)
    alone[at] = alone[at + 1] = False
    first, join, second = run.form[at], run.joins[at + 1], run.form[at + 1]
    numbers, examples = number_keys(pair_keys(first, second) * np.uint64(4) + join)
    spelled = np.column_stack([terms[at], first, join, second])[examples].tolist()
    phrases = dict(zip(map(tuple, spelled), np.bincount(numbers).tolist(), strict=True))
    return (holders[starts], np.diff(starts, append=len(holders))), tally(run.form[alone]), phrases


def _count(
    merger: Merger, word_of_term: Array, width: int, run: Run
) -> tuple[Counts, Tokens, Array]:
    terms, phrases = merger.terms(run)
    words = word_of_term.take(terms)
    known = np.flatnonzero(words >= 0)
    places = run.places and run.places.with_phrases(phrases).of_tokens(known)
    tokens = Tokens(np.searchsorted(known, run.offsets), words.take(known), places)
    unknown = np.diff(np.searchsorted(np.flatnonzero(words == UNKNOWN), run.offsets))
    return Counts.from_tokens(tokens.offsets, tokens.words, width), tokens, unknown
