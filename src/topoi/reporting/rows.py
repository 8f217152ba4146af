"""The tables that the charts draw."""

from datetime import date
from itertools import pairwise

import numpy as np
import polars as pl

from topoi.analysis.labelling.labels import labels
from topoi.analysis.rows import require_documents
from topoi.arrays import row_blocks
from topoi.errors import TopoiError
from topoi.model import TopicModel

MOST_HEAT_DOCUMENTS = 60
_HISTOGRAM_BINS = 20
_MEASURES = {
    "score": "Score (higher is better)",
    "perplexity": "Perplexity (lower is better)",
    "npmi": "Coherence, as NPMI",
    "exclusivity": "Exclusivity",
}


def numbered_names(model: TopicModel) -> pl.Series:
    return pl.Series("name", [f"{topic} · {label}" for topic, label in enumerate(labels(model))])


def interval_rows(model: TopicModel, by: str | None = None, **options: object) -> pl.DataFrame:
    """`trends` with each bin named in words; for dates, `start` is the bin's first day."""
    from topoi.analysis.trends import trends  # it needs SciPy, which the other charts do not

    table = trends(model, by, **options)  # type: ignore[arg-type]
    if table["bin"].dtype != pl.Date:
        return table.with_columns(pl.col("bin").cast(pl.String))
    starts = table["bin"].unique().sort().to_list()
    return table.with_columns(
        start=pl.col("bin").cast(pl.String), bin=pl.col("bin").dt.strftime(_period_format(starts))
    )


def _period_format(starts: list[date]) -> str:
    days = min(((later - first).days for first, later in pairwise(starts)), default=1)
    return "%Ys" if days > 3000 else "%Y" if days > 360 else "%b %Y" if days > 27 else "%d %b %Y"


def heat_rows(model: TopicModel) -> pl.DataFrame:
    """document, topic, share. Of many documents, an even spread is taken."""
    require_documents(model.corpus)
    rows = np.flatnonzero(~model.corpus.empty)
    rows = rows[np.unique(np.linspace(0, len(rows) - 1, MOST_HEAT_DOCUMENTS).round().astype(int))]
    count = model.topic_count
    return pl.DataFrame(
        {
            "document": model.corpus.table["id"].gather(np.repeat(rows, count)),
            "topic": np.tile(np.arange(count), len(rows)),
            "share": model.doc_topic[rows].ravel().astype(float).round(4),
        }
    )


def histogram_rows(model: TopicModel) -> pl.DataFrame:
    """topic, low, high, documents. Empty documents and duplicates are not counted."""
    require_documents(model.corpus)
    cells = np.zeros(model.topic_count * _HISTOGRAM_BINS, np.int64)
    for rows in row_blocks(model.doc_topic):
        shares = model.doc_topic[rows][model.corpus.distinct[rows]]
        bins = np.minimum((shares * _HISTOGRAM_BINS).astype(int), _HISTOGRAM_BINS - 1)
        bins += _HISTOGRAM_BINS * np.arange(model.topic_count)
        cells += np.bincount(bins.ravel(), minlength=len(cells))
    topic, step = np.divmod(np.arange(len(cells)), _HISTOGRAM_BINS)
    edges = {"low": step / _HISTOGRAM_BINS, "high": (step + 1) / _HISTOGRAM_BINS}
    return pl.DataFrame({"topic": topic, **edges, "documents": cells})


def convergence_rows(model: TopicModel) -> pl.DataFrame:
    """sweep, fit."""
    fit = pl.Series("fit", model.record.trace, pl.Float64)
    return fit.to_frame().with_row_index("sweep", 1).filter(fit.is_finite())


def convergence_note(model: TopicModel) -> str:
    """Why the trace may step down, or nothing."""
    plan = model.record.plan
    if (first := plan.get("levels", [0])[0]) > model.topic_count:
        return f"It starts with {first} topics, and steps down where the spare ones are merged."
    if model.record.method == "cvb0" and plan.get("waves", 1) > 1:
        return "It may step down where a new part of the collection is taken up."
    return ""


def choice_rows(tried: pl.DataFrame) -> pl.DataFrame:
    """topics, recommended, measure, value, from the table of `choose`."""
    if not {"topics", "recommended", *_MEASURES} <= set(tried.columns):
        raise TopoiError("The 'choose' figure needs the table of choose, or a model that chose.")
    long = tried.cast(dict.fromkeys(_MEASURES, pl.Float64)).unpivot(
        list(_MEASURES), index=["topics", "recommended"], variable_name="measure"
    )
    return long.drop_nulls().with_columns(pl.col("measure").replace(_MEASURES))
