"""Measure search against BM25, and neighbours against TF-IDF, on a corpus with labels.

    python -m benchmarks.retrieval CORPUS [--topics 20] [--queries 50] [--depth 1000]

CORPUS is anything that topoi reads with a column `label`, or a model fitted to it. A document is
relevant if it has the query's label. Queries are the labels' own names, and three words drawn from
random documents. BM25 runs on topoi's own stems and on plain words, and the better figure counts.
Duplicates and empty documents are left out for all.
"""

import argparse
import logging
import re
import time
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

import topoi
from topoi.analysis.similarity.neighbourhoods import neighbours
from topoi.analysis.vectors import document_counts, word_vectors
from topoi.arrays import Array
from topoi.corpus.applying import lookup

Ranker = Callable[[str], Array]


def bm25(counts: csr_array, columns_of: Callable[[str], Array]) -> Ranker:
    by_word, lengths = counts.tocsc(), counts.sum(axis=1)
    damping = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())[:, None]

    def rank(query: str) -> Array:
        uses = by_word[:, columns_of(query)].toarray()
        spread = (uses > 0).sum(axis=0)
        scores = uses / (uses + damping) @ np.log(1 + (len(uses) - spread + 0.5) / (spread + 0.5))
        return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]

    return rank


def judged(ranking: Array, relevant: Array, depth: int) -> tuple[float, float]:
    """Average precision down to `depth`, and precision at 10."""
    places = np.flatnonzero(relevant[ranking[:depth]]) + 1
    precisions = np.arange(1, len(places) + 1) / places
    return precisions.sum() / min(relevant.sum(), depth), (places <= 10).sum() / 10


class Trial:
    """A model's distinct documents, which are numbered by their places in `rows`."""

    def __init__(self, model: topoi.TopicModel, depth: int) -> None:
        self.model, self.depth, corpus = model, depth, model.corpus
        self.rows = np.flatnonzero(corpus.distinct)
        self.ids = corpus.table["id"].gather(self.rows).to_list()
        self.places = {id: place for place, id in enumerate(self.ids)}
        self.labels = corpus.table["label"].cast(str).fill_null("").to_numpy()[self.rows]
        self.stems = document_counts(corpus, self.rows).matrix()
        self.plain = CountVectorizer(stop_words="english")
        self.counts = csr_array(self.plain.fit_transform(corpus.texts.take(self.rows)))

    def search(self, query: str) -> Array:
        try:
            ids = topoi.search(self.model, query, top=self.depth)["id"]
        except topoi.TopoiError:  # no document holds the words
            return np.empty(0, int)
        return np.array([self.places[id] for id in ids if id in self.places], int)

    def drawn_queries(self, places: Array) -> list[tuple[str, str]]:
        corpus, generator, queries = self.model.corpus, np.random.default_rng(0), []
        for place in places:
            vector = word_vectors(corpus, document_counts(corpus, self.rows[[place]])).matrix()
            chances = vector.data / vector.data.sum(dtype=float)
            words = generator.choice(vector.indices, min(3, vector.nnz), False, chances)
            queries.append((" ".join(corpus.words[word] for word in words), self.labels[place]))
        return queries

    def compare_search(self, title: str, queries: list[tuple[str, str]]) -> None:
        rankers = {
            "BM25, plain words": bm25(self.counts, lambda q: self.plain.transform([q]).indices),
            "BM25, topoi's stems": bm25(self.stems, lambda q: lookup(self.model.corpus, q)[0]),
            "topoi search": self.search,
        }
        print(f"{title:32}{'MAP':>8}{'P@10':>8}")
        for name, rank in rankers.items():
            figures = [judged(rank(q), self.labels == label, self.depth) for q, label in queries]
            print(f"  {name:30}" + "".join(f"{mean:8.3f}" for mean in np.mean(figures, axis=0)))

    def compare_neighbours(self, places: Array) -> None:
        found = {}
        for name, sublinear in (("TF-IDF cosine", False), ("TF-IDF cosine, sublinear", True)):
            vectors = TfidfTransformer(sublinear_tf=sublinear).fit_transform(self.counts)
            cosines = (vectors[places] @ vectors.T).toarray()
            cosines[np.arange(len(places)), places] = -1
            found[name] = np.argpartition(-cosines, 10)[:, :10]
        similar = (topoi.similar(self.model, self.ids[place])["id"] for place in places)
        found["topoi similar"] = np.array([[self.places[id] for id in ids] for ids in similar])
        every = neighbours(self.model, self.rows, 10)
        found["topoi neighbours"] = np.searchsorted(self.rows, every[places])
        print(f"{f'Neighbours of {len(places)} documents':40}{'P@10':>8}")
        for name, near in found.items():
            print(f"  {name:38}{(self.labels[near] == self.labels[places, None]).mean():8.3f}")


def time_queries(model: topoi.TopicModel) -> None:
    """Ten results for pairs of each topic's words, starting with the model as just loaded."""
    search, seconds = topoi.search, []
    for chances in model.topic_word[:30]:
        query = " ".join(model.corpus.words[word] for word in np.argsort(-chances)[:4:2])
        started = time.perf_counter()
        search(model, query)
        seconds.append(time.perf_counter() - started)
    first, median, slowest = seconds[0], np.median(seconds), max(seconds[1:], default=0)
    print(f"A query: first {first:.3f} s, median {median:.3f} s, slowest later {slowest:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--topics", type=int, default=20)
    parser.add_argument("--queries", type=int, default=50, help="drawn ones; 0 only times")
    parser.add_argument("--documents", type=int, default=300, help="whose neighbours are judged")
    parser.add_argument("--depth", type=int, default=1000, help="of the rankings judged")
    options = parser.parse_args()
    logging.disable()
    saved = options.corpus.endswith(".topoi")
    model = topoi.load(options.corpus) if saved else topoi.fit(options.corpus, options.topics)
    print(model)
    time_queries(model)
    if not options.queries:
        return
    trial = Trial(model, options.depth)
    places = np.random.default_rng(0).permutation(len(trial.rows))
    names = [(re.sub(r"[\W_]+", " ", label), label) for label in sorted(set(trial.labels))]
    if names := [(query, label) for query, label in names if re.search(r"[^\d ]", query)]:
        trial.compare_search(f"{len(names)} labels' names", names)
    drawn = trial.drawn_queries(places[: options.queries])
    trial.compare_search(f"{len(drawn)} drawn queries", drawn)
    trial.compare_neighbours(places[: options.documents])


if __name__ == "__main__":
    main()
