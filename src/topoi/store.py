"""The .topoi file. docs/file-format.md describes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np
import polars as pl

from topoi.archive import MALFORMED, Archive, Member, write_archive
from topoi.arrays import SELDOM_READ, Array, row_blocks
from topoi.corpus.corpus import Corpus, Passages, Tokens
from topoi.counts import Counts
from topoi.errors import TopoiError
from topoi.files import PathLike, expanded, replacing
from topoi.model import Background, Record, TopicModel
from topoi.notes import Note
from topoi.places import Places
from topoi.text.recipe import Recipe
from topoi.texts import Texts

VERSION = 1


def write_model(model: TopicModel, path: PathLike) -> None:
    """Write the model as it is, replacing `path` only once the new file is whole."""
    facts = {
        "record": asdict(model.record),
        "beta": model.beta,
        "one_topic_each": model.one_topic_each,
        "background_weight": model.background and model.background.weight,
        "labels": model.labels,
        "names": dict(model.names),
    }
    arrays: dict[str, Any] = {
        "topic_word.npy": model.topic_word,
        "tokens_per_topic.npy": model.tokens_per_topic,
        "alpha.npy": model.alpha,
        "background.npy": model.background and model.background.distribution,
        "passage_topic.npy": model.passage_topic,
        "token_topics.npy": model.token_topics,
    }
    present = [(name, array) for name, array in arrays.items() if array is not None]
    with replacing(path) as file:
        write_archive(file, [*corpus_members(model.corpus, facts), *present])


def corpus_members(corpus: Corpus, facts: dict[str, Any]) -> Iterator[tuple[str, Member]]:
    """The members that hold a corpus, led by a manifest that also has `facts`."""
    notes = [asdict(note) for note in corpus.notes]
    own = {"format": "topoi", "version": VERSION, "date_column": corpus.date_column, "notes": notes}
    yield "manifest.json", own | facts
    yield "recipe.json", corpus.recipe.as_json()
    yield "vocabulary.parquet", pl.DataFrame({"word": corpus.words, "term": corpus.terms})
    yield "documents.parquet", corpus.table
    yield "representative.npy", corpus.representative.astype(np.int32, copy=False)
    parts = {name: getattr(corpus, name) for name in ("texts", "passages", "counts", "tokens")}
    for folder, part in (parts | {"places": corpus.tokens and corpus.tokens.places}).items():
        for field in fields(part) if part is not None else ():
            if isinstance(array := getattr(part, field.name), np.ndarray):
                yield f"{folder}/{field.name}.npy", array


def load(path: PathLike, *, documents: bool = True) -> TopicModel:
    """Open a .topoi file. Its large arrays are mapped, and read only where they are used.

    documents: False leaves them unread, which is enough for `topics`, `infer` and `generate`.
        Such a model is saved without them.
    """
    with opened(path) as (archive, manifest):
        # Labels that were not saved are worked out from the documents.
        return _model(archive, manifest, documents or manifest["labels"] is None)


@contextmanager
def opened(path: PathLike) -> Iterator[tuple[Archive, dict[str, Any]]]:
    """A file's archive and manifest. Whatever is wrong with them becomes a clear error."""
    try:
        with expanded(path).open("rb") as file:
            archive = Archive(file) if b"manifest.json" in file.read(64) else None
            manifest = archive and archive.json("manifest.json")
            if not archive or not isinstance(manifest, dict) or manifest.get("format") != "topoi":
                raise TopoiError(f"{path} is not a topoi model. Make one with: topoi fit -o FILE")
            if manifest["version"] > VERSION:
                raise TopoiError(
                    f"{path} was saved by a newer topoi, in format {manifest['version']}; this "
                    f"one reads up to format {VERSION}. Upgrade topoi to open it."
                )
            yield archive, manifest
    except TopoiError:
        raise
    except OSError as error:
        raise TopoiError(f"Cannot open the model {path}: {error.strerror}.") from error
    except MALFORMED as error:
        raise TopoiError(
            f"The model {path} is truncated or damaged ({error}). Copy it again, or fit it again."
        ) from error


def _model(archive: Archive, manifest: dict[str, Any], documents: bool) -> TopicModel:
    corpus = (read_corpus if documents else _read_vocabulary)(archive, manifest)
    words = len(corpus.words)
    topic_word = archive.array("topic_word.npy", np.float64, None, words)
    topics = len(topic_word)
    sizes, alpha = (
        archive.array(f"{name}.npy", np.float64, topics) for name in ("tokens_per_topic", "alpha")
    )
    _require(topics and _are_shares(topic_word), "topic_word")
    _require(_are_amounts(sizes) and _are_amounts(alpha), "topic sizes or alpha")
    _require(0 <= manifest["beta"] < np.inf, "beta")
    background = token_topics = None
    if (weight := manifest["background_weight"]) is not None:
        background = Background(archive.array("background.npy", np.float64, words), weight)
        _require(0 <= weight < 1 and _are_shares(background.distribution[None]), "background")
    mixtures = np.empty((0, topics), np.float32)
    if documents:
        mixtures = archive.array("passage_topic.npy", np.float32, len(corpus.counts), topics)
        _require(_are_shares(mixtures), "mixtures")
    if documents and "token_topics.npy" in archive:
        token_topics = archive.array("token_topics.npy", np.int32, len(corpus.tokens.words))  # type: ignore[union-attr]
        _require(_are_below(token_topics, topics), "token_topics")
    labels = manifest["labels"] and tuple(map(str, manifest["labels"]))
    names = {int(topic): str(name) for topic, name in manifest["names"].items()}
    _require(labels is None or len(labels) == topics, "labels")
    _require(all(0 <= topic < topics for topic in names), "names")
    _require(_printable(own := [*(labels or ()), *names.values()]) == own, "labels")
    record = _printable(manifest["record"])
    return TopicModel(
        corpus,
        topic_word,
        mixtures,
        sizes,
        alpha,
        float(manifest["beta"]),
        Record(**record | {"trace": tuple(map(float, record["trace"]))}),
        bool(manifest["one_topic_each"]),
        background,
        token_topics,
        labels,
        names,
    )


