"""Reading back a short table, of names or ids, that topoi wrote and a person may have edited."""

from pathlib import Path

from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.reading.columns import as_strings, listed, matching
from topoi.reading.sources import collect
from topoi.spreadsheet import FORMULA_START


def read_columns(path: PathLike, *names: str) -> list[tuple[str, ...]]:
    """The rows of some columns as strings, without blank rows or the guard against formulas."""
    # Named, an id column is never made up from the numbers of the rows.
    table = collect(Path(path), id="id" if "id" in names else None, need_text=False).table
    columns = []
    for name in names:
        if (found := matching(name, table.columns)) is None:
            own = listed(column for column in table.columns if column != "id")
            raise TopoiError(
                f"{path} needs the columns {' and '.join(names)}, but it has these: {own}."
            )
        cells = as_strings(table[found]).fill_null("")
        columns.append(cells.str.replace(f"^'{FORMULA_START[1:]}", "$1"))
    return [row for row in zip(*columns, strict=True) if any(row)]
