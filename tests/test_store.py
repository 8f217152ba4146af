import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from planting import same_bits, themed_texts

import topoi
from topoi import archive, arrays, store


@pytest.fixture(scope="module")
def model():
    texts = [*themed_texts(30), "", "Ünïcode apple 🍎"]
    table = pl.DataFrame({"id": [f"{n:03}" for n in range(32)], "text": texts, "topic": range(32)})
    return topoi.label(topoi.fit(table, 3), 2, "naïve")


@pytest.fixture
def saved(model, tmp_path):
    topoi.save(model, tmp_path / "m.topoi")
    return tmp_path / "m.topoi"


def rewritten(path, change):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)
    return path


def test_a_model_serves_without_its_documents(model, saved):
    bare = topoi.load(saved, documents=False)
    assert not len(bare.corpus)
    for verb in (topoi.topics, topoi.ledger, topoi.generate, lambda m: topoi.infer(m, ["apples"])):
        assert verb(bare).equals(verb(model))


@pytest.mark.parametrize("mapped", [False, True])
def test_everything_comes_back(model, saved, monkeypatch, mapped):
    if mapped:
        monkeypatch.setattr(archive, "MAPPED_BYTES", 0)
        monkeypatch.setattr(arrays, "SPILL_BYTES", 0)
    loaded = topoi.load(saved)
    assert same_bits(loaded, model)
    assert loaded.topic_word.flags.aligned
    assert loaded.corpus.texts[31] == "Ünïcode apple 🍎"
    assert (loaded.corpus.recipe, loaded.record) == (model.corpus.recipe, model.record)
    for verb in (topoi.topics, topoi.documents, topoi.ledger):
        assert verb(loaded).equals(verb(model))
    assert topoi.infer(loaded, ["apples, a mango"]).equals(topoi.infer(model, ["apples, a mango"]))
    before = saved.read_bytes()
    topoi.save(loaded, saved.with_name("again.topoi"))
    assert saved.with_name("again.topoi").read_bytes() == before


def test_excerpts_are_the_same_without_places_and_verbatim_with_wrong_ones(model, saved):
    def listed(each):
        return topoi.search(each, "apple"), topoi.documents(each, 0), topoi.similar(each, "031")

    def forget(members):
        for name in ("start", "size", "hidden"):
            del members[f"places/{name}.npy"]

    places = topoi.load(saved).corpus.tokens.places
    assert np.array_equal(places.start, model.corpus.tokens.places.start)
    bare = topoi.load(rewritten(saved, forget))
    assert all(map(pl.DataFrame.equals, listed(bare), listed(model)))

    noise = np.random.default_rng(0).integers(0, 2**32, len(places.start), np.uint32)
    for start in (noise, noise % 90):
        hidden = np.column_stack([np.arange(32, dtype=np.uint32), start[:64].reshape(32, 2)])
        tokens = replace(model.corpus.tokens, places=replace(places, start=start, hidden=hidden))
        for table in listed(replace(model, corpus=replace(model.corpus, tokens=tokens))):
            rows = table.select("id", "excerpt").rows()
            assert rows and all(shown in model.corpus.texts[int(id)] for id, shown in rows)


def test_numpy_alone_can_read_the_topics(model, saved):
    with np.load(saved, allow_pickle=False) as arrays_in_file:
        np.testing.assert_array_equal(arrays_in_file["topic_word"], model.topic_word)


def test_an_interrupted_save_leaves_the_old_file_whole(model, saved, monkeypatch):
    def interrupt(file, members):
        file.write(b"half")
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr(store, "write_archive", interrupt)
    with pytest.raises(KeyboardInterrupt):
        topoi.save(model, saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_foreign_truncated_and_newer_files_are_named_as_such(saved):
    def upgrade(members):
        members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | {"version": 9})

    other = saved.with_name("other")
    for content, cause in [
        (b"", "not a topoi"),
        (b"id,text", "not a topoi"),
        (saved.read_bytes()[:-99], "truncated"),
    ]:
        other.write_bytes(content)
        with pytest.raises(topoi.TopoiError, match=cause):
            topoi.load(other)
    with pytest.raises(topoi.TopoiError, match="newer topoi"):
        topoi.load(rewritten(saved, upgrade))
    with pytest.raises(topoi.TopoiError, match="Cannot open"):
        topoi.load(saved.with_name("absent"))


def test_an_index_out_of_range_never_reaches_a_kernel(model, saved):
    counts = replace(model.corpus.counts, words=model.corpus.counts.words + 1)
    topoi.save(replace(topoi.load(saved), corpus=replace(model.corpus, counts=counts)), saved)
    with pytest.raises(topoi.TopoiError, match="damaged"):
        topoi.load(saved)


@pytest.mark.parametrize("value", [np.nan, np.inf, -0.5])
@pytest.mark.parametrize("name", ["passage_topic", "counts/values", "topic_word", "alpha"])
@pytest.mark.parametrize("mapped", [False, True])
def test_an_impossible_number_is_refused(saved, monkeypatch, name, value, mapped):
    def spoil(members):
        with np.load(saved) as sound:
            number = sound[name].dtype.type(value).tobytes()
        members[f"{name}.npy"] = members[f"{name}.npy"][: -len(number)] + number

    monkeypatch.setattr(archive, "MAPPED_BYTES", 0 if mapped else 1 << 20)
    with pytest.raises(topoi.TopoiError, match="damaged"):
        topoi.load(rewritten(saved, spoil))


def test_a_lone_surrogate_is_damage_unless_it_may_be_a_files_name(model, saved):
    def spoil(members):
        members["manifest.json"] = members["manifest.json"].replace(b"\\u00ef", b"\\ud800")

    with pytest.raises(topoi.TopoiError, match="damaged"):
        topoi.load(rewritten(saved, spoil))
    topoi.save(replace(model, record=replace(model.record, command="fit caf\udce9.csv")), saved)
    assert topoi.load(saved).record.command == "fit caf?.csv"


@pytest.mark.parametrize("checksums", [True, False])
def test_damage_anywhere_gives_a_model_or_a_clear_error(model, saved, checksums):
    random, whole, refused = np.random.default_rng(0), saved.read_bytes(), 0

    def damaged(content):
        content = bytearray(content)
        content[random.integers(len(content))] ^= 1 << random.integers(8)
        return bytes(content)

    def damage_a_member(members):
        name = random.choice(list(members))
        members[name] = damaged(members[name])

    for _ in range(150):
        saved.write_bytes(damaged(whole) if checksums else whole)
        try:
            loaded = topoi.load(saved if checksums else rewritten(saved, damage_a_member))
        except topoi.TopoiError:
            refused += 1
        else:
            assert same_bits(loaded, model) or not checksums
    assert refused > 50


def test_a_file_of_format_1_opens_whole():
    """The file was saved from `themed_texts(12)`, with topic 0 named. It is never saved again."""
    model = topoi.load(Path(__file__).with_name("format-1.topoi"))
    assert model.corpus.texts.take(slice(None)).to_list()[0].startswith("biscuit")
    assert topoi.topics(model)["label"][0] == "first"
    assert topoi.documents(model)["topic"].n_unique() == 3
    assert topoi.infer(model, ["Apples and lemons"])["topic"][0] == model.doc_topic[1].argmax()
