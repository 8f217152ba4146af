import pickle

import numpy as np
import polars as pl
import pytest

from topoi import TopoiError, prepare
from topoi.corpus import blocks, stream
from topoi.texts import Texts
from topoi.threads import on_threads

PETS = ["Dogs chase dogs.", "My dog barks", "", "I like ripe apples", "The apple and a banana"]
SENTENCES = {
    "de": (["Der Hund schläft in dem Garten", "Die Hunde und die Katze sind nicht da"], "hund"),
    "es": (["El perro duerme en la casa", "Los perros y el gato tienen empleo"], "empleo"),
    "fr": (["Le chien dort dans la maison", "Les chiens et le chat sont avec nous"], "chien"),
    "ru": (["Собака спит в доме, и она не лает", "Это была война, но мы не знали"], "война"),
    "hi": (["कुत्ता घर में सो रहा है", "बिल्ली और कुत्ता दोस्त हैं"], "कुत्ता"),
    "zh": (["我们的狗在花园里睡觉", "他们喜欢苹果和香蕉"], "苹果"),
    "ja": (["私の犬は庭で寝ています", "これは果物と野菜の店です"], "果物"),
}


def test_five_short_documents(modelled):
    corpus = prepare(PETS)
    assert modelled(corpus, 1) == ["dogs", "barks"]
    assert modelled(corpus, 3) == ["ripe", "apple"]
    assert corpus.empty.tolist() == [False, False, True, False, False]
    assert prepare(corpus) is corpus


def test_titles_and_words_of_substance_are_not_stop_words():
    words = "dr miss mr new research computer information system fire bill interest".split()  # noqa: SIM905
    assert set(prepare([" the ".join(words)]).words) == set(words)


def test_options(tmp_path):
    assert {"dog", "dogs"} <= set(prepare(PETS, stem=False).words)
    assert "the" in prepare(PETS, keep_common=True).words
    assert prepare(PETS, min_documents=2).words == ("dogs", "apple")
    (tmp_path / "stop.txt").write_text("# chase\nDOG\r\nripe, banana", "utf-16")
    for given in (tmp_path / "stop.txt", ["Dog", "ripe", "banana"]):
        assert set(prepare(PETS, stop_words=given).words) == {"apple", "barks", "chase"}


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (["the and of", "12"], {}, "only stop words"),
        (PETS, {"language": "Elvish"}, "Unknown language"),
        (PETS, {"split": 0}, "Cannot split"),
        (PETS, {"split": "often"}, "Cannot split"),
        (PETS, {"min_documents": 0}, "whole number"),
        (PETS, {"min_documents": 9}, "Lower --min-documents"),
        (PETS, {"stop_words": "no-such-file.txt"}, "Cannot read"),
    ],
)
def test_mistakes(documents, options, message):
    with pytest.raises(TopoiError, match=message):
        prepare(documents, **options)


@pytest.mark.parametrize("code", SENTENCES)
def test_languages_are_detected(code):
    texts, word = SENTENCES[code]
    corpus = prepare(texts)
    assert corpus.recipe.languages == (code,)
    assert word in corpus.words
    assert not set(corpus.words) & set(corpus.recipe.stop_words[0])


def test_each_document_of_a_mixed_corpus_has_its_own_stop_words(modelled):
    english = ["The war was over, and they had to die for it", "He said that the man was not there"]
    corpus = prepare([*english, "Das war nicht die Katze, aber man sah sie", *SENTENCES["de"][0]])
    assert set(corpus.recipe.languages) == {"en", "de"}
    assert modelled(corpus, 0) == ["war", "die"]
    assert modelled(corpus, 2) == ["katze"]


def test_a_language_can_be_named():
    assert prepare(PETS, language="German, pt-BR").recipe.languages == ("de", "pt")
    assert {"the", "dog", "dogs"} <= set(prepare(PETS, language="none").words)


def test_passages_cover_the_document_and_end_at_breaks(prose):
    sentences = [f"“É{prose(7 + n % 9)}.”" + ("\n\n" if n % 20 == 0 else " ") for n in range(200)]
    text = "".join(sentences)
    corpus = prepare(["short", text])
    passages = [corpus.passage_text(number) for number in range(1, len(corpus.counts))]
    assert "".join(passages) == text
    assert all(each.startswith("“É") and 100 < len(each.split()) < 500 for each in passages)
    assert len(prepare([text], split="none").counts) == 1
    assert len(prepare([text], split=50).counts) == round(len(text.split()) / 50)


def test_phrases_are_terms_in_a_real_spelling(prose, modelled):
    texts = [f"{prose(20)} White Houses {prose(9)} sci-fi {prose(9)}" for _ in range(30)]
    texts.append("A white house; white. House")
    assert modelled(prepare(texts), 30) == ["white houses", "white", "house"]
    assert "sci-fi" in prepare(texts).words
    assert modelled(prepare(texts, phrases=False), 30) == ["white", "houses"] * 2


def test_rare_words_are_pruned_and_noted(prose):
    corpus = prepare([prose(30) for _ in range(100)] + ["zebra"])
    assert corpus.empty[-1]
    assert any(note.kind == "pruned" and "zebra" in note.example for note in corpus.notes)


def test_blocks_and_mappers_change_nothing(prose, monkeypatch):
    texts = [f"{prose(40)} white house\nSent from my phone" for _ in range(80)]
    texts += [texts[3], "", prose(1500)]
    whole = prepare(texts, mapper=map)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    monkeypatch.setattr(stream, "BLOCK_TOKENS", 500)

    def through_pickle(function, work):
        for block in work:
            sent, given = pickle.loads(pickle.dumps((function, block)))
            yield pickle.loads(pickle.dumps(sent(given)))

    for mapper in (on_threads(3), through_pickle):
        pieces = prepare(texts, mapper=mapper)
        assert (pieces.words, pieces.recipe) == (whole.words, whole.recipe)
        assert np.array_equal(pieces.tokens.words, whole.tokens.words)
        assert np.array_equal(pieces.representative, whole.representative)


def test_min_documents_counts_documents_not_passages():
    assert prepare(
        ["zebra apple. " * 40, "apple"], split=10, phrases=False, min_documents=2
    ).words == ("apple",)


@pytest.mark.parametrize("sample_bytes", [0, 2000, 15_000, 19_999, 50_000])
def test_blocks_cover_the_texts_and_the_sample_is_spread(monkeypatch, sample_bytes):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200)
    texts = Texts.from_batches([pl.Series(["x" * 10] * 2000 + [""] * 3)])
    slices, sample = blocks.text_blocks(texts, sample_bytes)
    rows = [range(len(texts))[each] for each in slices]
    assert [row for each in rows for row in each] == list(range(len(texts)))
    assert max(map(len, rows)) <= 64
    sampled = np.array([row for number in sample for row in rows[number]], int)
    quarters = np.bincount(np.minimum(sampled // 500, 3), minlength=4)
    assert np.allclose(10 * quarters, min(sample_bytes, 20_000) / 4, rtol=0.25)


def test_vast_texts_do_not_swell_the_sample(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200)
    texts = Texts.from_batches([pl.Series(["x" * 3000] * 40)])
    slices, sample = blocks.text_blocks(texts, 4000)
    assert sum(slices[number].stop - slices[number].start for number in sample) == 2


def test_a_guess_at_the_stop_words_encoding_is_shown(tmp_path, caplog):
    (tmp_path / "stop.txt").write_bytes("café\r\nnaïve\r\nStraße".encode("cp1252"))
    prepare(PETS, stop_words=tmp_path / "stop.txt")
    assert "save it as UTF-8" in caplog.text
