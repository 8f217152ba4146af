"""What sets a text apart: the topic that, mixed with a fixed background, best explains it."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from topoi.analysis.filters import Where, column_of, rows_passing
from topoi.analysis.rows import check_top, with_ids
from topoi.analysis.segments import Segments, opened, segments
from topoi.arrays import Array, offsets_of, release, spans
from topoi.columns import unused, workable
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import log
from topoi.text.sifting import terms_of

BACKGROUND = 0.95
_PAIRS_PER_BLOCK = 1 << 21


def keywords(
    source: Any,
    against: Any = None,
    *,
    document: str | Iterable[str] | None = None,
    where: Where | pl.DataFrame = None,
    topic: int | None = None,
    by: str | None = None,
    background: float = BACKGROUND,
    top: int | None = 20,
    **options: Any,
) -> pl.DataFrame:
    """The words of a text that the background does not explain: word, probability, count.

    source, against: anything that `prepare` takes, a model or its file. `against` may also map
        words to their frequencies. Without it, the background is the rest of `source`.
    document, where, topic: choose the text, by one or more ids; by the filters of `search`,
        or a table with ids; or by the main topic in a model.
    by: a column; each of its values gets its own `top` words. With no `against` and nothing
        chosen, each document does.
    background: the background's weight, from 0 to below 1. A heavier one explains more away.
    options: those of `prepare`. No stop list is used, unless `keep_common=False`.
    """
    if not isinstance(background, Real) or not 0 <= float(background) < 1:
        raise TopoiError(f"The background's weight must be from 0 to below 1, not {background!r}.")
    check_top(top)
    source, options = opened(source), {"keep_common": True, **options}
    other = None
    if against is not None and not _is_frequencies(against):
        other = _other_corpus(against, options)
    found = segments(source, "document", cleaned_like=other and other.recipe, **options)
    chosen = _chosen(found.table, document, where) & _in_topic(source, topic)
    if against is None and by is None and chosen.all():
        if document is not None or where is not None or topic is not None or len(chosen) == 1:
            raise TopoiError(
                "The text is the whole corpus, which leaves no background to compare it with. "
                "Name another corpus with --against."
            )
        log.info("Comparing each document with the rest; --by, --where and --against do otherwise.")
        by = "id"
    by = by and column_of(found.table, by).name
    values, members = _groups(found, chosen, by)
    table = _estimate(found, members, _frequencies(found, other or against), background, top)
    if values is None:
        return table.drop("group")
    groups = values.gather(table["group"]).alias(unused(str(by), table.columns[1:]))
    return table.drop("group").insert_column(0, groups)


def distinctive(groups: Array, counts: Array, common: Array, weight: float) -> Array:
    """For each group, the θ that maximises Σ c_w log((1 − λ) θ_w + λ p_w).

    EM only approaches it. It is θ_w = max(0, c_w / ν − p_w λ / (1 − λ)), with the ν that makes it
    sum to 1 (Zhang and Xu 2008). Dropping the words at or below 0 raises ν, until none is left.
    The arrays have one entry for each word of each group; `common` holds p.
    """
    explained, live = common * weight / (1 - weight), np.arange(len(counts))
    while True:
        owners = groups[live]
        scale = np.bincount(owners, counts[live]) / (1 + np.bincount(owners, explained[live]))
        shares = counts[live] / scale[owners] - explained[live]
        if (shares > 1e-12).all():
            return np.bincount(live, shares, len(counts))
        live = live[shares > 1e-12]


def _estimate(
    found: Segments, members: csr_array, fixed: Array | None, weight: float, top: int | None
) -> pl.DataFrame:
    totals, sizes, parts = found.counts.word_totals(), np.diff(found.counts.offsets), []
    for block in spans(offsets_of(members @ sizes), _PAIRS_PER_BLOCK):
        summed = _summed(found, members[block], sizes)
        groups = np.repeat(np.arange(summed.shape[0]), np.diff(summed.indptr))
        words, counts = summed.indices, summed.data
        if fixed is None:
            rest = totals.sum() - np.bincount(groups, counts)
            if (rest[groups] <= 1e-9 * totals.sum()).any():
                raise TopoiError(
                    "The rest of the corpus has no words of its own to serve as a background. "
                    "Name another corpus with --against."
                )
            common = np.maximum(totals[words] - counts, 0) / rest[groups]
        else:
            common = fixed[words]
        shares = distinctive(groups, counts, common, weight)
        order = np.flatnonzero(shares)
        order = order[np.lexsort((words[order], -shares[order], groups[order]))]
        if top is not None:
            ranked = groups[order]
            order = order[np.arange(len(order)) - np.searchsorted(ranked, ranked) < top]
        columns = {"group": groups[order] + block.start, "word": found.words.gather(words[order])}
        parts.append(
            pl.DataFrame({**columns, "probability": shares[order], "count": counts[order]})
        )
    table = pl.concat(parts)
    if not table.height:
        raise TopoiError("The chosen text has no words, other than numbers and boilerplate.")
    whole = (table["count"] == table["count"].round()).all()
    return table.cast({"count": pl.Int64}) if whole else table


def _summed(found: Segments, members: csr_array, sizes: Array) -> csr_array:
    """Groups x words, reading a bounded part of the counts at a time."""
    rows, by_row = np.unique(members.indices), members.tocsc()
    summed = csr_array((members.shape[0], found.counts.width))
    for part in spans(offsets_of(sizes[rows]), _PAIRS_PER_BLOCK):
        counts = found.counts.take(rows[part]).matrix()
        summed = summed + by_row[:, rows[part]].tocsr().astype(float) @ counts
        release(found.counts.words, found.counts.values)
    return summed


def _groups(found: Segments, chosen: Array, by: str | None) -> tuple[pl.Series | None, csr_array]:
    """The values of `by`, and groups x segments. A duplicate brings its original, once."""
    rows, values = np.flatnonzero(chosen), None
    if not len(rows):
        raise TopoiError("No document meets all of the conditions. Loosen one.")
    groups = np.zeros(len(rows), np.int64)
    if by is not None:
        column = workable(found.table[by]).gather(rows)
        if column.dtype.is_nested():
            raise TopoiError(f"The column {by!r} holds lists or records. Group by a plain one.")
        values = column if by == "id" else column.unique().sort(nulls_last=True)
        ranks = column.rank("dense").fill_null(len(values)).to_numpy().astype(np.int64) - 1
        groups = np.arange(len(rows)) if by == "id" else ranks
    shape = (int(groups.max()) + 1, len(chosen))
    members = csr_array((np.ones(len(rows), bool), (groups, found.representative[rows])), shape)
    return values, members[:, found.document]


def _chosen(table: pl.DataFrame, document: Any, where: Where | pl.DataFrame) -> Array:
    if isinstance(where, pl.DataFrame):
        return with_ids(table, column_of(where, "id")) & _chosen(table, document, None)
    chosen = rows_passing(table, where)
    return chosen if document is None else chosen & with_ids(table, document)


def _in_topic(source: Any, topic: int | None) -> Array | bool:
    if topic is None:
        return True
    from topoi.analysis.documents import document_blocks

    if not isinstance(source, TopicModel):
        raise TopoiError("Only a model has topics. Fit one, and give it as the source.")
    number = source.check_topic(topic)
    main = pl.concat([block["topic"] for block in document_blocks(source)])
    return (main == number).fill_null(False).to_numpy()


def _other_corpus(against: Any, options: dict[str, Any]) -> Segments:
    """Unstemmed, to be stemmed as the source is. It need not have the source's columns."""
    shared = {key: value for key, value in options.items() if key not in ("id", "date", "table")}
    shared["stem"] = False
    try:
        return segments(against, "document", **shared)
    except TopoiError:
        if shared.pop("text", None) is None:
            raise
        return _other_corpus(against, shared)


def _is_frequencies(against: Any) -> bool:
    return isinstance(against, Mapping) and all(isinstance(v, Real) for v in against.values())


def _frequencies(found: Segments, against: Any) -> Array | None:
    """The probability in another corpus of each of the words of `found`."""
    if against is None:
        return None
    if isinstance(against, Segments):
        words, totals = against.words, against.counts.word_totals()
    else:
        words = pl.Series(list(map(str, against)), dtype=pl.String)
        totals = np.array(list(against.values()), float)
    if not (totals >= 0).all() or not 0 < totals.sum() < np.inf:
        raise TopoiError("The background has no words, or a frequency that is not 0 or more.")
    terms = words if found.recipe.given else terms_of(words.str.to_lowercase(), found.recipe)
    numbers = dict(zip(found.terms.to_list(), range(len(found.terms)), strict=True))
    places = [numbers.get(term, len(numbers)) for term in terms.to_list()]
    return np.bincount(places, totals, len(numbers) + 1)[:-1] / totals.sum()
