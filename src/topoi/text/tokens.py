"""The tokeniser.

Texts are first cut into pieces. Only the distinct pieces become strings, and only those that are
not plain ASCII meet the Unicode rules.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from string import digits
from unicodedata import is_normalized, normalize

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in
from topoi.errors import import_extra
from topoi.text.entities import PADDING, with_letters
from topoi.text.keys import number_keys
from topoi.text.pieces import Pieces, cut, strings_at

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
LONGEST_WORD = 48

_LETTERS = r"[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*"
# Apostrophes, the Catalan middle dot, soft hyphens and joiners lie inside words.
_TOKEN = rf"[cg]\+\+|[cf]#|{_LETTERS}(?:['’\xad\u200c\u200d]{_LETTERS}|·l{_LETTERS})*"
_CLITICS = (
    r"^(?:[cdjlmnst]|qu|un|jusqu|lorsqu|puisqu|quest|(?:a|da|de|ne|su|que)ll)'|'(?:s|d|m|ll|re|ve)$"
)
_WORD = r"^(?:\p{L}(?:[^0-9]|..)|[\p{Han}\p{Hangul}])"
_STRAY_SHARE = 0.01  # of the bytes
_INSIDE_KATAKANA = re.compile("\0(?<=[ァ-ヺー]\0)(?=[ァ-ヺー])")
MARK = "\x01"


@dataclass(frozen=True, eq=False)
class Scan:
    """Every word and number of some texts. Token `i` is spelled `forms[form[i]]`."""

    forms: pl.Series  # distinct, in lower case and NFKC
    form: Array
    start: Array  # each token's bytes in `data`
    end: Array
    offsets: Array  # text `i` owns the tokens from `offsets[i]` up to the next offset
    data: Array  # uint8: the texts, each after a line break
    text_starts: Array  # where each text begins in `data`, and where one more would
    segmented: bool

    @cached_property
    def is_word(self) -> Array:
        """Whether each form is a word, as opposed to a number, a lone letter or a long code."""
        fits = self.forms.str.len_chars() <= LONGEST_WORD
        return (self.forms.str.contains(_WORD) & fits).to_numpy()

    @cached_property
    def masked_forms(self) -> pl.Series:
        """The forms, with "0" for each that holds a digit."""
        form = pl.first()
        masked = pl.when(form.str.contains_any(list(digits))).then(pl.lit("0")).otherwise(form)
        return self.forms.to_frame().select(masked).to_series()

    @cached_property
    def line_breaks(self) -> Array:
        """The positions in `data` of the line feeds."""
        return self.line_ends[self.data.take(self.line_ends) == ord("\n")]

    @cached_property
    def line_ends(self) -> Array:
        """The same with the carriage returns, form feeds and vertical tabs."""
        controls = np.flatnonzero(self.data <= ord("\r"))
        return controls[self.data.take(controls) >= ord("\n")]

    @cached_property
    def rows(self) -> Array:
        """The text that each token belongs to."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))

    def holds(self, positions: Array) -> Array:
        """Whether each text has any of some ascending positions in `data`."""
        return np.diff(np.searchsorted(positions, self.text_starts)) > 0

    def located(self, start: Array, end: Array) -> tuple[Array, Array]:
        """Ascending stretches of `data`, as offsets in characters into their own texts."""
        sizes = np.diff(np.searchsorted(start, self.text_starts))
        origins = self._in_characters(self.text_starts)[:-1].repeat(sizes)
        return self._in_characters(start) - origins, self._in_characters(end) - origins

    def verbatim(self, start: int, end: int) -> str:
        """The text between two positions in `data`."""
        return self.data[start:end].tobytes().decode(errors="ignore")

    def _in_characters(self, ascending: Array) -> Array:
        inner = self._continuations
        if len(inner) > len(ascending):
            return ascending - np.searchsorted(inner, ascending)
        runs = np.diff(np.searchsorted(ascending, inner, "right"), prepend=0, append=len(ascending))
        return ascending - np.arange(len(runs)).repeat(runs)

    @cached_property
    def _continuations(self) -> Array:
        return np.flatnonzero(self.data.view(np.int8) < -64)


