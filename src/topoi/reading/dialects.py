"""How a delimited file is written, and its rows under that reading."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from topoi.columns import plain
from topoi.reading.decoding import LONGEST_LINE
from topoi.reading.grids import HEAD_ROWS, LONE_NAMES
from topoi.reading.job import Unreadable

HEAD_AREA = 4 << 20  # rows times characters: 200 rows of 100, or 20 of 10,000
SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"  # for a file of one column, whose commas are prose


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # whether a space follows each separator


class Row(NamedTuple):
    line: int
    cells: list[str]
    loose: bool = False  # whether its quotation marks broke the rules


def rows_of(lines: Iterable[str], dialect: Dialect, number: int = 1) -> Iterator[Row]:
    """A quote that is not properly closed is an ordinary character, and swallows no rows."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    source, again, taken, reread = iter(lines), deque[str](), list[str](), 0

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line + "\n"

    while True:
        reader = csv.reader(
            feed(),
            delimiter=dialect.separator,
            quotechar=dialect.quote,
            escapechar=dialect.escape,
            skipinitialspace=dialect.padded,
            strict=True,
        )
        try:
            for cells in reader:
                if len(taken) > 1 and dialect.separator == "\t" and _are_rows(taken, cells):
                    break
                yield Row(number, cells)
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                raise Unreadable(
                    f"a cell on line {number:,} is past the limit of {LONGEST_LINE >> 20} MB. "
                    "Split it, or close its quotation mark"
                ) from None
        reread += len(taken) - 1
        if reread > 1_000_000 + 20 * number:
            raise Unreadable(
                f"the quotation mark on line {number:,} is never closed. Close or remove it"
            )
        yield Row(number, _split_loosely(taken[0], dialect), loose=True)
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        number += 1


def _are_rows(lines: list[str], cells: list[str]) -> bool:
    """Whether one row's stray opening quote has merely met another's stray closing one."""
    tabs = {line.count("\t") for line in lines}
    return len(tabs) == 1 and any("\t" in cell for cell in cells)


def _split_loosely(line: str, dialect: Dialect) -> list[str]:
    """The cells of a line whose inner quotes were not doubled. Tabbed files are rarely quoted."""
    cells, separator, quote, position = [], dialect.separator, dialect.quote, 0
    line = (line.rstrip() if line.rstrip(" ").endswith(quote) else line) + separator
    closable = line.rfind(quote + separator) if separator != "\t" else -1
    while position < len(line):
        if line[position] == quote and position < closable:
            end = line.index(quote + separator, position + 1)
            cells.append(line[position + 1 : end].replace(quote * 2, quote))
            position = end + 2
        else:
            end = line.index(separator, position)
            cells.append(line[position:end])
            position = end + 1
    return cells


def first_rows(lines: Iterable[str], dialect: Dialect) -> list[Row]:
    """Enough whole rows to judge a file by."""
    rows, size = [], 0
    for row in islice(rows_of(lines, dialect), HEAD_ROWS):
        rows.append(row)
        size += sum(map(len, row.cells))
        if size * len(rows) > HEAD_AREA and len(rows) > 3:
            break
    return rows


def sniff(
    lines: Callable[[], Iterator[str]], top: Callable[[Dialect], list[Row]], usual: str
) -> Dialect:
    """The dialect under which the most of the `top` rows are sound and as wide as an early one."""
    head = list(islice(lines(), HEAD_ROWS))
    escaped = any("\\" in line and '\\"' in line for line in head)  # one character is found faster
    scores: dict[Dialect, tuple[float, int, bool]] = {}
    for separator in sorted(SEPARATORS, key=usual.__ne__):
        spaced = [
            separator + " " in line and not re.search(f'[{separator}][^ "]', line)
            for line in head[:30]
            if separator in line
        ]
        if spaced:
            # The first line may be a title, and later ones the prose inside a cell.
            padded = separator != "\t" and all(spaced[:3])
            dialects = [Dialect(separator, padded=True)] * padded + [Dialect(separator)]
            for dialect in dialects + [replace(d, escape="\\") for d in dialects] * escaped:
                if any(score[0] == 1 for score in scores.values()):
                    cells = next(rows_of(lines(), dialect)).cells
                    if len(cells) == 1 and cells[0].strip():
                        continue  # it cannot be perfect too
                scores[dialect] = *_score(top(dialect), padded), separator == usual
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best][0] > 0.35 else Dialect(NO_SEPARATOR)


def _score(rows: list[Row], spaced: bool) -> tuple[float, int]:
    rows = [row for row in rows if any(map(str.strip, row.cells))]
    top = [row.cells for row in rows[:20] if len(row.cells) > 1]
    if not top:
        return 0, 0
    widths = Counter(len(row.cells) for row in rows)
    width = max(map(len, top), key=widths.__getitem__)
    points = sum(
        (1 if len(cells) == width else 0.5) * (0.9 if loose else 1)
        for _, cells, loose in rows
        if len(cells) > 1
    )
    # A comma and a space between runs of words is prose in a single column, not a header.
    lone = len(rows[0].cells) == 1 and plain(rows[0].cells[0]) in LONE_NAMES
    if lone and LONE_NAMES.isdisjoint(map(plain, top[0])):
        return 0, 0
    prose = spaced and (
        any(len(cell.split()) > 3 for cell in top[0])
        or (len(rows[0].cells) == 1 and widths[width] < len(rows) - 4)
        or (len(rows[0].cells) == 1 and len(rows[0].cells[0].split()) == 1)
    )
    return points / len(rows) * (0.3 if prose else 1), width
