"""Text that its form gives away: mail headers, quoted replies, markup and addresses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in
from topoi.text import patterns
from topoi.text.keys import mixed, number_keys
from topoi.text.tokens import MARK, Scan, match_spans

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
_IS_BASE64 = np.array([bytes([byte]).isalnum() or byte in b"+/" for byte in range(256)])


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of a scan's bytes. They may overlap."""

    kind: Array  # a place in KINDS
    start: Array
    end: Array


@dataclass(frozen=True, eq=False)
class Matches:
    """The text of each match, and its bytes in the scan."""

    row: Array
    start: Array
    end: Array

    def where(self, chosen: Array) -> "Matches":
        return Matches(self.row[chosen], self.start[chosen], self.end[chosen])


_NO_MATCHES = Matches(*np.empty((3, 0), np.intp))


class _Searcher:
    """Searches the texts of a scan. A pattern meets only the texts that might hold it."""

    def __init__(self, texts: pl.Series, found: Scan) -> None:
        self._found, self._sizes = found, np.diff(found.text_starts)
        if texts.has_nulls() or (found.data == ord(MARK)).any():
            texts = texts.fill_null("").str.replace_all(MARK, " ", literal=True)
        self._texts = texts
        self.has_lines = np.diff(np.searchsorted(found.line_breaks, found.text_starts)) > 1

    def having(self, pattern: str, among: Array | None = None) -> Array:
        """Whether each text is `among` those wanted, and has a match."""
        if among is not None and not among.any():
            return among
        has = self._texts.str.contains(pattern).to_numpy()
        return has if among is None else has & among

    def matches(self, pattern: str, among: Array) -> Matches:
        """The matches in the texts `among`."""
        if not among.any():
            return _NO_MATCHES
        start, end = match_spans(self._texts.filter(among), pattern)
        starts = offsets_of(self._sizes[among])
        places = np.searchsorted(starts, start, "right") - 1
        rows = np.flatnonzero(among)[places]
        shift = self._found.text_starts[rows] - starts[places]
        return Matches(rows, start + shift, end + shift)


def find_markup(texts: pl.Series, found: Scan) -> tuple[Spans, Array]:
    """Every header, quote, tag and address in the texts that `found` is the scan of, and whether
    each token is in one.
    """
    search = _Searcher(texts, found)
    fields = search.matches(patterns.HEADER, search.having(patterns.LOOKS_LIKE_MAIL))
    has_fields = np.bincount(fields.row, minlength=len(texts)) >= 2
    is_mail = search.having(patterns.ONLY_IN_MAIL, has_fields)
    fields = fields.where(is_mail[fields.row] & ~_run_on(found, fields))

    quoting = search.having(rf"\n{patterns.QUOTE_START}", search.has_lines & ~is_mail)
    quoting = quoting | (found.data[found.text_starts[:-1]] == ord(">"))
    quotes = search.matches(patterns.QUOTE, quoting | is_mail)
    # Where nothing else was said, as in a bare forward, the quote is the message.
    has_own = _tokens_by_text(found, fields) + _tokens_by_text(found, quotes) < np.diff(
        found.offsets
    )

    signed = search.having("\n-- \r?\n", search.has_lines) | search.having("\n--\r?\n", is_mail)
    clauses = search.matches(patterns.DISCLAIMER, search.having(patterns.DISCLAIMING))
    tags = search.matches(patterns.MARKUP, search.having(patterns.MARKUP))
    groups = [
        (HEADER, fields),
        (HEADER, _repeated_subjects(found, fields)),
        (QUOTE, quotes.where(has_own[quotes.row])),
        (SIGNATURE, search.matches(patterns.SIGNATURE, signed)),
        (SIGNATURE, search.matches(patterns.DEVICE, search.having(patterns.DEVICE))),
        (DISCLAIMER, clauses.where(_in_notices(clauses))),
        (ENCODED, search.matches(patterns.ENCODED, is_mail & _with_dense_lines(found))),
        (MARKUP, tags.where(~_are_letters(found, tags))),
        (ADDRESS, search.matches(patterns.URL, search.having(patterns.URL))),
        (ADDRESS, search.matches(patterns.MAIL_ADDRESS, search.having("@"))),
    ]
    hidden, plain = covered(found, _spans_of(groups)), len(groups)
    if search.has_lines.any():
        shown = found.start[~hidden]
        for kind, more in _leftovers(search, is_mail, _with_years(found, shown)):
            new = np.searchsorted(shown, more.end) > np.searchsorted(shown, more.start)
            groups.append((kind, more.where(new)))
        hidden |= covered(found, _spans_of(groups[plain:]))
    return _spans_of(groups), hidden


