"""Telling the choices that people ticked on a form from stamps and sign-offs.

Both are a few lines that recur before or after the writer's own words. But choices come in every
combination, whereas stamps are alternatives and a signature's lines never part.
"""

import re

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.notes import Note, log

_COMPARED = 8  # the commonest choices
_LEAST_COMBINED = 0.8  # of their pairs
_LEAST_TICKING, _MOST_TICKING = 0.1, 0.5  # of the texts: for choices, and to be worth a doubt
_TICK = re.compile(r"[☑☒✓✔✅•▪◦]|\[[xX]\]")


def ticked(lines: list[str], line: Array, row: Array, texts: int) -> tuple[Array, list[Note]]:
    """Whether each of some recurring lines is a choice, and what to tell the user.

    Their uses are `lines[line[i]]` in text `row[i]`, and the commonest lines come first.
    """
    # Capitals mark a stamp, and a colon or a question the form's own words.
    possible = np.array([not (text.isupper() or text.endswith((":", "?"))) for text in lines], bool)
    line, row = line[possible[line]], row[possible[line]]
    examples = "; ".join(lines[number] for number in np.flatnonzero(possible)[:3])
    marked = np.array([bool(_TICK.match(text)) for text in lines], bool)[line]
    share = len(set(row.tolist())) / texts
    if share >= _LEAST_TICKING and (marked.mean() > 0.5 or _are_combined(lines, line, row)):
        log.info(f"Kept recurring lines as choices ticked on a form, such as: {examples}")
        what = "recurring lines kept as ticked choices"
        return possible, [Note("guess", what, examples, int(possible.sum()))]
    worded = np.array([not re.search(r"\d", text[3:]) for text in lines], bool)[line]
    if len(set(line[worded].tolist())) > 1 and len(set(row[worded])) > _MOST_TICKING * texts:
        log.warning(
            f"Most documents open or close with one of a few lines, such as: {examples}\n"
            "They were left out as stamps or sign-offs. For answers, add --keep-boilerplate."
        )
    return np.zeros(len(lines), bool), []


def _are_combined(lines: list[str], line: Array, row: Array) -> bool:
    """Whether nearly any two are sometimes together and sometimes apart. Some forms list several
    on one line.
    """
    parts = pl.Series(lines).str.replace_all(",", ";").str.split(";").gather(line)
    uses = pl.DataFrame({"part": parts, "row": row}).explode("part")
    uses = uses.with_columns(pl.col("part").str.strip_chars()).filter(pl.col("part") != "").unique()
    by_part = uses.group_by("part").agg("row", size=pl.len())
    holders = by_part.sort("size", "part", descending=True).head(_COMPARED)["row"]
    held = np.zeros((len(holders), row.max() + 1), np.int64)
    for own, rows in zip(held, holders, strict=True):
        own[rows.to_numpy()] = 1
    together = held @ held.T
    sizes = together.diagonal()
    combined = (together > 0) & (together < 0.9 * np.minimum.outer(sizes, sizes))
    return len(held) >= 3 and combined.sum() >= _LEAST_COMBINED * len(held) * (len(held) - 1)
