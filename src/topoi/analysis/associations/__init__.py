"""Which words occur together, or keep apart, more than chance would have it."""

from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from topoi.analysis.associations.information import MEASURES, joint_entropy, strength, word_entropy
from topoi.analysis.associations.pairs import PairCounter, reads_backward
from topoi.analysis.rows import as_list, best_first, check_top
from topoi.analysis.segments import Segments, segments
from topoi.arrays import Array
from topoi.corpus.settings import check_min_documents
from topoi.errors import TopoiError
from topoi.machine import total_memory
from topoi.progress import progress
from topoi.threads import on_threads

MOST_PAIRS, BYTES_PER_PAIR = 20_000_000, 400  # while they are ranked and printed

_counters: WeakKeyDictionary[Segments, PairCounter] = WeakKeyDictionary()


def associations(
    source: Any,
    word: str | Iterable[str] | None = None,
    segment: str | int = "sentence",
    measure: str = "mi",
    top: int | None = 100,
    *,
    min_documents: int | None = None,
    min_together: int | None = None,
    **options: Any,
) -> pl.DataFrame:
    """The most strongly tied pairs of words, or the words most tied to `word`, highest first.

    The columns are word_a, word_b, mi, direction, together, count_a, count_b, pmi and npmi.
    A pair is in the order in which its words more often stand side by side, or else rarer first.

    source: anything that `prepare` takes, a model, or the result of `segments`, which lets several
        calls share one reading of the text.
    word: a word; or several, for the segments that hold them all.
    segment: "sentence", "line", "paragraph", "document", or the number of words in a window.
    measure: "mi", "pmi" or "npmi", to rank by.
    min_documents: leave out words in fewer segments.
    min_together: leave out pairs in fewer segments. PMI and NPMI favour rare pairs, so for them
        it is 5 by default, or less in a small corpus.
    options: those of `prepare`, and `threads`.
    """
    ranking = _Ranking(measure, top, min_documents, min_together)
    if word is not None:
        word = " ".join(map(str, as_list(word)))
    found = segments(source, segment, spared=() if word is None else [word], **options)
    if word is None:
        return ranking.of_corpus(found, options.get("threads"))
    return ranking.of_queries(found, [word], [_required(found, word)], options.get("threads"))


def partners(
    source: Any,
    words: Iterable[str],
    top: int | None = 5,
    segment: str | int = "sentence",
    measure: str = "mi",
    *,
    min_documents: int | None = None,
    min_together: int | None = None,
    **options: Any,
) -> pl.DataFrame:
    """The `top` rows of `associations` for each of `words`, in their order and as they are spelled.

    A phrase stands for the segments that hold all its words. A word that never occurs has no rows.
    """
    ranking = _Ranking(measure, top, min_documents, min_together)
    found = segments(source, segment, **options)
    names = list(dict.fromkeys(map(str, as_list(words))))
    known = {name: query for name, query in zip(names, found.find(names), strict=True) if query}
    return ranking.of_queries(found, list(known), list(known.values()), options.get("threads"))


def entropy(
    source: Any,
    word: str | Iterable[str],
    given: str | None = None,
    segment: str | int = "sentence",
    **options: Any,
) -> pl.DataFrame:
    """How uncertain each word's presence in a segment is, in bits: word, count, segments, entropy.

    With `given`, also given, together, conditional_entropy (what is left once the presence of
    `given` is known) and mi (the difference).
    """
    names = list(map(str, as_list(word)))
    asked = names if given is None else [*names, str(given)]
    if not names:
        raise TopoiError("Name at least one word.")
    found = segments(source, segment, spared=asked, **options)
    holders, total = [found.holding(_required(found, name)) for name in asked], len(found.counts)
    spread = np.array([len(rows) for rows in holders])
    counts = spread[: len(names)]
    table = pl.DataFrame(
        {"word": names, "count": counts, "segments": total, "entropy": word_entropy(counts, total)}
    )
    if given is None:
        return table
    together = np.array([np.isin(rows, holders[-1]).sum() for rows in holders[:-1]])
    other = np.full(len(names), spread[-1])
    return table.with_columns(
        given=pl.lit(str(given)),
        together=together,
        conditional_entropy=joint_entropy(together, counts, other, total)
        - word_entropy(other, total),
        mi=strength("mi", together, counts, other, total),
    )


def _required(found: Segments, word: str) -> list[int]:
    (query,) = found.find([str(word)])
    if not query:
        from difflib import get_close_matches

        near = get_close_matches(str(word).lower(), found.words.filter(found.spread > 0).to_list())
        advice = f"Did you mean {' or '.join(near)}?" if near else "Check its spelling."
        raise TopoiError(
            f"{word!r} is not among the words counted, which leave out numbers, lone letters "
            f"and boilerplate. {advice}"
        )
    return query


def _counter(found: Segments) -> PairCounter:
    if not len(found.counts.words):
        raise TopoiError(
            "There are no words to count: the documents are empty, or hold only stop words, "
            "numbers and boilerplate. Check the column read as the text (--text)."
        )
    if found not in _counters:
        _counters[found] = PairCounter(found)
    return _counters[found]


