"""Text that its form gives away: mail headers, quoted replies, markup and addresses."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in
from topoi.text import patterns
from topoi.text.keys import mixed, number_keys
from topoi.text.tokens import Scan, match_spans, without_marks

KINDS = (
    "mail header",
    "quoted reply",
    "mail signature",
    "encoded attachment",
    "markup",
    "web or mail address",
    "mail disclaimer",
    "automatic notice",
    "date line",
)
HEADER, QUOTE, SIGNATURE, ENCODED, MARKUP, ADDRESS, DISCLAIMER, NOTICE, DATE = range(len(KINDS))

_LONGEST_CLAUSE = 600  # bytes
_LONGEST_PLAIN_FIELD = 200


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of a scan's bytes. They may overlap."""

    kind: Array  # a place in KINDS
    start: Array
    end: Array


def find_markup(texts: pl.Series, found: Scan, edition: int) -> Spans:
    """Every header, quote, tag and address in the texts that `found` is the scan of."""
    texts = without_marks(texts)

    def having(pattern: str) -> Array:
        return texts.str.contains(pattern).to_numpy()

    def matches(pattern: str, wanted: Array) -> tuple[Array, Array, Array]:
        chosen = texts.filter(wanted)
        start, end = match_spans(chosen, pattern)
        starts = offsets_of(chosen.str.len_bytes().to_numpy() + 1)
        places = np.searchsorted(starts, start, "right") - 1
        rows = np.flatnonzero(wanted)[places]
        shift = found.text_starts[rows] - starts[places]
        return rows, start + shift, end + shift

    rows, start, end = matches(patterns.HEADER, having(patterns.LOOKS_LIKE_MAIL))
    is_mail = np.bincount(rows, minlength=len(texts)) >= 2
    real = is_mail[rows] & ~_run_on(found, start, end)
    spans = [(HEADER, start[real], end[real])]
    spans.append((HEADER, *_repeated_subjects(found, rows[real], end[real])))
    has_own = _tokens_by_text(found, rows[real], start[real], end[real])

    quoting = having(rf"\n{patterns.QUOTE_START}") | texts.str.starts_with(">").to_numpy()
    rows, start, end = matches(patterns.QUOTE, quoting | is_mail)
    # Where nothing else was said, as in a bare forward, the quote is the message.
    has_own = has_own + _tokens_by_text(found, rows, start, end) < np.diff(found.offsets)
    spans.append((QUOTE, start[has_own[rows]], end[has_own[rows]]))

    spans.append(
        (
            SIGNATURE,
            *matches(patterns.SIGNATURE, having("\n-- \r?\n") | is_mail & having("\n--\r?\n"))[1:],
        )
    )
    spans.append((SIGNATURE, *matches(patterns.DEVICE, having(patterns.DEVICE))[1:]))
    rows, start, end = matches(patterns.DISCLAIMER, having(patterns.DISCLAIMING))
    real = _in_notices(rows, start, end)
    spans.append((DISCLAIMER, start[real], end[real]))
    spans.append((ENCODED, *matches(patterns.ENCODED, is_mail)[1:]))
    spans.append((MARKUP, *matches(patterns.MARKUP, having("<") | having("&"))[1:]))
    spans.append((ADDRESS, *matches(patterns.URL, having(patterns.URL))[1:]))
    spans.append((ADDRESS, *matches(patterns.MAIL_ADDRESS, having("@"))[1:]))
    first = _spans_of(spans)
    if edition < 2:
        return first

    has_lines = having("\n")
    broken = having(patterns.URL_TAIL) | having(r"<(?:[a-z]{3,6}: ?/|www\.)")
    more = _spans_of(
        [
            (HEADER, *matches(patterns.DAMAGED_HEADER, is_mail)[1:]),
            (DATE, *matches(patterns.DATE_LINE, has_lines)[1:]),
            (NOTICE, *matches(patterns.NOTICE, has_lines)[1:]),
            (ADDRESS, *matches(patterns.BROKEN_URL, broken)[1:]),
            (MARKUP, *matches(patterns.STYLE_LINE, has_lines & having(patterns.STYLE_RULE))[1:]),
        ]
    )
    shown = found.start[~covered(found, first)]
    new = np.searchsorted(shown, more.end) > np.searchsorted(shown, more.start)
    return Spans(
        np.append(first.kind, more.kind[new]),
        np.append(first.start, more.start[new]),
        np.append(first.end, more.end[new]),
    )


def _spans_of(groups: list[tuple[int, Array, Array]]) -> Spans:
    kinds, starts, ends = zip(*groups, strict=True)
    return Spans(
        np.repeat(kinds, list(map(len, starts))), np.concatenate(starts), np.concatenate(ends)
    )


def covered(found: Scan, spans: Spans) -> Array:
    """Whether each token starts inside a span."""
    first, last = np.searchsorted(found.start, spans.start), np.searchsorted(found.start, spans.end)
    inside = np.zeros(len(found.form), bool)
    inside[positions_in(first, last - first)] = True
    return inside


def _tokens_by_text(found: Scan, rows: Array, start: Array, end: Array) -> Array:
    sizes = np.searchsorted(found.start, end) - np.searchsorted(found.start, start)
    return np.bincount(rows, sizes, len(found.offsets) - 1)


def _repeated_subjects(found: Scan, rows: Array, ends: Array) -> tuple[Array, Array]:
    """What is left of each field's line after `ends`, where its text has had the same before.

    A thread gives its subject again for each message.
    """
    if not len(rows):
        return ends, ends
    breaks = np.flatnonzero(found.data == ord("\n"))
    stops = breaks[np.searchsorted(breaks, ends)]
    first, last = np.searchsorted(found.start, ends), np.searchsorted(found.start, stops)
    filled = np.flatnonzero(last > first)
    first, sizes = first[filled], (last - first)[filled]
    words = mixed(found.form[positions_in(first, sizes)].astype(np.uint64) + np.uint64(1))
    keys = np.add.reduceat(words, offsets_of(sizes)[:-1]) + rows[filled].astype(np.uint64)
    again = np.delete(filled, number_keys(keys)[1])
    return ends[again], stops[again]


def _in_notices(rows: Array, start: Array, end: Array) -> Array:
    """Whether each clause has another beside it. One alone may be what the writer has to say."""
    close = (np.diff(rows) == 0) & (start[1:] - end[:-1] < _LONGEST_CLAUSE // 2)
    paired = np.zeros(len(rows), bool)
    paired[1:] |= close
    paired[:-1] |= close
    return paired & (end - start <= _LONGEST_CLAUSE)


def _run_on(found: Scan, start: Array, end: Array) -> Array:
    """Whether each field is prose, as it is where a message has lost its line breaks."""
    prose = np.zeros(len(start), bool)
    for field in np.flatnonzero(end - start > _LONGEST_PLAIN_FIELD):
        text = found.verbatim(start[field], end[field])
        prose[field] = len(text.split()) > 8 * (1 + sum(map(text.count, ";@=,")))
    return prose
