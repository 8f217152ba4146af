"""Which documents, passages and columns the page holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from topoi.analysis.filters import own_column
from topoi.analysis.rows import best_first
from topoi.arrays import Array, offsets_of, row_blocks
from topoi.columns import workable
from topoi.corpus.blocks import evenly
from topoi.corpus.corpus import Corpus
from topoi.model import TopicModel
from topoi.reporting.packing import compressed
from topoi.spreadsheet import flattened

MOST_PACKED_BYTES = 31_000_000  # base64 adds a third, and the rest of the page must fit in 50 MB
MOST_TEXT_BYTES = 64_000_000
MOST_DOCUMENTS = 50_000
MOST_GROUPS = 2000
LEAST_SHARE = 0.02  # of a document, for a topic to be in its mixture in the page
_MARK_BYTES = 1.8  # packed, for each modelled word
_ROW_BYTES = 40  # packed: a mixture and neighbours
_HALF_TRUSTED_WORDS = 30
_SHARE_SCALE = 1000
_TITLES = ("subject", "title", "headline")


class Typical(NamedTuple):
    """Each row's main topic, and how good an example of it the row is."""

    main: Array
    worth: Array


def shown_columns(corpus: Corpus, text: bool, named: Sequence[str] | None) -> list[str]:
    """The user's columns that go in. Without text, none that could quote it, unless named."""
    if named is not None:
        named = [named] if isinstance(named, str) else named
        wanted = {corpus.date_column, *(own_column(corpus, name).name for name in named)}
        return [name for name in corpus.table.columns[1:] if name in wanted]
    return [
        name
        for name, kind in corpus.table.drop("id").schema.items()
        if text or kind.is_numeric() or kind.is_temporal() or kind == pl.Boolean
    ]


def group_columns(corpus: Corpus, columns: list[str]) -> list[str]:
    """Up to four columns whose values are shared by enough documents to be compared."""
    sample = corpus.table[evenly(len(corpus), 20_000)] if len(corpus) else corpus.table
    found = []
    for column in (sample[name] for name in columns if name != corpus.date_column):
        kind, values = column.dtype, workable(column).drop_nulls()
        if kind.is_nested() or kind.is_temporal() or kind in (pl.Binary, pl.Null):
            continue
        sizes = values.unique_counts().sort(descending=True)
        few = len(sizes) <= (12 if kind.is_numeric() else MOST_GROUPS)
        if few and 1 < len(sizes) <= len(values) / 2 and column.name.lower() not in _TITLES:
            # The most telling come first: those with several sizeable groups, but not too many.
            parts = sizes.to_numpy() / len(values)
            found.append((abs(np.log(8) + parts @ np.log(parts)), column.name))
    return [name for _, name in sorted(found)[:4]]


def title_column(columns: list[str]) -> str | None:
    return next((name for title in _TITLES for name in columns if name.lower() == title), None)


def typical(mixtures: Array, lengths: Array) -> Typical:
    """The worth of a row is its main topic's share, doubted if the row is short."""
    main, share = np.zeros(len(mixtures), np.int64), np.zeros(len(mixtures))
    for rows in row_blocks(mixtures):
        main[rows] = mixtures[rows].argmax(axis=1)
        share[rows] = np.take_along_axis(mixtures[rows], main[rows, None], axis=1)[:, 0]
    return Typical(main, share * lengths / (lengths + _HALF_TRUSTED_WORDS))


def included_rows(
    model: TopicModel, columns: list[str], text: bool, first: Array, documents: Typical
) -> Array:
    """Every document if they fit. Otherwise `first`, then each topic's most typical, in turn."""
    corpus = model.corpus
    if not len(corpus):
        return np.arange(0)
    sizes = np.diff(corpus.texts.offsets) * text
    sample = np.array(evenly(len(corpus), 300))
    own = flattened(corpus.table[["id", *columns]][sample])
    row_cost = _ROW_BYTES + sum(_packed_size(column) for column in own) / len(sample)
    costs = np.full(len(corpus), row_cost)
    if text:
        heads = pl.Series([corpus.texts[row][:4000] for row in sample[sizes[sample] < 1 << 24]])
        heads = heads.cast(pl.String)
        ratio = _packed_size(heads) / max(int(heads.str.len_bytes().sum()), 1)
        costs += min(ratio or 1, 1) * sizes + _MARK_BYTES * corpus.lengths
    loads = np.maximum(costs / MOST_PACKED_BYTES, sizes / MOST_TEXT_BYTES)
    if loads.sum() <= 1 and len(corpus) <= MOST_DOCUMENTS:
        return np.arange(len(corpus))
    table = pl.DataFrame({"main": documents.main, "worth": documents.worth * corpus.distinct})
    rank = pl.col("worth").rank("ordinal", descending=True) / pl.len().sqrt()
    turn = table.select(rank.over("main")).to_series().to_numpy() + len(corpus) * ~corpus.distinct
    turn[first] = 0
    light = np.flatnonzero(loads <= 0.5)
    order = light[best_first(-turn[light], MOST_DOCUMENTS)]
    return np.sort(order[np.cumsum(loads[order]) <= 1])


def _packed_size(column: pl.Series) -> int:
    return len(compressed(workable(column).cast(pl.String).str.join("").item().encode()))


def documents_part(model: TopicModel, rows: Array, columns: list[str]) -> dict[str, Any]:
    """The included documents, by column, without their text."""
    corpus = model.corpus
    table = flattened(corpus.table[["id", *columns]][rows])
    copies = np.flatnonzero(corpus.representative[rows] != rows)
    originals = corpus.table["id"].gather(corpus.representative[rows[copies]])
    return {
        "ids": table["id"].to_list(),
        "columns": [
            {
                "name": column.name,
                "numeric": column.dtype.is_numeric(),
                "values": column.cast(pl.String).to_list(),
            }
            for column in table[columns]
        ],
        "titleColumn": title_column(columns),
        "lengths": np.ceil(corpus.lengths[rows]).astype(int).tolist(),
        "sizes": np.diff(corpus.texts.offsets)[rows].tolist(),
        "originals": dict(zip(copies.tolist(), originals.to_list(), strict=True)),
        "mixtures": _mixtures(model, rows),
    }


def _mixtures(model: TopicModel, rows: Array) -> dict[str, Any]:
    topics, shares, sizes = [], [], [np.zeros(0, np.int64)]
    for block in row_blocks(rows, 4096):
        mixtures = model.doc_topic[rows[block]]
        order = np.argsort(-mixtures, axis=1, kind="stable")
        ranked = np.take_along_axis(mixtures, order, axis=1)
        kept = ranked >= LEAST_SHARE
        kept[:, 0] = True
        kept[model.corpus.empty[rows[block]]] = False
        topics += order[kept].tolist()
        # Rounded down, so that a share passes a threshold in the page only if it does in `select`.
        shares += (ranked[kept] * _SHARE_SCALE).astype(int).tolist()
        sizes.append(kept.sum(axis=1))
    offsets = offsets_of(np.concatenate(sizes)).tolist()
    return {"offsets": offsets, "topics": topics, "shares": shares, "scale": _SHARE_SCALE}
