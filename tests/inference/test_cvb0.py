import subprocess
import sys

import numpy as np
import pytest
from planting import distances, planted, same_bits, themed_texts

import topoi
from topoi.counts import Counts
from topoi.inference import blocks, merging, responsibilities, schedule
from topoi.inference.kernels import aligned_zeros, pad, padded
from topoi.inference.method import Job
from topoi.inference.responsibilities import DITHERS, QUANTA, Pass, Rule
from topoi.inference.runners import Threads
from topoi.inference.shards import Layout, Shard


def naive_sweep(shard, gamma, alpha, beta, words, relaxation):
    """The update rule in float64, recounting everything from γ for each pair."""
    gamma, bounds = gamma.copy(), shard.bounds[0]
    passages = np.repeat(np.arange(len(shard.lengths)), np.diff(bounds))
    for passage, length in enumerate(shard.lengths):
        n_k = shard.counts @ gamma
        together = 2 if length >= responsibilities.PAIRED_FROM else 1
        for first in range(bounds[passage], bounds[passage + 1], together):
            tokens = gamma * shard.counts[:, None]
            for pair in range(first, min(first + together, bounds[passage + 1])):
                n_wk = tokens[shard.words == shard.words[pair]].sum(axis=0) - tokens[pair]
                n_dk = tokens[passages == passage].sum(axis=0) - tokens[pair]
                target = (n_wk + beta) * (n_dk + alpha) / (n_k + words * beta)
                old = gamma[pair] / gamma[pair].sum()
                moved = old + relaxation * (target / target.sum() - old)
                gamma[pair] = np.floor(np.clip(moved, 0, 1) * QUANTA + 0.5) / QUANTA
    return gamma


@pytest.mark.parametrize(("topics", "length", "relaxation"), [(3, 4, 1), (8, 12, 1), (13, 12, 1.8)])
def test_the_kernel_follows_the_update_rule(topics, length, relaxation):
    corpus, _ = planted(3, documents=12, words=25, length=length)
    layout = Layout.deal(corpus.counts.word_totals(), 1, 1)
    shard = Shard.build(0, corpus.counts, np.arange(12), layout)
    responsibilities.start(shard, padded(topics))
    table, random = aligned_zeros((25, padded(topics))), np.random.default_rng(0)
    alpha, beta = random.uniform(0.05, 0.5, topics), 0.1

    def sweep(dither, relaxation):
        scalars = np.float32([beta * QUANTA, 25 * beta * QUANTA, relaxation])
        rule = Rule(pad(alpha * QUANTA), *scalars, dither.astype(np.float32), 0)
        responsibilities.sweep_part(shard, 0, 0, table, Pass((0, 1), rule, table.sum(axis=0), 0))
        return shard.state["responsibilities"][:, :topics] / QUANTA

    before = sweep(random.random(DITHERS + 16) * 0.99, 1)
    after = sweep(np.full(DITHERS + 16, 0.5), relaxation)
    assert np.abs(after - before).max() > 10 / QUANTA
    expected = naive_sweep(shard, before, alpha, beta, 25, relaxation)
    np.testing.assert_allclose(after, expected, atol=1.01 / QUANTA)


@pytest.mark.parametrize("topics", [5, 211])
def test_the_tables_are_exactly_the_sums_of_the_responsibilities(topics):
    corpus, _ = planted(words=300)
    trainer = topoi.CVB0(sweeps=9, shards=4).trainer(
        Job(corpus.counts, corpus.fitted_passages, topics, 0, 1 << 30)
    )
    with Threads(2) as runner:
        runner.load(corpus.counts, trainer.waves[0].passages, trainer.layout)
        for sweep in range(9):
            trainer.sweep(runner, 0, sweep)
        shards = runner.each(lambda shard: shard)
    by_word = np.zeros(trainer.table.shape)
    for shard in shards:
        gamma = shard.state["responsibilities"].astype(float)
        if "blocks" in shard.state:
            columns = (shard.state["blocks"][:, :, None] * 8 + np.arange(8)).reshape(len(gamma), -1)
            gamma, held = np.zeros((len(gamma), padded(topics))), gamma
            np.put_along_axis(gamma, columns, held, axis=1)
        tokens, sizes = gamma * shard.counts[:, None], np.diff(shard.bounds)
        parts, passages = (
            np.repeat(each, sizes.ravel()) for each in np.indices(sizes.shape).reshape(2, -1)
        )
        np.add.at(by_word, parts * trainer.layout.part_height + shard.words, tokens)
        by_passage = np.zeros(shard.state["passage_topic"].shape)
        np.add.at(by_passage, passages, tokens)
        np.testing.assert_allclose(shard.state["passage_topic"], by_passage, atol=0.1)
    np.testing.assert_array_equal(trainer.table, by_word)
    assert not by_word[:, topics:].any()
    assert by_word.sum() / QUANTA == pytest.approx(corpus.lengths.sum(), rel=0.05)