@dataclass(frozen=True, eq=False)
class Words:
    """The words of text `i` are `forms[form[offsets[i]:offsets[i + 1]]]`."""

    forms: pl.Series  # distinct, in lower case and NFKC
    form: Array  # int32
    offsets: Array
    start: Array  # in characters of the word's own text
    end: Array


def tokenise(texts: pl.Series, segment: bool | None = None) -> Words:
    """The words of each text, stop words included, without numbers and lone letters."""
    found = scan(texts, segment)
    kept = np.flatnonzero(found.is_word[found.form])
    numbers = (np.cumsum(found.is_word) - 1).astype(np.int32)
    return Words(
        found.forms.filter(found.is_word),
        numbers[found.form[kept]],
        np.searchsorted(kept, found.offsets),
        *found.located(found.start[kept], found.end[kept]),
    )


def scan(texts: pl.Series, segment: bool | None = None) -> Scan:
    """Find the tokens of a column of strings. A null is an empty text.

    `segment` says whether to find words in scripts that have no spaces, which needs an extra.
    By default that is done unless there are only stray words in such scripts.
    """
    texts = texts.fill_null("") if texts.has_nulls() else texts
    joined = b"".join([b"\n", _joined(texts), b"\n" * 8])
    pieces = cut(with_letters(joined))
    odd = pieces.spellings.gather(pieces.odd)
    unspaced = np.zeros(len(pieces.spellings), np.intp)
    if segment is not False:
        unspaced[pieces.odd] = odd.str.count_matches(_UNSPACED).to_numpy()
    if segment is None:
        stray = _STRAY_SHARE * len(joined)
        segment = bool(unspaced.any() and 3 * unspaced[pieces.number].sum() > stray)
    whole = odd.str.contains(f"^(?:{_TOKEN})$").to_numpy() & (unspaced[pieces.odd] == 0)
    spellings = pieces.spellings.scatter(pieces.odd[whole], normalised(odd.filter(whole)))
    pieces = replace(pieces, spellings=spellings, odd=pieces.odd[~whole])
    forms, form, start, end = _split_pieces(pieces, segment)
    data = np.frombuffer(joined, np.uint8)
    text_starts = _text_starts(texts) + 1
    offsets = np.searchsorted(start, text_starts)
    return Scan(forms, form, start, end, offsets, data, text_starts, segment)


def match_spans(texts: pl.Series, pattern: str) -> tuple[Array, Array]:
    """Where the matches start and end, in bytes of the texts joined by line breaks.

    Polars gives no positions, so each match is wrapped in MARK, which no text may hold.
    """
    parts = texts.str.replace_all(pattern, f"{MARK}${{0}}{MARK}").str.split(MARK)
    sizes = parts.explode().str.len_bytes().to_numpy().astype(np.intp)
    lasts = np.cumsum(parts.list.len().to_numpy(), dtype=np.intp) - 1
    sizes[lasts] += 1
    marks = np.delete(np.cumsum(sizes), lasts)
    return marks[::2], marks[1::2]


def normalised(words: pl.Series) -> pl.Series:
    """Words as the tokeniser spells them."""
    lower = pl.first().str.normalize("NFKC").str.to_lowercase()
    plain = lower.str.replace_many(["’", "i\u0307", "\xad", *PADDING], ["'", "i", "", "", ""])
    return words.to_frame().select(plain.str.replace_all(_CLITICS, "")).to_series()


