"""A model as plain tables, and their CSV and Parquet files."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from topoi.analysis.documents import document_blocks
from topoi.analysis.ranking import top_words
from topoi.analysis.topics import topics
from topoi.arrays import offsets_of, release, row_blocks, spans
from topoi.columns import unused
from topoi.model import TopicModel
from topoi.spreadsheet import for_csv
from topoi.texts import BLOCK_BYTES

TOP_WORDS = 100

Blocks = Iterable[pl.DataFrame]


def tables(model: TopicModel, with_text: bool = False) -> dict[str, Callable[[], Blocks]]:
    """Each table's name, and the function that gives its blocks."""
    made: dict[str, Callable[[], Blocks]] = {"topics": lambda: [topics(model)]}
    if len(model.corpus):
        made["documents"] = lambda: _documents(model, with_text)
    return made | {"words": lambda: [_words(model)], "topic_word": lambda: _topic_word(model)}


def write_csv(file: BinaryIO, blocks: Blocks) -> None:
    for number, block in enumerate(blocks):
        file.write(for_csv(block).write_csv(include_header=number == 0).encode())


def write_parquet(file: BinaryIO, blocks: Blocks) -> None:
    rest = iter(blocks)
    first = next(rest)

    def source(*_: Any) -> Iterator[pl.DataFrame]:
        return chain([first], rest)

    register_io_source(source, schema=first.schema).sink_parquet(file, row_group_size=1 << 15)


def _topic_columns(model: TopicModel) -> list[str]:
    return [f"topic_{topic}" for topic in range(model.topic_count)]


def _documents(model: TopicModel, with_text: bool) -> Iterator[pl.DataFrame]:
    """The rows of `documents`, with a column for each topic."""
    names, texts, first = _topic_columns(model), model.corpus.texts, 0
    for block in document_blocks(model):
        clashes = set(names).intersection(block.columns)
        block = block.rename({name: unused(f"own_{name}", block.columns) for name in clashes})
        block = block.with_columns(pl.col("mixture").arr.to_struct(names)).unnest("mixture")
        if with_text:
            sizes = np.diff(texts.offsets[first : first + block.height + 1])
            for rows in spans(offsets_of(sizes), BLOCK_BYTES):
                column = texts.take(slice(first + rows.start, first + rows.stop))
                yield block[rows].with_columns(column.alias(unused("text", block.columns)))
                release(texts.data)
        else:
            yield block
        first += block.height


def _words(model: TopicModel) -> pl.DataFrame:
    tops = top_words(model, TOP_WORDS)
    topic, rank = np.indices(tops.shape).reshape(2, -1)
    table = pl.DataFrame(
        {
            "topic": topic,
            "rank": rank + 1,
            "word": pl.Series(model.corpus.words).gather(tops.ravel()),
            "probability": model.topic_word[topic, tops.ravel()],
        }
    )
    return table.filter(pl.col("probability") > 0)


def _topic_word(model: TopicModel) -> Iterator[pl.DataFrame]:
    by_word = model.topic_word.T
    for rows in row_blocks(by_word, 1 << 20):
        block = pl.DataFrame(by_word[rows], _topic_columns(model), orient="row")
        yield block.insert_column(0, pl.Series("word", model.corpus.words[rows]))