def vocabulary_only(words: tuple[str, ...], terms: tuple[str, ...], recipe: Recipe) -> Corpus:
    """A corpus with no documents."""
    none, nowhere = np.empty(0, np.int32), np.empty(0, np.int64)
    counts = Counts(np.zeros(1, np.int64), none, np.empty(0, np.float32), len(words))
    table, passages = pl.DataFrame(schema={"id": pl.String}), Passages(none, nowhere, nowhere)
    return Corpus(table, Texts.blank(0), passages, counts, words, terms, recipe, none)


def _read_vocabulary(archive: Archive, manifest: dict[str, Any]) -> Corpus:
    columns = archive.table("vocabulary.parquet").select("word", "term").cast(pl.String)
    _require(not any(column.has_nulls() for column in columns), "vocabulary")
    words, terms = (tuple(column.to_list()) for column in columns)
    corpus = vocabulary_only(words, terms, Recipe.from_json(archive.json("recipe.json")))
    notes = tuple(Note(**note) for note in _printable(manifest["notes"]))
    kinds = {(type(n.kind), type(n.what), type(n.example), type(n.count)) for n in notes}
    _require(kinds <= {(str, str, str, int)}, "notes")
    return replace(corpus, notes=notes)


def _printable(value: Any) -> Any:
    """With "?" for each lone surrogate. A sound model has them where it quotes a file's name."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def read_corpus(archive: Archive, manifest: dict[str, Any]) -> Corpus:
    """Kernels do not check their indexes, so every index is checked here."""
    table, bare = archive.table("documents.parquet"), _read_vocabulary(archive, manifest)
    words = bare.words
    _require(table.schema["id"] == pl.String, "ids")
    _require(manifest["date_column"] in (None, *table.columns), "date column")

    def offsets(folder: str, rows: int, entries: Array) -> Array:
        found = archive.array(f"{folder}/offsets.npy", np.int64, rows + 1)
        _require(found[0] == 0 and found[-1] == len(entries) and _ascend(found), folder)
        return found

    def numbers(name: str, length: int | None, limit: int) -> Array:
        found = archive.array(name, np.int32, length)
        _require(_are_below(found, limit), name)
        return found

    owners = numbers("passages/document.npy", None, table.height)
    _require(_ascend(owners) and np.bincount(owners, minlength=table.height).all(), "passages")
    edges = [archive.array(f"passages/{e}.npy", np.int64, len(owners)) for e in ("start", "end")]
    _require(((edges[0] >= 0) & (edges[0] <= edges[1])).all(), "passages")
    text = archive.array("texts/data.npy", np.uint8, None)
    counted = numbers("counts/words.npy", None, len(words))
    values = archive.array("counts/values.npy", np.float32, len(counted))
    _require(_are_amounts(values), "counts")
    tokens = None
    if "tokens/words.npy" in archive:
        in_order = numbers("tokens/words.npy", None, len(words))
        places = _read_places(archive, len(in_order)) if "places/start.npy" in archive else None
        tokens = Tokens(offsets("tokens", len(owners), in_order), in_order, places)
    return replace(
        bare,
        table=table,
        texts=Texts(text, offsets("texts", table.height, text)),
        passages=Passages(owners, *edges),
        counts=Counts(offsets("counts", len(owners), counted), counted, values, len(words)),
        representative=numbers("representative.npy", table.height, table.height),
        tokens=tokens,
        date_column=manifest["date_column"],
    )


def _read_places(archive: Archive, tokens: int) -> Places:
    """A wrong place in a text can only spoil an excerpt, so those are left unread."""
    start = archive.array("places/start.npy", np.uint32, tokens, room=SELDOM_READ)
    size = archive.array("places/size.npy", np.uint8, tokens, room=SELDOM_READ)
    hidden = archive.array("places/hidden.npy", np.uint32, None, 3, room=SELDOM_READ)
    _require(_ascend(hidden[:, 0]), "places")
    return Places(start, size, hidden)


def _are_below(numbers: Array, limit: int) -> bool:
    """And not negative."""
    return all(numbers[rows].view(np.uint32).max() < limit for rows in row_blocks(numbers))


def _are_amounts(values: Array) -> bool:
    """Whether none is negative, infinite or NaN."""
    return all(
        0 <= values[rows].min() <= values[rows].max() < np.inf for rows in row_blocks(values)
    )


def _are_shares(table: Array) -> bool:
    """Whether each row is a distribution."""
    return all(
        table[rows].min() >= 0 and np.abs(np.einsum("ij->i", table[rows]) - 1).max() < 1e-3
        for rows in row_blocks(table)
    )


def _ascend(values: Array) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"invalid {what}")