def number_strings(strings: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct strings in order, and the place among them of each string given."""
    numbers, examples = number_keys(strings.hash().to_numpy())
    return strings.gather(examples), numbers


def _joined(texts: pl.Series) -> bytes:
    return texts.str.join("\n").cast(pl.Binary).item()


def _text_starts(texts: pl.Series) -> Array:
    return offsets_of(texts.str.len_bytes().to_numpy() + 1)


def _split_pieces(pieces: Pieces, segment: bool) -> tuple[pl.Series, Array, Array, Array]:
    """Replace each odd piece by the tokens in it, of which there may be none or several."""
    spellings, odd, piece = pieces.spellings, pieces.odd, pieces.number
    start, end = pieces.start, pieces.end
    if not len(odd):
        forms, numbers = number_strings(spellings)
        return forms, numbers.take(piece), start, end
    place_among_odd = np.full(len(spellings), -1, np.int32)
    place_among_odd[odd] = np.arange(len(odd))
    is_plain, odd_pieces = place_among_odd < 0, spellings.gather(odd)
    inner, first, last = _inner_tokens(odd_pieces, segment)
    odd_starts = _text_starts(odd_pieces)
    odd_offsets = np.searchsorted(first, odd_starts)
    origins = np.repeat(odd_starts[:-1], np.diff(odd_offsets))
    forms, numbers = number_strings(pl.concat([spellings.filter(is_plain), normalised(inner)]))
    plain_count = len(spellings) - len(odd)

    at = np.flatnonzero((~is_plain).take(piece))
    which = place_among_odd[piece[at]]
    sizes = np.diff(odd_offsets)[which]
    tokens = positions_in(odd_offsets[which], sizes)
    bases = np.repeat(start[at], sizes) - origins[tokens]
    plain_forms = np.zeros(len(spellings), np.intp)
    plain_forms[is_plain] = numbers[:plain_count]
    form = plain_forms.take(piece)
    if (sizes != 1).any():
        copies = np.ones(len(piece), np.intp)
        copies[at] = sizes
        sources = np.repeat(np.arange(len(piece)), copies)
        form, start, end = (each.take(sources) for each in (form, start, end))
        at = positions_in(at + offsets_of(sizes - 1)[:-1], sizes)
    form[at] = numbers[plain_count + tokens]
    start[at], end[at] = bases + first[tokens], bases + last[tokens]
    return forms, form, start, end


def _inner_tokens(pieces: pl.Series, segment: bool) -> tuple[pl.Series, Array, Array]:
    """The tokens of some pieces, with their bytes in the pieces joined by line breaks."""
    joined = pieces.str.join("\n")
    first, last = match_spans(joined, _TOKEN)
    tokens = strings_at(np.frombuffer(_joined(joined) + b"\n", np.uint8), first, last)
    if not segment:
        return tokens, first, last
    unspaced = (tokens.str.contains(_UNSPACED) & (tokens.str.len_chars() > 1)).arg_true()
    if not len(unspaced):
        return tokens, first, last
    parts = _segmented(tokens.gather(unspaced).to_list())
    lists = tokens.scatter(unspaced, parts).str.split("\n")
    counts, tokens = lists.list.len().to_numpy().astype(np.intp), lists.explode()
    edges = offsets_of(tokens.str.len_bytes().to_numpy())
    shifts = np.repeat(first - edges[offsets_of(counts)[:-1]], counts)
    return tokens, edges[:-1] + shifts, edges[1:] + shifts


def _segmented(runs: list[str]) -> list[str]:
    """Each run of unspaced script, with line breaks between its words."""
    icu = import_extra("icu4py.breakers", "asian", "Finding words in Chinese, Japanese or Thai")
    # ICU breaks decomposed text differently, so that is composed first and taken apart after.
    composed = [normalize("NFC", run) if is_normalized("NFD", run) else run for run in runs]
    joined = "\0".join(icu.WordBreaker("\n".join(composed), "en"))
    joined = _INSIDE_KATAKANA.sub("", joined)  # ICU shatters loanwords that it does not know
    parts = (part.replace("\0", "\n") for part in joined.split("\0\n\0"))
    return [
        part if given == run else normalize("NFD", part)
        for part, given, run in zip(parts, composed, runs, strict=True)
    ]
