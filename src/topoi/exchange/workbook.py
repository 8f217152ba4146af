"""Tables as one xlsx workbook. What passes a limit of the format goes on to another sheet."""

import tempfile
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from math import isfinite
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from topoi.exchange.tables import Blocks
from topoi.notes import log
from topoi.spreadsheet import flattened

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
_EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits
_FIRST_DAY = date(1900, 3, 1)  # earlier dates are impossible or off by one
_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}
_WIDTHS = {"id": 20, "label": 32, "words": 100, "word": 20, "text": 100}


def write_workbook(file: BinaryIO, tables: Mapping[str, Callable[[], Blocks]]) -> None:
    """One sheet for each table, written a row at a time."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = _Book(xlsxwriter.Workbook(file, options))
        for name, blocks in tables.items():
            book.add(name, blocks())
        book.close()


class _Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook, self._bold = workbook, workbook.add_format({"bold": True})
        self._formats = {
            kind: workbook.add_format({"num_format": f}) for kind, f in _FORMATS.items()
        }
        self._overflow: _Table | None = None

    def add(self, name: str, blocks: Blocks) -> None:
        table = None
        for block in map(flattened, blocks):
            table = table or _Table(self, name, block.columns)
            for row in block.iter_rows():
                table.append(row)
        if table and table.sheet_count > 1:
            log.warning(
                f"The table of {name} is too large for one sheet; it has {table.sheet_count}."
            )

    def close(self) -> None:
        if self._overflow:
            log.warning(
                f"A cell holds up to {LONGEST_CELL:,} characters. "
                "Longer ones go on in the sheet 'continued'."
            )
        try:
            self._workbook.close()
        except FileCreateError as error:
            raise error.args[0] from error

    def sheet(self, name: str, header: list[str]) -> Any:
        sheet = self._workbook.add_worksheet(name)
        sheet.freeze_panes(1, 1)
        sheet.set_row(0, None, self._bold)
        for column, heading in enumerate(header):
            sheet.set_column(column, column, _WIDTHS.get(heading, min(30, max(12, len(heading)))))
            self.write(sheet, 0, column, heading)
        return sheet

    def write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        """Only numbers, truth values and dates that a spreadsheet holds exactly are not text."""
        kind = type(value)
        if (kind is float and isfinite(value)) or (kind is int and abs(value) < _EXACT_BELOW):
            sheet.write_number(row, column, value)
        elif kind is bool:
            sheet.write_boolean(row, column, value)
        elif kind in _FORMATS and _is_plain_date(value):
            sheet.write_datetime(row, column, value, self._formats[kind])
        elif value is not None:
            self._write_text(sheet, row, column, str(value))

    def _write_text(self, sheet: Any, row: int, column: int, text: str) -> None:
        if len(text) > LONGEST_CELL // 2:
            text, *rest = _pieces(text)
            for part, piece in enumerate(rest, 2):
                header = ["sheet", "cell", "part", "text"]
                self._overflow = self._overflow or _Table(self, "continued", header)
                self._overflow.append((sheet.name, xl_rowcol_to_cell(row, column), part, piece))
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for its own markup, and write it unescaped.
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text)


class _Table:
    """Rows for as many sheets as they need. Every sheet has the header and the first column."""

    def __init__(self, book: _Book, name: str, header: list[str]) -> None:
        self._book, self._name, self._header = book, name, header
        firsts = range(1, max(2, len(header)), MOST_COLUMNS - 1)
        self._bands = [slice(first, first + MOST_COLUMNS - 1) for first in firsts]
        self._sheets: list[Any] = []
        self._row, self.sheet_count = MOST_ROWS, 0

    def append(self, values: tuple[Any, ...]) -> None:
        if self._row == MOST_ROWS:
            self._sheets, self._row = [self._new_sheet(band) for band in self._bands], 1
        write, row = self._book.write, self._row
        for sheet, band in zip(self._sheets, self._bands, strict=True):
            for column, value in enumerate((values[0], *values[band])):
                write(sheet, row, column, value)
        self._row += 1

    def _new_sheet(self, band: slice) -> Any:
        self.sheet_count += 1
        name = self._name if self.sheet_count == 1 else f"{self._name} {self.sheet_count}"
        return self._book.sheet(name, [self._header[0], *self._header[band]])


def _is_plain_date(value: Any) -> bool:
    if getattr(value, "tzinfo", None):
        return False
    return isinstance(value, time) or value.toordinal() >= _FIRST_DAY.toordinal()


def _pieces(text: str) -> list[str]:
    """The limit is in UTF-16 units, and no character may be cut in two."""
    pieces, start = [], 0
    while start < len(text):
        units = text[start : start + LONGEST_CELL].encode("utf-16-le")[: 2 * LONGEST_CELL]
        pieces.append(units.decode("utf-16-le", "ignore"))
        start += len(pieces[-1])
    return pieces
