"""What every fitting method promises."""

import hashlib
import os
import subprocess
import sys
from dataclasses import FrozenInstanceError, fields
from functools import cache

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import topoi
from topoi.inference.catalogue import METHODS, method_from
from topoi.inference.checkpoints import Checkpoints
from topoi.inference.fitting import fit_topics
from topoi.inference.folding import fold_in

pytestmark = pytest.mark.parametrize("name", METHODS)

THEMES = [
    ["dog", "puppy", "kennel", "leash", "collar", "terrier", "spaniel", "bone"],
    ["apple", "pear", "plum", "cherry", "orchard", "melon", "peach", "grape"],
    ["ship", "sailor", "harbour", "anchor", "mast", "voyage", "deck", "cargo"],
    ["violin", "cello", "piano", "concert", "melody", "choir", "drum", "flute"],
]
THEME_OF = np.repeat(range(len(THEMES)), [40, 70, 25, 55])
EMPTY, COPY = [0, 60, len(THEME_OF) + 2], len(THEME_OF) + 3


@cache
def planted():
    """Texts that are mostly on one theme each, with empty ones among them and a copy at the end."""
    random = np.random.default_rng(0)
    strays = [word for theme in THEMES for word in theme]
    texts = [
        " ".join([*random.choice(THEMES[theme], 24), *random.choice(strays, 2)])
        for theme in THEME_OF
    ]
    for row, text in zip(EMPTY, ["", "the of and", " "], strict=True):
        texts.insert(row, text)
    return [*texts, texts[1]]


@cache
def corpus():
    rows = [{"id": f"note {999 - row}", "text": text} for row, text in enumerate(planted())]
    return topoi.prepare(rows, phrases=False)


@cache
def fitted(name):
    return topoi.fit(corpus(), len(THEMES), method=name)


@cache
def wide_corpus():
    counts = np.random.default_rng(0).poisson(0.8, (1600, 701))
    return topoi.Corpus.from_counts(counts, [f"w{word}" for word in range(701)])


def assert_same(a, b):
    for part in ("topic_word", "passage_topic", "tokens_per_topic", "alpha", "beta"):
        np.testing.assert_array_equal(getattr(a, part), getattr(b, part), part)
    np.testing.assert_array_equal(a.token_topics, b.token_topics)
    assert a.record.trace == b.record.trace


def assert_sound(model):
    for table in (model.topic_word, model.doc_topic):
        assert (table >= 0).all()
        np.testing.assert_allclose(table.sum(axis=1), 1, atol=1e-5)
    assert np.isfinite(model.record.trace).all()


def options_of(name):
    return {field.name for field in fields(METHODS[name])}


def test_any_number_of_threads_gives_the_same_bits(name):
    method = method_from(name, sweeps=1 if name == "online" else 12)
    one, *more = (topoi.fit(wide_corpus(), 54, method=method, threads=n) for n in (1, 2, 8))
    assert one.record.plan["shards"] >= 4
    for other in more:
        assert_same(one, other)


def test_a_seed_repeats_and_another_differs(name):
    method = method_from(name, sweeps=2)
    zero, again, one = (topoi.fit(corpus(), 6, method=method, seed=seed) for seed in (0, 0, 1))
    assert_same(zero, again)
    assert not np.array_equal(zero.topic_word, one.topic_word)


@cache
def digests_of_a_fresh_process():
    script = (
        "import hashlib, runpy, sys; tests = runpy.run_path(sys.argv[1])\n"
        "for name in tests['METHODS']:\n"
        "    print(name, hashlib.sha256(tests['fitted'](name).topic_word.tobytes()).hexdigest())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", script, __file__], env=environment)
    return dict(line.split() for line in output.decode().splitlines())


def test_a_fresh_process_gives_the_same_bits(name):
    digest = hashlib.sha256(fitted(name).topic_word.tobytes()).hexdigest()
    assert digests_of_a_fresh_process()[name] == digest


