import numpy as np
import pytest
from scipy.special import gammaln, softmax

import topoi
from topoi.counts import Counts
from topoi.inference import mixture, resident
from topoi.inference.kernels import kernel
from topoi.inference.method import Job
from topoi.inference.runners import Threads
from topoi.inference.vectors import WIDTH, exponential, load, logarithm, store


def clusters(documents, length, topics=4, words=80, spread=0.1):
    random = np.random.default_rng(0)
    labels = np.arange(documents) % topics
    counts = random.multinomial(length, random.dirichlet([spread] * words, topics)[labels])
    return topoi.Corpus.from_counts(counts, map(str, range(words))), counts, labels


def log_rising(start, count):
    return np.where(count > 0, np.log(start) + (count - 1) * np.log(start + count / 2), 0)


def test_the_rising_product_is_exact_for_two_draws_and_close_for_more():
    start, count = np.geomspace(0.01, 1e4, 30)[:, None], np.arange(1, 6)
    error = log_rising(start, count) - (gammaln(start + count) - gammaln(start))
    assert np.abs(error[:, :2]).max() < 1e-9
    assert np.abs(error / count).max() < 0.1


@pytest.mark.parametrize("topics, shards", [(3, 1), (10, 4)])
def test_a_sweep_judges_each_passage_by_the_others(topics, shards, monkeypatch):
    monkeypatch.setattr(resident, "shard_count", lambda *_: shards)
    monkeypatch.setattr(mixture, "MOVING", (1.0, 1.0))
    corpus, counts, _ = clusters(64, 6)
    job = Job(corpus.counts, corpus.fitted_passages, topics, 0, 1 << 30)
    trainer = topoi.Mixture(alpha=0.7, beta=0.2, sweeps=1).trainer(job)
    before, after = np.empty((2, 64, topics))
    with Threads(2) as runner:
        runner.load(job.counts, job.passages, trainer.layout)
        for sweep, shares in enumerate((before, after)):
            likelihood = trainer.sweep(runner, 0, sweep)
            for shard, found in enumerate(trainer.mixtures(runner)):
                shares[shard::shards] = found
        topic_word = trainer.estimate(runner).topic_word
    joint = []
    for passage, words in enumerate(counts):
        others = np.delete(before, passage, axis=0)
        table = others.T @ np.delete(counts, passage, axis=0) + 0.2
        of_words = log_rising(table, words).sum(axis=1) - log_rising(table.sum(axis=1), 6)
        joint.append(of_words + np.log((others.sum(axis=0) + 0.7) / (63 + 0.7 * topics)))
    np.testing.assert_allclose(after, softmax(joint, axis=1), atol=1e-4)
    assert likelihood == pytest.approx(np.log(np.exp(joint).sum(axis=1)).mean() / 6, rel=1e-5)
    table = after.T @ counts + 0.2
    np.testing.assert_allclose(topic_word, table / table.sum(axis=1, keepdims=True), rtol=1e-4)


@pytest.mark.parametrize("documents, length, spread", [(400, 6, 0.05), (12, 20_000, 1.0)])
def test_clusters_of_short_and_of_long_documents_are_found(documents, length, spread):
    corpus, _, labels = clusters(documents, length, spread=spread)
    model = topoi.fit(corpus, 4, method="mixture")
    table = np.zeros((4, 4))
    np.add.at(table, (labels, model.doc_topic.argmax(axis=1)), 1)
    assert model.one_topic_each
    assert table.max(axis=0).sum() > 0.97 * documents
    assert np.median(model.doc_topic.max(axis=1)) > 0.99


def test_new_documents_follow_bayes_rule():
    corpus, counts, _ = clusters(50, 3, spread=1.0)
    model = topoi.fit(corpus, 3, method=topoi.Mixture(beta=0.05, sweeps=20))
    new = counts[:20] * 1.5
    joint = model.shares * (model.topic_word ** new[:, None]).prod(axis=2)
    found = mixture.solver(model)(Counts.from_matrix(new))
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), atol=1e-6)


def test_more_restarts_keep_the_likeliest():
    corpus, _, _ = clusters(100, 6)
    methods = [topoi.Mixture(sweeps=4, restarts=restarts) for restarts in (1, 3, 12)]
    ends = [topoi.fit(corpus, 4, method=method).record.trace[-1] for method in methods]
    assert ends == sorted(ends)
    assert ends[0] < ends[-1]


def test_vector_logarithm_and_exponential():
    @kernel
    def apply(powers, numbers):
        for place in range(0, len(powers), WIDTH):
            store(powers, place, exponential(load(powers, place)))
            store(numbers, place, logarithm(load(numbers, place)))

    powers = np.linspace(-87, 87, 4000, dtype=np.float32)
    numbers = np.geomspace(1e-37, 1e37, 4000).astype(np.float32)
    expected = np.exp(powers, dtype=float), np.log(numbers, dtype=float)
    apply(powers, numbers)
    np.testing.assert_allclose(powers, expected[0], rtol=1e-5)
    np.testing.assert_allclose(numbers, expected[1], rtol=3e-7, atol=2e-7)