def _check_listable(pairs: int) -> None:
    if pairs > 1_000_000 and pairs > (most := min(MOST_PAIRS, total_memory() // BYTES_PER_PAIR)):
        raise TopoiError(f"There are over {most:,} pairs. Ask for fewer (--top).")


class _Ranking:
    """Chooses pairs. A set of them is an array whose rows are a, b, together and a's count."""

    def __init__(self, measure: str, top: int | None, least: Any, together: int | None) -> None:
        self.measure, self.top = str(measure).lower(), top
        if self.measure not in MEASURES:
            raise TopoiError(f"There is no measure {measure!r}. Use {', '.join(MEASURES)}.")
        check_top(top)
        check_min_documents(least)
        self.least, self._together = least or 1, together

    def of_corpus(self, found: Segments, threads: int | None) -> pl.DataFrame:
        counter = _counter(found)
        spread, total = counter.spread, counter.total
        words = counter.order[spread[counter.order] >= max(self.least, self._least_together(total))]
        rank = np.argsort(counter.order)
        # MI is at most either word's entropy, and for words that attract at most the entropy of
        # their meeting. So the weakest pair held so far rules out rare words and rare meetings.
        ceilings = word_entropy(np.arange(min(total // 2, spread.max()) + 1), total)
        weakest = 0.0

        def enough() -> int:
            return max(1, int(np.searchsorted(ceilings, weakest)))

        def search(block: slice) -> Array:
            queries = words[block, None].tolist()
            pairs = self._pairs(counter, queries, enough(), weakest, rank, block.start)
            pairs[0] = words[block][pairs[0]]
            return self._strongest(counter, pairs)[0]

        best, blocks = [np.empty((4, 0), np.int64)], list(counter.blocks(words))
        with progress("Counting pairs") as report:
            for block, pairs in zip(blocks, on_threads(threads)(search, blocks), strict=True):
                report(block.stop / len(words))
                best.append(pairs)
                held = sum(part.shape[1] for part in best)
                _check_listable(min(held, self.top or held))
                # Not after every block, or a long list would be gone through again and again.
                if self.top is not None and held > 1.25 * self.top:
                    pairs, least = self._strongest(counter, np.hstack(best))
                    best, weakest = [pairs], 0.999 * least * (self.measure == "mi")
                if spread[words[block.stop - 1]] < enough():
                    break
        pairs = self._strongest(counter, np.hstack(best))[0]
        best.clear()
        pairs = pairs[:, np.lexsort((pairs[1], pairs[0], -self._scores(counter, pairs)))]
        backward = reads_backward(found, pairs[0], pairs[1])
        pairs[:2, backward] = pairs[1::-1, backward]
        pairs[3] = spread[pairs[0]]
        return _table(found, found.words.gather(pairs[0]), pairs)

    def of_queries(
        self, found: Segments, names: list[str], queries: list[list[int]], threads: int | None
    ) -> pl.DataFrame:
        counter = _counter(found)

        def search(block: slice) -> Array:
            pairs = self._pairs(counter, queries[block])
            scores = self._scores(counter, pairs)
            edges = np.searchsorted(pairs[0], np.arange(block.stop - block.start + 1))
            chosen = []
            for query, start, stop in zip(queries[block], edges, edges[1:], strict=False):
                places = start + best_first(scores[start:stop], self.top and self.top + len(query))
                chosen.append(places[(pairs[1, places, None] != query).all(axis=1)][: self.top])
            pairs[0] += block.start
            return pairs[:, np.concatenate(chosen)]

        blocks = counter.blocks(np.array([query[0] for query in queries], np.intp))
        pairs = np.hstack([np.empty((4, 0), np.int64), *on_threads(threads)(search, blocks)])
        return _table(found, pl.Series(names, dtype=pl.String).gather(pairs[0]), pairs)

    def _pairs(
        self,
        counter: PairCounter,
        queries: Sequence[Sequence[int]],
        enough: int = 1,
        weakest: float = 0,
        rank: Array | None = None,
        first_rank: int = 0,
    ) -> Array:
        """With `rank`, each pair comes once: under its rarer word."""
        least = self._least_together(counter.total)
        counts, places, others, together = counter.count(queries, max(enough, least), weakest)
        kept = together >= least
        if rank is not None:
            kept &= rank[others] < first_rank + places
        elif self.least > 1:
            kept &= counter.spread[others] >= self.least
        places = places[kept]
        return np.stack([places, others[kept], together[kept], counts[places]])

    def _least_together(self, total: int) -> int:
        if self._together is not None:
            return self._together
        return 0 if self.measure == "mi" else min(5, 1 + total // 200)

    def _scores(self, counter: PairCounter, pairs: Array) -> Array:
        return strength(self.measure, pairs[2], pairs[3], counter.spread[pairs[1]], counter.total)

    def _strongest(self, counter: PairCounter, pairs: Array) -> tuple[Array, float]:
        """The `top` pairs, in no order, and the score that it took to be one."""
        if self.top is None or pairs.shape[1] <= self.top:
            return pairs, 0.0
        scores = self._scores(counter, pairs)
        least = np.partition(scores, -self.top)[-self.top]
        above, tied = np.flatnonzero(scores > least), np.flatnonzero(scores == least)
        tied = tied[np.lexsort(pairs[1::-1, tied])[: self.top - len(above)]]
        return pairs[:, np.append(above, tied)], least


def _table(found: Segments, names: pl.Series, pairs: Array) -> pl.DataFrame:
    _, others, together, count_a = pairs
    count_b, total = found.spread[others], len(found.counts)
    scores = {name: strength(name, together, count_a, count_b, total) for name in MEASURES}
    sign = np.sign(together * total - count_a * count_b)
    return pl.DataFrame(
        {
            "word_a": names,
            "word_b": found.words.gather(others),
            "mi": scores.pop("mi"),
            "direction": pl.Series(["avoid", "neither", "attract"]).gather(sign + 1),
            "together": together,
            "count_a": count_a,
            "count_b": count_b,
            **scores,
        }
    )
