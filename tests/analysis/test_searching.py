import json
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from mailroom import ODD, archive, run, topic_of
from planting import planted, themed_texts

import topoi
from topoi.analysis import similarity
from topoi.analysis.searching import scanning
from topoi.analysis.searching.queries import find
from topoi.analysis.similarity import neighbourhoods
from topoi.corpus.matching import matcher_of
from topoi.corpus.splitting import given_tokens
from topoi.texts import Texts


def ids(query, **options):
    return topoi.search(archive(), query, **options)["id"].to_list()


def text_of(id):
    return archive().corpus.texts[archive().corpus.table["id"].index_of(id)]


def test_scores_are_bm25():
    corpus = topoi.Corpus.from_tokens([["a", "a", "b"], ["b"], ["c", "c"]])
    rarity, damping = np.log(1 + 2.5 / 1.5), 1.2 * (0.25 + 0.75 * 3 / 2)
    assert find(corpus, "a").scores == pytest.approx([rarity * 2 / (2 + damping), 0, 0])


def test_excerpts_are_verbatim_and_show_the_match():
    hits = topoi.search(archive(), "Mangoes")
    assert hits.columns == ["id", "score", "excerpt", "date", "sender", "desk"]
    assert hits["score"].is_sorted(descending=True)
    assert all("mango" in hit and hit in text_of(id) for id, hit in hits["id", "excerpt"].rows())


def test_excerpts_are_found_deep_in_a_text_and_outside_boilerplate():
    stamp = "RELEASED IN PART by the harbour records office under case number seven\n"
    texts = [stamp + text for text in themed_texts()]
    texts.append(
        stamp + "Ünï çödé. " * 300 + "A walrus lay in the harbour all day long. " + "Ah. " * 99
    )
    model = topoi.fit(topoi.prepare(texts), 3)
    assert topoi.search(model, "walrus")["excerpt"][0].startswith("A walrus lay")
    listed = pl.concat([topoi.documents(model, topic, 5) for topic in range(3)])
    assert not listed["excerpt"].str.contains("RELEASED").any()
    assert not topoi.search(model, "harbour")["excerpt"].str.contains("RELEASED").any()


@pytest.mark.parametrize("query", ["zbigniew", "ŁUKASZEWICZ", "4471", '"went with zbigniew"'])
def test_what_was_pruned_is_found_and_draws_in_nothing_else(query):
    assert ids(query) == ["rare"]


def test_a_number_or_an_address_is_sought_whole():
    texts = [*themed_texts(), "mast 9/11 ann@x.org", "mast 11/9 ann at y.org, x"]
    model = topoi.fit(topoi.prepare(texts), 3)
    for query in ("9/11", "Ann@X.org"):
        assert topoi.search(model, query)["id"].to_list() == ["90"]


def test_a_document_with_no_modelled_word_is_found():
    assert ids("quillfeather") == ["bare"]


def test_topics_add_documents_after_the_matches():
    exact, wider = ids("mango", top=100, exact=True), ids("mango", top=100)
    assert all("mango" in text_of(id) for id in exact)
    assert wider[: len(exact)] == exact
    assert sorted(wider) == [f"{number:04}" for number in range(1, 180, 3)]


def test_duplicates_and_forwards_are_folded():
    assert ids("manifest", exact=True) == ["report"]
    assert ids("manifest", exact=True, keep_repeats=True) == ["report", "copy", "forward"]
    assert ids("manifest", exact=True, where="id=copy") == ["copy"]


def test_restrictions():
    hits = topoi.search(archive(), "mango mast", topic=topic_of("mast"), after="2020-05", top=50)
    assert set(hits["sender"]) == {"ships"}
    assert set(hits["date"].dt.month()) == {5}
    assert ids("mango", where="sender=dogs") == []


@pytest.mark.parametrize(
    ("words", "gaps"),
    [
        (["a", "Ab", "ABC", "abab", "aaaa", "9", "abababababab"], [" ", ", ", "\n", " " * 9, ""]),
        (["a", "Ab", "ABC", "9", "é", "Éa", "Яр", "яР", "語"], [" ", " ", " -- ", "—", "_", ""]),
    ],
)
def test_scanning_agrees_with_a_regular_expression(monkeypatch, words, gaps):
    monkeypatch.setattr(scanning, "_CACHED_BYTES", 256)
    monkeypatch.setattr(scanning, "_TASK_BYTES", 1024)
    random, settled = np.random.default_rng(0), 0
    strings = [
        "".join(random.choice(gaps) + random.choice(words) for _ in range(random.integers(8)))
        for _ in range(300)
    ]
    texts = Texts.from_batches([pl.Series(strings)])

    def odd(spellings):
        return np.array([len(spelling) % 2 for spelling in spellings], bool)

    for size, accepts in [(1, None), (1, odd), (2, None), (3, None)] * 20:
        parts = [word.lower() for word in random.choice(words, size)]
        pattern = re.compile(r"(?i)\b" + r"[\W_]+".join(parts) + (r"\w*" if accepts else r"\b"))
        matches = map(pattern.findall, strings)
        expected = np.array([odd(each).sum() if accepts else len(each) for each in matches])
        counts, unsettled = scanning.count_written(texts, parts, accepts)
        assert np.array_equal(np.delete(counts, unsettled), np.delete(expected, unsettled))
        settled += np.delete(counts, unsettled).sum()
    assert settled > 200


