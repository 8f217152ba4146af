import json
from itertools import combinations
from math import log2

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import topoi
from topoi.analysis.associations import information, pairs, partners, segments
from topoi.analysis.segments.boundaries import segment_starts
from topoi.cli import main
from topoi.text.tokens import scan

KNOWN = ["dog bone"] * 25 + ["dog"] * 5 + ["bone"] * 15 + ["it is"] * 955


def slow_mi(bags, a, b):
    cells = {(x, y): 0.25 for x in (0, 1) for y in (0, 1)}
    for bag in bags:
        cells[a in bag, b in bag] += 1
    p = {cell: count / (len(bags) + 1) for cell, count in cells.items()}
    return sum(v * log2(v / (p[x, 0] + p[x, 1]) / (p[0, y] + p[1, y])) for (x, y), v in p.items())


def random_bags(seed, documents=150, words=30):
    random = np.random.default_rng(seed)
    chances = 0.8 / np.arange(1, words + 1) ** 0.9
    return [
        ["any", *(f"w{w}" for w in np.flatnonzero(random.random(words) < chances))]
        for _ in range(documents)
    ]


def cut(text, kind):
    found = scan(pl.Series([text]))
    parts = np.split(found.form, segment_starts(found, kind)[1][1:])
    return [" ".join(found.forms.gather(part)) for part in parts]


@pytest.mark.parametrize(
    ("texts", "segment"), [(KNOWN, "document"), (["\n\r\n".join(KNOWN)], "line")]
)
def test_the_textbook_value(texts, segment):
    row = topoi.associations(texts, segment=segment).row(0, named=True)
    assert row["mi"] == pytest.approx(0.111117511, abs=1e-9)
    assert (row["word_a"], row["word_b"], row["together"]) == ("dog", "bone", 25)
    assert row["pmi"] == pytest.approx(log2(25.25 * 1001 / 30.5 / 40.5))
    assert row["npmi"] == pytest.approx(row["pmi"] / -log2(25.25 / 1001))


def test_conditional_entropy_is_entropy_less_mi():
    row = topoi.entropy(KNOWN, "dog", given="bone").row(0, named=True)
    p = 30.5 / 1001
    assert row["entropy"] == pytest.approx(-p * log2(p) - (1 - p) * log2(1 - p))
    assert row["conditional_entropy"] == pytest.approx(row["entropy"] - 0.111117511)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("top", [3, 25])
def test_top_pairs_match_brute_force_in_small_blocks_and_shards(seed, top, monkeypatch):
    monkeypatch.setattr(pairs, "PAIRS_PER_BLOCK", 10)
    monkeypatch.setattr(pairs, "ENTRIES_PER_SHARD", 300)
    bags = random_bags(seed)
    words = sorted({word for bag in bags for word in bag})
    expected = sorted((slow_mi(bags, *pair) for pair in combinations(words, 2)), reverse=True)
    found = topoi.associations(bags, top=top, threads=1)
    assert found["mi"].to_list() == pytest.approx(expected[:top])
    assert found.equals(topoi.associations(bags, top=top, threads=3))


def test_partners_are_each_words_associations():
    bags = random_bags(0)
    read = segments(bags)
    found = partners(read, ["w3", "absent", "w0"], 4)
    assert found.equals(pl.concat(topoi.associations(read, w, top=4) for w in ("w3", "w0")))
    assert found["mi"].to_list() == pytest.approx([slow_mi(bags, *r[:2]) for r in found.rows()])
    assert partners(read, ["absent"]).is_empty()


def test_words_that_never_meet_avoid_each_other():
    row = topoi.associations(["dog"] * 20 + ["cat"] * 20).row(0, named=True)
    assert (row["direction"], row["together"]) == ("avoid", 0)


def test_a_query_may_be_inflected_a_phrase_or_a_stop_word():
    texts = ["New York has taxis. York has walls. The new shoes pinch."] * 3
    assert topoi.associations(texts, "Taxi", keep_duplicates=True)["count_a"][0] == 3
    assert topoi.associations(texts, "new york").row(0)[:2] == ("new york", "taxis")
    assert "shoes" in topoi.associations(texts, "the", top=2)["word_b"]
    with pytest.raises(topoi.TopoiError, match="Did you mean walls"):
        topoi.associations(texts, "wakls")


