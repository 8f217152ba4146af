"""Check NPMI against gensim's, and time and test the choice of the number of topics.

    python -m benchmarks.judging CORPUS

CORPUS is anything that topoi reads. Reading, preparing and compiling are not timed.
"""

import argparse
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import topoi
from benchmarks.measuring import timed
from topoi.analysis.judging.coherence import npmi
from topoi.analysis.labelling.labels import labels
from topoi.analysis.ranking import top_words


class Generator(NamedTuple):
    documents: int
    length: int
    words: int
    alpha: float
    beta: float
    skew: float = 0.0  # topic k's size falls as k ** -skew
    zipf: float = 0.0  # and word w's frequency as w ** -zipf

    def corpus(self, topics: int, seed: int = 0) -> topoi.Corpus:
        random = np.random.default_rng(seed)
        base = np.arange(1.0, self.words + 1) ** -self.zipf
        sizes = np.arange(1.0, topics + 1) ** -self.skew
        topic_word = random.dirichlet(self.beta * base / base.mean(), topics)
        chances = random.dirichlet(self.alpha * sizes / sizes.mean(), self.documents) @ topic_word
        lengths = random.poisson(self.length, self.documents) + 1
        counts = random.multinomial(lengths, chances / chances.sum(axis=1, keepdims=True))
        return topoi.Corpus.from_counts(counts, [f"w{word}" for word in range(self.words)])


GENERATORS = {
    "usual": Generator(2000, 100, 2000, 0.1, 0.02),
    "few documents": Generator(600, 60, 1000, 0.1, 0.05),
    "short": Generator(6000, 10, 2000, 0.05, 0.02),
    "long": Generator(400, 1000, 3000, 0.1, 0.05),
    "blurred": Generator(2000, 150, 2000, 0.5, 0.1),
    "skewed": Generator(3000, 80, 4000, 0.1, 0.05, skew=0.7, zipf=1.0),
}


def compare_npmi(model: topoi.TopicModel) -> None:
    """With a window longer than any passage, gensim counts passages as topoi does."""
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    corpus, tops = model.corpus, top_words(model)
    counts = corpus.counts.take(corpus.fitted_passages)
    spelled = np.array(corpus.words, object)[counts.words]
    texts = [spelled[start:stop].tolist() for start, stop in pairwise(counts.offsets)]
    peer = CoherenceModel(
        topics=[[corpus.words[word] for word in top] for top in tops],
        texts=texts,
        dictionary=Dictionary(texts),
        coherence="c_npmi",
        window_size=max(map(len, texts)) + 1,
        topn=tops.shape[1],
        processes=1,
    )
    their_time, theirs = timed(peer.get_coherence_per_topic)
    our_time, ours = timed(lambda: npmi(corpus.counts, tops, corpus.fitted_passages))
    print(
        f"NPMI: topoi {our_time:.3f} s, gensim {their_time:.3f} s, {their_time / our_time:.0f}× as "
        f"fast; the largest difference is {np.abs(ours - theirs).max():.1e}"
    )


def recommended(corpus: topoi.Corpus) -> int:
    return topoi.choose(corpus).filter("recommended")["topics"].item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    model = topoi.fit(topoi.prepare(parser.parse_args().corpus), 20)
    compare_npmi(model)
    print(f"Labels: {timed(lambda: labels(replace(model, labels=None)))[0]:.2f} s")
    recommended(Generator(50, 20, 50, 0.1, 0.1).corpus(2))
    print("choose: {1} topics in {0:.1f} s".format(*timed(lambda: recommended(model.corpus))))
    truths = (5, 20, 60)
    print(f"\n{'true number':16}" + "".join(f"{truth:6} " for truth in truths))
    for name, generator in GENERATORS.items():
        found = ((recommended(generator.corpus(truth)), truth) for truth in truths)
        cells = (f"{n:6}{' ' if abs(n - truth) <= truth / 5 else '*'}" for n, truth in found)
        print(f"{name:16}" + "".join(cells))
    print("* more than 20% out")


if __name__ == "__main__":
    main()