@pytest.fixture(scope="module")
def zoo():
    texts = ["walrus otter", "walrus heron", "otter heron", "walrus otter heron", "walnut-otter"]
    return topoi.fit(topoi.prepare([*texts, *themed_texts()]), 3)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("walrus AND otter", {0, 3}),
        ("walrus NOT otter", {1}),
        ("walrus AND NOT otter", {1}),
        ("-otter walrus", {1}),
        ('walrus -"otter heron"', {0, 1}),
        ("(walrus OR heron) AND otter", {0, 2, 3}),
        ("otter NOT walrus heron", {4}),
        ("walrus NOT zebra", {0, 1, 3}),
        ('"walrus otter" OR "walrus heron"', {0, 1, 3}),
        ('"walrus AND otter" OR heron', {1, 2, 3}),
        ("waln*", {4}),
        ("WAL* AND otter", {0, 3, 4}),
        ("walnut-otter", {0, 2, 3, 4}),
    ],
)
def test_operators_mean_what_they_say(zoo, query, rows):
    expected = {zoo.corpus.table["id"][row] for row in rows}
    assert set(topoi.search(zoo, query, keep_repeats=True, exact=True)["id"]) == expected
    assert set(topoi.select(zoo, query=query)["id"]) == expected


SPELLINGS = [
    "Herr Müller kauft",
    "Herr Mu\u0308ller tanzt",
    "&quot;Herr M&uuml;ller&quot; singt",
    "HERR M&#220;LLER malt",
    "Herr Muller liest",
    "नई दिल्ली में बारिश",
    "after 9/11 came",
    "after 9-11 went",
    "at 9:11 sharp",
    "ब\u095cा शहर",
]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        *((query, [0, 1, 2, 3]) for query in ("Müller", '"herr müller"', "müll*", "Mu\u0308ll*")),
        ('"नई दिल्ली"', [5]),
        ("दिल्*", [5]),
        ("9/11", [6, 7]),
        ("9:11", [8]),
        ('"ब\u095cा शहर"', [9]),
    ],
)
def test_a_word_is_found_and_shown_however_its_letters_are_written(query, rows):
    texts = [f"{'Filler words go first. ' * 30}{text}" for text in SPELLINGS]
    corpus = topoi.prepare([*texts, *themed_texts()], keep_boilerplate=True, keep_duplicates=True)
    found = topoi.select(topoi.fit(corpus, 2), query=query).sort("id")
    assert found.select("id", "excerpt").rows() == [(str(row), SPELLINGS[row]) for row in rows]


def test_the_longest_phrase_is_found():
    phrase = " ".join(f"слово{chr(0x430 + number % 30)}йё" for number in range(200))
    model = topoi.fit([phrase, *themed_texts()], 2)
    assert topoi.search(model, f'"{phrase}"')["id"].to_list() == ["0"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        pytest.param(f'"{"otter " * 201}"', "200 words", id="long phrase"),
        ("NOT otter", "only leaves documents out"),
        ("otter AND", "no word after"),
        ("(otter AND heron) OR walrus", "brackets"),
        ('"wal* otter"', "outside quotes"),
        ("walrus w/5 otter", "near each other"),
        ('"walrus otter"~5', "near each other"),
        ("wal*us", "end of a word"),
        ("otter AND zebra", "No document holds 'zebra'"),
    ],
)
def test_queries_that_cannot_be_followed_are_refused(zoo, query, message):
    with pytest.raises(topoi.TopoiError, match=message):
        topoi.search(zoo, query)


def test_similar_documents_share_a_theme_and_are_no_copies():
    assert set(topoi.similar(archive(), "0001")["sender"]) == {"fruit"}
    assert set(topoi.similar(archive(), text="An anchor and a mast.")["sender"]) == {"ships"}
    near = topoi.similar(archive(), "copy", top=None)["id"].to_list()
    assert near[0] == "forward"
    assert not {"report", "copy", "blank", "bare"} & set(near)


@pytest.fixture(scope="module")
def counted():
    return topoi.fit(planted(8, 1300, 3000, 30)[0], 8, method=topoi.CVB0(sweeps=15))


def test_neighbours_agree_with_similar(counted, monkeypatch):
    rows = np.arange(1300)[::-1]
    exact = neighbourhoods.neighbours(counted, rows, 5)
    monkeypatch.setattr(similarity, "SHORTLIST", 100)
    for place in (0, 700):
        listed = topoi.similar(counted, rows[place], top=5)["id"]
        assert listed.cast(int).to_list() == exact[place].tolist()
    monkeypatch.setattr(neighbourhoods, "EXACT_WORK", 0)
    rough = neighbourhoods.neighbours(counted, rows, 5)
    assert (rough != rows[:, None]).all()
    assert (np.diff(np.sort(rough)) > 0).all()
    assert (rough[:, :, None] == exact[:, None]).any(axis=2).mean() > 0.9


