"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from string import ascii_uppercase, digits
from typing import IO

import fastexcel
import polars as pl

from topoi.columns import plain, unused
from topoi.reading.choosing import asked_for, note_choice, with_most_text
from topoi.reading.columns import batches_of
from topoi.reading.delimited import read_delimited
from topoi.reading.files import OLD_OFFICE, File, check_package
from topoi.reading.grids import HEAD_ROWS, below_labels, find_header, without_empty_rows
from topoi.reading.job import BATCH_BYTES, BATCH_ROWS, ROOM, Batch, Job, Unreadable

MOST_CELLS = 25_000_000 * min(ROOM, 4)
# An empty value is a real result only in a cell of the type "str".
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?=([^<>]*t="str")?)[^<>]*>\s*<f\b[^<>]*(?:/>|>[^<]*</f>)\s*'
    rb"(?(2)|(?:<v ?/>|<v></v>)?)\s*</c>"
)
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_REPEATS = re.compile(rb"""-repeated=["']([0-9]{1,12})""")


def read_workbook(file: File, job: Job) -> Iterator[Batch]:
    """The sheet with the most text, and every other that has the same columns."""
    head = file.head()
    # Many programs' "Export to Excel" only names a file so.
    if not head.startswith((b"PK", OLD_OFFICE)):
        bare = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        if bare.startswith((b"<", b"MIME-Version:")):
            raise Unreadable(
                "it is HTML or XML under a workbook's name. "
                "Open it in a spreadsheet program, and save it as XLSX or CSV"
            )
        if re.search(rb"[\t,;]", bare) and not re.search(rb"[\x01-\x08]", bare):
            job.note("guess", "read as CSV, whatever its name", file.name)
            yield from read_delimited(file, job)
            return
    unsaved: list[bytes] = []
    with file.on_disk() as path:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as package:
                check_package(package, path.stat().st_size)
                for part in package.namelist():
                    if re.fullmatch(r"xl/worksheets/[^/]*\.xml", part):
                        with package.open(part) as sheet:
                            unsaved += _checked(sheet)
                    elif part == "content.xml":
                        with package.open(part) as sheets:
                            _check_open_document(sheets)
        data = path.read_bytes()
    advice = ""
    if unsaved:
        cells = (
            f"formula cells with no saved value ({len(unsaved):,}, such as {unsaved[0].decode()})"
        )
        fix = "Open it in a spreadsheet program, and save it again"
        job.skip(f"{file.name}: {cells}", f"they are read as empty. {fix}")
        advice = f". It also has {cells}. {fix}"
    try:
        yield from _batches(data, file, job)
    except Unreadable as error:
        raise Unreadable(f"{error}{advice}") from error


def _batches(data: bytes, file: File, job: Job) -> Iterator[Batch]:
    if data.startswith(OLD_OFFICE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable("it needs a password. Save a copy without one")
    book = fastexcel.read_excel(data)
    names = asked_for(book.sheet_names, "sheet", job)
    jobs = {name: Job(job.options) for name in names}
    sheets: dict[str, pl.DataFrame] = {}
    for name in names:
        if (frame := _sheet(book, name, file, jobs[name])).height:
            sheets[name] = frame
        if sum(each.height * each.width for each in sheets.values()) > MOST_CELLS:
            raise Unreadable(
                f"its sheets are past the limit of {MOST_CELLS:,} cells. "
                "Name one with --table, or save it as CSV"
            )
    if not sheets:
        return
    best = with_most_text({name: (sheet, sheet.height) for name, sheet in sheets.items()}, job)
    columns = sheets[best].columns
    same = [
        name for name in sheets if [*map(plain, sheets[name].columns)] == [*map(plain, columns)]
    ]
    note_choice(same, list(sheets), "sheet", file, job)
    frames: list[pl.DataFrame] = []
    for name in same:
        job.notes.extend(jobs[name].notes)
        frame = sheets[name].rename(dict(zip(sheets[name].columns, columns, strict=True)))
        if len(same) > 1:
            frame = frame.with_columns(pl.lit(name).alias(unused("sheet", columns)))
        frames.extend(frame.iter_slices(BATCH_ROWS))
    yield from batches_of(frames, job, typed=False)


def _checked(sheet: IO[bytes]) -> list[bytes]:
    """The cells whose formulas have no saved value. Refuses a sheet that reaches too far.

    A sheet is loaded as a full rectangle, so one far cell could take all the memory.
    """
    unsaved: dict[bytes, None] = {}
    widest, height, block = b"A", 0, b""
    while more := sheet.read(BATCH_BYTES):
        block = block[-50_000:] + more  # a tag or a formula may lie across two
        if b"<f" in block:
            unsaved.update((found[1], None) for found in _UNSAVED.finditer(block))
        cells = b" ".join(re.findall(rb'<c r="([A-Z]{1,3}[0-9]{1,9})"[^<>/]*>', block))
        columns = {widest, *cells.translate(None, digits.encode()).split()}
        widest = max(columns, key=lambda letters: (len(letters), letters))
        rows = set(cells.translate(None, ascii_uppercase.encode()).split())
        height = max([height, *map(int, rows)])
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(widest)))
        _check_reach(width, height)
    return list(unsaved)


def _check_open_document(sheets: IO[bytes]) -> None:
    """Its cells do not say where they are, but each may stand for many."""
    held, row, rows, column, width = b"", 0, 0, 0, 0
    while more := sheets.read(BATCH_BYTES):
        block, mark, rest = (held + more).rpartition(b"<")
        held = (mark + rest)[:BATCH_BYTES]  # a tag may lie across two
        for kind, attributes in _OPEN_TAG.findall(block):
            repeats = b"-repeated=" in attributes and _REPEATS.search(attributes)
            times = int(repeats[1]) if repeats else 1
            if kind == b"-cell":
                column += times
                if b"value-type" in attributes and (column > width or rows):
                    width, row, rows = max(width, column), row + rows, 0
                    _check_reach(width, row)
            elif kind == b"-row":
                rows, column = rows + times, 0  # they count once a later cell is filled
            else:
                row = rows = width = 0


def _check_reach(width: int, height: int) -> None:
    if width * height > MOST_CELLS:
        from xlsxwriter.utility import xl_col_to_name

        raise Unreadable(
            f"a sheet reaches column {xl_col_to_name(width - 1)} and row {height:,}, past the "
            f"limit of {MOST_CELLS:,} cells. Delete the stray cells, or save it as CSV"
        )


def _sheet(book: fastexcel.ExcelReader, name: str, file: File, job: Job) -> pl.DataFrame:
    grid = book.load_sheet(name, header_row=None, dtypes="string").to_polars()
    if not grid.width:
        return grid
    if any(column.str.contains(r"^-?[0-9]+\.([0-9]{7}|0000)[0-9]*$").any() for column in grid):
        # As strings, numbers are rounded to nine places.
        exact = book.load_sheet(name, header_row=None, dtypes="float").to_polars()
        grid = grid.with_columns(
            pl.when(column.cast(pl.Float64, strict=False) != exact[column.name])
            .then(exact[column.name].cast(pl.String))
            .otherwise(column)
            for column in grid
        )
    grid = grid.with_columns(pl.all().str.replace_all("\r\n?", "\n"))
    top = grid.head(HEAD_ROWS).rows()
    names, start = find_header(top, file.name, job)
    start = below_labels(top, start, file.name, job)
    body = without_empty_rows(grid.slice(start), file.name, job)
    return body.rename(dict(zip(grid.columns, names, strict=False)))
