"""Reading back a sample that a person has marked."""

import re
import unicodedata
import zlib
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.lists import unguarded
from topoi.arrays import Array
from topoi.columns import as_strings, listed, matching
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.notes import log

MARK, TICKET = "relevant", "ticket"

_MARK_COLUMNS = (MARK, "responsive", "relevance", "is relevant", "mark", "marks", "marked")
_YES = re.compile(
    r"y|yes|t|true|1|r|rel|relevant|resp|responsive|keep|j|ja|o?ui|si|sim|wahr|vrai|verdadero"
    r"|[+✓✔☑✅]"
)
_NO = re.compile(
    r"n|no|f|false|0|nr|not|(not|non|no|ir|un)(rel|relevant|resp|responsive)|discard|nein|non|nao"
    r"|nee|falsch|faux|falso|[-–✗✘❌]"
)
_UNDECIDED = re.compile(r"|\?+|maybe|unsure|unclear|unknown|n/?a|skip|tbd")


def tickets(corpus: Corpus, kept: Array, rows: Array) -> pl.Series:
    """A name for each row that no spreadsheet takes for a number or a date, as it may an id."""
    seal = _seal(corpus, kept)
    return pl.Series([f"{seal}-{row}" for row in rows.tolist()], dtype=pl.String)


def read_marks(corpus: Corpus, kept: Array, marked: Any) -> tuple[Array, Array]:
    """The rows that have a mark, and whether each is relevant."""
    from topoi.reading.sources import collect

    table = collect(marked, need_text=False).table
    typed = as_strings(table[_mark_column(corpus, table)]).to_list()
    rows = _rows(corpus, kept, table)
    verdicts: dict[int, bool] = {}
    for row, mark, verdict in zip(rows, typed, _verdicts(typed, table["id"]), strict=True):
        if verdict is None:
            continue
        if row is None:
            raise TopoiError(
                f"A row is marked {mark!r} but has no id. Restore it or delete the row."
            )
        if verdicts.setdefault(row, verdict) != verdict:
            raise TopoiError(f"{corpus.table['id'][row]} is marked both yes and no. Keep one mark.")
    if not verdicts:
        raise TopoiError(f"No row is marked. Type yes or no in the column {MARK!r}, and save it.")
    if unmarked := len({row for row in rows if row is not None} - verdicts.keys()):
        if all(verdicts.values()):
            raise TopoiError(
                f"Every mark is a yes, and {unmarked:,} rows have none: they may be unread or not "
                "relevant. Mark them no, or delete the unread ones."
            )
        log.warning(
            f"Rows with no yes or no are left out: {unmarked:,}. If they were skipped for being "
            "hard to judge, the estimates are biased."
        )
    return np.array(list(verdicts)), np.array(list(verdicts.values()))


def _seal(corpus: Corpus, kept: Array) -> str:
    ids = corpus.table["id"].str.join("\n").item().encode()
    return f"cut{zlib.crc32(np.packbits(kept).tobytes(), zlib.crc32(ids)):08x}"


def _mark_column(corpus: Corpus, table: pl.DataFrame) -> str:
    """The column meant for marks, unless it is blank and the user has added another."""
    named = [found for name in _MARK_COLUMNS if (found := matching(name, table.columns))]
    known = {TICKET, *corpus.table.columns}
    added = [
        name
        for name in table.columns
        if name.removeprefix("'").removeprefix("own_") not in known and table[name].count()
    ]
    # A column of the corpus's own with such a name holds no reviewer's marks.
    filled = [name for name in named if name in added or (name == MARK and table[name].count())]
    if filled or len(added) == 1:
        chosen = (filled or added)[0]
        if chosen != MARK:
            log.info(f"Reading the marks in the column {chosen!r}.")
        return chosen
    if matching(MARK, table.columns) and not added:
        return named[0]
    raise TopoiError(
        f"Put the marks in a column named {MARK!r}. The columns are: {listed(table.columns)}."
    )


def _verdicts(typed: list[str | None], ids: pl.Series) -> list[bool | None]:
    marks = [_plain(mark or "") for mark in typed]
    ticked, refused = (any(map(pattern.fullmatch, marks)) for pattern in (_YES, _NO))
    verdicts: list[bool | None] = []
    for mark, written, id in zip(marks, typed, ids, strict=True):
        if mark == "x" and ticked:
            raise TopoiError(f"{id} is marked 'x', which may mean yes or no. Type one of those.")
        if mark == "x" and not refused and not marks.count(""):
            raise TopoiError("Every mark is an 'x', which may mean yes or no. Type one of those.")
        if _YES.fullmatch(mark) or mark == "x" or _NO.fullmatch(mark):
            verdicts.append(not _NO.fullmatch(mark))
        elif _UNDECIDED.fullmatch(mark):
            verdicts.append(None)
        else:
            raise TopoiError(
                f"Cannot tell whether {written!r}, on {id}, means yes or no. Retype it."
            )
    return verdicts


def _plain(mark: str) -> str:
    letters = unicodedata.normalize("NFKD", mark.casefold())
    letters = re.sub(r"[\u0300-\u036f\ufe0f\s'\"_!]|[.,]0*\s*$", "", letters)
    return re.sub(r"(?<=\w)-(?=\w)", "", letters)


def _rows(corpus: Corpus, kept: Array, table: pl.DataFrame) -> list[int | None]:
    """Each row's document, by its ticket or else its id."""
    name, seal = matching(TICKET, table.columns), _seal(corpus, kept)
    written = as_strings(table[name]).fill_null("") if name else [""] * table.height
    stubs = [re.fullmatch(r"(cut[0-9a-f]{8})-([0-9]+)", each.strip().lower()) for each in written]
    if any(stub and (stub[1] != seal or int(stub[2]) >= len(corpus)) for stub in stubs):
        raise TopoiError(
            "This sample was drawn from another cut or model, and would misjudge this one. "
            "Give the same options as when it was drawn, or draw a new sample."
        )
    ids = table["id"].str.strip_chars()
    bare_ids = unguarded(ids)
    wanted = corpus.table["id"].is_in(pl.concat([ids, bare_ids]).implode())
    known = dict(zip(corpus.table["id"].filter(wanted), wanted.arg_true(), strict=True))
    rows: list[int | None] = []
    for stub, id, bare in zip(stubs, ids, bare_ids, strict=True):
        rows.append(int(stub[2]) if stub else known.get(bare, known.get(id)))
        if rows[-1] is None and id:
            raise TopoiError(
                f"The model has no document {id!r}. A spreadsheet may have changed the id; "
                f"keep the sample's column {TICKET!r}, which survives that."
            )
    if not any(stubs):
        log.warning("The sample has no tickets, so it cannot be checked as drawn from this cut.")
    return rows
