"""Where the modelled words and the suppressed text lie in the verbatim documents."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in, spans
from topoi.corpus.blocks import BLOCK_BYTES, on_threads, read_block
from topoi.corpus.corpus import Corpus
from topoi.corpus.matching import Matcher, matcher_of
from topoi.corpus.stream import Run
from topoi.text.markup import Spans
from topoi.text.sifting import sift_in_place
from topoi.text.tokens import Scan, number_strings

_SPAN = {"row": pl.Int64, "start": pl.Int64, "end": pl.Int64}
_TOKEN = {**_SPAN, "word": pl.Int32}
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # none is higher


def annotate(
    corpus: Corpus, rows: Sequence[int] | Array, block_bytes: int = BLOCK_BYTES
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tokens (row, start, end, word) and suppressed spans (row, start, end) of some documents.

    Offsets count the characters of the verbatim text. Both tables follow the order of `rows`,
    then of the text. A phrase is one token, and no two tokens or two spans overlap.
    Threads share the work in blocks of `block_bytes`.
    """
    chosen, texts = np.asarray(rows, np.int64), corpus.texts
    sizes = offsets_of(texts.offsets[chosen + 1] - texts.offsets[chosen])
    work = (
        (chosen[block], read_block(texts, chosen[block])) for block in spans(sizes, block_bytes)
    )
    function = _annotate_given if corpus.recipe.given else _annotate
    empty = pl.DataFrame(schema=_TOKEN), pl.DataFrame(schema=_SPAN)
    tokens, hidden = zip(
        empty, *on_threads()(partial(function, matcher_of(corpus)), work), strict=True
    )
    return pl.concat(tokens, rechunk=True), pl.concat(hidden, rechunk=True)


def _annotate(matcher: Matcher, work: tuple[Array, pl.Series]) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows, texts = work
    sifted, found, kept, suppressed = sift_in_place(matcher.rules, texts)
    terms, numbers = matcher.of_forms(sifted.forms)
    merged, phrases = terms.merger.terms(Run(sifted.form, sifted.joins, sifted.offsets))
    start, end = found.start[kept], found.end[kept]
    end[phrases] = end[phrases + 1]
    words = np.append(numbers, -1)[merged]
    known = words >= 0
    tokens = _located(found, rows, start[known], end[known])
    tokens = tokens.with_columns(word=pl.Series(words[known], dtype=pl.Int32))
    return tokens, _located(found, rows, *_united(suppressed))


def _annotate_given(
    matcher: Matcher, work: tuple[Array, pl.Series]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    tokens, words = given_tokens(matcher, work[1])
    numbers = matcher.of_words(words)[1][tokens["word"].to_numpy()]
    tokens = tokens.with_columns(row=work[0][tokens["row"].to_numpy()], word=numbers)
    return tokens.filter(numbers >= 0).cast({"word": pl.Int32}), pl.DataFrame(schema=_SPAN)


def given_tokens(matcher: Matcher, texts: pl.Series) -> tuple[pl.DataFrame, list[str]]:
    """`matcher.given_tokens` of every text: row, start, end, word; and the words, as first met.

    Each distinct piece between spaces is looked at only once, and phrases are then joined.
    """
    joined = "\n".join(["", *texts.to_list()])
    spaces = _IS_SPACE.take(np.frombuffer(joined.encode("utf-32-le"), np.uint32), mode="clip")
    starts = np.flatnonzero(spaces[:-1] & ~spaces[1:]) + 1
    pieces, piece = number_strings(pl.Series(joined.split(), dtype=pl.String))
    found = [matcher.given_tokens(each) for each in pieces.to_list()]
    words: dict[str, int] = {}
    listed = [(a, b, words.setdefault(word, len(words))) for own in found for word, a, b in own]
    sizes = np.array([len(own) for own in found], np.int64)
    chosen = positions_in(offsets_of(sizes)[piece], sizes[piece])
    start, end, word = np.array(listed, np.int64).reshape(-1, 3)[chosen].T
    starts = starts.repeat(sizes[piece])
    text_starts = offsets_of(texts.str.len_chars().to_numpy() + 1) + 1
    row = np.searchsorted(text_starts, starts, "right") - 1
    starts -= text_starts[row]
    columns = {"row": row, "start": starts + start, "end": starts + end, "word": word}
    tokens = pl.DataFrame(columns, _TOKEN)
    if matcher.given_phrases:
        tokens = _with_phrases(tokens, words, matcher.given_phrases)
    return tokens, list(words)


def _with_phrases(
    tokens: pl.DataFrame, words: dict[str, int], phrases: dict[tuple[str, ...], str]
) -> pl.DataFrame:
    """Make one token of each phrase, the longest first, and add the phrase to `words`."""
    row, start, end, word = (column.to_numpy(writable=True) for column in tokens)
    folded, longest = [each.lower() for each in words], max(map(len, phrases))
    joins = np.append((start[1:] - end[:-1] == 1) & (row[1:] == row[:-1]), False)
    firsts, seconds = (
        np.array([each in parts for each in folded], bool)[word]
        for parts in ({phrase[place] for phrase in phrases} for place in (0, 1))
    )
    kept = np.ones(len(word), bool)
    for at in np.flatnonzero(joins & firsts & np.roll(seconds, -1)).tolist():
        for last in range(min(at + longest, len(word)) - 1, at, -1) if kept[at] else ():
            phrase = phrases.get(tuple(folded[number] for number in word[at : last + 1]))
            if phrase and joins[at:last].all():
                word[at], end[at] = words.setdefault(phrase, len(words)), end[last]
                kept[at + 1 : last + 1] = False
                break
    return tokens.with_columns(end=end, word=word).filter(kept)


def _located(found: Scan, rows: Array, start: Array, end: Array) -> pl.DataFrame:
    places = np.repeat(np.arange(len(rows)), np.diff(np.searchsorted(start, found.text_starts)))
    columns = [rows[places], found.characters(places, start), found.characters(places, end)]
    return pl.DataFrame(dict(zip(_SPAN, columns, strict=True)), _SPAN)


def _united(overlapping: Spans) -> tuple[Array, Array]:
    order = np.argsort(overlapping.start)
    start, reach = overlapping.start[order], np.maximum.accumulate(overlapping.end[order])
    opens = start > np.append(-1, reach)[:-1]
    return start[opens], reach[np.roll(opens, -1)]
