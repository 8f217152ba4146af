"""Telling the choices that people ticked on a form from stamps and sign-offs.

Both are a few lines that recur before or after the writer's own words. But choices come in every
combination, whereas stamps are alternatives and a signature's lines never part.
"""

import re
from collections.abc import Sequence

import numpy as np

from topoi.arrays import Array
from topoi.notes import Note, log
from topoi.text.keys import tally
from topoi.text.recurring import Hits, Lines, coverage, line_parts

MOST_CHOSEN = 0.95  # what more of the texts have is part of the form
_COMPARED = 8  # the commonest choices
_LEAST_COMBINED = 0.8  # of their pairs
_MANY_TICKING_ONE = 0.25  # of the texts that tick any
_LEAST_TICKING, _MOST_TICKING = 0.1, 0.5  # of the texts: for choices, and to be worth a doubt
_LONGEST_ITEM = 20  # words
_MOSTLY = 0.75  # of a line's words
_OF_THE_FORM = re.compile(r"[:?]$|^(?:☐|\[ ?\])")
_TICK = re.compile(r"[☑☒✓✔✅•▪◦]|\[[xX]\]")


def ticked(lines: list[str], line: Array, row: Array, texts: int) -> tuple[Array, list[Note]]:
    """Whether each of some recurring lines is a choice, and what to tell the user.

    Their uses are `lines[line[i]]` in text `row[i]`, and the commonest lines come first.
    """
    # Capitals mark a stamp, and a colon, a question or an empty box the form's own words.
    possible = np.array([not (text.isupper() or _OF_THE_FORM.search(text)) for text in lines], bool)
    line, row = line[possible[line]], row[possible[line]]
    examples = "; ".join(lines[number] for number in np.flatnonzero(possible)[:3])
    marked = np.array([bool(_TICK.match(text)) for text in lines], bool)[line]
    share = len(set(row.tolist())) / texts
    if share >= _LEAST_TICKING and (marked.mean() > 0.5 or _are_combined(line, row)):
        return possible, _kept(examples, int(possible.sum()))
    worded = np.array([not re.search(r"\d", text[3:]) for text in lines], bool)[line]
    if len(set(line[worded].tolist())) > 1 and len(set(row[worded])) > _MOST_TICKING * texts:
        log.warning(
            f"Most documents open or close with one of a few lines, such as: {examples}\n"
            "They were left out as stamps or sign-offs. For answers, add --keep-boilerplate."
        )
    return np.zeros(len(lines), bool), []


def listed_choices(
    blocks: Sequence[Lines], first_rows: Array, least: int
) -> tuple[list[Array], list[Note]]:
    """For each block, which tokens are in choices, if several are written on one line; and what
    to tell the user. Such a line may be rare as a whole, but its items recur `least` times.
    """
    items, texts = list(map(_items, blocks)), first_rows[-1]
    keys, counts = tally(np.concatenate([each.entry for each in items]), least)
    common = keys[counts <= MOST_CHOSEN * texts]
    lists = [_in_lists(block, each, common) for block, each in zip(blocks, items, strict=True)]
    in_lists = Hits.joined(lists, first_rows)
    if len(set(in_lists.row.tolist())) < _LEAST_TICKING * texts:
        return [], []
    choices = np.unique(in_lists.entry)
    chosen = [each.where(np.isin(each.entry, choices)) for each in items]
    uses = Hits.joined(chosen, first_rows)
    block, some = max(zip(blocks, lists, strict=True), key=lambda pair: len(pair[1].row))
    example = block.verbatim(some.first[:1], some.size[:1])[0]
    if example.isupper() or not _are_combined(uses.entry, uses.row):
        return [], []
    return list(map(coverage, blocks, chosen)), _kept(example, len(choices))


def _items(block: Lines) -> Hits:
    data = block.found.data
    separators = np.flatnonzero((data == ord(";")) | (data == ord(",")))
    cuts = np.searchsorted(block.found.start[block.tokens], separators)
    return line_parts(block, cuts, 1, _LONGEST_ITEM)


def _in_lists(block: Lines, items: Hits, common: Array) -> Hits:
    """The `common` items in lines that have several, and little else."""
    items = items.where(np.isin(items.entry, common))
    line, sizes = np.searchsorted(block.starts, items.first, "right") - 1, np.diff(block.starts)
    count, filled = (np.bincount(line, each, len(sizes)) for each in (None, items.size))
    return items.where(((count >= 2) & (filled >= _MOSTLY * sizes))[line])


def _kept(examples: str, count: int) -> list[Note]:
    log.info(f"Kept recurring lines as choices ticked on a form, such as: {examples}")
    return [Note("guess", "recurring lines kept as ticked choices", examples, count)]


def _are_combined(choice: Array, row: Array) -> bool:
    """Whether nearly any two of the commonest are sometimes together and sometimes apart.

    Where many tick just one, only so many pairs are asked for as chance would bring together.
    Three of them must still all meet, which two sets of alternatives never do.
    """
    choices, counts = tally(choice)
    commonest = choices[np.argsort(-counts, kind="stable")[:_COMPARED]]
    if len(commonest) < 3:
        return False
    held = np.array([np.bincount(row, choice == each) > 0 for each in commonest], np.int64)
    together, others = held @ held.T, ~np.eye(len(held), dtype=bool)
    sizes = together.diagonal()
    combined = (together > 0) & (together < 0.9 * np.minimum.outer(sizes, sizes))
    possible, odds = others.sum(), np.outer(sizes, sizes)[others]
    if np.mean(tally(row)[1] == 1) >= _MANY_TICKING_ONE:
        possible = -np.expm1(-odds * together[others].sum() / odds.sum()).sum()
    return (combined @ combined & combined).any() and combined.sum() >= _LEAST_COMBINED * possible
