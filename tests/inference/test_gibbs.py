from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar
from scipy.special import gammaln, softmax
from scipy.stats import chisquare, dirichlet_multinomial

import topoi
from topoi.inference import dirichlet, gibbs, resident, sampler
from topoi.inference.kernels import aligned_zeros, pad, padded
from topoi.inference.method import Job
from topoi.inference.runners import Threads


def begin(documents, topics, method, runner):
    corpus = topoi.Corpus.from_tokens(documents)
    job = Job(corpus.counts, corpus.fitted_passages, topics, 0, 1 << 30)
    trainer = method.trainer(job)
    runner.load(job.counts, job.passages, trainer.layout)
    return trainer


def random_documents(count=200, words=60):
    random = np.random.default_rng(0)
    return [
        [f"w{word}" for word in random.integers(words, size=size)]
        for size in random.integers(1, 60, count)
    ]


@pytest.mark.parametrize("topics, tokens", [(2, "aab bcc ac"), (3, "aab bc")])
def test_states_follow_the_exact_posterior(topics, tokens):
    alpha, beta, draws = 0.7, 0.4, 12_000
    with Threads(1) as runner:
        method = topoi.Gibbs(alpha=alpha, beta=beta)
        trainer = begin(map(list, tokens.split()), topics, method, runner)
        trainer.sweep(runner, 0, 0)
        [shard] = runner.each(lambda shard: shard)
    words, passages, drawn = (shard.state[name] for name in ("words", "passages", "topics"))

    def log_joint(state):
        by_word, by_passage = np.zeros((3, topics)), np.zeros((3, topics))
        np.add.at(by_word, (words, state), 1)
        np.add.at(by_passage, (passages, state), 1)
        of_words = gammaln(by_word + beta).sum() - gammaln(by_word.sum(axis=0) + 3 * beta).sum()
        return of_words + gammaln(by_passage + alpha).sum()

    exact = softmax([log_joint(list(state)) for state in product(range(topics), repeat=len(words))])
    # The totals are read as they stood when the rule was made, plus the changes since.
    tables = trainer.shared["word_topic"], shard.state["passage_topic"], shard.state["changes"]
    fixed = (words, passages, drawn), shard.lengths, tables, tuple(trainer._rule(0))
    scratch, states = aligned_zeros((sampler.SCRATCH_ROWS * padded(topics),)), []
    for sweep in range(draws * 5):
        sampler.resample(*fixed, np.uint64(sweep * 64), scratch)
        if sweep % 5 == 0:
            states.append(drawn.copy())
    numbers = np.ravel_multi_index(np.transpose(states), [topics] * len(words))
    assert chisquare(np.bincount(numbers, minlength=len(exact)), exact * draws).pvalue > 0.001


@pytest.mark.parametrize("topics", [3, 8, 21])
def test_tokens_side_by_side_are_drawn_from_their_conditionals(topics):
    """Under counts far larger than the tokens being drawn, each draw has the same distribution."""
    random, tokens, width = np.random.default_rng(topics), 20_001, padded(topics)
    word_topic, passage_topic = (pad(random.integers(1e6, 9e6, (2, topics))) for _ in range(2))
    alpha, beta, totals = random.uniform(0, 4e6, topics), 2e6, np.full(width, np.inf, np.float32)
    totals[:topics] = random.uniform(1e7, 3e7, topics)
    rows = (np.arange(tokens) % 2).astype(np.int32)
    drawn = random.integers(topics, size=tokens, dtype=np.uint16)
    weights = (word_topic + beta) * (passage_topic + pad(alpha)) / totals
    places = sampler.topics_by_lane(topics, width)
    sampler.resample(
        (rows, rows, drawn),
        np.ones(2, np.float32),
        (word_topic, passage_topic, aligned_zeros((width,))),
        (pad(alpha), np.float32(beta), totals, places, False),
        np.uint64(5),
        aligned_zeros((sampler.SCRATCH_ROWS * width,)),
    )
    assert places.max() == topics - 1
    for row, own in enumerate(weights[:, :topics].astype(float)):
        seen = np.bincount(drawn[row::2], minlength=topics)
        assert chisquare(seen, own / own.sum() * seen.sum()).pvalue > 0.001