def test_every_token_is_in_some_topic():
    corpus, _ = planted()
    model = topoi.fit(corpus, 5, method=topoi.CVB0(beta=0.01))
    counts = model.topic_word.T * (model.tokens_per_topic + 200 * 0.01) - 0.01
    np.testing.assert_allclose(counts.sum(axis=1), corpus.counts.word_totals(), atol=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_are_recovered(seed):
    corpus, truth = planted(10, documents=1000, words=400, seed=seed)
    model = topoi.fit(corpus, 10, seed=seed)
    assert distances(truth, model.topic_word).max() < 0.12
    assert model.record.stopped.startswith("converged")
    assert model.record.trace[-1] > model.record.trace[0] + 1


@pytest.mark.parametrize("topics", [3, 5, 15, 17])
def test_topics_part_even_where_their_number_divides_the_quanta(monkeypatch, topics):
    themes = {n: " ".join(f"w{n}x{word}" for word in range(8)) for n in range(topics)}
    corpus = topoi.Corpus.from_tokens(map(str.split, themed_texts(10 * topics, themes)))
    assert len(set(topoi.fit(corpus, topics).doc_topic.argmax(axis=1))) == topics
    monkeypatch.setattr(schedule, "SPARE_CELLS", 0)
    assert topoi.fit(corpus, topics).doc_topic.max(axis=1).min() > 0.5


def test_merging_joins_the_halves_of_a_theme_and_nothing_else():
    word_topic = np.float32([[9, 0, 0, 5], [0, 9, 0, 0], [0, 0, 9, 0], [9, 0, 0, 5]])
    passage_topic = np.float32([[18, 0, 0, 0], [0, 0, 0, 10], [0, 9, 0, 0], [0, 0, 9, 0]])
    found = merging.merged(word_topic.T, [next(merging.merges(word_topic.T, passage_topic.T))])
    assert found.T.tolist() == [[14, 0, 0], [0, 9, 0], [0, 0, 9], [14, 0, 0]]


def test_merging_pools_vague_topics_before_it_gives_up_a_small_clear_one():
    random = np.random.default_rng(0)
    # Words 0 to 19 fall anywhere. Words 20 to 29 keep together, as do 30 to 39.
    counts = np.zeros((400, 40))
    counts[:, :20] = random.random((400, 20)) < 0.1
    counts[:6, 20:30] = counts[6:12, 30:] = 1
    topic_word = np.kron(np.eye(4), np.ones(10)) * counts.sum(axis=0)
    topic_passage = counts.reshape(400, 4, 10).sum(axis=2).T
    assert next(merging.merges(topic_word, topic_passage)) == (2, 3)
    assert next(merging.merges(topic_word, topic_passage, Counts.from_matrix(counts), 3)) == (0, 1)


def test_a_fit_that_begins_on_a_sample_recovers_them_too(monkeypatch):
    monkeypatch.setattr(schedule, "SPARE_CELLS", 0)
    monkeypatch.setattr(schedule, "LEAST_SAMPLES_TO_SCOUT", np.inf)
    monkeypatch.setattr(schedule, "SAMPLE_PAIRS", 5000)
    monkeypatch.setattr(schedule, "SAMPLE_TOKENS_PER_TOPIC", 1000)
    corpus, truth = planted(6, documents=2000)
    job = Job(corpus.counts, corpus.fitted_passages, 6, 0, 1 << 30)
    assert topoi.CVB0().trainer(job).waves[0].ramp[0] <= 0.25
    assert distances(truth, topoi.fit(corpus, 6).topic_word).max() < 0.1


@pytest.mark.parametrize("topics", [12, 205])
def test_waves_give_every_passage_a_mixture_and_the_same_topics(monkeypatch, topics):
    corpus, _ = planted(6, documents=1500, words=300)
    whole = topoi.fit(corpus, topics, method=topoi.CVB0(sweeps=24))
    monkeypatch.setattr(schedule, "LARGEST_WAVE_BYTES", 25_000 * padded(topics))
    parts = topoi.fit(corpus, topics, method=topoi.CVB0(sweeps=24))
    assert parts.record.plan["waves"] > whole.record.plan["waves"] == 1
    counts = corpus.counts.matrix().toarray()
    fits = [
        (counts * np.log(m.doc_topic @ m.topic_word)).sum() / counts.sum() for m in (whole, parts)
    ]
    assert fits[1] > fits[0] - 0.05


def test_a_large_corpus_finds_its_topics_with_spares_on_a_sample(monkeypatch):
    monkeypatch.setattr(schedule, "SPARE_CELLS", 0)
    monkeypatch.setattr(schedule, "SAMPLE_PAIRS", 5000)
    monkeypatch.setattr(schedule, "SAMPLE_TOKENS_PER_TOPIC", 500)
    corpus, truth = planted(12, documents=8000, words=400)
    model = topoi.fit(corpus, 12)
    assert (model.record.plan["levels"], model.record.plan["waves"]) == ([30, 12], 1)
    assert model.record.stopped.startswith("converged")
    assert distances(truth, model.topic_word).max() < 0.1
    np.testing.assert_allclose(model.doc_topic.sum(axis=1), 1, rtol=1e-5)


def test_reading_the_counts_a_stretch_at_a_time_changes_nothing(monkeypatch):
    corpus, brief = planted()[0], topoi.CVB0(sweeps=16, shards=2)
    at_once = topoi.fit(corpus, 5, method=brief)
    monkeypatch.setattr("topoi.inference.shards.STRETCH_PAIRS", 700)
    monkeypatch.setattr("topoi.inference.runners.STRETCH_PAIRS", 700)
    assert same_bits(topoi.fit(corpus, 5, method=brief), at_once)


def test_many_topics_are_fitted_in_levels():
    assert blocks.levels_of(200) == (200,)
    assert blocks.levels_of(1000) == (125, 1000)
    assert blocks.levels_of(2001) == (32, 251, 2001)
    corpus, truth = planted(220, documents=6000, words=2000, length=60)
    model = topoi.fit(corpus, 260)
    nearest = [np.abs(model.topic_word - topic).sum(axis=1).min() / 2 for topic in truth[:40]]
    assert np.median(nearest) < 0.45  # two unrelated topics are 0.95 apart


def test_two_levels_of_blocks_work():
    corpus, _ = planted(documents=60, words=1700)
    model = topoi.fit(corpus, 1650, method=topoi.CVB0(sweeps=4))
    assert model.tokens_per_topic.sum() == pytest.approx(corpus.lengths.sum(), rel=1e-4)


def test_a_fit_that_cannot_keep_to_its_memory_is_refused_with_the_figure():
    corpus, brief = planted(words=3000)[0], topoi.CVB0(sweeps=1)
    with pytest.raises(topoi.TopoiError, match=r"needs \d+ MB.*limit is 401 MB") as refusal:
        topoi.fit(corpus, 100, memory="401MB")
    enough = str(refusal.value).split()[3] + "MB"
    assert topoi.fit(corpus, 100, method=brief, memory=enough).topic_count == 100
    with pytest.raises(topoi.TopoiError, match="500 bytes is too little"):
        topoi.fit("no such file", 5, memory="500")
    with pytest.raises(topoi.TopoiError, match="2GB"):
        topoi.fit(planted()[0], 5, memory="plenty")


@pytest.mark.parametrize("prior", [1e-8, 1e6])
@pytest.mark.parametrize("scale", [1e-3, 0.37, 1e5])
def test_extreme_priors_and_counts_give_distributions(prior, scale):
    corpus, _ = planted(documents=60)
    scaled = topoi.Corpus.from_counts(corpus.counts.matrix() * scale, corpus.words)
    for method in (topoi.CVB0(alpha=prior, beta=prior, sweeps=12), topoi.CVB0(sweeps=12)):
        model = topoi.fit(scaled, 4, method=method)
        for table in (
            model.topic_word,
            model.doc_topic,
            topoi.infer(model, scaled)["mixture"].to_numpy(),
        ):
            np.testing.assert_allclose(table.sum(axis=1), 1, rtol=1e-5)
        assert np.isfinite(model.record.trace).all()


def test_a_fresh_process_gives_the_same_bits(tmp_path, request):
    script = (
        "import sys, topoi; sys.path.insert(0, sys.argv[1]); from planting import planted; "
        "method = topoi.CVB0(shards=4); "
        "topoi.save(topoi.fit(planted()[0], 5, method=method, threads=8), sys.argv[2])"
    )
    path = tmp_path / "fresh.topoi"
    subprocess.run([sys.executable, "-c", script, request.path.parents[1], path], check=True)
    here = topoi.fit(planted()[0], 5, method=topoi.CVB0(shards=4), threads=1)
    assert same_bits(here, topoi.load(path))


def test_folding_in_solves_the_same_equations_as_a_slow_reference():
    corpus, _ = planted()
    model = topoi.fit(corpus, 5)
    new = planted(documents=410)[0].counts.take(slice(400, 410))
    found = topoi.infer(model, topoi.Corpus.from_counts(new.matrix(), corpus.words))["mixture"]
    for row, mixture in enumerate(found.to_numpy()):
        one = new.take(np.array([row]))
        by_word = model.topic_word.T[one.words]
        tokens = by_word * model.alpha
        tokens *= (one.values / tokens.sum(axis=1))[:, None]
        for pair in list(range(len(tokens))) * 200:
            weights = by_word[pair] * (tokens.sum(axis=0) - tokens[pair] + model.alpha)
            tokens[pair] = one.values[pair] * weights / weights.sum()
        expected = tokens.sum(axis=0) + model.alpha
        np.testing.assert_allclose(mixture, expected / expected.sum(), atol=0.02)
