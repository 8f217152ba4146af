"""Writing a list of documents to a file that a reviewer opens."""

from pathlib import Path
from typing import BinaryIO

import polars as pl

from topoi.errors import TopoiError
from topoi.files import replacing
from topoi.notes import log
from topoi.spreadsheet import flattened, for_csv, without_bytes

_MOST_SHEET_ROWS = 1_048_575
_WIDE = {"text": 110, "excerpt": 80}


def check_sheet(path: str, ids_only: bool) -> None:
    """Refuse a name whose format is unknown. `ids_only` allows a plain list of ids."""
    known = (".csv", ".xlsx", ".json", *[".txt"] * ids_only)
    if Path(path).suffix.lower() not in known:
        raise TopoiError(
            f"Cannot tell what to write in {path}. End its name in {', '.join(known)}."
        )


def write_sheet(table: pl.DataFrame, path: str) -> None:
    """Write a table in the format of its name."""
    with replacing(path) as file:
        match Path(path).suffix.lower():
            case ".csv":
                for_csv(table).write_csv(file, include_bom=True)  # or Excel misreads accents
            case ".json":
                file.write(without_bytes(table).write_json().encode())
            case ".txt":
                file.writelines(f"{id}\n".encode() for id in table["id"])
            case _:
                _write_workbook(flattened(table), file)
    log.info(f"Wrote {table.height:,} rows to {path}.")


def _write_workbook(table: pl.DataFrame, file: BinaryIO) -> None:
    from xlsxwriter import Workbook

    if table.height > _MOST_SHEET_ROWS:
        raise TopoiError(f"A workbook cannot hold {table.height:,} rows. Write a .csv instead.")
    table = table.with_columns(pl.selectors.temporal().cast(pl.String))  # Excel starts in 1900
    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with Workbook(file, options | {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
        for place, column in enumerate(table):
            sheet.set_column(place, place, _WIDE.get(column.name, 16), wrapped)
            # `write` would take "{=...}" for an array formula.
            write = sheet.write_string if column.dtype == pl.String else sheet.write
            for row, cell in enumerate(column, 1):
                if cell is not None:
                    write(row, place, cell)
