"""Finding the words, the topics and the weights in a table, however it is laid out."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.errors import TopoiError
from topoi.model import MOST_TOPICS
from topoi.spreadsheet import FORMULA_START

MOST_WEIGHTS = 250_000_000
_BATCH_CELLS = 1 << 18
_OPENING_ROWS = 20  # among which the header is sought
_WORD_HEADINGS = {"word", "words", "term", "terms", "token", "vocab", "vocabulary", "feature"}
_TOPIC_HEADINGS = {"topic", "topics", "name", "label"}

Found = dict[str, Any]  # arguments for `from_topic_word`
Rows = Iterator[Sequence[str]]


def check_size(topics: int, words: int) -> None:
    """A small file can describe a huge matrix, so this comes before the matrix is made."""
    if topics > MOST_TOPICS or topics * words > MOST_WEIGHTS:
        raise TopoiError(
            f"Cannot import {topics:,} topics of {words:,} words: the limits are {MOST_TOPICS:,} "
            f"topics, and {MOST_WEIGHTS:,} for topics times words. Leave out the rarest."
        )


def from_entries(table: pl.DataFrame) -> Found:
    """From the columns topic, word and weight."""
    from topoi.text.tokens import number_strings

    names, rows = number_strings(table["topic"])
    words, columns = number_strings(table["word"].fill_null(""))
    check_size(len(names), len(words))
    if names.str.contains("^[0-9]{1,9}$").all():
        order = np.argsort(names.cast(pl.Int64).to_numpy())
        rows, names = np.argsort(order)[rows], names.gather(order)
    matrix = np.zeros((len(names), len(words)))
    np.add.at(matrix, (rows, columns), table["weight"].to_numpy())
    return {"matrix": matrix, "words": words.to_list(), "names": _own_names(names.to_list())}


def rows_of(text: str, path: Path) -> Rows:
    """The rows of delimited text, all of one length, without a title or empty rows."""
    start = hint.end() if (hint := re.match(r'"?sep=.+\n', text)) else 0
    last = text[-(1 << 20) :].rstrip().rpartition("\n")[2]
    separator = next((mark for mark in "\t;," if mark in last), " ")
    lines = (line[0] for line in re.compile(r".*\n?").finditer(text, start))
    rows = filter(any, csv.reader(lines, delimiter=separator, skipinitialspace=True))
    try:
        head = list(islice(rows, _OPENING_ROWS))
        while len(head) > 2 and sum(map(bool, head[0])) == 1 < len(head[1]) - 1:  # a title
            del head[0]
        if len(head) > 1 and len(head[1]) == len(head[0]) + 1:
            head[0].insert(0, "")  # R gives its column of names no heading
        for row in chain(head or [[]], rows):
            if len(row) < 2 or len(row) != len(head[0]):
                raise TopoiError(
                    f"{path} is not a MALLET state, a file of topic-word weights or a table of "
                    "numbers with rows of equal length."
                )
            yield row
    except csv.Error as error:
        raise TopoiError(f"Cannot read {path} as a table: {error}.") from error


def from_rows(rows: Rows, path: Path) -> Found:
    """From a matrix with or without headings on either side, or from a row for each weight."""
    first = list(next(rows))
    headings = [cell.strip().lower() for cell in first]
    corner = headings[0]
    worded = [place for place, heading in enumerate(headings) if heading in _WORD_HEADINGS]
    if "topic" in headings and worded and len(first) <= 5:
        held = list(rows)
        topic, word = ([row[at] for row in held] for at in (headings.index("topic"), worded[0]))
        if _numbers(word).has_nulls():
            weight = _weights([row[-1] for row in held], path)
            entries = {"topic": topic, "word": _plain(word), "weight": weight}
            return from_entries(pl.DataFrame(entries))
        rows = iter(held)
    titled = corner in {"", *_WORD_HEADINGS, *_TOPIC_HEADINGS}
    headed = titled or _numbers(first[1:]).has_nulls() or (_counts_up(first) and len(first) > 2)
    side, matrix = _side_and_rest(rows if headed else chain([first], rows), len(first), path)
    sided = not corner or _numbers(side).has_nulls() or (titled and _counts_up(side))
    if not sided:
        matrix = np.column_stack([_weights(side, path), matrix])
    across = _own_names(first[sided:]) if headed else None
    down = _own_names(side) if sided else None
    if across and down:
        by_word = corner in _WORD_HEADINGS or (
            corner not in _TOPIC_HEADINGS and len(down) > len(across)
        )
    else:
        by_word = bool(down) and corner not in _TOPIC_HEADINGS
    if by_word:
        return {"matrix": matrix.T, "words": down, "names": across}
    return {"matrix": matrix, "words": across, "names": down}


def _numbers(cells: list[str]) -> pl.Series:
    column = pl.Series(cells, dtype=pl.String).str.strip_chars().str.replace(",", ".")
    return column.replace("", "0").cast(pl.Float64, strict=False)


def _side_and_rest(rows: Rows, width: int, path: Path) -> tuple[list[str], Array]:
    """The first column as text, and the others as numbers, which take a tenth of the memory."""
    side, rest = [], []
    while batch := list(islice(rows, _BATCH_CELLS // width + 1)):
        side += [row[0] for row in batch]
        rest.append(_weights([cell for row in batch for cell in row[1:]], path))
    if not side:
        raise TopoiError(f"{path} has headings, but no weights below them.")
    return side, np.concatenate(rest).reshape(len(side), width - 1)


def _weights(cells: list[str], path: Path) -> Array:
    if (numbers := _numbers(cells)).has_nulls():
        wrong = cells[numbers.is_null().arg_true()[0]]
        raise TopoiError(f"{path} has {wrong[:40]!r} where the weight of a word should be.")
    return numbers.to_numpy()


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))


def _own_names(cells: list[str]) -> list[str] | None:
    """None for headings such as 0, topic_1 or V2, which name nothing."""
    numbered = all(re.fullmatch(r"(?i)(?:topic|column|v)?[ _]?\d+", cell.strip()) for cell in cells)
    return None if numbered else _plain(cells)


def _plain(cells: list[str]) -> list[str]:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    return [
        cell[1:] if cell[:1] == "'" and re.match(FORMULA_START, cell[1:]) else cell
        for cell in cells
    ]
