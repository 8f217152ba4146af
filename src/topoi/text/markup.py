"""Text that its form gives away: mail headers, quoted replies, markup and addresses."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in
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
)
HEADER, QUOTE, SIGNATURE, ENCODED, MARKUP, ADDRESS, DISCLAIMER = range(len(KINDS))

_LOOKS_LIKE_MAIL = r"(?:From|FROM|from|Sent|SENT|To|TO|Von|De|Da|Van|Message-I[dD]) ?:"
_FIELDS = (
    "from|to|cc|bcc|sent|date|sender|importance|attachments?|received|references|path|lines|xref|"
    "newsgroups|organi[sz]ation|distribution|originator|expires|approved|supersedes|precedence|"
    "von|an|gesendet|datum|de|à|pour|envoyé|para|enviado(?: el)?|fecha|da|inviato|"
    "van|aan|verzonden|"
    r"(?:x|content|list|nntp|mime|resent|thread|dkim|article|news|return|delivered)-[a-z0-9.-]+|"
    r"[a-z-]+-(?:to|id|by|date|agent|host|version|reader)"
)
_LABELS = "subject|summary|keywords|betreff|objet|asunto|oggetto|onderwerp"  # their values stay
_HEADER = (
    rf"(?mi)^[ \t•*.,'-]*(?:(?:{_FIELDS}) ?:.*(?:\n(?:[ \t]+[^\s>].*[@=]|[^\n:;>]*;[^\n:;]*;).*)*"
    rf"|(?:{_LABELS})(?: ?[:;'.]? {{2}}| ?:)[ \t]*(?:(?:re|fwd?|aw|wg) ?: *)*"
    # Scanners lose colons.
    r"|(?-i:Subject |Sent +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,.*|(?:From|To|Cc) .*<.*>)"
    r"|[-_ ]*(?:original|forwarded|begin forwarded) message(?:[-_: ]*\r?$|[-_ ]{3}))"
    r"|(?-i:[-_ ]{2}Original Message)[-_ ]*\r?$"
)
_QUOTE_START = r"[ \t]*(?:[A-Z]{1,3}|[|:] ?)?>"
_NO_AMOUNT = r"(?: ?[^ \n0-9$€£=].*|  .*| ?$)"  # ">50% agreed" quotes nobody
_QUOTE = (
    rf"(?m)^(?:{_QUOTE_START}{_NO_AMOUNT}(?:\n{_QUOTE_START}.*)*"
    r"|In article <.*"
    r"|(?:On .*[0-9]:[0-9].*\n)?.*(?:writes|wrote|schrieb.*|a écrit ?|escribió):[ \t\r]*$)"
)
_SIGNATURE = r"\n-- ?\r?\n(?:.*\n){0,8}.*\s*\z"
_DEVICE = (
    r"Sent (?:from|via|using) (?:my )?(?:[A-Z][A-Za-z&-]+ ){0,2}"
    r"(?:iP(?:hone|ad)|Black[Bb]erry|Android|Galaxy|Outlook|mobile device)"
    r"(?m:[^\n.,;?]{0,50}\.?[ \r]*$)"
)
# Each firm words its own disclaimer, so that few recur. A sentence with one of these is a clause.
_DISCLAIMING = "(?i-u:intended (?:recipient|only|solely)|in error|rivileged)"
_MESSAGE = r"(?:e-?mail|message|communication|transmission)"
_CLAUSES = (
    r"intended recipient|intended (?:only|solely) for|sole use of|named addressee",
    rf"this {_MESSAGE} in error|notify (?:the sender|us immediately)|(?:delete|destroy) all copies",
    r"privileged/confidential|addressee indicated|(?:may not|not to) (?:copy|disclose)(?:,| or)",
    r"(?:is|are) strictly prohibited|legally privileged|(?:privileged|confidential) and/or",
    r"may (?:contain|be) (?:confidential|privileged)|(?:privileged and|and are) confidential",
    rf"(?:delete|destroy) (?:this|the original) {_MESSAGE}",
)
_CLAUSE = "(?i-u:" + "|".join(_CLAUSES).replace(" ", r"\s+") + ")"
_SENTENCE_PART = r"(?:[^.!?\n]|\n[ \t]*[^.!?\s])"
_DISCLAIMER = rf"[^.!?\n]*{_CLAUSE}{_SENTENCE_PART}*"
_LONGEST_CLAUSE = 600  # bytes
_ENCODED = r"\nM[!-`]{60}|(?:\nM[ -`]{60}\r?){3,}|\n[A-Za-z0-9+/]{60}[A-Za-z0-9+/=]*"
_BARE_TAGS = (
    "a|b|i|u|p|br|hr|em|strong|div|span|ul|ol|li|dl|dt|dd|h[1-6]|table|tbody|thead|tr|td|th|pre|"
    "code|blockquote|html|head|body|title|center|font|sub|sup|small|section|article|header|footer"
)
_MARKUP = (
    rf"(?i-u:<(?:{_BARE_TAGS}) ?/?>|</[a-z][a-z0-9:]*>|&(?:[a-z]{{2,8}}|#x?[0-9a-f]{{1,6}});)"
    r"|<[a-zA-Z][a-zA-Z0-9:]*\s+[a-zA-Z:-]+=[^<>]*>|<!(?:DOCTYPE|doctype|--)[^<>]*>|<\?xml[^<>]*>"
    r"|<(?:style|STYLE)[^<>]*>[^<]*</|<(?:script|SCRIPT)[^<>]*>(?:[^<]|<[^/<])*</"
)
# Of a bare domain or a file, whose name may be a subject.
_ENDING = r"\.(?:com|org|edu|gov|docx?|xlsx?|pptx?|pdf)(?-u:\b)"
_URL = rf"(?:https?://|ftp://|www\.|mailto:|HTTPS?://|WWW\.)[!#-;=?-~]+|{_ENDING}"
_MAIL_ADDRESS = r"[A-Za-z0-9._%+!-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
_LONGEST_PLAIN_FIELD = 200


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of a scan's bytes. They may overlap."""

    kind: Array  # a place in KINDS
    start: Array
    end: Array