@pytest.mark.parametrize("shards", [1, 4])
def test_estimates_average_the_tokens_topics(shards, monkeypatch):
    monkeypatch.setattr(resident, "shard_count", lambda *_: shards)
    corpus = topoi.Corpus.from_tokens(random_documents())
    method = topoi.Gibbs(alpha=0.2, beta=0.05, sweeps=6, burn_in=5)
    model = topoi.fit(corpus, 5, method=method)
    by_word, by_passage = np.full((5, 60), 0.05), np.full((200, 5), 0.2)
    np.add.at(by_word, (model.token_topics, corpus.tokens.words), 1)
    passages = np.repeat(range(200), np.diff(corpus.tokens.offsets))
    np.add.at(by_passage, (passages, model.token_topics), 1)
    np.testing.assert_allclose(model.topic_word, by_word / by_word.sum(axis=1, keepdims=True))
    expected = by_passage / by_passage.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.doc_topic, expected, rtol=1e-5)


def test_only_states_after_the_burn_in_are_averaged(monkeypatch):
    monkeypatch.setattr(resident, "shard_count", lambda *_: 4)
    with Threads(2) as runner:
        trainer = begin(random_documents(), 5, topoi.Gibbs(sweeps=12, burn_in=8), runner)
        tables = []
        for sweep in range(12):
            trainer.sweep(runner, 0, sweep)
            tables.append(trainer.shared["word_topic"].copy())
            np.testing.assert_array_equal(trainer.shared["totals"], tables[-1].sum(axis=0))
        found = trainer.estimate(runner)
    np.testing.assert_allclose(found.tokens_per_topic, np.mean(tables[8:], axis=0).sum(axis=0)[:5])


def test_learnt_priors_are_the_likeliest():
    random = np.random.default_rng(0)
    lengths = random.integers(5, 400, 300)
    table = random.multinomial(lengths, random.dirichlet([0.05, 0.3, 1.0], 300))

    def loss(values, counts, usual, weight, shape):
        fit = dirichlet_multinomial.logpmf(counts, np.broadcast_to(values, shape), counts.sum(1))
        return -fit.sum() - weight * np.sum(np.log(values) - values / usual)

    alpha, beta, tallies = np.ones(3), 1.0, dirichlet.tally(table.astype(np.float32))
    for _ in range(30):
        alpha = dirichlet.learn_alpha(alpha, tallies, lengths)
        beta = dirichlet.learn_beta(beta, tallies, table.sum(axis=0), 300)
    terms = table, dirichlet.USUAL_ALPHA, dirichlet.ALPHA_WEIGHT, 3
    best = minimize(loss, np.ones(3), terms, bounds=[(1e-3, 9)] * 3).x
    np.testing.assert_allclose(alpha, best, rtol=0.01)
    terms = table.T, dirichlet.USUAL_BETA, dirichlet.BETA_WEIGHT, 300
    assert beta == pytest.approx(minimize_scalar(loss, bounds=(1e-3, 9), args=terms).x, rel=0.01)


def test_a_fit_learns_the_priors_that_made_the_corpus():
    random = np.random.default_rng(1)
    topics, alpha = random.dirichlet(np.full(500, 0.05), 3), [0.9, 0.4, 0.2]
    counts = random.multinomial(60, random.dirichlet(alpha, 600) @ topics)
    corpus = topoi.Corpus.from_counts(counts, map(str, range(500)))
    model = topoi.fit(corpus, 3, method=topoi.Gibbs(sweeps=300))
    np.testing.assert_allclose(model.alpha, alpha, rtol=0.3)
    assert model.beta == pytest.approx(0.05, rel=0.4)


def test_a_few_sentences_do_not_send_the_priors_astray():
    sentences = ["dog ball puppy", "puppy dog ball", "apple pear ripe", "ripe pear apple"]
    model = topoi.fit(topoi.Corpus.from_tokens(map(str.split, sentences)), 2, method="gibbs")
    assert model.doc_topic.max(axis=1).min() > 0.8
    assert model.doc_topic[0].argmax() != model.doc_topic[2].argmax()


def test_counts_that_cannot_be_tokens_are_refused():
    for count, message in ((0.5, r"whole counts.*0\.5"), (2 * gibbs.LARGEST_COUNT, "count only")):
        with pytest.raises(topoi.TopoiError, match=message):
            topoi.fit(topoi.Corpus.from_counts([[count, 2]], ["a", "b"]), 2, method="gibbs")


def test_a_burn_in_must_leave_sweeps_to_average():
    with pytest.raises(topoi.TopoiError, match="burn-in"):
        topoi.Gibbs(sweeps=10, burn_in=10)
    with Threads(1) as runner:
        assert begin([["a"]], 1, topoi.Gibbs(burn_in=1500), runner).waves[0].most == 3000
