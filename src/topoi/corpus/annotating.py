"""Where the modelled words and the suppressed text lie in the verbatim documents."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, spans
from topoi.corpus.blocks import BLOCK_BYTES, read_block
from topoi.corpus.corpus import Corpus
from topoi.corpus.matching import Matcher, matcher_of
from topoi.corpus.splitting import given_tokens
from topoi.corpus.stream import Run
from topoi.text.markup import Spans
from topoi.text.sifting import sift_in_place
from topoi.text.tokens import Scan
from topoi.threads import on_threads

_SPAN = {"row": pl.Int64, "start": pl.Int64, "end": pl.Int64}
_TOKEN = {**_SPAN, "word": pl.Int32}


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


def _located(found: Scan, rows: Array, start: Array, end: Array) -> pl.DataFrame:
    places = np.repeat(np.arange(len(rows)), np.diff(np.searchsorted(start, found.text_starts)))
    columns = [rows[places], found.characters(places, start), found.characters(places, end)]
    return pl.DataFrame(dict(zip(_SPAN, columns, strict=True)), _SPAN)


def _united(overlapping: Spans) -> tuple[Array, Array]:
    order = np.argsort(overlapping.start)
    start, reach = overlapping.start[order], np.maximum.accumulate(overlapping.end[order])
    opens = start > np.append(-1, reach)[:-1]
    return start[opens], reach[np.roll(opens, -1)]