def find_markup(texts: pl.Series, found: Scan) -> Spans:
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

    rows, start, end = matches(_HEADER, having(_LOOKS_LIKE_MAIL))
    is_mail = np.bincount(rows, minlength=len(texts)) >= 2
    real = is_mail[rows] & ~_run_on(found, start, end)
    spans = [(HEADER, start[real], end[real])]
    spans.append((HEADER, *_repeated_subjects(found, rows[real], end[real])))
    has_own = _tokens_by_text(found, rows[real], start[real], end[real])

    quoting = having(rf"\n{_QUOTE_START}") | texts.str.starts_with(">").to_numpy()
    rows, start, end = matches(_QUOTE, quoting | is_mail)
    # Where nothing else was said, as in a bare forward, the quote is the message.
    has_own = has_own + _tokens_by_text(found, rows, start, end) < np.diff(found.offsets)
    spans.append((QUOTE, start[has_own[rows]], end[has_own[rows]]))

    spans.append(
        (SIGNATURE, *matches(_SIGNATURE, having("\n-- \r?\n") | is_mail & having("\n--\r?\n"))[1:])
    )
    spans.append((SIGNATURE, *matches(_DEVICE, having(_DEVICE))[1:]))
    rows, start, end = matches(_DISCLAIMER, having(_DISCLAIMING))
    real = _in_notices(rows, start, end)
    spans.append((DISCLAIMER, start[real], end[real]))
    spans.append((ENCODED, *matches(_ENCODED, is_mail)[1:]))
    spans.append((MARKUP, *matches(_MARKUP, having("<") | having("&"))[1:]))
    spans.append((ADDRESS, *matches(_URL, having(_URL))[1:]))
    spans.append((ADDRESS, *matches(_MAIL_ADDRESS, having("@"))[1:]))
    kinds, starts, ends = zip(*spans, strict=True)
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
