import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from analysis.planted import counted_model, drawn, sparse_topics, subject_model
from click.testing import CliRunner

import topoi
from topoi.analysis.judging import coherence
from topoi.analysis.samples import thinned_sample
from topoi.cli import main
from topoi.counts import Counts

LINES = ["cats chase mice", "dogs chase cats", "stocks fell", "markets and stocks", "my cat sleeps"]


def recommended(corpus, **options):
    return topoi.choose(corpus, **options).filter("recommended")["topics"].item()


def test_npmi_matches_the_definition(monkeypatch):
    monkeypatch.setattr(coherence, "BLOCK_PAIRS", 100)
    random = np.random.default_rng(0)
    matrix, rows = random.poisson(0.15, (200, 12)), np.arange(0, 200, 2)
    tops, held = np.array([[3, 1, 7, 2], [2, 11, 0, 5]]), matrix[rows] > 0

    def pair(a, b):
        joint = (held[:, a] & held[:, b]).mean() + 1e-12
        return np.log(joint / held[:, a].mean() / held[:, b].mean()) / -np.log(joint)

    expected = [np.mean([pair(*each) for each in combinations(top, 2)]) for top in tops]
    assert np.allclose(coherence.npmi(Counts.from_matrix(matrix), tops, rows), expected)


def test_npmi_is_zero_where_it_is_undefined():
    counts = Counts.from_matrix([[1, 1, 0], [1, 2, 0]])
    assert coherence.npmi(counts, np.array([[0, 1, 2]])).tolist() == [0]


def test_true_topics_are_sound():
    table = topoi.evaluate(counted_model(), runs=2)
    assert table["verdict"].to_list() == ["sound: coherent, distinct, stable"] * 5
    assert table["stability"].min() > 0.95


def test_twins_and_junk_are_flagged():
    model = counted_model()
    rows = np.vstack([model.topic_word, model.topic_word[0], model.shares @ model.topic_word])
    doctored = replace(model, topic_word=rows, tokens_per_topic=np.ones(7), labels=tuple("abcdefg"))
    table = topoi.evaluate(doctored)
    assert table["twin"].to_list() == [5, None, None, None, None, 0, None]
    assert table["junk"].to_list() == [False] * 6 + [True]


def test_only_one_of_two_twins_comes_back():
    model = counted_model()
    table = topoi.evaluate(replace(model, topic_word=model.topic_word[[0, 1, 2, 3, 0]]), runs=1)
    assert sorted(table["stability"][[0, 4]] > 0.8) == [False, True]


def test_what_cannot_be_measured_is_null():
    model = topoi.from_topic_word(counted_model().topic_word, counted_model().words)
    table = topoi.evaluate(model)
    assert table["npmi"].null_count() == table["stability"].null_count() == 5
    assert topoi.evaluate(model, counted_model().corpus)["npmi"].min() > 0


def test_a_uniform_model_is_as_perplexed_as_it_has_words():
    corpus = counted_model().corpus
    model = topoi.from_topic_word(np.full((2, 300), 1 / 300), corpus.words)
    assert topoi.perplexity(model, corpus) == pytest.approx(300, rel=1e-4)


def test_the_scored_half_does_not_steer_the_mixture():
    model = topoi.from_topic_word(np.eye(4) * 0.96 + 0.01, list("abcd"))
    assert topoi.perplexity(model, [[word] for word in "abcd" * 20]) == pytest.approx(4, rel=1e-4)


@pytest.mark.parametrize("method", ["cvb0", "gibbs", "online", "plsa", "mixture"])
def test_every_method_predicts_better_than_one_topic(method):
    corpus, new = counted_model().corpus, drawn(sparse_topics(5), 100, 60, seed=1)
    plain = topoi.perplexity(topoi.fit(corpus, 1), new)
    assert topoi.perplexity(topoi.fit(corpus, 5, method=method), new) < 0.9 * plain


def test_perplexity_needs_known_words():
    with pytest.raises(topoi.TopoiError, match="too few"):
        topoi.perplexity(subject_model(), ["zebra quagga"])


def test_the_command_reports_perplexity(tmp_path):
    topoi.save(subject_model(), tmp_path / "m.topoi")
    (tmp_path / "new.csv").write_text("text\nhospitals and doctors and patients and clinics\n")
    command = ["evaluate", str(tmp_path / "m.topoi"), str(tmp_path / "new.csv"), "--runs", "0"]
    rows = json.loads(CliRunner().invoke(main, [*command, "--format", "json"]).stdout)
    assert f"perplexity: {rows[0]['perplexity']:.1f}" in CliRunner().invoke(main, command).stdout


@pytest.mark.parametrize("topics", [3, 5, 15])
def test_choose_finds_the_true_number(topics):
    found = recommended(drawn(sparse_topics(topics), 500, 50), threads=1)
    assert abs(found - topics) <= topics / 5


def test_candidates_are_the_rows_on_any_number_of_threads():
    corpus = counted_model().corpus
    one, two = (topoi.choose(corpus, candidates=[9, 2, 5], threads=n) for n in (1, 2))
    assert one.equals(two)
    assert one.select("topics", "recommended").rows() == [(2, False), (5, True), (9, False)]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_choose_takes_tiny_corpora(count):
    assert recommended(LINES[:count]) == min(count, 2)


@pytest.mark.parametrize("candidates", [[], [0], [2.5], [5000], [50]])
def test_bad_candidates_are_refused(candidates):
    with pytest.raises(topoi.TopoiError):
        topoi.choose(LINES, candidates=candidates)


def test_the_sample_is_bounded_and_keeps_many_passages():
    corpus = drawn(np.full((1, 3000), 1 / 3000), 100, 2000)
    counts, words, documents = thinned_sample(corpus, 10_000, 0, 1)
    assert len(counts.words) < 12_000
    assert len(set(documents)) == len(counts) >= 40
    assert counts.words.max() == len(words) - 1


def test_a_tiny_vocabulary_is_judged_on_each_topics_own_words():
    model = topoi.fit(topoi.Corpus.from_tokens([list("abc"), list("xyz")] * 10), 2)
    assert topoi.evaluate(model, runs=0)["npmi"].to_list() == pytest.approx([1, 1])


def test_perplexity_says_when_documents_are_not_held_out(caplog):
    model = topoi.fit(topoi.prepare(LINES), 2)
    topoi.perplexity(model, ["cats chase dogs", "stocks and markets"])
    assert "not held out" not in caplog.text
    topoi.perplexity(model, [*LINES[:2], "cats fell"])
    assert "fitted to 2 of these 3 documents" in caplog.text


def test_a_shared_topic_is_no_junk_for_being_absent_from_new_documents():
    model = counted_model()
    shared = topoi.from_topic_word(model.topic_word, model.words)
    table = topoi.evaluate(shared, drawn(sparse_topics(5)[:1], 30, 60), runs=0)
    assert not table["junk"].any()
