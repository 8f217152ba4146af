"""CSV and its kin, with any separator."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from topoi.reading.columns import batches_of, unused
from topoi.reading.decoding import LONGEST_LINE, line_blocks, lines_of
from topoi.reading.files import File
from topoi.reading.grids import HEAD_ROWS, filled, find_header, without_empty_rows
from topoi.reading.job import BATCH_BYTES, BATCH_ROWS, Batch, Job, Unreadable

SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"  # for a file of one column, whose commas are prose


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # whether a space follows each separator


def read_delimited(file: File, job: Job) -> Iterator[Batch]:
    return batches_of(delimited_frames(file, job), job, typed=False)


def delimited_frames(
    file: File, job: Job, dialect: Dialect | None = None
) -> Iterator[pl.DataFrame]:
    """The table in blocks, every cell a string."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = lines_of(line_blocks(file, job))
    head = list(islice(lines, 5 * HEAD_ROWS))
    if head and (stated := re.fullmatch(r'"?sep=([^"\w])"?\W*', head[0], re.IGNORECASE)):
        head[0], dialect = "", Dialect(stated[1])
    dialect = dialect or _sniff(head, "\t" if file.suffix in ("tsv", "tab") else ",")
    rows = _rows(chain(head, lines), dialect)
    first = list(islice(rows, HEAD_ROWS))
    names, start = find_header([row for _, row in first], file.name, job)
    header = first[start - 1][1] if start else None
    held: list[list[str]] = []
    size = 0
    for line, row in chain(first[start:], rows):
        if row == header and len(row) > 1:
            job.note("input", "repeated header left out", file.name)
            continue
        if len(row) != len(names):
            row = _fitted(row, names, held, dialect, f"{file.name}, line {line:,}", job)
        held.append(row)
        size += sum(map(len, row))
        if size > BATCH_BYTES or len(held) >= BATCH_ROWS:
            yield _frame(held, names, file, job)
            held, size = [], 0
    if held and names:
        yield _frame(held, names, file, job)


def _frame(rows: list[list[str]], names: list[str], file: File, job: Job) -> pl.DataFrame:
    columns = zip(names, zip(*rows, strict=True), strict=True)
    frame = pl.DataFrame({name: pl.Series(cells, dtype=pl.String) for name, cells in columns})
    return without_empty_rows(frame, file.name, job)


def _fitted(
    row: list[str],
    names: list[str],
    before: list[list[str]],
    dialect: Dialect,
    where: str,
    job: Job,
) -> list[str]:
    """A row of the header's width. Surplus cells come from a separator within unquoted prose."""
    surplus = len(row) - len(names)
    if surplus < 0:
        if filled(row):
            job.note("input", "row with too few cells, padded", where)
        return row + [""] * -surplus
    if not filled(row[len(names) :]):
        return row[: len(names)]
    sample = before[:50] or [row[: len(names)]]
    prose = max(range(len(names)), key=lambda place: sum(r[place].count(" ") for r in sample))
    job.note("guess", f"row with too many cells, rejoined in {names[prose]!r}", where)
    joined = (dialect.separator + " " * dialect.padded).join(row[prose : prose + surplus + 1])
    return [*row[:prose], joined, *row[prose + surplus + 1 :]]


def _rows(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row and its line. A quote that is not properly closed is an ordinary character."""
    source, again, taken = iter(lines), deque[str](), list[str]()
    number, reread = 1, 0

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line + "\n"

    while True:
        try:
            for row in _reader(feed(), dialect):
                yield number, row
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            reread += len(taken) - 1
            if reread > 100_000 + 20 * number:
                raise Unreadable(
                    f"the quotation mark on line {number:,} is never closed. Close or remove it"
                ) from None
            yield number, _split_loosely(taken[0], dialect)
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            number += 1


def _reader(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded,
        strict=True,
    )


def _split_loosely(line: str, dialect: Dialect) -> list[str]:
    """Cells of a line whose inner quotes were not doubled."""
    cells, separator, quote, position = [], dialect.separator, dialect.quote, 0
    line += separator
    closable = line.rfind(quote + separator)
    while position < len(line):
        if line[position] == quote and position < closable and separator != "\t":
            end = line.index(quote + separator, position + 1)
            cells.append(line[position + 1 : end].replace(quote * 2, quote))
            position = end + 2
        else:
            end = line.index(separator, position)
            cells.append(line[position:end])
            position = end + 1
    return cells


def _sniff(lines: list[str], usual: str) -> Dialect:
    """The separator under which the most rows have one width, that of a row near the top."""

    def score(separator: str) -> tuple[float, int, bool]:
        rows = [
            row for _, row in islice(_rows(lines, Dialect(separator)), HEAD_ROWS) if filled(row)
        ]
        widths = Counter(map(len, rows))
        top = [len(row) for row in rows[:20] if len(row) > 1]
        if not top:
            return 0, 0, False
        width = max(top, key=lambda width: widths[width])
        first = next(row for row in rows if len(row) > 1)
        prose = len(rows[0]) == 1 and any(cell.startswith(" ") for cell in first[1:])
        share = sum(n if w == width else n / 2 for w, n in widths.items() if w > 1) / len(rows)
        return share * (0.3 if prose else 1), width, separator == usual

    scores = {separator: score(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return Dialect(best if scores[best][0] > 0.35 else NO_SEPARATOR)
