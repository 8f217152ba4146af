"""What the page's panels show. Each method gives one JSON part, or says why it cannot."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.associations import associations, partners, segments
from topoi.analysis.binning import binned
from topoi.analysis.evaluation import evaluate
from topoi.analysis.neighbourhoods import neighbours
from topoi.analysis.rows import best_first
from topoi.analysis.topics import top_words, topics
from topoi.arrays import Array
from topoi.corpus.blocks import read_block
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.reporting import charts, inclusion, layout, rows
from topoi.reporting.packing import chunk_edges
from topoi.reporting.passages import best_passages
from topoi.spreadsheet import FORMULA_START
from topoi.texts import Texts

MOST_ASSOCIATED_BYTES = 16_000_000  # of more text than this, a sample is read
_SAMPLE_BYTES = 8_000_000
_PARTNERED_WORDS = 1500
_WORDS, _PAIRS, _PARTNERS, _NEIGHBOURS, _GROUPS, _HEAT_DOCUMENTS = 20, 50, 15, 5, 50, 30
_CHARTS = (charts.trend, charts.groups, charts.heat, charts.convergence, charts.choice)


class Panels:
    """The model, with the choice of what the page holds of it."""

    def __init__(self, model: TopicModel, text: bool, columns: Sequence[str] | None) -> None:
        self.model, self.corpus = model, model.corpus
        self.text = text and len(self.corpus.texts.data) > 0
        self.columns = inclusion.shown_columns(self.corpus, text, columns)
        self.group_columns = inclusion.group_columns(self.corpus, self.columns)
        self._passages = best_passages(model) if self.text else []
        quoted = np.array([each["row"] for own in self._passages for each in own], np.int64)
        self.rows = inclusion.included_rows(model, self.columns, self.text, quoted)
        self.edges = chunk_edges(model, self.rows) if self.text else [0]
        self._quality = evaluate(model, runs=0)
        if self.text:
            self.text_notice = (
                "This page contains the documents' text. Take care whom you send it to."
            )
        elif text:
            self.text_notice = "The model holds no text of documents, so neither does this page."
        else:
            self.text_notice = (
                "This page was made without the documents' text. It does hold their ids, "
                f"{''.join(f'{name}, ' for name in self.columns)}and some words and phrases."
            )

    def summary(self, title: str, model_name: str) -> dict[str, Any]:
        """What every view needs."""
        model, corpus = self.model, self.corpus
        overlap, themes = layout.likeness(model), layout.themes(model)
        theme_of = {topic: place for place, each in enumerate(themes) for topic in each["topics"]}
        main = inclusion.typical(model.doc_topic, corpus.lengths)[0][corpus.distinct]
        x, y = layout.map_positions(overlap).round(3).T
        table = topics(model).with_columns(
            x=x, y=y, junk=self._quality["junk"], documents=np.bincount(main, minlength=len(x))
        )
        return {
            "title": title,
            "modelName": model_name,
            "key": zlib.crc32(model.topic_word.tobytes() + table["label"].str.join()[0].encode()),
            "counts": {"documents": len(corpus), "included": len(self.rows)},
            "period": self._period(),
            "dateColumn": corpus.date_column,
            "hasText": self.text,
            "textNotice": self.text_notice,
            "topics": [
                {**row, "group": theme_of[topic], "related": layout.related(model, overlap, topic)}
                for topic, row in enumerate(table.to_dicts())
            ],
            "groups": themes,
            "palette": charts.PALETTE[:7],
            "formulaStart": FORMULA_START,
            "charts": {chart.__name__: charts.whole(chart()) for chart in _CHARTS},
        }

    def _period(self) -> str:
        if self.corpus.date_column is None:
            return ""
        dates = self.corpus.table[self.corpus.date_column].drop_nulls()
        if dates.is_empty():
            return ""
        years = dates.filter(binned(dates, np.arange(len(dates))).number >= 0).dt.year().to_numpy()
        return f" from {years.min()}" + f" to {years.max()}" * bool(np.ptp(years))

    def documents(self) -> dict[str, Any]:
        self._require_documents()
        part = inclusion.documents_part(self.model, self.rows, self.columns)
        return {**part, "chunks": self.edges, "groupColumns": self.group_columns[:2]}

    def words(self) -> list[dict[str, Any]]:
        """For each topic, [word, uses in the topic, part of all its uses], in 11 orders."""
        model, found = self.model, []
        orders = np.stack([top_words(model, _WORDS, "relevance", w / 10) for w in range(11)], 1)
        totals = np.maximum(model.tokens_per_topic @ model.topic_word, 1e-300)
        for topic, ranked in enumerate(orders):
            words, places = np.unique(ranked, return_inverse=True)
            uses = model.topic_word[topic, words] * model.tokens_per_topic[topic]
            spelled = [self.corpus.words[word] for word in words]
            parts = (uses / totals[words]).round(3).tolist()
            listed = list(zip(spelled, uses.round(2).tolist(), parts, strict=True))
            found.append({"words": listed, "orders": places.reshape(ranked.shape).tolist()})
        return found

    def quality(self) -> list[dict[str, Any]]:
        table = self._quality.select("verdict", "npmi", "exclusivity", "twin")
        return table.fill_nan(None).to_dicts()

    def passages(self) -> list[list[dict[str, Any]]]:
        if not self.text:
            raise TopoiError(self.text_notice)
        table, included = self.corpus.table, set(self.rows.tolist())
        titled, dated = inclusion.title_column(self.columns), self.corpus.date_column

        def described(row: int) -> dict[str, Any]:
            title, date = (name and table[name][row] for name in (titled, dated))
            name = table["id"][row]
            title = str(title or "").strip() or name
            return {"id": name, "title": title, "date": date and str(date)}

        return [
            [
                {**each, **described(each["row"]), "included": each["row"] in included}
                for each in own
            ]
            for own in self._passages
        ]

    def timeline(self) -> dict[str, Any]:
        self._require_documents()
        if self.corpus.date_column is None:
            raise TopoiError("The documents have no dates. If a column has them, name it: --date.")
        table = rows.interval_rows(self.model)
        part = self._intervals(table)
        if len(part["bins"]) < 2:
            raise TopoiError("The documents all have the same date.")
        undated = max(0, int(self.corpus.distinct.sum()) - sum(part["documents"]))
        return {**part, "starts": table.filter(topic=0)["start"].to_list(), "undated": undated}

    def comparisons(self) -> list[dict[str, Any]]:
        self._require_documents()
        found = []
        for column in self.group_columns:
            if self.corpus.table[column].n_unique() > 2 * inclusion.MOST_GROUPS:
                continue
            table = rows.interval_rows(self.model, column)
            sizes = table.filter(pl.col("documents") > 0, topic=0)
            largest = sizes["bin"].gather(best_first(sizes["documents"].to_numpy(), _GROUPS))
            part = self._intervals(table.filter(pl.col("bin").is_in(largest.to_list())))
            found.append({**part, "column": column, "omitted": sizes.height - len(largest)})
        if not found:
            raise TopoiError("No column in this page sorts the documents into groups.")
        return found

    def _intervals(self, table: pl.DataFrame) -> dict[str, Any]:
        first = table.filter(topic=0)
        by_topic = table.group_by("topic").agg(pl.col("share", "low", "high").round(4))
        return {
            "bins": first["bin"].to_list(),
            "documents": first["documents"].to_list(),
            **by_topic.sort("topic").drop("topic").to_dict(as_series=False),
        }

    def heat(self) -> list[dict[str, Any]]:
        if not 1 < len(self.corpus) <= _HEAT_DOCUMENTS:
            raise TopoiError("The heat map is for a few documents.")
        return rows.heat_rows(self.model).to_dicts()

    def neighbours(self) -> list[list[int]]:
        """For each document in the page, the places of those most like it (or its original)."""
        self._require_documents()
        corpus = self.corpus
        own = self.rows[corpus.distinct[self.rows]]
        near = np.searchsorted(self.rows, neighbours(self.model, own, _NEIGHBOURS)).tolist()
        of_row = dict(zip(own.tolist(), near, strict=True))
        return [of_row.get(row, []) for row in corpus.representative[self.rows].tolist()]

    def associations(self) -> dict[str, Any]:
        """The strongest pairs as [a, b, mi, attract, together], and the main words' partners."""
        self._require_documents()
        corpus, distinct = self.corpus, np.flatnonzero(self.corpus.distinct)
        size = max(np.diff(corpus.texts.offsets)[distinct].sum(), 4 * corpus.lengths.sum())
        sample = _spread(distinct, _SAMPLE_BYTES / size if size > MOST_ASSOCIATED_BYTES else 1)
        found = segments(_only(corpus, sample))
        tops = top_words(self.model, 100).T.ravel().tolist()
        words = dict.fromkeys(part for word in tops for part in corpus.words[word].split())
        columns = "word_b", pl.col("mi").round(7), pl.col("direction") != "avoid", "together"
        near = partners(found, list(words)[:_PARTNERED_WORDS], _PARTNERS).select("word_a", *columns)
        pairs = associations(found, top=_PAIRS).select("word_a", *columns)
        if pairs.is_empty() or near.is_empty():
            raise TopoiError("No two words occur together.")
        return {
            "pairs": pairs.rows(),
            "partners": list(near.rows_by_key("word_a").items()),
            "sampled": len(sample) if len(sample) < len(distinct) else None,
        }

    def _require_documents(self) -> None:
        if not len(self.corpus):
            raise TopoiError("This model holds no documents: it was made for sharing, or imported.")


def _only(corpus: Corpus, rows: Array) -> Corpus:
    """As much of a corpus of just `rows` as `segments` reads."""
    if corpus.recipe.given:  # its counts are read, but for those of duplicates
        standing = np.full(len(corpus), rows[0], np.int32)
        standing[rows] = rows
        return replace(corpus, representative=standing)
    texts = Texts.from_batches([read_block(corpus.texts, rows)])
    own = np.arange(len(rows), dtype=np.int32)
    return replace(corpus, table=corpus.table[rows], texts=texts, representative=own)


def _spread(rows: Array, part: float) -> Array:
    """About that part of `rows`, evenly spread."""
    return rows[np.linspace(0, len(rows) - 1, max(1, round(part * len(rows)))).round().astype(int)]
