"""Choosing a label for each topic from the corpus's own phrases.

As in Mei, Shen and Zhai (2007), a label should be relevant to its topic, cover it, and set it apart
from the others. Here a phrase is as relevant as its words are likely in the topic and unlikely
elsewhere, and phrases come from a bounded sample of the topic's own passages.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np
import polars as pl

from topoi.analysis.labelling.joining import JOINER, unseen
from topoi.analysis.labelling.phrasing import Phrasing
from topoi.analysis.ranking import TINY
from topoi.analysis.rows import best_first
from topoi.analysis.samples import typical_texts
from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.model import TopicModel
from topoi.text.english import STOP_WORDS

LONGEST_LABEL = 44  # characters, unless a single word is longer
TERMS_PER_TOPIC = 60
PHRASES_PER_TOPIC = 40
LEAST_SECOND = 0.25  # a second phrase must score this part of the first's
# And more beside a phrase that could stand alone, above all if the second is one common word.
LEAST_BESIDE_PHRASE, LEAST_WORD_BESIDE_PHRASE = 0.45, 0.7
LEAST_FULLER = 0.5  # a phrase with this part of a common word's score takes its place
VAGUE_MERIT, VAGUE_HEAD_MERIT = 0.4, 0.7
PLURAL_MERIT = 1.25  # "cars" names a subject better than "car"

_SCRAP = re.compile(r"^[a-z]{1,2}(?: |$)| [a-z]{1,2}$|(?:^| )mrs$")
# English words that fit any subject, and so name none.
_VAGUE_NOUN = re.compile(
    r"(?:^| )(?:peoples?|man|men|things?|times?|days?|years?|weeks?|today|tomorrow|ways?|points?"
    r"|parts?|lot|work|right|real|bad|best|better|problems?|questions?|objects?|use|need)$"
)
_VAGUE_START = re.compile(
    r"(?:new|great|good|total|full|whole|latest|last|next|big|large|small|million)(?: |$)"
)

Weights = dict[str, float]  # how much each term says of a topic


@dataclass(frozen=True)
class Candidate:
    terms: frozenset[str]
    merit: float  # as a name, whatever its relevance
    spell: Callable[[], str]
    linked: bool = False  # whether it holds a stop word, as "Army and Navy" does

    @cached_property
    def text(self) -> str:
        return self.spell()

    @property
    def is_common_word(self) -> bool:
        return len(self.terms) == 1 and self.text.islower()

    def overlaps(self, other: "Candidate") -> bool:
        """Terms that begin alike count as one, as do Afghan and Afghanistan."""
        return not {_root(term) for term in self.terms}.isdisjoint(map(_root, other.terms))


def suggest_labels(model: TopicModel) -> tuple[str, ...]:
    """A distinct label for each topic."""
    corpus, usual = model.corpus, np.maximum(model.shares @ model.topic_word, TINY)
    weights, words = zip(*(_weigh(corpus, row, usual) for row in model.topic_word), strict=True)
    phrases = _phrases(corpus, typical_texts(model), weights)
    labels: list[str] = []
    seen: set[str] = set()
    used = Counter[frozenset[str]]()
    for own, own_phrases, own_words in zip(weights, phrases, words, strict=True):
        # A sample that is too small to show the topic's main terms offers only stray ones.
        shown = (own.get(term, 0) for phrase in own_phrases for term in phrase.terms)
        enough = max(shown, default=0) >= max(own.values()) / 2
        proposals = _proposals(own_phrases if enough else own_words, own, used)
        best = next(proposals)
        fresh = (each for each in chain([best], proposals) if _text(each).casefold() not in seen)
        parts = next(fresh, best)
        used.update(part.terms for part in parts)
        labels.append(unseen(_text(parts), seen))
    return tuple(labels)


def _text(parts: list[Candidate]) -> str:
    return JOINER.join(part.text for part in parts)


def _weigh(corpus: Corpus, row: Array, usual: Array) -> tuple[Weights, list[Candidate]]:
    """The weights of a topic's terms, and its words as names, for when no text offers any."""
    likely = best_first(row, 5 * TERMS_PER_TOPIC)
    # The floor leaves probability to decide where no word stands out, as in a lone topic.
    scores = row[likely] ** 0.7 * np.maximum(row[likely] / usual[likely] - 1, 0.01) ** 0.55
    scores = np.round(scores / scores.max(), 9)
    best = best_first(scores, TERMS_PER_TOPIC)
    weights: Weights = {}
    words = []
    for word, score in zip(likely[best].tolist(), scores[best].tolist(), strict=True):
        shown, terms = " ".join(corpus.words[word].split()), corpus.terms[word].split() or [""]
        for term in terms:
            weights[term] = weights.get(term, 0) + score / len(terms)
        empty = shown.lower() in STOP_WORDS or not any(map(str.isalpha, shown))
        merit = 0.001 if empty else _legibility(shown) * (1.3 if len(terms) > 1 else 1)
        words.append(Candidate(frozenset(terms), merit, partial(str, shown or "(blank)")))
    return weights, words


