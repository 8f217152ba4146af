"""Paths to batches of documents: which files there are, and what becomes of a bad one."""

import glob
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path

import polars as pl

from topoi.columns import unused
from topoi.errors import TopoiError
from topoi.progress import Report, progress
from topoi.reading.files import File, failing_as, spooled
from topoi.reading.formats import DOCUMENTS, format_of, may_have_companions, reader_of
from topoi.reading.job import BATCH_BYTES, TOP, Batch, Job, Piece, Unreadable
from topoi.reading.jsons import LARGEST_RECORD, is_record
from topoi.reading.parsing import parsed
from topoi.reading.walking import files_in_archive, files_in_folder, opened_archive, printable

MOST_HELD = 100_000  # names of files

Listing = Callable[[Job], Iterator[File]]


def read_paths(paths: list[str], job: Job) -> Iterator[Batch]:
    if paths == ["-"] or (len(paths) == 1 and _is_pipe(paths[0])):
        yield from _read_stream(paths[0], job)
        return
    roots = list(dict.fromkeys(found for path in paths for found in _expanded(path)))
    job.many = len(roots) > 1 or roots[0].is_dir()
    with progress("Reading") as report:
        if job.many:
            yield from parsed(_tree(partial(_files_under, roots), job, report), job)
        else:
            file = File(printable(roots[0].name), str(roots[0]))
            file.report = report
            yield from parsed(_contents(file, job), job)


def _is_pipe(path: str) -> bool:
    return os.path.exists(path) and (Path(path).is_fifo() or path == "/dev/stdin")  # noqa: PTH110


def _read_stream(path: str, job: Job) -> Iterator[Batch]:
    """A stream is copied first, since some formats are read more than once or from the end."""
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise TopoiError('"-" means standard input, but nothing is piped in. Name a file instead.')
    with (
        nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream,
        spooled(iter(partial(stream.read, BATCH_BYTES), b"")) as copy,
    ):
        packed = File("stdin", str(copy)).head(2) == b"\x1f\x8b"
        file = File("stdin.gz" if packed else "stdin", str(copy))
        yield from parsed(_contents(file, job, piped=True), job)


def _expanded(path: str) -> list[Path]:
    """Absolute paths. Patterns are expanded here for Python and for shells that do not."""
    if path == "-":
        raise TopoiError('Give "-", for standard input, alone.')
    whole = os.path.expanduser(path)  # noqa: PTH111
    if os.path.lexists(whole):
        return [Path(os.path.abspath(whole))]  # noqa: PTH100
    if "://" in path:
        raise TopoiError(f"topoi reads only local files. Download {path} first.")
    if len(path) > 1000 or "\n" in path or "\0" in path:
        raise TopoiError("A string alone is taken as a path. Put texts in a list: [text].")
    if found := sorted(glob.glob(whole, recursive=True)):  # noqa: PTH207
        return [Path(os.path.abspath(match)) for match in found]  # noqa: PTH100
    raise TopoiError(f"There is no file or folder {printable(path)!r}. Check the name.")


def _files_under(roots: list[Path], job: Job) -> Iterator[File]:
    """Named by their paths below the folder that holds all the roots."""
    folders = {root for root in roots if os.path.isdir(root)}  # noqa: PTH112
    roots = [root for root in roots if folders.isdisjoint(root.parents)]
    try:
        base = os.path.commonpath([root if root in folders else root.parent for root in roots])
    except ValueError:  # on different drives
        base = ""
    for root in roots:
        name = printable((root.relative_to(base) if base else root).as_posix())
        if root in folders:
            yield from files_in_folder(str(root), "" if name == "." else name + "/", job)
        else:
            yield File(name, str(root))


def _tree(listing: Listing, job: Job, report: Report | None = None) -> Iterator[Piece | Batch]:
    """Files that claim other files as their parts come first. A long list is not held."""
    listed = Job(job.options)
    files = listing(listed)
    held, first, count = list(islice(files, MOST_HELD)), [], 0
    for file in chain(held, files):
        count += 1
        if may_have_companions(file):
            first.append(file)
    if count == len(held):
        job.notes += listed.notes
    rest = held if count == len(held) else listing(job)
    rest = filterfalse(may_have_companions, rest) if first else rest
    for done, file in enumerate(chain(first, rest)):
        if report and done % 16 == 0:
            report(done / max(count, 1))
        if job.claimed and file.key in job.claimed:
            continue
        rows = 0
        try:
            for item in _contents(file, job):
                rows += 1 if isinstance(item, Piece) else len(item.texts)
                yield item
        except Unreadable as error:
            shown = f"{file.name} after its first {rows:,} rows" if rows else file.name
            job.skip(shown, str(error))


def _contents(file: File, job: Job, piped: bool = False) -> Iterator[Piece | Batch]:
    kind = format_of(file, job, piped)
    if kind in DOCUMENTS:
        yield Piece(file.name, kind, file.read(kind))
    elif not file.head(1):
        raise Unreadable("it is empty")
    elif kind == "json" and job.many and is_record(head := file.head(LARGEST_RECORD), job):
        yield Piece(file.name, "record", head)
    elif kind == "zip":
        prefix, job.many = f"{file.name}/" if job.many else "", True
        with opened_archive(file) as archive:
            yield from _tree(partial(files_in_archive, archive, prefix), job, file.report)
    elif kind == "mbox":
        from topoi.reading.mail import split_mailbox

        yield from split_mailbox(file, job)
    else:
        with failing_as(f"not readable as {kind}"):
            batches = reader_of(kind)(file, job)
            yield from _among_others(batches, file) if job.many else batches


def _among_others(batches: Iterable[Batch], file: File) -> Iterator[Batch]:
    """Rows say which file they came from, and those with no id are named for it."""
    rows = 0
    for batch in batches:
        count, ids = len(batch.texts), batch.ids
        rows += count
        if batch.bags:
            yield batch
            continue
        if ids is None:
            ids = f"{file.name}#" + pl.int_range(rows - count, rows, eager=True).cast(pl.String)
        columns = batch.columns.get_columns()
        for name, value in (("file", file.name), ("folder", file.name.rpartition("/")[0] or TOP)):
            if value != TOP or name not in batch.columns:
                name = unused(name, batch.columns.columns)
                columns.append(pl.repeat(value, count, eager=True).alias(name))
        files = pl.repeat(file.name, count, eager=True)
        yield Batch(batch.texts, ids, pl.DataFrame(columns), batch.typed, files=files)
    if not rows:
        raise Unreadable("it has no rows")
