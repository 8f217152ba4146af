"""Text that its form gives away: mail headers, quoted replies, markup and addresses."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in
from topoi.text.tokens import Scan, match_spans, without_marks

KINDS = (
    "mail header",
    "quoted reply",
    "mail signature",
    "encoded attachment",
    "markup",
    "web or mail address",
)
HEADER, QUOTE, SIGNATURE, ENCODED, MARKUP, ADDRESS = range(len(KINDS))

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
    rf"|(?:{_LABELS})(?: ?:|  )[ \t]*(?:(?:re|fwd?|aw|wg) ?: *)*"
    # Scanners lose colons.
    r"|(?-i:Subject |Sent +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,.*|(?:From|To|Cc) .*<.*>)"
    r"|[-_ ]*(?:original|forwarded|begin forwarded) message[-_: ]*\r?$)"
)
_QUOTE_START = r"[ \t]*(?:[A-Z]{1,3}|[|:] ?)?>"
_QUOTE = (
    rf"(?m)^(?:{_QUOTE_START}.*(?:\n{_QUOTE_START}.*)*"
    r"|In article <.*"
    r"|(?:On .*[0-9]:[0-9].*\n)?.*(?:writes|wrote|schrieb.*|a écrit ?|escribió):[ \t\r]*$)"
)
_SIGNATURE = r"\n-- ?\r?\n(?:.*\n){0,8}.*\s*\z"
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
_ENDING = r"\.(?:com|org|edu|gov)(?-u:\b)"  # of a bare domain, whose name may be a subject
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
    has_own = _tokens_by_text(found, rows[real], start[real], end[real])

    quoting = having(rf"\n{_QUOTE_START}") | texts.str.starts_with(">").to_numpy()
    rows, start, end = matches(_QUOTE, quoting | is_mail)
    # Where nothing else was said, as in a bare forward, the quote is the message.
    has_own = has_own + _tokens_by_text(found, rows, start, end) < np.diff(found.offsets)
    spans.append((QUOTE, start[has_own[rows]], end[has_own[rows]]))

    spans.append(
        (SIGNATURE, *matches(_SIGNATURE, having("\n-- \r?\n") | is_mail & having("\n--\r?\n"))[1:])
    )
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


def _run_on(found: Scan, start: Array, end: Array) -> Array:
    """Whether each field is prose, as it is where a message has lost its line breaks."""
    prose = np.zeros(len(start), bool)
    for field in np.flatnonzero(end - start > _LONGEST_PLAIN_FIELD):
        text = found.verbatim(start[field], end[field])
        prose[field] = len(text.split()) > 8 * (1 + sum(map(text.count, ";@=,")))
    return prose