def test_every_document_has_its_row_in_order(name):
    model = fitted(name)
    assert_sound(model)
    assert model.record.method == name
    assert model.doc_topic.shape == (len(planted()), len(THEMES))
    assert model.topic_word.shape == (len(THEMES), len(model.words))
    rows = topoi.documents(model)
    assert rows["id"].to_list() == [f"note {999 - row}" for row in range(len(planted()))]
    assert rows["empty"].arg_true().to_list() == EMPTY
    np.testing.assert_allclose(model.doc_topic[EMPTY], 1 / len(THEMES))
    np.testing.assert_array_equal(model.doc_topic[COPY], model.doc_topic[1])


def test_empty_documents_change_nothing(name):
    lists = [text.split() for text in planted()[1:50]]
    method = method_from(name, sweeps=3)
    without, among = (
        topoi.fit(topoi.Corpus.from_tokens(documents), 3, method=method)
        for documents in (lists, [[], *lists[:9], [], *lists[9:]])
    )
    np.testing.assert_array_equal(without.topic_word, among.topic_word)
    np.testing.assert_array_equal(without.doc_topic, np.delete(among.doc_topic, [0, 10], axis=0))


def test_planted_topics_are_found(name):
    model = fitted(name)
    columns = [[model.words.index(word) for word in theme] for theme in THEMES]
    mass = np.array([model.topic_word[:, theme].sum(axis=1) for theme in columns])
    themes, topics = linear_sum_assignment(-mass)
    assert mass[themes, topics].min() > 0.8
    main = np.delete(model.doc_topic, [*EMPTY, COPY], axis=0).argmax(axis=1)
    np.testing.assert_array_equal(main, topics[THEME_OF])


def test_topics_are_numbered_largest_first(name):
    model = fitted(name)
    assert (np.diff(model.tokens_per_topic) <= 0).all()
    kept = model.corpus.distinct
    by_documents = np.average(model.doc_topic[kept], axis=0, weights=model.corpus.lengths[kept])
    np.testing.assert_allclose(model.shares, by_documents, atol=0.03)
    np.testing.assert_allclose(topoi.topics(model)["share"], model.shares, atol=1e-3)


def test_a_new_document_does_not_depend_on_its_batch(name):
    model = fitted(name)
    texts = ["dog apple", "violin ship ship anchor", "", "zebra", planted()[5]]
    together = topoi.infer(model, texts)["mixture"].to_list()
    assert [topoi.infer(model, [text])["mixture"].to_list()[0] for text in texts] == together
    assert topoi.infer(model, texts[::-1])["mixture"].to_list() == together[::-1]


def test_folding_in_agrees_with_the_fit(name):
    model = fitted(name)
    folded = fold_in(model, model.corpus.counts, threads=1)
    assert np.abs(folded - model.passage_topic).max() < 0.1
    np.testing.assert_array_equal(fold_in(model, model.corpus.counts, threads=3), folded)


def test_a_saved_model_is_the_same_model(name, tmp_path):
    model = fitted(name)
    topoi.save(model, tmp_path / "m.topoi")
    loaded = topoi.load(tmp_path / "m.topoi")
    assert_same(model, loaded)
    assert METHODS[name](**loaded.record.settings) == METHODS[name]()
    assert topoi.infer(loaded, ["dog ship pear"]).equals(topoi.infer(model, ["dog ship pear"]))


