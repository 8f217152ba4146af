"""Each tool's LDA fit, on the same tokens.

A fit yields (sweeps, seconds so far, topics x words, words) once or, for the plot, several times.
Turning the tokens into a tool's own input is never timed, and neither is reading its topics out.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measuring import timed

ALPHA, BETA = 0.1, 0.01


def fit_topoi(split, topics, threads, seed, sweeps=None):
    import topoi

    corpus = topoi.Corpus.from_counts(split.counts, split.words)
    # Loads the cached kernels, or compiles them.
    few = topoi.Corpus.from_counts(split.counts[:50], split.words)
    topoi.fit(few, min(topics, 201), method=topoi.CVB0(sweeps=16))
    method = topoi.CVB0(sweeps=sweeps)
    seconds, model = timed(topoi.fit, corpus, topics, method=method, seed=seed, threads=threads)
    yield len(model.record.trace), seconds, model.topic_word, model.words


def tomotopy_model(documents, topics, seed, threads):
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=seed + 1)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(0, workers=threads)
    return model


def tomotopy_topics(model):
    return np.array([model.get_topic_word_dist(k) for k in range(model.k)]), list(model.used_vocabs)


def fit_tomotopy(split, topics, threads, seed, sweeps=1000):
    model, seconds = tomotopy_model(split.tokens(), topics, seed, threads), 0
    for stop in sorted({max(1, sweeps // part) for part in (30, 10, 3, 1)}):
        seconds += timed(model.train, stop - model.global_step, workers=threads)[0]
        yield stop, seconds, *tomotopy_topics(model)


def fit_topica(split, topics, threads, seed, sweeps=30):
    """Its CVB0, which reaches a given perplexity no later than its Gibbs sampler."""
    import topica

    model = topica.LDA(
        topics, alpha_sum=ALPHA * topics, beta=BETA, seed=seed, num_threads=threads, sampler="cvb0"
    )
    seconds, _ = timed(model.fit, split.tokens(), iters=sweeps, keep_theta_draws=False)
    yield sweeps, seconds, np.array(model.topic_word), list(model.vocabulary)


def fit_gensim(split, topics, threads, seed, sweeps=10):
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    bags = list(Sparse2Corpus(split.counts, documents_columns=False))
    options = {"id2word": dict(enumerate(split.words)), "alpha": ALPHA, "eta": BETA}
    seconds, model = timed(
        LdaModel, bags, topics, passes=sweeps, random_state=seed, eval_every=None, **options
    )
    yield sweeps, seconds, model.get_topics(), split.words


def sklearn_model(topics, threads, seed, sweeps):
    from sklearn.decomposition import LatentDirichletAllocation

    priors = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA}
    return LatentDirichletAllocation(
        topics, max_iter=sweeps, n_jobs=threads, random_state=seed, **priors
    )


def fit_sklearn(split, topics, threads, seed, sweeps=10):
    seconds, model = timed(sklearn_model(topics, threads, seed, sweeps).fit, split.counts)
    yield sweeps, seconds, model.components_, split.words


def fit_mallet(split, topics, threads, seed, sweeps=1000):
    """With its priors tuned. Its time includes starting Java and writing its assignments."""
    with tempfile.TemporaryDirectory() as folder:

        def mallet(arguments):
            line = [shutil.which("mallet"), *arguments.split()]
            subprocess.run(line, cwd=folder, check=True, capture_output=True)

        lines = (f"{row} x {' '.join(words)}\n" for row, words in enumerate(split.tokens()))
        Path(folder, "text").write_text("".join(lines), encoding="utf-8")
        mallet(r"import-file --input text --output tokens --keep-sequence --token-regex \S+")
        seconds, _ = timed(
            mallet,
            f"train-topics --input tokens --num-topics {topics} --alpha {ALPHA * topics} "
            f"--beta {BETA} --optimize-interval 10 --num-iterations {sweeps} "
            f"--num-threads {threads} --random-seed {seed + 1} --output-state state.gz "
            "--show-topics-interval 0",
        )
        yield sweeps, seconds, *_mallet_topics(Path(folder, "state.gz"), topics)


def _mallet_topics(state, topics):
    lines = pl.read_lines(state).to_series()
    beta = float(lines[2].split(":")[1])
    fields = lines[3:].str.split(" ")
    words, columns = np.unique(fields.list.get(4).to_numpy().astype(str), return_inverse=True)
    counts = np.full((topics, len(words)), beta)
    np.add.at(counts, (fields.list.get(5).cast(int).to_numpy(), columns), 1)
    return counts, words.tolist()


FITS = {
    "topoi": fit_topoi,
    "tomotopy": fit_tomotopy,
    "topica": fit_topica,
    "gensim": fit_gensim,
    "scikit-learn": fit_sklearn,
    "mallet": fit_mallet,
}
