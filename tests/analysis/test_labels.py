import json
import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from analysis.planted import SUBJECTS, counted_model, subject_model
from click.testing import CliRunner
from scipy.stats import rankdata

import topoi
from topoi.analysis.labelling.labels import labels
from topoi.analysis.ranking import top_words
from topoi.cli import main


@pytest.fixture
def saved(tmp_path):
    topoi.save(subject_model(), tmp_path / "m.topoi")
    return str(tmp_path / "m.topoi")


def test_labels_are_whole_phrases_in_their_own_case():
    leads = {text.split(" & ")[0] for text in labels(subject_model())}
    assert leads == set(SUBJECTS)


def label_of(pieces):
    """The label of a lone topic, whose texts hold these pieces among words that vary."""
    random = np.random.default_rng(0)
    others = ["".join(letters) + "ium" for letters in permutations("bdgklmnprv", 4)]
    texts = [
        " ".join(f"the {piece}, {random.choice(others)}." for piece in random.permutation(pieces))
        for _ in range(60)
    ]
    corpus = topoi.prepare(texts, keep_duplicates=True, keep_boilerplate=True, phrases=False)
    return labels(topoi.fit(corpus, 1))[0]


@pytest.mark.parametrize("tag", ["WITNESS:", "(Laughter)", "/pub/", "people"])
def test_speakers_paths_and_vague_words_do_not_lead(tag):
    assert label_of([tag] * 4 + ["harbour"] * 3).startswith("harbour")


def test_a_noun_gives_way_to_its_usual_phrase():
    assert label_of(["harbour"] * 4 + ["harbour dues"] * 2) == "harbour dues"


def test_without_text_labels_are_likely_words():
    model = counted_model()
    for text, top in zip(labels(model), top_words(model), strict=True):
        assert set(text.split(" & ")) <= {model.words[word] for word in top}


@pytest.mark.parametrize("count", [1, 3, 40])
def test_identical_topics_get_distinct_labels(count):
    model = topoi.from_topic_word(np.tile([0.7, 0.2, 0.1], (count, 1)), ["the", "apple", "pear"])
    assert len(set(labels(model))) == count
    assert labels(model)[0] == "apple & pear"


def test_chinese_labels_are_verbatim():
    pytest.importorskip("icu4py")
    texts = [
        f"{a}，{b}" for a in ("基金经理", "足球比赛") for b in ("今天", "北京", "上海", "消息")
    ]
    for text in labels(topoi.fit(topoi.prepare(texts, keep_duplicates=True), 2)):
        assert all(part in " ".join(texts) for part in text.split(" & "))


def test_word_rankings_follow_their_definitions():
    model = counted_model()
    rows = model.topic_word
    relevance = 0.3 * np.log(rows) + 0.7 * np.log(rows / (model.shares @ rows))
    often, own = (rankdata(x, "max", axis=1) for x in (rows, rows / rows.sum(axis=0)))
    for rank, scores in {"relevance": relevance, "frex": 1 / (0.3 / often + 0.7 / own)}.items():
        found = np.take_along_axis(scores, top_words(model, 8, rank, 0.3), axis=1)
        assert np.allclose(found, -np.sort(-scores)[:, :8])
    assert top_words(model, 10_000).shape == rows.shape


@pytest.mark.parametrize("options", [{"words": 0}, {"rank": "best"}, {"rank": "frex", "weight": 2}])
def test_bad_rankings_are_refused(options):
    with pytest.raises(topoi.TopoiError):
        topoi.topics(counted_model(), **options)


def test_a_name_wins_until_it_is_cleared():
    model = subject_model()
    named = topoi.label(model, 1, " Mine\n now ")
    assert (
        topoi.topics(named)["label"][1] == topoi.evaluate(named, runs=0)["label"][1] == "Mine now"
    )
    assert labels(topoi.label(named, 1, "")) == labels(replace(model, labels=None))
    with pytest.raises(topoi.TopoiError, match="no topic 3"):
        topoi.label(model, 3, "x")


def test_names_persist_in_the_file(saved):
    assert CliRunner().invoke(main, ["label", saved, "2", "Libyé"]).exit_code == 0
    shown = CliRunner().invoke(main, ["topics", saved, "--format", "json", "--words", "3"])
    rows = json.loads(shown.stdout)
    assert (rows[2]["label"], len(rows[2]["words"])) == ("Libyé", 3)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("topic,label\n0,'=1+1\n2,'tis\n", {0: "=1+1", 2: "'tis"}),
        ("Label;Topic\r\n007;1\r\n;\r\n1.50;2\r\n", {1: "007", 2: "1.50"}),
        ("topic,label\n0,NA\n1,\n", {0: "NA"}),
    ],
)
def test_names_from_a_table(saved, tmp_path, content, names):
    (tmp_path / "n.csv").write_bytes(content.encode())
    result = CliRunner().invoke(main, ["label", saved, "--from", str(tmp_path / "n.csv")])
    assert result.exit_code == 0, result.output
    assert topoi.load(saved).names == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("topic,label\n0,a\n9,b\n", "no topic 9"),
        ("topic,label\n0,a\n0,b\n", "two labels"),
        ("topic,label\n0,a\nx,b\n", "Give its number"),
        ("topic,title\n0,a\n", "needs the columns"),
    ],
)
def test_a_bad_table_of_names_changes_nothing(saved, tmp_path, content, message):
    (tmp_path / "n.csv").write_text(content)
    result = CliRunner().invoke(main, ["label", saved, "--from", str(tmp_path / "n.csv")])
    assert message in result.stderr
    assert not topoi.load(saved).names


def test_reading_a_model_needs_no_numba(saved):
    script = (
        "import sys, dataclasses, topoi;"
        "m = dataclasses.replace(topoi.load(sys.argv[1]), labels=None);"
        "topoi.evaluate(m, runs=0); topoi.hierarchy(m); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == 0
