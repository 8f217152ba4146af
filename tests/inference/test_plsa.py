import numpy as np
import pytest

import topoi
from topoi.counts import Counts
from topoi.inference import plsa, resident
from topoi.inference.method import Job
from topoi.inference.runners import Threads

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.multinomial(80, RANDOM.dirichlet([0.3] * 4, 70) @ RANDOM.dirichlet([0.4] * 50, 4))
COUNTS = COUNTS + 0.5 * (RANDOM.random(COUNTS.shape) < 0.1)
CORPUS = topoi.Corpus.from_counts(COUNTS, map(str, range(50)))


def em_step(mixtures, topics, weight):
    """The textbook step, with every responsibility written out. Also gives the likelihood."""
    joint = (1 - weight) * mixtures[:, :, None] * topics
    predicted = joint.sum(axis=1) + weight * COUNTS.sum(axis=0) / COUNTS.sum()
    expected = joint * (COUNTS / predicted)[:, None]
    tables = expected.sum(axis=2), expected.sum(axis=0)
    likelihood = (COUNTS * np.log(predicted)).sum() / COUNTS.sum()
    return *(table / table.sum(axis=1, keepdims=True) for table in tables), likelihood


@pytest.mark.parametrize("topics, weight, shards", [(3, 0, 1), (11, 0.8, 4), (8, 0.3, 2)])
def test_a_sweep_is_a_step_of_em(topics, weight, shards, monkeypatch):
    monkeypatch.setattr(resident, "shard_count", lambda *_: shards)
    job = Job(CORPUS.counts, CORPUS.fitted_passages, topics, 0, 1 << 30)
    trainer = topoi.PLSA(background=weight).trainer(job)
    with Threads(2) as runner:
        runner.load(job.counts, job.passages, trainer.layout)

        def swept(sweep):
            likelihood, mixtures = trainer.sweep(runner, 0, sweep), np.empty((70, topics))
            for shard, found in enumerate(trainer.mixtures(runner)):
                mixtures[shard::shards] = found
            return mixtures, trainer.estimate(runner).topic_word, likelihood

        before = swept(0)
        for sweep in range(1, 4):
            after = swept(sweep)
            for found, expected in zip(after, em_step(*before[:2], weight), strict=True):
                np.testing.assert_allclose(found, expected, rtol=2e-5, atol=1e-9)
            before = after


@pytest.mark.parametrize("weight", [0, 0.8, 0.99])
def test_the_likelihood_never_falls(weight):
    trace = topoi.fit(CORPUS, 5, method=topoi.PLSA(background=weight, sweeps=300)).record.trace
    assert np.diff(trace).min() > -1e-6  # the rounding of float32
    assert trace[-1] > trace[0]


def test_more_restarts_keep_the_likeliest():
    methods = [topoi.PLSA(sweeps=8, restarts=restarts) for restarts in (1, 3, 12)]
    ends = [topoi.fit(CORPUS, 5, method=method).record.trace[-1] for method in methods]
    assert ends == sorted(ends)
    assert ends[0] < ends[-1]


def test_the_background_explains_common_words_away():
    texts = ["the the the the dog dog bone", "the the the the pear pear plum"] * 3
    corpus = topoi.Corpus.from_tokens(map(str.split, texts))
    plain, usual = (topoi.fit(corpus, 2, method=m) for m in (topoi.PLSA(background=0), "plsa"))
    assert {plain.words[word] for word in plain.topic_word.argmax(axis=1)} == {"the"}
    assert {usual.words[word] for word in usual.topic_word.argmax(axis=1)} == {"dog", "pear"}
    assert (plain.background.weight, usual.background.weight) == (0, 0.8)
    np.testing.assert_allclose(usual.background.distribution, np.array([8, 2, 1, 2, 1]) / 14)


def test_new_documents_are_folded_in_with_the_background():
    model = topoi.fit(CORPUS, 4, method=topoi.PLSA(background=0.6, sweeps=30))
    expected = np.full((70, 4), 0.25)
    for _ in range(500):
        expected = em_step(expected, model.topic_word, 0.6)[0]
    np.testing.assert_allclose(plsa.solver(model)(Counts.from_matrix(COUNTS)), expected, atol=0.02)


def test_a_background_cannot_be_everything():
    with pytest.raises(topoi.TopoiError, match="less than 1"):
        topoi.PLSA(background=1)
