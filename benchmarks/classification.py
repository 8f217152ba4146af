"""Compare topoi's topics with tomotopy's as features for logistic regression.

    python -m benchmarks.classification CORPUS [--topics 100] [--sweeps 1000] [--workers 1]

CORPUS needs the columns `label` and `split`, whose values are "train" and "test". Topics are
fitted to the training part alone. tomotopy is given the tokens that topoi prepared, so only the
models differ. Each classifier's C is chosen by cross-validation on the training part.
"""

import argparse
import time
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import polars as pl
import tomotopy
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import topoi
from topoi.arrays import Array
from topoi.corpus.applying import prepare_like
from topoi.corpus.corpus import Corpus
from topoi.sklearn import TopicTransformer


def token_lists(corpus: Corpus) -> list[list[str]]:
    assert corpus.tokens is not None
    words = np.array(corpus.words, object)[corpus.tokens.words]
    return [list(words[a:b]) for a, b in pairwise(corpus.tokens.offsets[corpus.passage_offsets])]


def tomotopy_features(train: Corpus, test: Corpus, options: argparse.Namespace) -> list[Array]:
    model = tomotopy.LDAModel(k=options.topics, seed=1)
    for words in filter(None, token_lists(train)):
        model.add_doc(words)
    model.train(options.sweeps, workers=options.workers)
    unseen = [model.make_doc(words) for words in token_lists(test) if words]
    inferred, _ = model.infer(unseen, workers=options.workers)

    def features(corpus: Corpus, mixtures: Iterable[Array]) -> Array:
        table = np.full((len(corpus), options.topics), 1 / options.topics)
        table[~corpus.empty] = list(mixtures)
        return table

    return [features(train, (d.get_topic_dist() for d in model.docs)), features(test, inferred)]


def accuracies(features: list[Array], labels: list[Array]) -> list[float]:
    """With scikit-learn's default C, and with the best of several."""
    plain = LogisticRegression(max_iter=500)
    tuned = GridSearchCV(plain, {"C": [1, 10, 100]}, cv=3)
    return [c.fit(features[0], labels[0]).score(features[1], labels[1]) for c in (plain, tuned)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--topics", type=int, default=100)
    parser.add_argument("--sweeps", type=int, default=1000, help="tomotopy's; 0 leaves it out")
    parser.add_argument("--workers", type=int, default=1, help="threads, for both")
    options = parser.parse_args()
    table = topoi.read(options.corpus)
    parts = [table.filter(pl.col("split") == name) for name in ("train", "test")]
    texts, labels = [p["text"].to_list() for p in parts], [p["label"].to_numpy() for p in parts]
    print(
        f"{len(texts[0]):,} training and {len(texts[1]):,} test documents, {options.topics} topics"
    )
    print(f"{'':24}{'C=1':>8}{'tuned':>8}{'CPU s':>8}")

    def report(name: str, features: list[Array], started: float) -> None:
        seconds = time.process_time() - started
        plain, tuned = accuracies(features, labels)
        print(f"{name:24}{plain:8.3f}{tuned:8.3f}{seconds:8.1f}", flush=True)

    started = time.process_time()
    ours = TopicTransformer(options.topics, n_jobs=options.workers).fit(texts[0])
    report("topoi", [ours.transform(each) for each in texts], started)
    if options.sweeps:
        train = ours.model_.corpus
        test, started = prepare_like(train, texts[1])[0], time.process_time()
        report(
            f"tomotopy, {options.sweeps} sweeps", tomotopy_features(train, test, options), started
        )


if __name__ == "__main__":
    main()
