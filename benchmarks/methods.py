"""Time Gibbs sampling against tomotopy, and PLSA against enstop, on the same tokens.

    python -m benchmarks.methods CORPUS [--topics 20 100] [--sweeps 100] [--threads 2]

Both samplers run the same sweeps with α = 0.1 and β = 0.01, and are then scored alike. topoi is
timed over its whole fit, and tomotopy over its sweeps alone. A sweep of PLSA is the difference
between a longer and a shorter fit, so that neither tool's start counts. Compiling is not timed.
"""

import argparse
from functools import partial

import numba
import numpy as np
from enstop.plsa import plsa_fit

import topoi
from benchmarks.measuring import timed
from benchmarks.peers import ALPHA, BETA, tomotopy_model, tomotopy_topics
from benchmarks.scoring import Split

OUR_EM_SWEEPS, THEIR_EM_SWEEPS = 60, 6


def our_gibbs(corpus, topics, sweeps, threads):
    method = topoi.Gibbs(alpha=ALPHA, beta=BETA, sweeps=sweeps)
    seconds, model = timed(topoi.fit, corpus, topics, method=method, threads=threads)
    return seconds, model.topic_word, model.words


def their_gibbs(documents, topics, sweeps, threads):
    model = tomotopy_model(documents, topics, 0, threads)
    return timed(model.train, sweeps, workers=threads)[0], *tomotopy_topics(model)


def our_plsa(corpus, topics, threads, sweeps):
    topoi.fit(corpus, topics, method=topoi.PLSA(background=0, sweeps=sweeps), threads=threads)


def their_plsa(counts, topics, sweeps):
    weights = np.ones(counts.shape[0], np.float32)
    # It tests for convergence after the first sweep, and with these settings never again.
    plsa_fit(counts, topics, weights, n_iter=sweeps, n_iter_per_test=10**6, tolerance=0.0)


def seconds_a_sweep(fit, sweeps):
    short = min(timed(fit, 1)[0] for _ in range(2))
    return (timed(fit, 1 + sweeps)[0] - short) / sweeps


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("--topics", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--sweeps", type=int, default=100, help="of each sampler")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    sweeps, threads = options.sweeps, options.threads
    numba.set_num_threads(threads)
    split = Split.load(options.corpus)
    corpus, documents = topoi.Corpus.from_counts(split.counts, split.words), split.tokens()
    tokens = split.counts.sum()
    print(f"{len(documents):,} documents, {tokens:,.0f} tokens, {threads} threads")
    our_gibbs(corpus, 2, 1, threads)

    print(
        f"\nGibbs, {sweeps} sweeps\ntopics  tool      M tokens/s  perplexity   NPMI    NMI  speed"
    )
    for topics in options.topics:
        runs = {
            "tomotopy": their_gibbs(documents, topics, sweeps, threads),
            "topoi": our_gibbs(corpus, topics, sweeps, threads),
        }
        for tool, (seconds, topic_word, words) in runs.items():
            score = split.score(topic_word, words)
            print(
                f"{topics:6}  {tool:10}{tokens * sweeps / seconds / 1e6:10.1f}"
                f"{score.perplexity:12.0f}{score.npmi:7.3f}{score.nmi:7.3f}"
                f"{runs['tomotopy'][0] / seconds:6.1f}×"
            )

    print("\nPLSA, seconds a sweep\ntopics   enstop    topoi  speed")
    for topics in options.topics:
        theirs = seconds_a_sweep(partial(their_plsa, split.counts, topics), THEIR_EM_SWEEPS)
        ours = seconds_a_sweep(partial(our_plsa, corpus, topics, threads), OUR_EM_SWEEPS)
        print(f"{topics:6}{theirs:9.3f}{ours:9.3f}{theirs / ours:6.1f}×")


if __name__ == "__main__":
    main()
