"""Culling: a reading list, a sample from both sides of the cut, and what the sample shows."""

from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.documents import reading_order
from topoi.analysis.filters import stand_ins
from topoi.analysis.repeats import listing
from topoi.analysis.rows import excerpt_column, originals, quoted_rows, with_own_columns
from topoi.analysis.searching.showing import showing
from topoi.analysis.selecting.cuts import Cut, cut
from topoi.analysis.selecting.estimating import Side, estimates
from topoi.analysis.selecting.marks import MARK, TICKET, read_marks, tickets
from topoi.analysis.vectors import telling_words
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array
from topoi.errors import TopoiError, whole_number
from topoi.model import TopicModel
from topoi.notes import log

_LONGEST_CELL = 16_000  # characters; a spreadsheet's cell holds 32,767 UTF-16 units


@needs_model
def select(
    model: TopicModel,
    *,
    top: int | None = None,
    distinct: bool = False,
    everything: bool = False,
    **rule: Any,
) -> pl.DataFrame:
    """The documents that a cut keeps, best first: id, score, reason, duplicate_of, excerpt, own
    columns. The `top` ones, or else the first 200, have an excerpt.

    A document is kept if it reaches a topic to keep or matches the query, unless it reaches a
    topic to discard or fails a filter. Its duplicates are kept with it, and follow it.

    The `rule` is made of:
    keep, discard: topics, whose shares are added up; or a mapping from topics to thresholds.
    threshold: the share to reach; by default 0.2 to keep and 0.5 to discard.
    query: as for `search`, but matched in all the text, headers and boilerplate included.
    both: keep only documents that reach the topics and also match the query.
    any_passage: keep a long document if one of its passages reaches the threshold.
    keep_empty: keep documents with no modelled word. They stay anyway if the cut only discards.
    where, after, before: filters, as for `search`.

    The list is shaped by:
    distinct: one row for each family of duplicates, with the others' ids in `copies`. Those
        that only repeat an earlier one's passage are put further down.
    everything: list the other side too, after those kept, and add the column `kept`.
    """
    corpus, made = model.corpus, cut(model, **rule)
    sides = [made.kept, ~made.kept] if everything else [made.kept]
    listed = [stand_ins(corpus, side) for side in sides] if distinct else sides
    rows = np.concatenate([_in_order(model, made, np.flatnonzero(side)) for side in listed])
    fold = distinct and not everything
    topics = made.topics or list(range(model.topic_count))
    spots_in = showing(corpus, made.found, lambda: telling_words(model, topics))
    shown = listing(corpus, rows, spots_in, quoted_rows(top), fold)
    rows = shown.then_rest(rows)[:top]
    table = pl.DataFrame(
        [
            *([pl.Series("kept", made.kept[rows])] if everything else []),
            pl.Series("score", made.score[rows]),
            made.reasons(rows),
            _copies(model, made, rows) if distinct else originals(corpus, rows),
            excerpt_column(shown.excerpts, len(rows)),
        ]
    )
    return with_own_columns(corpus, rows, table)


@needs_model
def review_sample(
    model: TopicModel, size: int = 200, *, seed: int = 0, **rule: Any
) -> pl.DataFrame:
    """A random sample to mark, half from each side of the cut that `select` makes of `rule`.

    Columns: id, `relevant` (blank, to be filled with yes or no), text, ticket, own columns. The
    rows are shuffled, and none shows its side. The ticket ties a row to its document and its cut.
    """
    size, seed = whole_number("A sample's size", size, 2), whole_number("seed", seed, 0)
    corpus, kept = model.corpus, cut(model, **rule).kept
    generator = np.random.default_rng(seed)
    # Each side is drawn in one order whatever the size, so a larger sample holds a smaller one.
    order = generator.permutation(len(corpus))
    inside, outside = order[kept[order]], order[~kept[order]]
    share = min(len(inside), max(size // 2, size - len(outside)))
    rows = generator.permutation(np.append(inside[:share], outside[: size - share]))
    texts = corpus.texts.take(rows)
    if long := (texts.str.len_chars() > _LONGEST_CELL).sum():
        log.warning(f"Texts cut short to fit a cell, best read in the original: {long:,}.")
    log.info(f"Drew {share:,} kept documents and {len(rows) - share:,} others, shuffled together.")
    table = pl.DataFrame(
        {
            MARK: pl.repeat(None, len(rows), dtype=pl.String, eager=True),
            "text": texts.str.head(_LONGEST_CELL),
            TICKET: tickets(corpus, kept, rows),
        }
    )
    return with_own_columns(corpus, rows, table)


@needs_model
def review_estimate(model: TopicModel, marked: Any, **rule: Any) -> pl.DataFrame:
    """What a marked `review_sample`, as a file or a table, says of the same cut.

    Columns: measure, estimate, and low to high, a 95% interval. The measures are recall,
    precision, and the numbers of relevant documents kept and missed.
    """
    kept = cut(model, **rule).kept
    rows, relevant = read_marks(model.corpus, kept, marked)
    sides = []
    for name, side in (("kept", kept), ("left", ~kept)):
        marks = relevant[side[rows]]
        if side.any() and not len(marks):
            raise TopoiError(f"No document that the cut {name} is marked. Mark the whole sample.")
        log.info(f"Of {side.sum():,} {name}, {len(marks):,} are marked, {marks.sum():,} relevant.")
        sides.append(Side(int(side.sum()), len(marks), int(marks.sum())))
    return estimates(sides[0], sides[1])


def _in_order(model: TopicModel, made: Cut, rows: Array) -> Array:
    """Best first, with each family of duplicates together at the place of its best."""
    corpus = model.corpus
    rows = rows[reading_order(corpus, rows, made.score[rows])]
    _, first, family = np.unique(corpus.representative[rows], True, True)
    return rows[np.lexsort((rows, first[family]))]


def _copies(model: TopicModel, made: Cut, rows: Array) -> pl.Series:
    family = 2 * model.corpus.representative.astype(np.int64) + made.kept
    members = pl.DataFrame({"family": family, "copies": model.corpus.table["id"]})
    others = members.group_by("family").agg(pl.col("copies").slice(1))
    return members[rows].select("family").join(others, "family", maintain_order="left")["copies"]