def test_neighbours_among_few(counted):
    assert similarity.neighbours(counted, [7, 3], 5).tolist() == [[3], [7]]
    assert neighbourhoods.neighbours(counted, [7], 5).shape == (1, 0)


def test_counts_without_text_are_searched(counted):
    word = int(counted.topic_word[0].argmax())
    best = int(topoi.search(counted, f"w{word}")["id"][0])
    assert counted.corpus.counts.matrix()[best, word] > 0


def test_a_topics_documents_lead_with_something_to_read():
    listed = topoi.documents(archive(), topic_of("mast"))
    assert listed.height == listed["id"].n_unique() == archive().corpus.distinct.sum()
    assert all(hit in text_of(id) for id, hit in listed["id", "excerpt"].drop_nulls().rows())
    texts = [*themed_texts(), "puppy kennel"]
    model = topoi.fit(topoi.prepare(texts), 3, method=topoi.CVB0(alpha=1e-3))
    model.passage_topic[-1] = model.passage_topic[-1].round()
    assert "90" not in topoi.documents(model, int(model.doc_topic[-1].argmax()), 20)["id"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "xylophone"], "No document holds 'xylophone'"),
        (["search", "the of"], "only stop words"),
        (["search", "?!"], "no words"),
        (["search", "mast", "--topic", 9], "no topic 9"),
        (["search", "mast", "--topic", "ships"], "not a topic's number"),
        (["search", "mast", "--columns", "author"], "no column 'author'"),
        (["similar", "nobody"], "No document has the id 'nobody'"),
        (["similar", "blank"], "no modelled words"),
        (["similar", "--text", "xylophone"], "knows no word"),
        (["similar"], "id or --text"),
    ],
)
def test_mistakes_name_their_cause(tmp_path, arguments, cause):
    result = run(tmp_path, *arguments)
    assert result.exit_code
    assert cause in result.stderr


def test_the_command_prints_json_and_needs_no_numba(tmp_path):
    result = run(tmp_path, "search", "zbigniew", "--columns", "Sender", "--format", "json")
    (hit,) = json.loads(result.stdout)
    assert list(hit) == ["id", "score", "excerpt", "sender"]
    assert hit["excerpt"] == ODD["rare"]
    script = (
        "import sys, topoi; m = topoi.load(sys.argv[1]); topoi.search(m, 'mast'); topoi.trends(m);"
        "topoi.similar(m, text='mast'); topoi.select(m, keep=0); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "archive.topoi"], check=True)


@pytest.mark.parametrize("verb", ["topics", "documents", "evaluate", "trends", "select", "similar"])
def test_a_verb_says_how_to_get_a_model(verb):
    with pytest.raises(topoi.TopoiError, match=r"topoi\.load"):
        getattr(topoi, verb)("m.topoi")
    with pytest.raises(topoi.TopoiError, match=r"topoi\.fit"):
        getattr(topoi, verb)(model=archive().corpus)


def test_similar_takes_one_text():
    with pytest.raises(topoi.TopoiError, match="one string"):
        topoi.similar(archive(), text=["An anchor.", "A mast."])


def test_tokens_taken_as_given_are_found_whatever_their_case_and_punctuation():
    matcher = matcher_of(topoi.Corpus.from_tokens([["U.S.", "café", "Dog"]]))
    texts = ["", " u.s.\u3000dog,CAFÉ 😀x ", "--", "dog\x1fdog,CAFÉ\n", "é\u3001\xa0U.S.", ""]
    tokens, words = given_tokens(matcher, pl.Series(texts))
    assert [(row, words[word], texts[row][a:b]) for row, a, b, word in tokens.rows()] == [
        *((1, "U.S.", "u.s."), (1, "Dog", "dog"), (1, "café", "CAFÉ"), (1, "😀x", "😀x")),
        *((3, "Dog", "dog"), (3, "Dog", "dog"), (3, "café", "CAFÉ")),
        *((4, "é\u3001", "é\u3001"), (4, "U.S.", "U.S.")),
    ]
    for wordless in ("", "--"):
        assert given_tokens(matcher, pl.Series([wordless]))[0].is_empty()


@pytest.mark.parametrize("query", ["New York", "york", "new_york"])
def test_a_query_finds_the_phrases_of_words_taken_as_given(query):
    lists = [["new_york", "taxi"], ["new", "idea", "taxi"], ["old", "idea"]]
    model = topoi.fit(topoi.Corpus.from_tokens(lists), 2)
    assert topoi.search(model, query, exact=True)["id"][0] == "0"


@pytest.mark.parametrize("top", ["3", 3.0, True, 0])
def test_top_must_be_a_whole_number(top):
    for call in (topoi.search, lambda model, text, top: topoi.similar(model, text=text, top=top)):
        with pytest.raises(topoi.TopoiError, match=f"not {top!r}"):
            call(archive(), "anchor", top=top)
