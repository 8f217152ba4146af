"""The phrases of some texts that could serve as names, found with no tagger.

A name is short, whole and a noun phrase. The words on either side of a phrase tell whether it is.
"""

import re
from collections import Counter
from functools import cached_property
from html import unescape

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.corpus.matching import matcher_of
from topoi.text.keys import mixed
from topoi.text.phrases import APART, SPACE, joins_of
from topoi.text.sifting import sift_in_place, terms_of

# Each shape's merit as a name. C is a content word, and s a stop word that links two of them.
SHAPES = {"C": 1.0, "CC": 1.4, "CsC": 1.25, "CssC": 1.1, "CCC": 0.85, "CCsC": 0.6, "CsCC": 0.6}
LEAST_WEIGHT = 0.12
MOST_SPELLINGS = 60

# English only. In other languages any short stop word links, and nothing marks a verb.
_LINKS = "of and the for on with against"
_BEFORE_NOUN = "the a an of our their its his my your for in on with by from about any some no"
_BEFORE_VERB = (
    "i we you he she they who will would can could should shall may must might not don't didn't "
    "is are was were be been has have had please also"
)
_AFTER_VERB = "the a an me him us them it you your our their my his its that this"


class Phrasing:
    """Some texts, token by token."""

    def __init__(self, corpus: Corpus, texts: list[str]) -> None:
        column = pl.Series(texts, dtype=pl.String)
        _, self.scan, kept, _ = sift_in_place(matcher_of(corpus).rules, column)
        self.terms = terms_of(self.scan.forms, corpus.recipe)  # of each form
        self.english = corpus.recipe.languages[:1] == ("en",)
        tokens = np.arange(len(self.scan.form))
        self.content = np.isin(tokens, kept, kind="table")  # neither stop word nor boilerplate
        # How each token, and one past the last, is joined to the one before.
        self.joins = np.append(joins_of(self.scan, tokens), np.uint8(APART))
        self.joins[self.scan.offsets] = APART

    def phrases(self, groups: Array, weights: Array) -> pl.DataFrame:
        """The phrases of each group of texts, given each token's group and weight.

        Columns: group; at, the list of its places; size, in tokens; words, its content words;
        weight, their sum; and merit, how well it would serve as a name.
        """
        seen = pl.concat(self._occurrences(shape, groups, weights) for shape in SHAPES)
        size, words, support = pl.col("size"), pl.col("words"), pl.col("support")
        seen = seen.filter((size == 1) | (pl.len().over("group", "key") > 1))
        seen = seen.with_columns(
            (pl.len().over("group", "key", side) * (pl.col(side) >= 0)).alias(side)
            for side in ("left", "right")
        )
        found = seen.group_by("group", "key", maintain_order=True).agg(
            "at",
            pl.col("size", "words", "shape", "verb", "weight", "weakest").first(),
            # A subject line or a form letter repeats a phrase, but always in one context.
            support=pl.min_horizontal(
                pl.col("text").n_unique() * 0.8 + pl.len() * 0.2,
                pl.col("before").n_unique(),
                pl.col("after").n_unique(),
            ),
            bound=pl.max_horizontal(pl.col("left").max(), pl.col("right").max()) / (pl.len() + 1),
            tagged=pl.col("tagged").mean(),
            open=((pl.col("right") > 0).sum() + 0.3) / (pl.len() + 1),
        )
        return found.filter((size == 1) | (support >= 2)).with_columns(
            merit=((support - 0.9) ** 0.3 * support / (support + 3.5))  # it is often said
            * (support / support.sum().over("key")) ** 0.25  # here rather than elsewhere
            * (1 - pl.col("bound") ** 2)  # it is no part of a longer name, as "Northern" is
            * (1 - pl.col("open") ** 2)  # it needs no noun after it, as "federal" does
            * (1.05 - pl.col("tagged")) ** 2  # it is no speaker's name, heading or path
            * (1 - pl.col("verb") ** 2) ** 2
            * pl.col("shape")
            * (1 + 0.7 * (words > 1) * words * pl.col("weakest") / pl.col("weight"))  # no padding
        )

    def spelling(self, places: list[int], size: int) -> str:
        """The usual spelling of the phrase at `places`, without a closing possessive."""
        scan, votes = self.scan, Counter[str]()
        for at in places[:MOST_SPELLINGS]:
            spelled = " ".join(
                unescape(scan.verbatim(scan.start[at], scan.end[at + size - 1])).split()
            )
            # Headings and the starts of sentences put capitals on any word.
            inside = self.joins[at] == SPACE and scan.data[scan.start[at] - 1] != ord("\n")
            vote = 5 if spelled.islower() else 1 if spelled.isupper() else 4
            votes[re.sub(r"['’][sS]$", "", spelled)] += vote * (4 if inside else 1)
        return votes.most_common(1)[0][0]

    def _occurrences(self, shape: str, groups: Array, weights: Array) -> pl.DataFrame:
        """One row for each place where a phrase has this shape, and enough weight."""
        form, size, joined = self.scan.form, len(shape), self.joins != APART
        fits = self.content[: max(len(form) - size + 1, 0)].copy()
        for step, kind in enumerate(shape[1:], 1):
            kinds = self.content if kind == "C" else self._links
            fits &= (kinds & joined[:-1])[step : step + len(fits)]
        steps = np.array([[step] for step in range(size) if shape[step] == "C"])
        at = np.flatnonzero(fits)
        at = at[weights[at + steps].sum(axis=0) >= LEAST_WEIGHT]
        key = np.zeros(len(at), np.uint64)
        for step in range(size):
            key = mixed(key + form[at + step].astype(np.uint64) + np.uint64(1))
        beside, pairs = self._neighbours
        columns = {
            "group": groups[at],
            "text": self.scan.rows[at],
            "at": at,
            "key": key,
            "left": np.where(joined[at], beside[at - 1], -1),
            "right": np.where(joined[at + size], beside[at + size], -1),
            "before": pairs[at],
            "after": pairs[at + size + 2],
            "tagged": self._tagged(at, size),
            "verb": self._verbs[form[at + steps]].max(axis=0),
            "weight": weights[at + steps].sum(axis=0),
            "weakest": weights[at + steps].min(axis=0),
        }
        return pl.DataFrame(columns).with_columns(size=size, words=len(steps), shape=SHAPES[shape])

    def _tagged(self, at: Array, size: int) -> Array:
        """Whether each place is marked off, as in "SPEAKER:", "(NOTE)" and "/pub/"."""
        scan = self.scan
        before, after = scan.data[scan.start[at] - 1], scan.data[scan.end[at + size - 1]]
        bracketed = np.isin(before, list(b"([")) & np.isin(after, list(b")]"))
        return bracketed | np.isin(after, list(b":/=@_")) | np.isin(before, list(b"/@_"))

    @cached_property
    def _neighbours(self) -> tuple[Array, Array]:
        """Each token's form if it is content, or else -1; and a key for the two before it."""
        padded = np.pad(self.scan.form.astype(np.int64) + 1, 2)
        beside = np.append(np.where(self.content, self.scan.form, -1), -1)
        return beside, padded[:-1] << 32 | padded[1:]

    @cached_property
    def _links(self) -> Array:
        """Whether each token is a stop word that may lie inside a name."""
        short = self.scan.forms.str.contains(r"^\p{L}{1,3}$").to_numpy()
        return (self._listed(_LINKS) if self.english else short)[self.scan.form] & ~self.content

    @cached_property
    def _verbs(self) -> Array:
        """For each form, how far its neighbours show it to be a verb, from 0 to 1."""
        second = np.flatnonzero((self.joins == SPACE) & self.english)
        before, after = self.scan.form[second - 1], self.scan.form[second]

        def tally(forms: Array, neighbours: Array, cues: str) -> Array:
            return np.bincount(forms[self._listed(cues)[neighbours]], minlength=len(self.terms))

        weak = tally(after, before, "to") + tally(before, after, _AFTER_VERB)
        verb = tally(after, before, _BEFORE_VERB) + weak / 2
        return verb / (verb + tally(after, before, _BEFORE_NOUN) + 2)

    def _listed(self, words: str) -> Array:
        return self.scan.forms.is_in(words.split()).to_numpy()