def _phrases(
    corpus: Corpus, texts: Sequence[list[str]], weights: Sequence[Weights]
) -> list[list[Candidate]]:
    """The best phrases of each topic's texts."""
    found: list[list[Candidate]] = [[] for _ in texts]
    if not any(texts):
        return found
    phrasing = Phrasing(corpus, [text for own in texts for text in own])
    scan, terms = phrasing.scan, phrasing.terms
    groups = np.repeat(np.arange(len(texts)), [len(own) for own in texts])[scan.rows]
    listed = [(group, *item) for group, own in enumerate(weights) for item in own.items()]
    table = pl.DataFrame(listed, {"group": int, "term": str, "weight": float}, orient="row")
    table = table.join(terms.to_frame("term").with_row_index("form"), on="term")
    tokens = pl.DataFrame({"group": groups, "form": scan.form.astype(np.uint32)})
    tokens = tokens.join(table, on=["group", "form"], how="left", maintain_order="left")
    phrases = phrasing.phrases(groups, tokens["weight"].fill_null(0).to_numpy())
    phrases = phrases.sort(pl.col("merit") * pl.col("weight"), descending=True, maintain_order=True)
    phrases = phrases.group_by("group", maintain_order=True).head(PHRASES_PER_TOPIC)
    forms, stems = scan.forms.to_list(), terms.to_list()
    for group, places, size, merit in phrases.select("group", "at", "size", "merit").iter_rows():
        span = slice(places[0], places[0] + size)
        own = scan.form[span][phrasing.content[span]].tolist()
        distinct, plain = frozenset(stems[form] for form in own), " ".join(forms[n] for n in own)
        if len(distinct) == len(own) and (size == 1 or len(plain) <= LONGEST_LABEL - 8):
            plural = phrasing.english and re.search("[^sui]s$", plain)
            spell = cache(partial(phrasing.spelling, places, size))
            legibility = _legibility(plain)
            if size > 1 and VAGUE_MERIT <= legibility < 1 and spell().istitle():
                legibility = 1  # "New York" and "Great Britain" are names
            merit *= legibility * (PLURAL_MERIT if plural else 1)
            found[group].append(Candidate(distinct, merit, spell, size > len(own)))
    return found


def _proposals(
    candidates: list[Candidate], weights: Weights, used: Counter[frozenset[str]]
) -> Iterator[list[Candidate]]:
    """Labels of one or two phrases, best first."""

    def relevance(candidate: Candidate) -> float:
        return sum(weights.get(term, 0) for term in sorted(candidate.terms))

    def score(candidate: Candidate) -> float:
        return relevance(candidate) * candidate.merit * 0.5 ** used[candidate.terms]

    def heaviest(candidate: Candidate) -> float:
        return max(weights.get(term, 0) for term in candidate.terms)

    def fuller(word: Candidate) -> Candidate:
        """A common noun says more in its usual phrase: "gun control" rather than "guns"."""
        if not word.is_common_word:
            return word
        near = [
            each
            for each in ranked
            if each.terms > word.terms
            and score(each) >= LEAST_FULLER * score(word)
            and heaviest(each) <= heaviest(word)
            and not each.text.istitle()  # "Supreme Court" is narrower than "courts"
        ]
        return max(near, key=lambda each: each.merit * relevance(each) ** 4, default=word)

    ranked = sorted(candidates, key=score, reverse=True)
    for place, lead in enumerate(ranked):
        first = fuller(lead)
        room = LONGEST_LABEL - len(first.text + JOINER)
        # A phrase that holds the topic's main term can stand alone.
        whole = len(first.terms) > 1 and heaviest(first) >= 0.9 * max(weights.values())
        for second in () if " and " in first.text.lower() else ranked[place + 1 :]:
            part = score(second) / max(score(lead), TINY)
            if part <= (LEAST_BESIDE_PHRASE if whole else LEAST_SECOND):
                break
            weak = whole and part <= LEAST_WORD_BESIDE_PHRASE
            vague = len(first.terms) > 1 and _legibility(second.text) < 1
            if second.is_common_word and (weak or vague):
                continue
            if not (second.linked or second.overlaps(first)) and len(second.text) <= room:
                both = first.terms | second.terms
                yield from ([each] for each in ranked if each.linked and each.terms == both)
                yield (
                    [second, first] if heaviest(second) > 1.5 * heaviest(first) else [first, second]
                )
                break
        yield [first]


def _legibility(words: str) -> float:
    """Words of one or two letters are mostly titles and scraps, and vague ones say little."""
    if _SCRAP.search(words):
        return 0.3
    if _VAGUE_START.match(words) or _VAGUE_NOUN.match(words):
        return VAGUE_MERIT
    return VAGUE_HEAD_MERIT if _VAGUE_NOUN.search(words) else 1.0


def _root(term: str) -> str:
    return term[:5] if term.isalpha() else term
