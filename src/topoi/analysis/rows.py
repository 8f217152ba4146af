"""What every table of documents shares: ids, the user's own columns and excerpts."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.columns import as_strings
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError, whole_number
from topoi.model import TopicModel

EXCERPT_CHARACTERS = 240
_TWO_SPACES = re.compile(r"\s\s")
_LAST_WORD = re.compile(r"\s\S{1,30}$")

Topics = int | Iterable[int] | None


def as_list(given: Any) -> list[Any]:
    """One value or several, as a list. A string is one value."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def topic_numbers(model: TopicModel, topics: Topics) -> list[int]:
    """None, one or several topics as a list, checked and without repeats."""
    if topics is None:
        return []
    return list(dict.fromkeys(map(model.check_topic, as_list(topics))))


def require_documents(corpus: Corpus) -> None:
    if not len(corpus):
        raise TopoiError(
            "This model holds no documents, as it was made for sharing or imported. "
            "Apply it to some with: topoi infer MODEL SOURCE"
        )


def with_ids(table: pl.DataFrame, ids: Any) -> Array:
    """Whether each row has one of some ids, each of which must be there.

    An id's letter case and outer spaces matter only where they tell two documents apart.
    """
    wanted, known = list(map(str, as_list(ids))), as_strings(table["id"])
    known = known.fill_null("") if known.has_nulls() else known
    found = known == wanted[0] if len(wanted) == 1 else known.is_in(wanted)
    present = set(known.filter(found).to_list())
    missing = pl.Series([each for each in wanted if each not in present], dtype=pl.String)
    if missing.is_empty():
        return found.to_numpy()
    folded, loose = (each.str.strip_chars().str.to_lowercase() for each in (known, missing))
    alone = folded.filter(folded.is_unique())
    if len(absent := missing.filter(~loose.is_in(alone.implode()))):
        near = known.filter(folded.str.contains(absent[0].strip().lower(), literal=True))
        more = f", nor {len(absent) - 1:,} of the others" if len(absent) > 1 else ""
        raise TopoiError(
            f"No document has the id {absent[0]!r}{more}. "
            f"There are ids such as {', '.join((near if len(near) else known).head(3))}."
        )
    return (found | folded.is_in(loose.implode())).to_numpy()


def originals(corpus: Corpus, rows: Array) -> pl.Series:
    """The column "duplicate_of": the id of the document that each of `rows` repeats, if any."""
    first = corpus.representative[rows]
    ids = corpus.table["id"].gather(first).alias("duplicate_of")
    return ids.scatter(np.flatnonzero(first == rows), None)


def with_own_columns(corpus: Corpus, rows: Array, result: pl.DataFrame) -> pl.DataFrame:
    """The id of each of `rows`, then `result`, then the user's own columns.

    A column of the user's that has the name of one of ours is kept, as "own_" and its name.
    """
    own = corpus.table[rows]
    taken = {*result.columns, *own.columns}
    for name in own.columns:
        if name in result.columns:
            free = f"own_{name}"
            while free in taken:
                free = f"own_{free}"
            taken.add(free)
            own = own.rename({name: free})
    return pl.DataFrame([own["id"], *result, *(column for column in own if column.name != "id")])


def excerpt(text: str, size: int) -> str:
    """The verbatim start of `text`: about `size` characters, ending with a word."""
    stretch = text.lstrip()[: 4 * size]
    # Runs of white space are shown as one space, so they count as one.
    end, at = size, 0
    while run := _TWO_SPACES.search(stretch, at, end + 1):
        at = len(stretch) - len(stretch[run.end() :].lstrip())
        end += at - run.start() - 1
    shown = stretch[:end]
    if end < len(stretch) and not stretch[end].isspace():
        shown = shown[:-31] + _LAST_WORD.sub("", shown[-31:])
    return shown.rstrip()


def quoted_rows(top: int | None) -> int:
    """How many rows of a list get an excerpt, unless the user asks for more."""
    check_top(top)
    return top or 200


def excerpt_column(excerpts: list[str], height: int) -> pl.Series:
    """The column "excerpt", null in the rows that have none."""
    column = pl.Series("excerpt", excerpts[:height], pl.String)
    return column.extend_constant(None, height - len(column))


def check_top(top: int | None) -> None:
    if top is not None:
        whole_number("top", top, 1)


def best_first(scores: Array, top: int | None = None) -> Array:
    """The places of the `top` highest scores, highest first; ties keep their order."""
    check_top(top)
    if top is None or top >= len(scores):
        return np.argsort(-scores, kind="stable")
    places = (scores >= np.partition(scores, -top)[-top]).nonzero()[0]
    return places[(-scores[places]).argsort(kind="stable")[:top]]
