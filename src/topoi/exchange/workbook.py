"""Tables as one xlsx workbook. What passes a limit of the format goes on to another sheet.

XlsxWriter makes the workbook with its sheets empty. It writes a cell at a time, which is too slow
for documents x topics, so the rows come from cells.py.
"""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO, BinaryIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from topoi.columns import workable
from topoi.exchange.cells import BOLD, STYLES, rows_xml
from topoi.exchange.tables import Blocks
from topoi.notes import log
from topoi.spreadsheet import flattened

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
_BLOCK_CELLS = 1 << 19
_CONTINUED = "continued"
_WIDTHS = {"id": 20, "label": 32, "words": 100, "word": 20, "text": 100}


def write_workbook(file: BinaryIO, tables: Mapping[str, Callable[[], Blocks]]) -> None:
    """One sheet for each table, written a block at a time."""
    with ExitStack() as scratch:
        book = _Book(scratch)
        for name, blocks in tables.items():
            for block in blocks():
                book.append(name, flattened(block))
        _pack(file, [sheet for sheets in book.sheets.values() for sheet in sheets])
    for name, sheets in book.sheets.items():
        if name == _CONTINUED:
            log.warning(
                f"A cell holds up to {LONGEST_CELL:,} characters. "
                f"Longer ones go on in the sheet '{_CONTINUED}'."
            )
        elif len(sheets) > 1:
            log.warning(f"The table of {name} is too large for one sheet; it has {len(sheets)}.")


@dataclass
class _Sheet:
    name: str
    header: list[str]
    rows: IO[bytes]  # their XML
    height: int = 0


@dataclass
class _Book:
    scratch: ExitStack
    sheets: dict[str, list[_Sheet]] = field(default_factory=dict)  # of each table

    def append(self, name: str, block: pl.DataFrame) -> None:
        """Add rows to a table. Each of its sheets has the header and the first column."""
        own, (key, *rest) = self.sheets.setdefault(name, []), block.columns
        step = MOST_COLUMNS - 1
        bands = [[key, *rest[first : first + step]] for first in range(0, len(rest) or 1, step)]
        while block.height:
            if not own or own[-1].height == MOST_ROWS:
                for band in bands:
                    rows = self.scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                    own.append(_Sheet(f"{name} {len(own) + 1}" if own else name, band, rows))
                    self._write(own[-1], pl.DataFrame([band], orient="row"), BOLD)
            count = min(MOST_ROWS - own[-1].height, _BLOCK_CELLS // block.width + 1)
            for sheet in own[-len(bands) :]:
                self._write(sheet, block.head(count)[sheet.header])
            block = block[count:]

    def _write(self, sheet: _Sheet, block: pl.DataFrame, style: str = "") -> None:
        columns, overflow = block.get_columns(), []
        for place, column in enumerate(map(workable, columns)):
            if column.dtype == pl.String:
                long = (column.str.len_chars() > LONGEST_CELL // 2).arg_true()
                cut = [_pieces(text) for text in column.gather(long)]
                columns[place] = column.clone().scatter(long, [pieces[0] for pieces in cut])
                overflow += [
                    (sheet.name, xl_rowcol_to_cell(sheet.height + row, place), part, piece)
                    for row, pieces in zip(long, cut, strict=True)
                    for part, piece in enumerate(pieces[1:], 2)
                ]
        sheet.rows.write(rows_xml(pl.DataFrame(columns), sheet.height + 1, style))
        sheet.height += block.height
        if overflow:
            header = ["sheet", "cell", "part", "text"]
            self.append(_CONTINUED, pl.DataFrame(overflow, header, orient="row"))


def _pieces(text: str) -> list[str]:
    """The limit is in UTF-16 units, and no character may be cut in two."""
    pieces, start = [], 0
    while start < len(text):
        units = text[start : start + LONGEST_CELL].encode("utf-16-le")[: 2 * LONGEST_CELL]
        pieces.append(units.decode("utf-16-le", "ignore"))
        start += len(pieces[-1])
    return pieces


def _pack(file: BinaryIO, sheets: list[_Sheet]) -> None:
    by_path = {f"xl/worksheets/sheet{number}.xml": each for number, each in enumerate(sheets, 1)}
    with (
        zipfile.ZipFile(_empty_workbook(sheets)) as empty,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed,
    ):
        for path in empty.namelist():
            if (sheet := by_path.get(path)) is None:
                packed.writestr(path, empty.read(path))
                continue
            last = xl_rowcol_to_cell(sheet.height - 1, len(sheet.header) - 1)
            frame = re.sub(rb'(?<=<dimension ref=")[^"]*', f"A1:{last}".encode(), empty.read(path))
            before, after = re.split(rb"(?<=<sheetData>).*(?=</sheetData>)", frame, maxsplit=1)
            # Only where it is needed: some spreadsheets cannot read Zip64.
            large = sheet.rows.tell() > zipfile.ZIP64_LIMIT * 0.9
            sheet.rows.seek(0)
            with packed.open(path, "w", force_zip64=large) as member:
                member.write(before)
                shutil.copyfileobj(sheet.rows, member, 1 << 20)
                member.write(after)


def _empty_workbook(sheets: list[_Sheet]) -> io.BytesIO:
    empty = io.BytesIO()
    with Workbook(empty, {"in_memory": True}) as book:
        styles = [book.add_format(style) for style in STYLES]
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            page.freeze_panes(1, 1)
            for place, heading in enumerate(sheet.header):
                page.set_column(place, place, _WIDTHS.get(heading, min(30, max(12, len(heading)))))
            for place, style in enumerate(styles):  # it numbers styles as they are first used
                page.write_blank(0, place, None, style)
    return empty
