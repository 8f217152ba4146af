"""Batches of documents to one collection: its ids, its typed columns and its dates."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from topoi.columns import as_strings, unused
from topoi.errors import TopoiError
from topoi.reading.cells import typed
from topoi.reading.collection import Bags, Collection
from topoi.reading.dating import with_dates
from topoi.reading.job import TOP, Batch, Job, described
from topoi.reading.orders import files_of
from topoi.texts import Texts

Keeper = Callable[[Iterable[pl.Series]], Texts]


def assemble(batches: Iterable[Batch], job: Job, source: str, keep: Keeper) -> Collection:
    """`keep` is given the texts as they come, so that they need never be in memory together."""
    tables: list[pl.DataFrame] = []
    untyped: set[str] = set()
    bags: list[Bags] = []
    files: list[pl.Series] = []
    spellings: dict[str, str] = {}

    def texts() -> Iterator[pl.Series]:
        rows = 0
        for batch in batches:
            ids, stop = batch.ids, rows + len(batch.texts)
            if ids is None:
                ids = pl.int_range(rows, stop, eager=True).cast(pl.String)
            columns = respelled(batch.columns, spellings)
            tables.append(pl.DataFrame([ids.alias("id"), *columns]))
            untyped.update([] if batch.typed else columns.columns)
            bags.extend([batch.bags] if batch.bags else [])
            files.extend([] if batch.files is None else [batch.files.alias("")])
            rows = stop
            yield batch.texts

    joined = keep(texts())
    if not len(joined):
        reasons = [described(note) for note in job.notes if note.kind == "skipped"]
        more = [f"... and {len(reasons) - 5:,} more."] if len(reasons) > 5 else []
        raise TopoiError("\n".join([f"There are no documents in {source}.", *reasons[:5], *more]))
    if bags and len(tables) > 1:
        raise TopoiError(
            f"{source} holds counted words among other documents. Name one bag-of-words file alone."
        )
    table = stacked_tables(tables)
    # Nameless while it is typed, since Polars takes a name such as "*" for a pattern.
    table = pl.DataFrame({c.name: typed(c.alias("")) if c.name in untyped else c for c in table})
    blank = [n for n in untyped if n.startswith("column_") and table[n].null_count() == len(table)]
    if job.many and "folder" in table.columns and (as_strings(table["folder"]) == TOP).all():
        blank.append("folder")
    table = pl.DataFrame([column for column in table if column.name not in blank])
    date_column = None
    if job.options.need_text:
        table = with_distinct_ids(table, job)
    if job.options.need_text or job.options.date:
        table, date_column = with_dates(table, pl.concat(files) if files else files_of(table), job)
    return Collection(table, joined, date_column, job.report(), bags[0] if bags else None)


def respelled(columns: pl.DataFrame, spellings: dict[str, str]) -> pl.DataFrame:
    """So that one file's "Date" and another's "date" make one column."""
    names = {name: spellings.setdefault(name.casefold(), name) for name in columns.columns}
    changes = {old: new for old, new in names.items() if new not in names}
    return columns.rename(changes) if changes else columns


def stacked_tables(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """One table. A column whose type differs between blocks becomes numbers or strings."""
    kinds: dict[str, set[pl.DataType]] = {}
    schemas = [list(zip(table.columns, table.dtypes, strict=True)) for table in tables]
    for schema in schemas:
        for name, dtype in schema:
            kinds.setdefault(name, set()).update({dtype} - {pl.Null()})
    mixed = {
        name
        for name, dtypes in kinds.items()
        if len(dtypes) > 1 and not all(dtype.is_numeric() for dtype in dtypes)
    }

    def evened(column: pl.Series) -> pl.Series:
        differs = column.name in mixed or column.dtype == pl.Object
        return as_strings(column).alias(column.name) if differs else column

    even = (pl.DataFrame(list(map(evened, table))) for table in tables)
    same = all(schema == schemas[0] for schema in schemas)
    stacked = pl.concat(even, how="vertical" if same else "diagonal_relaxed", rechunk=True)
    return pl.DataFrame([c.cast(pl.String) if c.dtype == pl.Null else c for c in stacked])


def with_distinct_ids(table: pl.DataFrame, job: Job) -> pl.DataFrame:
    """Commands find a document by its id, so no two may share one. The user's value is kept."""
    given = table["id"].str.strip_chars()
    if not given.has_nulls() and given.min() and given.n_unique() == len(given):
        return pl.DataFrame([given if column.name == "id" else column for column in table])
    missing = given.fill_null("") == ""
    repeated = ~given.is_first_distinct() & ~missing
    ids, taken = given.to_list(), set(given)
    copies: dict[str, int] = {}
    for row in missing.arg_true():
        ids[row] = unused(f"row-{row}", taken)
        taken.add(ids[row])
    for row in repeated.arg_true():
        value = ids[row]
        while ids[row] in taken:
            copies[value] = copies.get(value, 1) + 1
            ids[row] = f"{value}#{copies[value]}"
        taken.add(ids[row])
    kept = unused("original_id", table.columns)
    for rows, what in ((missing, "missing"), (repeated, "repeated")):
        if count := int(rows.sum()):
            example = ids[rows.arg_true()[0]]
            job.note("guess", f"{what} ids made distinct, as given in {kept!r}", example, count)
    return table.with_columns(pl.Series("id", ids, pl.String), table["id"].alias(kept))