def _leftovers(search: _Searcher, is_mail: Array, dated: Array) -> Iterator[tuple[int, Matches]]:
    yield DATE, search.matches(patterns.DATE_LINE, search.has_lines & dated)
    for kind, sign, pattern, among in (
        (HEADER, patterns.DAMAGED_HEADER, patterns.DAMAGED_HEADER, is_mail),
        (NOTICE, patterns.NOTICE, patterns.NOTICE, search.has_lines),
        (ADDRESS, patterns.URL_PART, patterns.BROKEN_URL, search.has_lines),
        (MARKUP, patterns.STYLE_RULE, patterns.STYLE_LINE, search.has_lines),
    ):
        yield kind, search.matches(pattern, search.having(sign, among))


def _are_letters(found: Scan, tags: Matches) -> Array:
    """Whether each starts inside a token, as only the entity of a letter does."""
    started = np.searchsorted(found.start, tags.start, "right")
    return started > np.searchsorted(found.end, tags.start, "right")


def _with_dense_lines(found: Scan) -> Array:
    """Whether each text has a long line that starts as Base64 or uuencode would."""
    starts = found.line_breaks[:-1][np.diff(found.line_breaks) > 60] + 1
    base64, uuencoded = starts, starts[found.data.take(starts) == ord("M")]
    for step in range(16):
        base64 = base64[_IS_BASE64.take(found.data.take(base64 + step))]
        uuencoded = uuencoded[found.data.take(uuencoded + step) < ord("a")]
    return found.holds(base64) | found.holds(uuencoded)


def _with_years(found: Scan, starts: Array) -> Array:
    """Whether each text has "18", "19" or "20" and two more digits at one of the `starts`."""
    starts = starts[found.data.take(starts) <= ord("2")]
    digits = found.data[starts[:, None] + np.arange(4)] - np.uint8(ord("0"))
    century = 10 * digits[:, 0] + digits[:, 1]
    years = starts[(digits <= 9).all(axis=1) & (century >= 18) & (century <= 20)]
    return found.holds(years)


def _spans_of(groups: list[tuple[int, Matches]]) -> Spans:
    return Spans(
        np.concatenate([np.full(len(each.row), kind) for kind, each in groups]),
        np.concatenate([each.start for _, each in groups]),
        np.concatenate([each.end for _, each in groups]),
    )


def covered(found: Scan, spans: Spans) -> Array:
    """Whether each token starts inside a span."""
    first, last = np.searchsorted(found.start, spans.start), np.searchsorted(found.start, spans.end)
    inside = np.zeros(len(found.form), bool)
    inside[positions_in(first, last - first)] = True
    return inside


def _tokens_by_text(found: Scan, matches: Matches) -> Array:
    sizes = np.searchsorted(found.start, matches.end) - np.searchsorted(found.start, matches.start)
    return np.bincount(matches.row, sizes, len(found.offsets) - 1)


def _repeated_subjects(found: Scan, fields: Matches) -> Matches:
    """What is left of the line after each field, where its text has had the same before.

    A thread gives its subject again for each message.
    """
    rests = Matches(fields.row, fields.end, fields.end).where(found.data[fields.end] != ord("\n"))
    stops = found.line_breaks[np.searchsorted(found.line_breaks, rests.start)]
    first, last = np.searchsorted(found.start, rests.start), np.searchsorted(found.start, stops)
    filled = np.flatnonzero(last > first)
    first, sizes = first[filled], (last - first)[filled]
    words = mixed(found.form[positions_in(first, sizes)].astype(np.uint64) + np.uint64(1))
    keys = np.add.reduceat(words, offsets_of(sizes)[:-1]) + rests.row[filled].astype(np.uint64)
    return Matches(rests.row, rests.start, stops).where(np.delete(filled, number_keys(keys)[1]))


def _in_notices(clauses: Matches) -> Array:
    """Whether each clause has another beside it. One alone may be what the writer has to say."""
    start, end = clauses.start, clauses.end
    close = (np.diff(clauses.row) == 0) & (start[1:] - end[:-1] < _LONGEST_CLAUSE // 2)
    paired = np.zeros(len(start), bool)
    paired[1:] |= close
    paired[:-1] |= close
    return paired & (end - start <= _LONGEST_CLAUSE)


def _run_on(found: Scan, fields: Matches) -> Array:
    """Whether each field is prose, as it is where a message has lost its line breaks."""
    prose = np.zeros(len(fields.row), bool)
    for field in np.flatnonzero(fields.end - fields.start > _LONGEST_PLAIN_FIELD):
        text = found.verbatim(fields.start[field], fields.end[field])
        prose[field] = len(text.split()) > 8 * (1 + sum(map(text.count, ";@=,")))
    return prose
