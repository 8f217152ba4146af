"""Which languages the documents are in, and each language's stop words and stems."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
import Stemmer

from topoi.arrays import Array
from topoi.errors import TopoiError
from topoi.text import english
from topoi.text.tokens import Scan, normalised

_CODES_AND_NAMES = """
en English ar Arabic bg Bulgarian bn Bengali ca Catalan cs Czech da Danish de German el Greek
es Spanish et Estonian eu Basque fa Persian fi Finnish fr French ga Irish gu Gujarati he Hebrew
hi Hindi hr Croatian hu Hungarian hy Armenian id Indonesian it Italian ja Japanese ko Korean
lt Lithuanian lv Latvian mr Marathi nl Dutch no Norwegian pl Polish pt Portuguese ro Romanian
ru Russian sk Slovak sl Slovenian sv Swedish sw Swahili th Thai tr Turkish uk Ukrainian ur Urdu
vi Vietnamese zh Chinese
"""
NAMES = dict(zip(_CODES_AND_NAMES.split()[::2], _CODES_AND_NAMES.split()[1::2], strict=True))
_NOT_LATIN = frozenset("ar bg bn el fa gu he hi hy ja ko mr ru th uk ur zh".split())  # noqa: SIM905

_ENGLISH_SHARE = 0.25  # of a text's words, above which it needs no second opinion
_LEAST_TEXT_SHARE = 0.02  # of the texts, for a further language


def named_languages(names: str | Sequence[str]) -> tuple[str, ...]:
    """The codes for names or codes such as "German", "pt-BR" or "en,fr"."""
    codes = {name.lower(): code for code, name in NAMES.items()} | {code: code for code in NAMES}
    listed = names.replace("+", ",").split(",") if isinstance(names, str) else names
    found = []
    for name in listed:
        key = str(name).strip().lower().replace("_", "-").partition("-")[0]
        if key != "none" and key not in codes:
            known = ", ".join(
                f"{NAMES[code]} ({code})" for code in sorted(NAMES, key=NAMES.__getitem__)
            )
            raise TopoiError(
                f"Unknown language {name!r}. Name 'none' for no stop words or stems, "
                f"or one of: {known}."
            )
        found += [codes[key]] if key in codes else []
    return tuple(dict.fromkeys(found))


@cache
def stop_words(language: str) -> tuple[str, ...]:
    """A language's function words, spelled as the tokeniser spells them."""
    if language == "en":
        return tuple(sorted(english.STOP_WORDS))
    import stopwordsiso

    listed = normalised(pl.Series(list(stopwordsiso.stopwords(language)), dtype=pl.String))
    # Text in other scripts quotes English, whose stop words cannot be mistaken for its own.
    borrowed = english.STOP_WORDS if language in _NOT_LATIN else ()
    return tuple(sorted({*listed, *borrowed}))


def detect_languages(sample: Scan) -> tuple[str, ...]:
    """The languages of some texts, commonest first; none if no list of stop words fits them.

    The language that explains most words is taken, then the same again for the texts that it
    leaves unexplained. A word counts once in a text, so no single word can decide.
    """
    pairs = np.unique(
        (sample.rows.astype(np.int64) << 32 | sample.form)[sample.is_word[sample.form]]
    )
    rows, forms, height = pairs >> 32, pairs & 0xFFFFFFFF, len(sample.offsets) - 1
    sizes = np.bincount(rows, minlength=height)
    listed = {"en": sample.forms.is_in(stop_words("en")).to_numpy()}
    doubtful = np.bincount(rows, listed["en"][forms], height) < _ENGLISH_SHARE * sizes
    if doubtful.sum() <= _LEAST_TEXT_SHARE * height:
        return ("en",)
    for code in list(NAMES)[1:]:
        listed[code] = sample.forms.is_in(stop_words(code)).to_numpy()
        if code in _NOT_LATIN:
            listed[code] = listed[code] & ~sample.forms.str.contains("^[a-z']").to_numpy()

    found: list[str] = []
    left = sizes > 0
    while left.sum() > _LEAST_TEXT_SHARE * height:
        weights = np.sqrt(np.bincount(forms[left[rows]], minlength=len(sample.forms)))
        best = max(listed, key=lambda code: weights @ listed[code] * (1.25 if code == "en" else 1))
        hit = listed.pop(best)
        shares = np.bincount(rows, hit[forms], height) / np.maximum(sizes, 1)
        own = left & (shares >= 0.15)
        distinct = len(np.unique(forms[own[rows] & hit[forms]]))
        plausible = distinct >= (4 if found else 2) and own.sum() >= 0.15 * left.sum()
        if not plausible or own.sum() <= _LEAST_TEXT_SHARE * height:
            break
        found.append(best)
        left &= ~own
    mostly_ascii = sample.forms.str.contains("^[ -~]+$").to_numpy()[forms].mean() > 0.95
    return tuple(found) or (("en",) if mostly_ascii else ())


def stopped_tokens(found: Scan, lists: Sequence[Sequence[str]]) -> Array:
    """Whether each token is no word, or a stop word in a language of its own text.

    In a mixed corpus German's "war" and "die" are thus dropped from German texts only.
    """
    listed = [
        found.forms.is_in(pl.Series(words, dtype=pl.String).implode()).to_numpy() for words in lists
    ]
    if len(listed) < 2:
        return np.logical_or.reduce([~found.is_word, *listed]).take(found.form)
    exclusive = np.sum(listed, axis=0) == 1
    height = len(found.offsets) - 1
    evidence = np.array(
        [np.bincount(found.rows[(own & exclusive)[found.form]], minlength=height) for own in listed]
    )
    stopped = ~found.is_word[found.form]
    for own, applies in zip(listed, evidence >= 0.15 * evidence.max(axis=0), strict=True):
        stopped |= own[found.form] & applies[found.rows]
    return stopped


def stems(words: list[str], languages: Sequence[str]) -> list[str]:
    """Snowball stems. Of the languages in Latin script, only the first is used."""
    latin = [code for code in languages if code not in _NOT_LATIN]
    for code in languages:
        name = NAMES.get(code, "").lower()
        if code not in latin[1:] and name in Stemmer.algorithms():
            words = Stemmer.Stemmer(name, 0).stemWords(words)  # an instance is not thread-safe
    return words
