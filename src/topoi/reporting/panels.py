"""What the page's panels show. Each method gives one JSON part, or says why it cannot."""

import zlib
from concurrent.futures import Future
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.ranking import top_words
from topoi.analysis.rows import best_first, require_documents
from topoi.analysis.similarity.neighbourhoods import neighbours
from topoi.analysis.topics import topics
from topoi.analysis.trends.binning import binned
from topoi.columns import workable
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.reporting import charts, inclusion, layout, rows
from topoi.reporting.packing import chunk_edges
from topoi.reporting.passages import best_passages
from topoi.spreadsheet import FORMULA_START

_WORDS, _NEIGHBOURS, _GROUPS, _HEAT_DOCUMENTS = 20, 5, 50, 30
_CHARTS = (charts.trend, charts.groups, charts.heat, charts.convergence, charts.choice)


class Panels:
    """The model, with the choice of what the page holds of it. `quality` is of `evaluate`."""

    def __init__(
        self, model: TopicModel, text: bool, columns: list[str], quality: Future[pl.DataFrame]
    ) -> None:
        self.model, self.corpus, self.columns = model, model.corpus, columns
        self.text = text and len(self.corpus.texts.data) > 0
        self.group_columns = inclusion.group_columns(self.corpus, self.columns)
        self._typical = inclusion.typical(model.doc_topic, self.corpus.lengths)
        self._passages = best_passages(model, self._typical) if self.text else []
        quoted = np.array([each["row"] for own in self._passages for each in own], np.int64)
        self.rows = inclusion.included_rows(model, self.columns, self.text, quoted, self._typical)
        self.edges = chunk_edges(model, self.rows) if self.text else [0]
        self._quality = quality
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
        main = self._typical.main[corpus.distinct]
        x, y = layout.map_positions(overlap).round(3).T
        junk, sizes = self._quality.result()["junk"], np.bincount(main, minlength=len(x))
        table = topics(model).with_columns(x=x, y=y, junk=junk, documents=sizes)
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
        dates = workable(self.corpus.table[self.corpus.date_column]).drop_nulls()
        if dates.is_empty():
            return ""
        bins = binned(dates.to_frame(), dates.name, np.arange(len(dates)))
        years = dates.filter(bins.number >= 0).dt.year().to_numpy()
        return f" from {years.min()}" + f" to {years.max()}" * bool(np.ptp(years))

    def documents(self) -> dict[str, Any]:
        require_documents(self.corpus)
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
        table = self._quality.result().select("verdict", "npmi", "exclusivity", "twin")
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
        require_documents(self.corpus)
        if self.corpus.date_column is None:
            raise TopoiError("The documents have no dates. If a column has them, name it: --date.")
        table = rows.interval_rows(self.model)
        part = self._intervals(table)
        if len(part["bins"]) < 2:
            raise TopoiError("The documents all have the same date.")
        undated = max(0, int(self.corpus.distinct.sum()) - sum(part["documents"]))
        return {**part, "starts": table.filter(topic=0)["start"].to_list(), "undated": undated}

    def comparisons(self) -> list[dict[str, Any]]:
        require_documents(self.corpus)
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
        require_documents(self.corpus)
        corpus = self.corpus
        own = self.rows[corpus.distinct[self.rows]]
        near = np.searchsorted(self.rows, neighbours(self.model, own, _NEIGHBOURS)).tolist()
        of_row = dict(zip(own.tolist(), near, strict=True))
        return [of_row.get(row, []) for row in corpus.representative[self.rows].tolist()]
