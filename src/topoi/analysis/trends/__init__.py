"""Topics' shares over time and between groups."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from topoi.analysis.filters import Day, Where, date_column, own_column, passing, stand_ins
from topoi.analysis.labelling.labels import labels
from topoi.analysis.rows import Topics, best_first, require_documents, topic_numbers
from topoi.analysis.trends.binning import Bins, binned, groups
from topoi.analysis.trends.intervals import Moments, chance_not_above, interval
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array, release, spans
from topoi.columns import workable
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log

MOST_ROWS = 5_000_000
FALSE_DISCOVERIES = 0.05


@needs_model
def trends(
    model: TopicModel,
    by: str | None = None,
    *,
    unit: str | None = None,
    period: str | float | None = None,
    topic: Topics = None,
    query: str | None = None,
    words: int = 0,
    top: int | None = None,
    where: Where = None,
    after: Day = None,
    before: Day = None,
    keep_strays: bool = False,
) -> pl.DataFrame:
    """One row for each bin and topic: bin, topic, label, share, low, high, documents.

    `share` is the mean over the bin's documents, and `low` to `high` its 95% interval. A gap has
    a null share and 0 documents. Empty documents and duplicates are left out.

    by: a column of dates, numbers or groups; by default, the model's dates.
    unit: a column whose values are the independent cases, such as authors. Each counts once in a
        bin, and the column `units` says how many there are.
    period: "day", "week", "month", "quarter", "year", "decade", "century", or a number's width.
    topic: only these topics.
    query: instead of topics, follow the share of documents that hold any of these words. The
        column `matches` counts them.
    words: add each topic's commonest `words` in each bin, and those `distinctive` of it.
    top: only the leading bins: by matches of the query, by the chosen topics' `low`, or else by
        documents.
    where, after, before: filters, as for `search`.
    keep_strays: count dates far from all the rest, which are usually mistakes.
    """
    require_documents(model.corpus)
    if words and query is not None:
        raise TopoiError("Words by period belong to topics. Give --words or --query, not both.")
    subject = _Subject.of(model, topic, query)
    rows, bins = _sorted(
        model, by, period, passing(model.corpus, where, after, before), keep_strays
    )
    moments = _moments(model, subject, rows, bins, unit)
    documents = np.bincount(bins.number, minlength=len(bins.names))
    low, high = interval(moments)
    # By the low end, so that one document on a topic does not outrank fifty.
    amounts = np.nan_to_num(low).sum(axis=1)
    if query is not None:
        amounts = np.bincount(bins.number[subject.shares[rows, 0]], minlength=len(documents))
    elif not topic_numbers(model, topic):
        amounts = documents
    ranked = top is not None or (not bins.ordered and bool(topic_numbers(model, topic) or query))
    shown = best_first(amounts, top) if ranked else np.arange(len(documents))
    each = np.repeat(shown, len(subject.names))
    table = pl.DataFrame(
        {
            "bin": bins.names.gather(each),
            **pl.concat([subject.names] * len(shown)).to_dict(),
            "share": moments.mean[shown].ravel(),
            "low": low[shown].ravel(),
            "high": high[shown].ravel(),
            "documents": documents[each],
        }
    ).with_columns(pl.col("share", "low", "high").fill_nan(None))
    if unit is not None:
        table = table.with_columns(units=moments.count[each, 0])
    if query is not None:
        table = table.with_columns(matches=amounts[each])
    if words:
        from topoi.analysis.trends.wording import words_by_bin

        table = table.hstack(words_by_bin(model, rows, bins.number, shown, subject.columns, words))
    return table


@needs_model
def differences(
    model: TopicModel,
    by: str | None = None,
    *,
    unit: str | None = None,
    period: str | float | None = None,
    topic: Topics = None,
    query: str | None = None,
    where: Where = None,
    after: Day = None,
    before: Day = None,
    keep_strays: bool = False,
) -> pl.DataFrame:
    """Whether each topic's share really differs between the bins of `trends`, surest first.

    Columns: topic, label, the `bin` that stands out most, its `share`, the share `elsewhere`,
    `p_value` (allowing for the number of bins), `q_value` (and of topics, after Benjamini and
    Hochberg 1995), and `differs`: whether q is at most 0.05.
    """
    require_documents(model.corpus)
    subject = _Subject.of(model, topic, query)
    rows, bins = _sorted(
        model, by, period, passing(model.corpus, where, after, before), keep_strays
    )
    moments = _moments(model, subject, rows, bins, unit)
    filled = np.flatnonzero(moments.count)
    if len(filled) < 2:
        raise TopoiError(f"Every document is in one bin, {bins.names[0]}: nothing to compare.")
    own = moments.take(filled)
    rest = own.others()
    # Of two bins, one being lower is the other being higher, so it is not a further test.
    chances = chance_not_above(own, rest)
    if len(filled) > 2:
        chances = np.vstack([chances, chance_not_above(rest, own)])
    standing = chances.argmin(axis=0) % len(filled), np.arange(len(subject.names))
    p_values = np.minimum(chances.min(axis=0) * len(chances), 1)
    table = subject.names.with_columns(
        bin=bins.names.gather(filled[standing[0]]),
        share=own.mean[standing],
        elsewhere=rest.mean[standing],
        p_value=p_values,
    ).sort("p_value", maintain_order=True)
    scaled = pl.col("p_value") * pl.len() / pl.int_range(1, pl.len() + 1)
    table = table.with_columns(q_value=scaled.cum_min(reverse=True))
    return table.with_columns(differs=pl.col("q_value") <= FALSE_DISCOVERIES)


@dataclass(frozen=True, eq=False)
class _Subject:
    """What is followed: some columns of a table with a row for each document."""

    shares: Array
    columns: Array
    names: pl.DataFrame  # topic and label

    @classmethod
    def of(cls, model: TopicModel, topic: Topics, query: str | None) -> "_Subject":
        if query is None:
            chosen = topic_numbers(model, topic) or list(range(model.topic_count))
            names = pl.DataFrame(
                {"topic": chosen, "label": pl.Series(labels(model)).gather(chosen)}
            )
            return cls(model.doc_topic, np.array(chosen), names)
        if topic_numbers(model, topic):
            raise TopoiError("Follow either topics or a query: give --topic or --query, not both.")
        from topoi.analysis.searching.queries import find

        names = pl.DataFrame({"topic": pl.Series([None], dtype=pl.Int64), "label": [query]})
        return cls(find(model.corpus, query).scores[:, None] > 0, np.array([0]), names)


def _sorted(
    model: TopicModel, by: str | None, period: str | float | None, allowed: Array, strays: bool
) -> tuple[Array, Bins]:
    """The documents that count, and their bins."""
    corpus = model.corpus
    column = own_column(corpus, date_column(corpus, "--by COLUMN") if by is None else by)
    usable = allowed & ~corpus.empty
    # A copy with a value stands in for an original without one.
    counted = stand_ins(corpus, usable & workable(column).is_not_null().to_numpy())
    covered = np.isin(corpus.representative, corpus.representative[counted])
    rows = np.flatnonzero(counted | stand_ins(corpus, usable & ~covered))
    if not len(rows):
        raise TopoiError("No document with any words passes the filters. Loosen them.")
    if len(rows) < allowed.sum():
        log.info(
            f"Left out of the averages: duplicates ({usable.sum() - len(rows):,}), "
            f"empty documents ({allowed.sum() - usable.sum():,})."
        )
    bins = binned(corpus.table, column.name, rows, period, strays)
    placed = bins.number >= 0
    return rows[placed], Bins(bins.names, bins.number[placed], bins.ordered)


def _moments(
    model: TopicModel, subject: _Subject, rows: Array, bins: Bins, unit: str | None
) -> Moments:
    shape = len(bins.names), len(subject.columns)
    if shape[0] * shape[1] > MOST_ROWS:
        raise TopoiError(
            f"{shape[0]:,} bins of {shape[1]:,} topics make over {MOST_ROWS:,} rows. "
            "Name a --topic, or a column with fewer values."
        )
    units = np.arange(len(rows))
    if unit is not None:
        named = groups(workable(own_column(model.corpus, unit)).gather(rows)).number
        if blank := (named < 0).sum():
            log.warning(f"Documents with no {unit!r} count as a unit each: {blank:,}.")
        units = np.where(named < 0, len(rows) + units, named)
    cells = bins.number * 2 * len(rows) + units
    order = np.argsort(cells, kind="stable")
    offsets = np.append(np.flatnonzero(np.diff(cells[order], prepend=-1)), len(rows))
    cell_bins = bins.number[order[offsets[:-1]]]
    total, squares = np.zeros(shape), np.zeros(shape)
    least, most = np.ones(shape[1]), np.zeros(shape[1])
    for block in spans(offsets, max(1, (1 << 21) // subject.shares.shape[1])):
        edges = offsets[block.start : block.stop + 1]
        means = subject.shares[rows[order[edges[0] : edges[-1]]]][:, subject.columns].astype(float)
        if unit is not None:
            means = np.add.reduceat(means, edges[:-1] - edges[0]) / np.diff(edges)[:, None]
        touched, starts = np.unique(cell_bins[block], return_index=True)
        total[touched] += np.add.reduceat(means, starts)
        squares[touched] += np.add.reduceat(means**2, starts)
        least, most = np.minimum(least, means.min(axis=0)), np.maximum(most, means.max(axis=0))
        release(subject.shares)
    if subject.shares.dtype == bool:
        least[:], most[:] = 0, 1
    return Moments(np.bincount(cell_bins, minlength=shape[0])[:, None], total, squares, least, most)
