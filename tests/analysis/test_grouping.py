import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from analysis.planted import counted_model, sparse_topics, subject_model
from click.testing import CliRunner
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

import topoi
from topoi.analysis.grouping.narrowing import narrowed
from topoi.analysis.grouping.ward import clusters_of, ward_merges
from topoi.analysis.lists import read_ids
from topoi.cli import main


def model_of(topic_word):
    return topoi.from_topic_word(topic_word, [f"w{n}" for n in range(topic_word.shape[1])])


@pytest.mark.parametrize("count", [1, 3, 4, 20, 70])
def test_the_hierarchy_is_a_tree_over_all_topics(count):
    tree = topoi.hierarchy(model_of(sparse_topics(count)))
    assert tree["node"].to_list() == list(range(tree.height))
    assert tree["label"].n_unique() == tree.height
    top = tree.filter(pl.col("parent").is_null())
    assert top.height <= 9
    assert sorted(top["topics"].explode()) == list(range(count))
    for node, _, _, share, topics in tree[count:].rows():
        children = tree.filter(parent=node)
        assert children.height > 1
        assert sorted(children["topics"].explode()) == topics
        assert children["share"].sum() == pytest.approx(share)


def test_related_topics_are_grouped_under_the_users_names():
    rows = (sparse_topics(6) + sparse_topics(2)[[0, 1] * 3]) / 2
    groups = topoi.hierarchy(topoi.label(model_of(rows), 2, "Mine"))[6:]
    named = {tuple(topics): label for label, topics in groups.select("label", "topics").rows()}
    assert named.keys() == {(0, 2, 4), (1, 3, 5)}
    assert "Mine" in named[0, 2, 4]


def test_subtopics_hold_the_topics_documents(tmp_path):
    model = subject_model()
    rows = np.flatnonzero(model.doc_topic.argmax(axis=1) == 1)
    topoi.save(topoi.subtopics(model, 1, topics=2), tmp_path / "sub.topoi")
    part = topoi.load(tmp_path / "sub.topoi")
    assert part.corpus.table["id"].to_list() == model.corpus.table["id"][rows].to_list()
    assert part.corpus.texts.take(slice(None)).equals(model.corpus.texts.take(rows))
    columns = [model.words.index(word) for word in part.words]
    whole = model.corpus.counts.take(rows).matrix().toarray()
    assert (part.corpus.counts.matrix().toarray() == whole[:, columns]).all()
    assert whole[:, columns].sum() == whole.sum() == len(part.corpus.tokens.words)


def test_subtopics_of_a_selection_find_its_topics():
    model = counted_model()
    ids = topoi.documents(model)[np.flatnonzero(model.doc_topic[:, :3].sum(axis=1) > 0.99)]
    assert topoi.subtopics(model, ids=ids).topic_count == 3


def test_a_duplicate_stands_in_for_an_original_that_was_left_out():
    corpus = topoi.Corpus.from_tokens([["apple"], ["pear"], ["apple"], ["apple"]])
    corpus = replace(corpus, representative=np.array([0, 1, 0, 0], np.int32))
    part = narrowed(corpus, np.array([False, True, True, True]))
    assert part.representative.tolist() == [0, 1, 1]


@pytest.mark.parametrize("options", [{}, {"topic": 7}, {"ids": []}, {"ids": ["nobody"]}])
def test_bad_selections_are_refused(options):
    with pytest.raises(topoi.TopoiError):
        topoi.subtopics(subject_model(), **options)


def test_the_commands(tmp_path):
    path, ids = str(tmp_path / "m.topoi"), tmp_path / "ids.csv"
    topoi.save(counted_model(), path)
    assert len(CliRunner().invoke(main, ["hierarchy", path]).stdout.splitlines()) > 6
    ids.write_text("ID\n3\n9\n27\n")
    command = [
        "subtopics",
        path,
        "--ids",
        str(ids),
        "-k",
        "2",
        "--format",
        "json",
        "-o",
        path + "2",
    ]
    assert len(json.loads(CliRunner().invoke(main, command).stdout)) == 2
    assert topoi.load(path + "2").corpus.table["id"].to_list() == ["3", "9", "27"]
    ids.write_text("name,size\na,1\nb,2\n")
    assert "no column 'id'" in CliRunner().invoke(main, command).stderr


def test_one_odd_topic_does_not_leave_the_rest_in_one_group():
    words = [[0, 1, 2], [0, 1, 3], [0, 1, 4], [0, 5, 6], [0, 5, 7], [8]]
    rows = np.array([np.bincount(own, minlength=9) for own in words], float)
    rows[:5, 0] = 20
    tree = topoi.hierarchy(topoi.from_topic_word(rows, list("abcdefghi")))
    assert sorted(tree["topics"].to_list()[6:]) == [[0, 1, 2], [3, 4]]


def test_ward_agrees_with_scipy():
    points = np.random.default_rng(0).normal(size=(60, 4))
    merges, tree = ward_merges(squareform(pdist(points)) ** 2), linkage(points, "ward")
    for count in (2, 3, 9, 30, 59):
        ours, theirs = clusters_of(merges, count), fcluster(tree, count, "maxclust")
        assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


@pytest.mark.parametrize("content", ["a b\n007\n", "ID\tscore\r\na b\t1\r\n007\t2\r\n"])
def test_a_text_file_of_ids_may_have_a_header(tmp_path, content):
    (tmp_path / "ids.txt").write_bytes(content.encode())
    assert read_ids(tmp_path / "ids.txt") == ["a b", "007"]
