"""A MALLET sampling state, read as a model."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from topoi.arrays import Array, ArrayWriter, offsets_of, release, scratch_array, spans
from topoi.corpus.corpus import Tokens
from topoi.corpus.given import as_given, id_table
from topoi.counts import Counts
from topoi.errors import TopoiError
from topoi.exchange.matrices import MOST_WEIGHTS, check_size
from topoi.model import Record, TopicModel

MOST_EMPTY = 5_000_000  # documents that a state skips cost nothing to claim, but memory to hold
_HEADER = re.compile(rb"#doc source .*\n#alpha : (.*)\n#beta : (.*)\n")


def read_state(blocks: Iterator[bytes], path: Path) -> TopicModel:
    """The model that the counts of a state's tokens give, in MALLET's order of topics."""
    first = next(blocks)
    header = _HEADER.match(first)
    try:
        alpha, beta = np.array(header[1].split(), float), float(header[2])  # type: ignore[index]
    except (TypeError, ValueError) as error:
        raise TopoiError(f"{path} lacks the #alpha and #beta lines of a MALLET state.") from error
    if not header or not len(alpha) or not all(0 <= value < np.inf for value in (*alpha, beta)):
        raise TopoiError(f"{path} has an #alpha or #beta that is not a number, 0 or more.")
    numbers: dict[str, int] = {}
    sizes: dict[int, int] = {}
    sources: dict[int, str] = {}
    words, topics, last = ArrayWriter(np.int32), ArrayWriter(np.int32), 0
    for block in _tables(chain([first[header.end() :]], blocks), len(alpha), path):
        if block["doc"][0] < last or not block["doc"].is_sorted():
            raise TopoiError(f"The documents in {path} are out of order.")
        last = block["doc"][-1]
        distinct = block["type"].unique(maintain_order=True)
        known = [numbers.setdefault(word, len(numbers)) for word in distinct]
        words.append(block["type"].replace_strict(distinct, known).to_numpy())
        topics.append(block["topic"].to_numpy())
        for doc, size, line in block.group_by("doc").agg(pl.len(), pl.first("line")).iter_rows():
            sizes[doc] = sizes.get(doc, 0) + size
            sources[doc] = line.partition(" ")[2].rsplit(" ", 4)[0]
    if not sizes:
        raise TopoiError(f"{path} holds no tokens.")
    # Each skipped document gets a mixture, so many topics allow fewer.
    if last + 1 - len(sizes) > (most := min(MOST_EMPTY, MOST_WEIGHTS // len(alpha))):
        raise TopoiError(f"{path} skips more than the limit of {most:,} empty documents.")
    lengths = np.zeros(last + 1, np.int64)
    lengths[list(sizes)] = list(sizes.values())
    named = (sources.get(doc, "NA") for doc in range(last + 1))
    ids = [doc if name in ("NA", "null") else name for doc, name in enumerate(named)]
    tokens = Tokens(offsets_of(lengths), words.finish())
    return _model(tokens, topics.finish(), tuple(numbers), ids, alpha, beta)


def _tables(blocks: Iterable[bytes], topics: int, path: Path) -> Iterator[pl.DataFrame]:
    """A source may hold spaces, so the fields after it are found from the right."""
    for block in blocks:
        lines = pl.Series("line", [block.decode(errors="replace")]).str.split("\n").explode()
        lines = lines.str.strip_chars_end("\r ")
        lines = lines.filter(lines != "")
        fields = lines.str.split(" ")
        doc, index, word, topic = (fields.list.get(n, null_on_oob=True) for n in (0, -3, -2, -1))
        doc, index, topic = (each.cast(pl.UInt32, strict=False) for each in (doc, index, topic))
        sound = doc.is_not_null() & index.is_not_null() & (topic < topics) & (fields.list.len() > 5)
        if len(bad := lines.filter(~sound.fill_null(False))):
            raise TopoiError(
                f"{path} has the line {bad[0][:80]!r}, which is not 'doc source pos typeindex type "
                f"topic' with a topic below {topics}."
            )
        if len(lines):
            yield pl.DataFrame({"doc": doc, "type": word, "topic": topic, "line": lines})


def _model(
    tokens: Tokens, topics: Array, words: tuple[str, ...], ids: list, alpha: Array, beta: float
) -> TopicModel:
    count, width = len(alpha), len(words)
    check_size(count, width)
    topic_word, mixtures = np.zeros(count * width), scratch_array((len(ids), count), np.float32)

    def counted() -> Iterator[Counts]:
        for rows in spans(tokens.offsets + count * np.arange(len(ids) + 1), 1 << 22):
            offsets = tokens.offsets[rows.start : rows.stop + 1]
            part, offsets = slice(offsets[0], offsets[-1]), offsets - offsets[0]
            np.add.at(topic_word, topics[part].astype(np.int64) * width + tokens.words[part], 1.0)
            held = Counts.from_tokens(offsets, topics[part], count).matrix().toarray() + alpha
            held[np.diff(offsets) == 0] = 1
            mixtures[rows] = held / held.sum(axis=1, keepdims=True)
            yield Counts.from_tokens(offsets, tokens.words[part], width)
            release(mixtures, topics, tokens.words)

    corpus = as_given(Counts.joined(counted(), width), words, id_table(ids, len(ids)), tokens)
    table = topic_word.reshape(count, width)
    sizes, table = table.sum(axis=1), table + max(beta, 1e-12)
    table /= table.sum(axis=1, keepdims=True)
    record = Record("imported")
    return TopicModel(corpus, table, mixtures, sizes, alpha, beta, record, token_topics=topics)
