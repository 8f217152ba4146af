"""How many topics to fit."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.judging.coherence import exclusivity, npmi
from topoi.analysis.judging.trials import Fold
from topoi.analysis.rows import best_first
from topoi.analysis.samples import thinned_sample
from topoi.arrays import Array
from topoi.corpus.preparing import prepare
from topoi.counts import Counts
from topoi.errors import TopoiError, whole_number
from topoi.inference.fitting import check_fittable
from topoi.progress import progress
from topoi.threads import on_threads

LADDER = (2, 4, 6, 9, 14, 20, 30, 45, 68, 100, 150)
ALWAYS_UP_TO = 45  # many faint topics may show no gain until the fit has room for most of them
HEADROOM = 1.45  # a fit finds all the true topics only if it has this many times as many
MOST_CANDIDATE = 1000

SAMPLE_PAIRS = 500_000
PAIRS_IN_ALL_FOLDS = 150_000  # a corpus smaller than this is split more than once
PARTS = 6
LEAST_DOCUMENTS = 20

# To be worth 1% more topics, the gain must grow by (PRICE + topics / PATIENCE)%.
PRICE, PATIENCE = 0.15, 400


def choose(
    corpus: Any,
    *,
    candidates: Iterable[int] | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
) -> pl.DataFrame:
    """One row for each number tried: topics, perplexity, npmi, exclusivity, score, recommended.

    corpus: a corpus, or anything that `prepare` takes. A large one is sampled.
    candidates: the numbers to compare. Left out, the search goes from 2 to as many as 150.

    `score` is how much better than plain word frequencies the topics predict held-out passages,
    discounted for their number, as a part of the best score. The best is recommended.
    """
    seed = whole_number("seed", seed, 0)
    asked = None if candidates is None else _checked(candidates)
    corpus = prepare(corpus, threads=threads)
    check_fittable(corpus, asked[-1] if asked else 1)
    counts, words, documents = thinned_sample(corpus, SAMPLE_PAIRS, seed, asked[-1] if asked else 1)
    most = min(len(words), max(len(counts) // 2, 2))
    if len(counts) < 2 or len(words) < 2:
        return _table(counts, [], asked or [1], (asked or [1])[0])
    folds = _folds(counts, words, documents, seed)
    if asked:
        wanted, sizes = asked, [*asked, min(math.ceil(asked[-1] * HEADROOM), len(words))]
    else:
        wanted, sizes = list(range(2, most + 1)), [min(size, most) for size in LADDER]
    running = {"seed": seed, "threads": threads, "memory": memory}
    sizes = sorted(set(sizes))
    # Small fits cannot fill the threads, so those that are sure to be needed run side by side.
    sure = max(1, bisect_right(sizes, ALWAYS_UP_TO))
    with progress("Choosing the number of topics") as report:
        for first, last in pairwise([0, *range(sure, len(sizes) + 1)]):
            tasks = [(fold, size) for size in reversed(sizes[first:last]) for fold in folds]
            found = on_threads(threads)(lambda on: on[0].trials(on[1], wanted, **running), tasks)
            for (fold, _), trials in reversed(list(zip(tasks, found, strict=True))):
                fold.keep_best(trials)
            scores = _scores(folds)
            best = max(sorted(scores), key=scores.__getitem__, default=wanted[0])
            enough = math.inf if asked else max(ALWAYS_UP_TO, HEADROOM * best)
            if sizes[last - 1] >= enough:
                break
            report(sum(sizes[:last]) / sum(each for each in sizes if each < enough * 1.5))
    return _table(counts, folds, asked or sorted({*sizes[:last], best}), best)


def _checked(candidates: Iterable[int]) -> list[int]:
    listed = candidates if isinstance(candidates, Iterable) else [candidates]
    numbers = sorted({whole_number("A number of topics", number, 1) for number in listed})
    if not 0 < len(numbers) <= 100 or numbers[-1] > MOST_CANDIDATE:
        raise TopoiError(f"Give from 1 to 100 candidates, each of up to {MOST_CANDIDATE:,} topics.")
    return numbers


def _folds(counts: Counts, words: tuple[str, ...], documents: Array, seed: int) -> list[Fold]:
    # Passages of one document are too alike to test each other, unless there is little else.
    _, units, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    if sizes.max() > max(len(counts) // LEAST_DOCUMENTS, 1):
        units = np.arange(len(counts))
    part = np.random.default_rng(seed).permutation(units.max() + 1)[units] % PARTS
    count = min(max(PAIRS_IN_ALL_FOLDS // len(counts.words), 1), PARTS, len(counts))
    return [Fold(counts, part == number, words, seed) for number in range(count)]


def _gains(folds: list[Fold]) -> dict[int, float]:
    """Nats for each held-out token."""
    tokens = sum(fold.tokens for fold in folds)
    numbers = folds[0].best if folds else ()
    return {n: sum(fold.best[n].gain for fold in folds) / (tokens or 1) for n in numbers}


def _scores(folds: list[Fold]) -> dict[int, float]:
    worth = {
        number: max(gain, 0) / (number**PRICE * math.exp(number / PATIENCE))
        for number, gain in _gains(folds).items()
    }
    most = max(worth.values(), default=0)
    return {number: value / most if most else 0.0 for number, value in worth.items()}


def _table(counts: Counts, folds: list[Fold], shown: list[int], best: int) -> pl.DataFrame:
    tokens, gains, scores = sum(fold.tokens for fold in folds), _gains(folds), _scores(folds)
    rows = []
    for number in shown:
        perplexity = coherence = exclusive = None
        if tokens:
            plain = sum(fold.plain_score for fold in folds) / tokens
            perplexity = math.exp(-plain - gains[number])
        if folds:
            topic_word = folds[0].best[number].topic_word
            tops = np.array([best_first(row, 10) for row in topic_word])
            coherence, exclusive = npmi(counts, tops).mean(), exclusivity(topic_word, tops).mean()
        rows.append((number, perplexity, coherence, exclusive, scores.get(number), number == best))
    measures = dict.fromkeys(("perplexity", "npmi", "exclusivity", "score"), float)
    return pl.DataFrame(rows, {"topics": int, **measures, "recommended": bool}, orient="row")
