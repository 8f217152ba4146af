"""Running text cut into the words of a vocabulary that was taken as given."""

from string import punctuation

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of, positions_in
from topoi.corpus.matching import Matcher, folded
from topoi.text.tokens import number_strings

_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # none is higher
_MARKS = [mark for mark in punctuation + "“”‘’«»—–…" if mark not in "'_"]


def given_tokens(matcher: Matcher, texts: pl.Series) -> tuple[pl.DataFrame, list[str]]:
    """The tokens of the texts: row, start, end, word; and the words, as first met.

    A piece between spaces is cut at punctuation unless it is a word as it stands. Words are spelled
    as the vocabulary has them, or else in lower case, and its phrases are joined.
    """
    starts, pieces, piece = _pieces(texts)
    pieces = pieces.str.replace_all(r"(\w)’(\w)", "${1}'${2}")
    keys = pieces.str.to_lowercase().str.normalize("NFC").str.replace_all("’", "'")
    whole = keys.is_in(matcher.folded_words.implode())
    parted = pieces.zip_with(whole, pieces.str.replace_many(_MARKS, [" "]))
    inner, parts, part = _pieces(parted)
    origins = _text_starts(parted)
    edges = np.searchsorted(inner, origins)
    inner -= origins[:-1].repeat(np.diff(edges))
    words: dict[str, int] = {}
    numbers = [words.setdefault(word, len(words)) for word in map(matcher.spelled, parts.to_list())]
    sizes = np.diff(edges)[piece]
    chosen = positions_in(edges[piece], sizes)
    start, part = starts.repeat(sizes) + inner[chosen], part[chosen]
    text_starts = _text_starts(texts)
    row = np.arange(len(texts)).repeat(np.diff(np.searchsorted(start, text_starts)))
    start -= text_starts[row]
    end = start + parts.str.len_chars().to_numpy()[part]
    word = np.array(numbers, np.int32)[part]
    tokens = pl.DataFrame({"row": row, "start": start, "end": end, "word": word})
    if matcher.given_phrases:
        tokens = _with_phrases(tokens, words, matcher.given_phrases)
    return tokens, list(words)


def _pieces(texts: pl.Series) -> tuple[Array, pl.Series, Array]:
    """Where each run between spaces starts, the distinct runs, and which of them each is."""
    joined = "\n".join(["", *texts.to_list()])
    spaces = _IS_SPACE.take(np.frombuffer(joined.encode("utf-32-le"), np.uint32), mode="clip")
    starts = np.flatnonzero(spaces[:-1] & ~spaces[1:])
    return starts, *number_strings(pl.Series(joined.split(), dtype=pl.String))


def _text_starts(texts: pl.Series) -> Array:
    return offsets_of(texts.str.len_chars().to_numpy() + 1)


def _with_phrases(
    tokens: pl.DataFrame, words: dict[str, int], phrases: dict[tuple[str, ...], str]
) -> pl.DataFrame:
    """Make one token of each phrase, the longest first, and add the phrase to `words`."""
    row, start, end, word = (column.to_numpy(writable=True) for column in tokens)
    keys, longest = list(map(folded, words)), max(map(len, phrases))
    joins = np.append((start[1:] - end[:-1] == 1) & (row[1:] == row[:-1]), False)
    firsts, seconds = (
        np.array([each in parts for each in keys], bool)[word]
        for parts in ({phrase[place] for phrase in phrases} for place in (0, 1))
    )
    kept = np.ones(len(word), bool)
    for at in np.flatnonzero(joins & firsts & np.roll(seconds, -1)).tolist():
        for last in range(min(at + longest, len(word)) - 1, at, -1) if kept[at] else ():
            phrase = phrases.get(tuple(keys[number] for number in word[at : last + 1]))
            if phrase and joins[at:last].all():
                word[at], end[at] = words.setdefault(phrase, len(words)), end[last]
                kept[at + 1 : last + 1] = False
                break
    return tokens.with_columns(end=end, word=word).filter(kept)
