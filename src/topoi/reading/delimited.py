"""CSV and its kin. Polars reads the rows for as long as they are regular, and Python the rest."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

import polars as pl

from topoi.columns import plain, unused
from topoi.reading.columns import TEXT_NAMES, batches_of
from topoi.reading.decoding import FENCE, line_blocks, lines_of
from topoi.reading.dialects import Dialect, Row, first_rows, rows_of, sniff
from topoi.reading.files import File
from topoi.reading.grids import EMPTY_ROW, below_labels, filled, find_header, without_empty_rows
from topoi.reading.job import BATCH_BYTES, BATCH_ROWS, Batch, Job
from topoi.reading.regular import regular_frames


def read_delimited(file: File, job: Job) -> Iterator[Batch]:
    return batches_of(delimited_frames(file, job), job, typed=False)


def delimited_frames(
    file: File, job: Job, dialect: Dialect | None = None
) -> Iterator[pl.DataFrame]:
    """The table in blocks, every cell a string."""
    blocks = line_blocks(file, job)
    first = next(blocks, b"")
    if stated := re.match(rb'(?i)"?sep=([\t!#-/:-@|~^])"?[,;\t ]*(?=\n)', first):
        first, dialect = first[stated.end() :], Dialect(stated[1].decode())
    seen = [first]

    def lines() -> Iterator[str]:
        return lines_of(_looked_at(seen, blocks))

    top_under = cache(lambda dialect: first_rows(lines(), dialect))
    dialect = dialect or sniff(lines, top_under, "\t" if file.suffix in ("tsv", "tab") else ",")
    top = top_under(dialect)
    names, start = find_header([_unfenced(row.cells) for row in top], file.name, job)
    header = top[start - 1].cells if start and names and names[0] != "column_1" else None
    start = below_labels([row.cells for row in top], start, file.name, job)
    if not names or start >= len(top):
        return
    body = [row.cells for row in top[start:] if row.cells]
    one_more = all(len(cells) == len(names) + 1 and cells[-1] for cells in body)
    if header and one_more and first.startswith(b'"'):
        names.insert(0, unused("row", names))  # R gives its row names no heading
    line = top[start].line
    rest = _without_lines(chain(seen, blocks), line - 1)
    for frame in _frames(rest, line, names, _prose_column(body, names), dialect, file, job):
        if header and len(header) == len(names) > 1:
            frame = _without_header(frame, header, file, job)
        yield frame if len(names) == 1 else without_empty_rows(frame, file.name, job)


def _without_header(frame: pl.DataFrame, header: list[str], file: File, job: Job) -> pl.DataFrame:
    is_header = frame.to_series() == header[0]
    for column, cell in zip(frame, header, strict=True):
        if not is_header.any():
            return frame
        is_header &= column == cell
    if is_header.any():
        job.note("input", "repeated header left out", file.name, int(is_header.sum()))
    return frame.filter(~is_header)


def _looked_at(seen: list[bytes], blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The blocks in `seen` and then the others, which join `seen` so as to be read again."""
    yield from seen
    for block in blocks:
        seen.append(block)
        yield block


def _prose_column(rows: list[list[str]], names: list[str]) -> int:
    sound = [row for row in rows if len(row) == len(names)]

    def likeness(place: int) -> tuple[int, bool, int]:
        return sum(row[place].count(" ") for row in sound), plain(names[place]) in TEXT_NAMES, place

    return max(range(len(names)), key=likeness)


def _unfenced(cells: list[str]) -> list[str]:
    return [] if len(cells) == 1 and FENCE.fullmatch(cells[0]) else cells


def _without_lines(blocks: Iterable[bytes], count: int) -> Iterator[bytes]:
    for block in blocks:
        if count:
            *dropped, block = block.split(b"\n", count)
            count -= len(dropped)
        yield block


def _frames(
    blocks: Iterator[bytes],
    line: int,
    names: list[str],
    prose: int,
    dialect: Dialect,
    file: File,
    job: Job,
) -> Iterator[pl.DataFrame]:
    rest, line = yield from regular_frames(blocks, line, names, dialect)
    rows = rows_of(lines_of(chain([rest], blocks)), dialect, line)
    held: list[list[str]] = []
    size = 0
    for cells in chain(_mended(rows, names, prose, dialect, file, job), [None]):
        if cells is not None:
            held.append(cells)
            size += sum(map(len, cells))
        if held and (cells is None or size > BATCH_BYTES or len(held) >= BATCH_ROWS):
            columns = zip(names, zip(*held, strict=True), strict=True)
            yield pl.DataFrame({name: pl.Series(c, dtype=pl.String) for name, c in columns})
            held, size = [], 0


def _mended(
    rows: Iterable[Row], names: list[str], prose: int, dialect: Dialect, file: File, job: Job
) -> Iterator[list[str]]:
    """Rows of the header's width. Surplus cells come from a separator within unquoted prose."""
    width, blank = len(names), 0
    faults: dict[str, list[int]] = {}
    for line, cells, loose in rows:
        if loose:
            faults.setdefault("stray quotation marks taken as text", []).append(line)
        if not _unfenced(cells):
            blank += 1
            continue
        surplus = len(cells) - width
        if surplus < 0 and filled(cells):
            faults.setdefault("rows with too few cells padded", []).append(line)
        if surplus > 0 and filled(cells[width:]):
            what = f"rows with too many cells rejoined in {names[prose]!r}"
            faults.setdefault(what, []).append(line)
            span = slice(prose, prose + surplus + 1)
            cells[span] = [(dialect.separator + " " * dialect.padded).join(cells[span])]
        yield (cells + [""] * width)[:width] if surplus else cells
    if blank:
        job.note("input", EMPTY_ROW, file.name, blank)
    for what, lines in faults.items():
        shown = ", ".join(map(str, lines[:10])) + ", ..." * (len(lines) > 10)
        job.note("guess", what, f"{file.name}, line {shown}", len(lines))
