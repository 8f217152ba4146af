import gzip
import json

import numpy as np
import pytest
from click.testing import CliRunner

import topoi
from topoi.cli import main
from topoi.corpus.applying import prepare_like

MATRIX, WORDS = np.array([[0.5, 0.25, 0.25], [0, 0.5, 0.5]]), ["text", "id", "café"]
STATE = """#doc source pos typeindex type topic
#alpha : 0.5 0.25
#beta : 0.5
0 my file 1.txt 0 0 dog 1
0 my file 1.txt 1 0 dog 1
2 NA 0 1 pear 0
""".replace("0.25\n", "0.25 \n")


@pytest.mark.parametrize(
    "text",
    [
        "text,id,café\n0.5,0.25,0.25\n0,0.5,0.5\n",
        ",text,id,café\r\n0,0.5,0.25,0.25\r\n1,0,0.5,0.5\r\n\r\n",
        "sep=;\nMy topics;;\nWord;topic_0;topic_1\ntext;0,5;0\nid;0,25;0,5\ncafé;0,25;0,5\n",
        ",0,1\ntext,0.5,\nid,0.25,0.5\ncafé,0.25,0.5\n",
        "text\t.5\t0\nid\t.25\t.5\ncafé\t.25\t.5\n",
        '"text" "id" "café"\n"1" .5 .25 .25\n"2" 0 .5 .5\n',
        "topic,term,beta\n0,text,.5\n0,id,.25\n0,café,.25\n1,id,.5\n1,café,.5\n",
        "0\ttext\t2\n0\tid\t1\n0\tcafé\t1\n1\tid\t2\n1\tcafé\t2.0E0\n",
        '{"a": {"text": 2, "id": 1, "café": 1}, "b": ["id", "café"]}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_matrix_as_people_save_it(text, encoding, tmp_path):
    (tmp_path / "m.txt").write_bytes(text.encode(encoding))
    model = topoi.import_model(tmp_path / "m.txt")
    assert model.words == WORDS
    assert model.topic_word == pytest.approx(MATRIX)


@pytest.mark.parametrize("name", ["m.npy", "m.csv"])
def test_bare_numbers_take_their_words_from_a_file(name, tmp_path):
    np.save(tmp_path / "m.npy", MATRIX)
    np.savetxt(tmp_path / "m.csv", MATRIX.T, delimiter=",")
    (tmp_path / "words.txt").write_text("\n".join(WORDS), "utf-8")
    arguments = ["import", str(tmp_path / name), "--format=json"]
    assert "--words" in CliRunner().invoke(main, arguments).stderr
    result = CliRunner().invoke(main, [*arguments, "--words", str(tmp_path / "words.txt")])
    assert json.loads(result.stdout)[0]["words"][0] == "text"
    assert topoi.load(tmp_path / "m.topoi").topic_word == pytest.approx(MATRIX)


def test_a_state_gives_its_estimates_largest_topic_first(tmp_path):
    (tmp_path / "s.gz").write_bytes(gzip.compress(STATE.encode()))
    model = topoi.import_model(tmp_path / "s.gz")
    assert model.record.plan["original_topics"] == [1, 0]
    assert model.topic_word == pytest.approx(np.array([[2.5 / 3, 0.5 / 3], [0.25, 0.75]]))
    assert model.doc_topic[0] == pytest.approx([2.25 / 2.75, 0.5 / 2.75])
    assert topoi.documents(model)["id", "empty"].rows() == [
        ("my file 1.txt", False),
        ("1", True),
        ("2", False),
    ]
    assert model.token_topics.tolist() == [0, 0, 1]
    kept = topoi.import_model(tmp_path / "s.gz", keep_order=True)
    assert np.array_equal(kept.topic_word, model.topic_word[::-1])


@pytest.mark.parametrize(
    ("to", "name"),
    [
        ("csv", "out/topic_word.csv"),
        ("parquet", "out/topic_word.parquet"),
        ("mallet", "out/topic-word-weights.txt"),
        ("pyldavis", "out"),
    ],
)
def test_what_is_exported_comes_back(model, tmp_path, to, name):
    topoi.export(model, to, tmp_path / "out")
    back = topoi.import_model(tmp_path / name)
    assert back.words == model.words
    assert back.topic_word == pytest.approx(model.topic_word)


def test_documents_give_written_topics_their_sizes(tmp_path):
    texts = ["Pears, apples!", "A dog", "pears pears", "nothing known"]
    model = topoi.from_topic_word({"pets": ["dog"], "fruit": ["pears", "apples"]}, documents=texts)
    topoi.save(model, tmp_path / "m.topoi")
    model = topoi.load(tmp_path / "m.topoi")
    assert topoi.topics(model)["label"].to_list() == ["fruit", "pets"]
    assert topoi.documents(model)["topic"].to_list() == [0, 1, 0, None]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"just some prose",
        b"a,b\n1,x\n2,3\n",
        b"a,b\n1,-1\n",
        b"a,a\n1,1\n",
        b"a,b\n1,1\n0,0\n",
        b'{"a": 3}',
        b"{",
        b"{}",
        gzip.compress(STATE.encode())[:-9],
        STATE.replace("pear 0", "pear 2").encode(),
        STATE.replace("2 NA", "999999999 NA").encode(),
        STATE.replace("#beta : 0.5", "#beta : x").encode(),
    ],
)
def test_bad_files_are_refused(content, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(topoi.TopoiError):
        topoi.import_model(tmp_path / "bad")


def npy_claiming(shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}".ljust(118)
    return b"\x93NUMPY\x01\x00v\x00" + header.encode() + bytes(48)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.npy", npy_claiming((2**35, 3)), "not a NumPy file"),
        ("m.npy", npy_claiming((10**30, 3)), "not a NumPy file"),
        ("m.npy", npy_claiming("(2, 3"), "not a NumPy file"),
        ("m.json", b'{"a": {"dog": 1%s}}' % (b"0" * 400), "Write each topic"),
        ("m.json", b'{"a": {"dog": 1e308, "cat": 1e308}}', "infinite"),
        ("m.json", json.dumps({n: [f"w{n}"] for n in range(16_000)}).encode(), "the limits are"),
        ("m.txt", "".join(f"{n}\tw\t1\n" for n in range(20_001)).encode(), "the limits are"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_impossible_sizes_and_numbers_are_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(topoi.TopoiError, match=message):
        topoi.import_model(tmp_path / name, WORDS)


def test_brackets_in_a_name_are_no_pattern(model, tmp_path):
    (path,) = topoi.export(model, "parquet", tmp_path / "m [1].parquet", table="topic_word")
    assert topoi.import_model(path).words == model.words


@pytest.mark.parametrize(
    "words", [{"café": 2, "text": 0, "id": 1}, {2: "café", 0: "text", 1: "id"}]
)
def test_words_may_be_a_mapping_either_way(words):
    assert topoi.from_topic_word(MATRIX, words).words == WORDS


def test_imported_phrases_match_their_words_in_running_text():
    topics = {"a": ["united_states", "new york times", "new_york"], "b": ["states", "new", "times"]}
    model = topoi.from_topic_word(topics)
    texts = ["The United States, the New York Times; united. States in new", "York times new york"]
    found = prepare_like(model.corpus, texts)[0]
    assert [found.words[word] for word in found.tokens.words] == [
        *("united_states", "new york times", "states", "new"),
        *("times", "new_york"),
    ]


def test_imported_words_match_as_people_type_them_and_within_longer_phrases():
    words = ["new_york_city", "new_york", "st._louis", "alzheimer's_disease", "café"]
    texts = ["New York City", "New York", "St. Louis", "Alzheimer’s disease", "cafe\u0301"]
    model = topoi.from_topic_word({"a": words}, documents=texts)
    assert [model.words[word] for word in model.corpus.tokens.words] == words
    assert sorted(topoi.select(model, query="new_york")["id"]) == ["0", "1"]
    assert topoi.select(model, query="café")["id"].to_list() == ["4"]
