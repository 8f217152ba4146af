"""Which languages the documents are in, and each language's stop words and stems."""

from collections.abc import Sequence, Set
from functools import cache
from itertools import count

import numpy as np
import polars as pl
import Stemmer

from topoi.arrays import Array
from topoi.errors import TopoiError
from topoi.text import english
from topoi.text.amendments import ADDED, SPARED
from topoi.text.keys import tally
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
UNSPACED = frozenset({"ja", "th", "zh"})
_NOT_LATIN = frozenset("ar bg bn el fa gu he hi hy ja ko mr ru th uk ur zh".split())  # noqa: SIM905

_SCRIPTS = (
    ("en", "^[ -~]+$", 0.95),
    ("ja", r"[\p{Hiragana}\p{Katakana}]", 0.1),
    ("zh", r"\p{Han}", 0.5),
    ("th", r"\p{Thai}", 0.5),
)
_ENGLISH_SHARE = 0.25  # of a text's words, above which it needs no second opinion
_LEAST_TEXT_SHARE = 0.015  # of the texts, for a further language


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
    listed = set(normalised(pl.Series(list(_published(language)), dtype=pl.String)))
    listed.update(ADDED.get(language, "").split())
    # Text in other scripts quotes English, whose stop words cannot be mistaken for its own.
    borrowed = english.STOP_WORDS if language in _NOT_LATIN else english.BORROWED
    return tuple(sorted(listed.difference(SPARED.get(language, "").split()) | borrowed))


def detect_languages(sample: Scan) -> tuple[str, ...]:
    """The languages of some texts, commonest first; none if no list of stop words fits them.

    The language that explains most words is taken, then the same again for the texts that it
    leaves unexplained. A word counts once in a text, so no single word can decide.
    """
    pairs, _ = tally(
        (sample.rows.astype(np.int64) << 32 | sample.form)[sample.is_word[sample.form]]
    )
    rows, forms, height = pairs >> 32, pairs & 0xFFFFFFFF, len(sample.offsets) - 1
    sizes, numbers = np.bincount(rows, minlength=height), dict(zip(sample.forms, count()))
    plain = sample.forms.str.contains("^[ -~]+$").to_numpy()

    @cache
    def listed(code: str) -> Array:
        members = np.zeros(len(numbers), bool)
        words = english.STOP_WORDS if code == "en" else _published(code)
        members[[numbers[word] for word in words if word in numbers]] = True
        return members & ~plain if code in _NOT_LATIN else members

    left, enough = sizes > 0, _LEAST_TEXT_SHARE * height
    if (np.bincount(rows, listed("en")[forms], height) < _ENGLISH_SHARE * sizes).sum() <= enough:
        return ("en",)
    found: list[str] = []
    claimed = np.zeros(len(numbers), bool)

    def texts_in(code: str) -> Array | None:
        """The unexplained texts that a language explains, if that is more than chance would."""
        hit = (listed(code) & ~claimed)[forms]
        hits = np.bincount(rows[hit], minlength=height)
        own = left & (hits >= 0.15 * sizes) & (hits >= (2 if found else 1))
        least = 1 if code == "en" else 2 if code in _NOT_LATIN else 3
        varied = len(tally(forms[hit & own[rows]])[0]) >= (4 if found else least)
        return own if varied and own.sum() > (enough if found else 0.15 * height) else None

    while left.sum() > enough:
        weights = np.sqrt(np.bincount(forms[left[rows]], minlength=len(numbers)))
        scores = {code: weights[listed(code) & ~claimed].sum() for code in NAMES}
        scores["en"] = 1.25 * scores["en"] + 2  # longer lists match more words by chance
        for code in sorted(scores, key=scores.__getitem__, reverse=True)[:5]:
            if (own := texts_in(code)) is not None:
                break
        else:
            break
        found.append(code)
        left &= ~own
        claimed |= listed(code)
    if found:
        return tuple(found)
    # Titles and keywords have no stop words, which leaves the script to go by.
    for code, script, share in _SCRIPTS:
        if sample.forms.str.contains(script).to_numpy()[forms].mean() > share:
            return (code,)
    return ()


def _published(language: str) -> Set[str]:
    import stopwordsiso

    return stopwordsiso.stopwords(language)


def stopped_tokens(found: Scan, lists: Sequence[pl.Series]) -> Array:
    """Whether each token is no word, or a stop word in a language of its own text.

    In a mixed corpus German's "war" and "die" are thus dropped from German texts only.
    """
    listed = [found.forms.is_in(words.implode()).to_numpy() for words in lists]
    if len(listed) < 2:
        return np.logical_or.reduce([~found.is_word, *listed]).take(found.form)
    exclusive = np.sum(listed, axis=0) == 1
    height = len(found.offsets) - 1
    evidence = np.array(
        [np.bincount(found.rows[(own & exclusive)[found.form]], minlength=height) for own in listed]
    )
    stopped = ~found.is_word[found.form]
    most = evidence.max(axis=0)
    needed = np.minimum(most, np.maximum(5, 0.15 * most))
    for own, applies in zip(listed, evidence >= needed, strict=True):
        stopped |= own[found.form] & applies[found.rows]
    return stopped


def stems(words: pl.Series, languages: Sequence[str]) -> pl.Series:
    """Snowball stems. Of the languages in Latin script, only the first is used."""
    latin, listed = [code for code in languages if code not in _NOT_LATIN], words.to_list()
    for code in languages:
        name = NAMES.get(code, "").lower()
        if code not in latin[1:] and name in Stemmer.algorithms():
            listed = Stemmer.Stemmer(name, 0).stemWords(listed)  # an instance is not thread-safe
    return pl.Series(listed, dtype=pl.String)
