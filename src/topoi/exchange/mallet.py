"""MALLET's result files and sampling state, written."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np
import polars as pl
from isal.igzip import GzipFile

from topoi.analysis.generating import draw_from
from topoi.analysis.ranking import top_words
from topoi.arrays import Array, offsets_of, release, row_blocks, spans
from topoi.columns import unused
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log

STATE_HEADER = "#doc source pos typeindex type topic"
_KEY_WORDS = 20
_CELLS_PER_BLOCK = 1 << 22


def result_writers(model: TopicModel) -> dict[str, Callable[[BinaryIO], None]]:
    """Each file's name and writer. corpus.txt holds the tokens that the state refers to."""
    writers = {"topic-keys.txt": _write_keys, "topic-word-weights.txt": _write_weights}
    if len(model.corpus):
        writers["doc-topics.txt"] = _write_doc_topics
        if _has_whole_counts(model):
            writers["corpus.txt"] = _write_corpus
    return {name: partial(write, model) for name, write in writers.items()}


def write_state(model: TopicModel, file: BinaryIO) -> None:
    """A line for each token. Where the model kept no topic for it, one is drawn from
    p(topic | word, passage), with the model's seed.
    """
    if not _has_whole_counts(model):
        raise TopoiError("A state lists tokens, but these counts are fractions. Use --to mallet.")
    if model.background:
        log.warning("MALLET has no background, so the background's words go to the topics.")
    corpus, words, ids = model.corpus, _words(model), _ids(model)
    if copies := int((~corpus.distinct & ~corpus.empty).sum()):
        log.warning(
            f"The state lists every document, so MALLET will count {copies:,} duplicates that the "
            "fit left out, and its topics' sizes will differ."
        )
    # MALLET numbers words as it meets them, and checks a state against its own numbers.
    numbers = np.full(len(words), -1)
    by_word, random = model.topic_word.T.copy(), np.random.default_rng(model.record.seed)
    starts = offsets_of(corpus.lengths.astype(np.int64))
    alpha = " ".join(map(repr, model.alpha.clip(min=1e-9).tolist()))
    with GzipFile("", "wb", 1, file, mtime=0) as packed:
        header = f"{STATE_HEADER}\n#alpha : {alpha} \n#beta : {max(float(model.beta), 1e-9)!r}\n"
        packed.write(header.encode())
        done = 0
        for _, passages, tokens in _tokens(model):
            new = pl.Series(tokens[numbers[tokens] < 0]).unique(maintain_order=True).to_numpy()
            numbers[new] = numbers.max() + 1 + np.arange(len(new))
            places = np.arange(done, done + len(tokens))
            topics = np.full(len(tokens), -1)
            if model.token_topics is not None:
                topics[:] = model.token_topics[places]
            unknown = np.flatnonzero(topics < 0)
            for part in row_blocks(unknown, max(1, _CELLS_PER_BLOCK // model.topic_count)):
                at = unknown[part]
                weights = by_word[tokens[at]] * model.passage_topic[passages[at]] + 1e-300
                topics[at] = draw_from(weights, np.arange(len(at)), random)
            rows = corpus.passages.document[passages]
            columns = [rows, ids.gather(rows), places - starts[rows], numbers[tokens]]
            packed.write(_lines(" ", *columns, words.gather(tokens), topics))
            done += len(tokens)
            release(model.passage_topic)


def _write_keys(model: TopicModel, file: BinaryIO) -> None:
    words = _words(model)
    keys = [" ".join(words.gather(top)) + " " for top in top_words(model, _KEY_WORDS)]
    file.write(_lines("\t", np.arange(model.topic_count), model.alpha, keys))


def _write_weights(model: TopicModel, file: BinaryIO) -> None:
    words = _words(model)
    masses = model.tokens_per_topic + model.beta * len(words)
    for topic, chances in enumerate(model.topic_word):
        file.write(_lines("\t", np.full(len(words), topic), words, chances * masses[topic]))


def _write_doc_topics(model: TopicModel, file: BinaryIO) -> None:
    ids = _ids(model)
    for rows in row_blocks(model.doc_topic, 1 << 20):
        file.write(
            _lines("\t", np.arange(rows.start, rows.stop), ids[rows], *model.doc_topic[rows].T)
        )


def _write_corpus(model: TopicModel, file: BinaryIO) -> None:
    words, ids, owners = _words(model), _ids(model), model.corpus.passages.document
    for rows, passages, tokens in _tokens(model):
        spelled = pl.DataFrame({"row": owners[passages], "word": words.gather(tokens)})
        joined = spelled.group_by("row").agg(pl.col("word").str.join(" "))
        texts = pl.Series([""] * (rows.stop - rows.start))
        texts = texts.scatter(joined["row"] - rows.start, joined["word"])
        file.write(_lines("\t", ids[rows], ["X"] * len(texts), texts))


def _tokens(model: TopicModel) -> Iterator[tuple[slice, Array, Array]]:
    """Some documents at a time: their rows, and the passage and word of each of their tokens."""
    corpus = model.corpus
    sizes = corpus.passage_lengths.astype(np.int64)
    offsets = offsets_of(sizes)
    for rows in spans(offsets[corpus.passage_offsets], 1 << 19):
        first, last = corpus.passage_offsets[[rows.start, rows.stop]]
        if corpus.tokens is None:
            counts = corpus.counts.take(slice(first, last))
            words = np.repeat(counts.words, counts.values.astype(np.int64))
        else:
            words = corpus.tokens.words[offsets[first] : offsets[last]]
        yield rows, np.repeat(np.arange(first, last), sizes[first:last]), words
        release(words, corpus.counts.words, corpus.counts.values)


def _has_whole_counts(model: TopicModel) -> bool:
    values = model.corpus.counts.values
    return not any((values[part] % 1).any() for part in row_blocks(values))


def _words(model: TopicModel) -> pl.Series:
    """Fields end at white space, so a phrase is joined by an underscore."""
    words, taken = list(model.corpus.words), set(model.corpus.words)
    for number, word in enumerate(words):
        if word.split() != [word]:
            words[number] = unused("_".join(word.split()) or "_", taken)
            taken.add(words[number])
    return pl.Series(words, dtype=pl.String)


def _ids(model: TopicModel) -> pl.Series:
    ids = model.corpus.table["id"].fill_null("")
    return ids.str.replace_all(r"\s|^$", "_")


def _lines(separator: str, *columns: object) -> bytes:
    table = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    return table.write_csv(include_header=False, separator=separator, quote_style="never").encode()