def test_an_interrupted_fit_resumes_to_the_same_bits(name, tmp_path, monkeypatch):
    method, save, saves = method_from(name, sweeps=24), Checkpoints.save, []

    def save_and_stop(self, *arguments):
        saves.append(arguments)
        if len(saves) == 15:
            save(self, *arguments)
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoints, "due", lambda self: True)
    monkeypatch.setattr(Checkpoints, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        fit_topics(corpus(), 3, method, checkpoint=tmp_path)
    resumed = fit_topics(corpus(), 3, method, checkpoint=tmp_path, resume=True)
    assert len(saves) == 24
    assert_same(resumed, fit_topics(corpus(), 3, method))


@pytest.mark.parametrize("sweeps", [1, 2, 7, 90])
def test_sweeps_given_are_the_sweeps_run(name, sweeps):
    model = topoi.fit(corpus(), 3, method=method_from(name, sweeps=sweeps))
    assert len(model.record.trace) == sweeps
    assert_sound(model)


@pytest.mark.parametrize("alpha, beta", [(0.37, 0.023), (1e-8, 1e-8), (1e6, 1e6)])
def test_priors_given_stay_fixed(name, alpha, beta):
    if not {"alpha", "beta"} <= options_of(name):
        with pytest.raises(topoi.TopoiError, match="has no --alpha"):
            method_from(name, alpha=alpha, beta=beta)
        return
    model = topoi.fit(corpus(), 3, method=method_from(name, alpha=alpha, beta=beta, sweeps=25))
    assert model.alpha.tolist() == [alpha] * 3
    assert model.beta == beta
    assert_sound(model)


def test_one_topic_is_the_word_frequencies(name):
    model = topoi.fit(corpus(), 1, method=method_from(name, sweeps=30))
    totals = corpus().counts.take(corpus().fitted_passages).word_totals()
    np.testing.assert_allclose(model.topic_word[0], totals / totals.sum(), rtol=0.05)
    assert (model.doc_topic == 1).all()


@pytest.mark.parametrize(
    "documents, topics",
    [
        ([["a"]], 1),
        ([["a", "b", "c"]], 3),
        ([["a"], ["b"], ["c"]], 2),
        ([["a", "b"] * 5000, ["c"]], 3),
        ([list("abcdefghijklmnopq"), list("abc")], 17),
    ],
)
def test_odd_corpora_give_sound_models(name, documents, topics):
    method = method_from(name, sweeps=25)
    assert_sound(topoi.fit(topoi.Corpus.from_tokens(documents), topics, method=method))


def test_a_word_that_never_occurs_breaks_nothing(name):
    given = topoi.Corpus.from_counts([[3, 0, 1], [1, 0, 4]], ["a", "never", "c"])
    model = topoi.fit(given, 2, method=method_from(name, sweeps=25))
    assert_sound(model)
    np.testing.assert_allclose(sum(topoi.infer(model, ["never"])["mixture"][0]), 1, atol=1e-3)


def test_seed_words_hold_their_topic(name):
    seeds = {"sea": ["ship", "anchor"]}
    if not METHODS[name].takes_start:
        with pytest.raises(topoi.TopoiError, match="no seed words"):
            topoi.fit(corpus(), 2, method=name, seed_words=seeds)
        return
    model = topoi.fit(corpus(), 3, method=method_from(name, sweeps=40), seed_words=seeds)
    (topic,) = model.names
    assert model.words[model.topic_word[topic].argmax()] in THEMES[2]
    assert topoi.infer(model, ["sailor harbour mast"])["topic"][0] == topic


def test_bad_settings_name_themselves(name):
    for option in options_of(name):
        for value in (-1, float("nan"), float("inf"), "many"):
            with pytest.raises(topoi.TopoiError, match=option):
                METHODS[name](**{option: value})
    for sweeps in (0, 2.5, True):
        with pytest.raises(topoi.TopoiError, match="sweeps"):
            METHODS[name](sweeps=sweeps)
    with pytest.raises(topoi.TopoiError, match="Its options are --sweeps"):
        method_from(name, colour=1)
    with pytest.raises(FrozenInstanceError):
        METHODS[name]().sweeps = 3


def test_impossible_fits_are_refused(name):
    with pytest.raises(topoi.TopoiError, match="distinct words"):
        topoi.fit(corpus(), 33, method=name)
    with pytest.raises(topoi.TopoiError, match="no words"):
        topoi.fit(topoi.Corpus.from_tokens([[], []]), 1, method=name)
    with pytest.raises(topoi.TopoiError, match=r"\d+ MB.*--memory"):
        topoi.fit(corpus(), 3, method=name, memory=400_000_001)
