"""A document on each line: plain, or as MALLET and MeTA write them."""

from collections.abc import Iterator
from itertools import islice

import polars as pl

from topoi.reading.decoding import line_blocks, line_column, lines_of
from topoi.reading.files import File
from topoi.reading.job import Batch, Job, Unreadable
from topoi.reading.walking import Neighbours


def _line_columns(file: File, job: Job) -> Iterator[pl.Series]:
    return map(line_column, line_blocks(file, job))


def read_lines(file: File, job: Job) -> Iterator[Batch]:
    """A blank line before the last text is an empty document, so that ids stay line numbers."""
    held = pl.Series(dtype=pl.String)
    for block in _line_columns(file, job):
        lines = pl.concat([held, block])
        filled = lines.str.contains(r"\S").arg_true()
        end = filled[-1] + 1 if len(filled) else 0
        if end:
            yield Batch(lines[:end], None, pl.DataFrame())
        held = lines[end:]
    if len(held):
        job.note("input", "blank line at the end left out", file.name, len(held))


def read_mallet(file: File, job: Job) -> Iterator[Batch]:
    """`name label text`. Between tabs, a name or a label may hold spaces."""
    for lines in _line_columns(file, job):
        lines = lines.filter(lines.str.contains(r"\S"))
        # Groups are slow to extract, so the text is cut off first.
        starts = lines.str.extract(r"^\s*\S+\s*\S*\s*", 0)
        fields = starts.str.extract_groups(r"^\s*(\S+?),?(?:\s+|$)(\S*?),?\s*$")
        if lines.str.contains("\t", literal=True).any():
            tabbed = lines.str.extract(r"^[^\t]*\t[^\t]*\t", 0)
            starts = tabbed.fill_null(starts)
            fields = tabbed.str.extract_groups(r"(.*)\t(.*)\t").fill_null(fields)
        ids, labels = fields.struct.unnest()
        if len(lines):
            texts = pl.select(pl.lit(lines).str.strip_prefix(starts)).to_series()
            yield Batch(texts, ids, labels.to_frame("label"), typed=False)


def read_meta(file: File, job: Job) -> Iterator[Batch]:
    """`NAME.dat`, with a label for each line in `NAME.dat.labels` if there is one."""
    name = file.name.rpartition("/")[2].removesuffix(file.packing)
    if not job.options.input_format:
        job.note("guess", "one document a line (--input-format)", file.name)
    labels_file = Neighbours(file).find([f"{name}.labels"])
    if labels_file is None:
        yield from read_lines(file, job)
        return
    job.claimed.add(labels_file.key)
    labels = lines_of(line_blocks(labels_file, job))
    mismatch = Unreadable(f"{labels_file.name} does not have one label for each of its lines")
    for lines in _line_columns(file, job):
        column = pl.Series("label", list(islice(labels, len(lines))), pl.String)
        if len(column) < len(lines) and lines[len(column) :].str.contains(r"\S").any():
            raise mismatch
        yield Batch(lines[: len(column)], None, column.to_frame(), typed=False)
    if any(label.strip() for label in labels):
        raise mismatch
