"""Rows of cells, as in a CSV file or a sheet, to a table: finding the header."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from topoi.columns import plain, unused
from topoi.reading.columns import ID_NAMES, TEXT_NAMES
from topoi.reading.job import Job, Unreadable

HEAD_ROWS = 200  # the header is looked for with this many rows in view
MOST_TITLE_ROWS = 20
EMPTY_ROW = "empty row left out"
MOST_COLUMNS = 20_000
# What people call the only column of a table.
LONE_NAMES = {
    name + ending
    for name in (*TEXT_NAMES, "abstract", "answer", "comment", "description", "document",
                 "feedback", "message", "response", "review", "tweet")
    for ending in ("", "s")
}  # fmt: skip
_VALUE = re.compile(r"[-+]?\d[\d.,:/ T-]*")

Row = Sequence[str | None]


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and not cell.isspace()]


def find_header(rows: Sequence[Row], name: str, job: Job) -> tuple[list[str], int]:
    """The column names, and the number of the first row of data."""
    counts = [len(filled(row)) for row in rows]
    numbers = [number for number, count in enumerate(counts) if count]
    if not numbers:
        return [], len(rows)
    if max(map(len, rows)) > MOST_COLUMNS:
        raise Unreadable(f"it has a row past the limit of {MOST_COLUMNS:,} columns")
    options = job.options
    asked = {plain(str(name)) for name in (options.text, options.id, options.date) if name}
    known = asked | {*TEXT_NAMES, *ID_NAMES}
    widths = Counter(filter(None, counts))
    usual = max(widths, key=lambda width: (widths[width], width))
    if max(widths) == 1:
        known |= LONE_NAMES

    def is_known(number: int) -> bool:
        cells = filled(rows[number])
        return len(cells) >= min(2, usual) and any(plain(cell) in known for cell in cells)

    def is_title(number: int, below: int) -> bool:
        cells = filled(rows[number])
        narrow = len(cells) < usual and (below > number + 1 or len(cells) < usual * 0.6)
        return narrow or len(cells) < min(2, usual) or _is_prose(rows[number], rows[below])

    top = numbers[:MOST_TITLE_ROWS]
    pairs = zip(top, [*numbers[1:], numbers[-1]], strict=False)
    start = next((number for number, below in pairs if not is_title(number, below)), top[0])
    # A row that names the text or the id is the header, if only narrower rows or labels precede it.
    named = next((number for number in top if is_known(number)), None)
    if named is not None and (named < start or _are_titles(rows[start:named], rows[named])):
        start = named
    for number in numbers[: numbers.index(start)]:
        job.note("guess", "title above the header", " ".join(filled(rows[number]))[:200])
    if start != named and _is_data(rows[start], rows[start + 1 :]):
        job.note("guess", "no header, so the first row is a document", name)
        return [f"column_{place}" for place in range(1, len(rows[start]) + 1)], start
    names: dict[str, None] = {}
    for place, cell in enumerate(rows[start], 1):
        heading = (cell or "").strip() or f"column_{place}"
        names[unused(f"{heading}_{place}", names) if heading in names else heading] = None
    return list(names), start + 1


def below_labels(rows: Sequence[Row], start: int, name: str, job: Job) -> int:
    """The first row of answers. Qualtrics puts the questions and their ids under the header."""
    for number in reversed(range(start, min(start + 2, len(rows)))):
        cells = filled(rows[number])
        are_ids = cells and all(re.match(r"""\{["']ImportId["']""", cell) for cell in cells)
        if are_ids or (number == start and {"Response ID", "ResponseID"}.intersection(cells)):
            job.note("guess", "rows of labels under the header left out", name)
            return number + 1
    return start


def _is_prose(row: Row, below: Row) -> bool:
    """Whether a line was cut at its commas, as "Survey results, 2021" is, and the next was not."""
    spaced = [{(cell or "")[:1] == " " for cell in cells[1:] if cell} for cells in (row, below)]
    return spaced == [{True}, {False}] and " " in (row[0] or "").strip()


def _are_titles(above: Sequence[Row], header: Row) -> bool:
    width = len(filled(header))
    if width == 1:
        # With one column, a title is told from a document by a gap or a "#".
        return all(cells[0].startswith("#") for cells in map(filled, above) if cells) or (
            len(above) <= 6 and (not filled(above[-1]) or plain(filled(header)[0]) == "text")
        )
    return all(
        len(cells) < width or cells[0].endswith(":") or cells[0].startswith("#")
        for cells in map(filled, above)
    )


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a first row is like those below it. A survey's headings are long, but not numbers."""
    cells = filled(row)
    if len(cells) == 1:
        return len(cells[0].split()) > 3 and not cells[0].endswith(("?", ":"))
    values = sum(bool(_VALUE.fullmatch(cell)) for cell in cells)
    sentences = sum(len(cell.split()) > 3 for cell in cells)
    if values and (sentences or _VALUE.fullmatch(cells[0])):
        return True
    columns = [
        [(r[place] or "").strip() for r in below if len(r) > place] for place in range(len(row))
    ]
    alike = [
        cell.strip() in column or _is_code(cell.strip(), column)
        for cell, column in zip(row, columns, strict=True)
        if cell and cell.strip()
    ]
    return any(len(cell) > 300 for cell in cells) or bool(sentences and any(alike))


def _is_code(cell: str, column: list[str]) -> bool:
    shapes = {re.sub(r"\d+", "0", value) for value in [cell, *column] if value}
    return len(shapes) == 1 and any(character.isdigit() for character in cell)


def without_empty_rows(frame: pl.DataFrame, name: str, job: Job) -> pl.DataFrame:
    first = frame.to_series()
    if not first.has_nulls() and first.str.contains(r"\S").all():
        return frame
    kept = frame.filter(pl.any_horizontal(pl.all().str.contains(r"\S")))
    if kept.height < frame.height:
        job.note("input", EMPTY_ROW, name, frame.height - kept.height)
    return kept