def test_boilerplate_and_duplicates_do_not_count():
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfgklmp"), 6)) for _ in range(400)]
    stamp = "\n\nPrivileged material released under federal seal by court order"
    texts = [" ".join(random.choice(words, 30)) + stamp for _ in range(60)]
    found = topoi.associations(texts + texts[:1] * 30)
    assert "privileged" not in {*found["word_a"], *found["word_b"]}
    assert found["together"].max() < 10
    assert topoi.associations(texts, keep_boilerplate=True, top=1)["together"][0] == 60


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("Dr. J. Seward paid 3.5\nmarks. So did I. Go!", "sentence",
         ["dr j seward paid 3 5 marks", "so did i", "go"]),
        ('"Why?" she asked. it rains? yes', "sentence", ["why she asked", "it rains", "yes"]),
        ("Title\n\nएक है। दो", "sentence", ["title", "एक है", "दो"]),
        ("aa\r\nbb\r\n \r\ncc", "paragraph", ["aa bb", "cc"]),
        ("aa\r\nbb\r\n\r\ncc", "line", ["aa", "bb", "cc"]),
        ("aa bb. cc dd ee", 2, ["aa bb", "cc dd", "ee"]),
        ("", "sentence", [""]),
    ],
)  # fmt: skip
def test_boundaries(text, kind, expected):
    assert cut(text, kind) == expected


@pytest.mark.parametrize("name", ["m.topoi", "model"])
def test_a_model_file_gives_the_pairs_of_its_text(tmp_path, name):
    texts = ["Dogs chase cats. Apples fall.", "", "Dogs chase balls.", "Apples fall. Pears rot."]
    topoi.save(topoi.fit(texts, 2), tmp_path / name)
    result = CliRunner().invoke(main, ["associations", str(tmp_path / name), "--format=json"])
    assert json.loads(result.stdout) == topoi.associations(texts, top=30).to_dicts()


@pytest.mark.parametrize(
    "options", [{"segment": "page"}, {"measure": "dice"}, {"top": 0}, {"min_documents": 0}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(topoi.TopoiError):
        topoi.associations(KNOWN, **options)


@pytest.mark.parametrize("texts", [[""], ["it is", "12"]])
def test_text_without_words_is_refused(texts):
    with pytest.raises(topoi.TopoiError, match="no words"):
        topoi.associations(texts)


def test_several_words_may_come_as_a_list():
    texts = ["Dogs chase cats.", "Dogs chase balls.", "Apples fall.", "Dogs sleep."]
    listed = topoi.associations(texts, word=["dogs", "chase"])
    assert listed.equals(topoi.associations(texts, word="dogs chase"))


@pytest.mark.parametrize("tokens", [False, True])
def test_a_pair_reads_as_the_text_does(tokens):
    texts = ["new york"] * 9 + ["new shoes", "new hats", "tea", "york", "cake"] + ["rain"] * 20
    source = [text.split() for text in texts] if tokens else texts
    table = topoi.associations(source, keep_duplicates=True, keep_common=True, stem=False)
    rows = table.select("word_a", "word_b", "count_a", "count_b").rows()
    assert {("new", "york", 11, 10), ("new", "shoes", 11, 1), ("york", "rain", 10, 20)} <= {*rows}


def test_no_pair_that_is_ruled_out_for_avoiding_too_little_could_rank():
    count_a, count_b, together = np.indices((61, 61, 61)).reshape(3, -1)
    avoiding = information.strength("pmi", together, count_a, count_b, 60) < 0
    avoiding &= (count_a + count_b - 60 <= together) & (together <= np.minimum(count_a, count_b))
    count_a, count_b, together = (each[avoiding] for each in (count_a, count_b, together))
    mi = information.strength("mi", together, count_a, count_b, 60)
    assert (count_b >= information.least_avoided(count_a, 60, 0.999 * mi)).all()
