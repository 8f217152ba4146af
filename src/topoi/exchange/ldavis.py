"""The arguments of `pyLDAvis.prepare`, as JSON."""

import json
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import polars as pl

from topoi.arrays import Array, release, row_blocks
from topoi.model import TopicModel
from topoi.notes import log

_TINY = 1e-12  # pyLDAvis takes logarithms of the probabilities and divides by the topics' sizes


def write_ldavis(model: TopicModel, file: BinaryIO) -> None:
    """Its options keep our numbering. With no documents, one for each topic gives their sizes."""
    corpus, rows = model.corpus, np.flatnonzero(model.corpus.distinct)
    if len(rows):
        mixtures, lengths = model.doc_topic, corpus.lengths[rows]
    else:
        rows = np.arange(model.topic_count)
        mixtures, lengths = np.eye(len(rows)), model.tokens_per_topic.clip(min=_TINY)
    if len(rows) < len(corpus):
        log.info(f"Left out {len(corpus) - len(rows):,} empty or duplicate documents.")
    plain = {
        "sort_topics": False,
        "start_index": 0,
        "vocab": corpus.words,
        "term_frequency": (model.tokens_per_topic @ model.topic_word).tolist(),
        "doc_lengths": lengths.tolist(),
    }
    file.write(json.dumps(plain)[:-1].encode())
    topic_word, step = model.topic_word, max(1, (1 << 20) // model.topic_count)
    _write_rows(file, "topic_term_dists", (topic_word[p] for p in row_blocks(topic_word, 1 << 20)))
    _write_rows(file, "doc_topic_dists", (mixtures[rows[p]] for p in row_blocks(rows, step)))
    release(mixtures)
    file.write(b"}\n")


def _write_rows(file: BinaryIO, name: str, blocks: Iterable[Array]) -> None:
    file.write(f', "{name}": ['.encode())
    for number, block in enumerate(blocks):
        lines = pl.DataFrame({"r": block.clip(min=_TINY)}).write_ndjson()
        rows = lines.replace('{"r":', "").replace("}\n", ",\n")[:-2]
        file.write(f"{',' if number else ''}{rows}".encode())
    file.write(b"]")
