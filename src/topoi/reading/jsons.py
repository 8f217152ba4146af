"""JSON and JSON Lines."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from topoi.columns import cell_text, listed, matching, plain
from topoi.reading.assembling import stacked_tables
from topoi.reading.columns import ID_NAMES, TEXT_NAMES, batches_of, series_of
from topoi.reading.decoding import FENCE, LONGEST_LINE, as_cell, count_lines, decoded, line_blocks
from topoi.reading.files import File, check_size
from topoi.reading.job import BATCH_BYTES, BATCH_ROWS, Batch, Document, Job, Unreadable

DEEPEST_COLUMN = 4  # objects within objects become columns such as "user.name", to this depth
MOST_FIELDS = 2000
MOST_CUTS = 8  # tried for each part of an array
LARGEST_RECORD = 1 << 20  # a larger file is read as a table of one row
_REMARK = re.compile(rf"^[ \t]*(//.*|#.*|{FENCE.pattern}\s*?)$", re.MULTILINE)


def read_json_lines(file: File, job: Job) -> Iterator[Batch]:
    if re.match(rb"\s*(\[\s*([{\r\n]|$)|\{[ \t]*[\r\n])", file.head().removeprefix(BOM_UTF8)):
        return _read_whole(file, job)
    return batches_of(_frames(file, job), job)


def _frames(file: File, job: Job) -> Iterator[pl.DataFrame]:
    first_line = 1
    for block in line_blocks(file, job):
        frame = _parse_quickly(block, pl.read_ndjson) if re.match(rb"\s*\{", block) else None
        yield frame_of(list(_records(block, first_line, file, job))) if frame is None else frame
        first_line += count_lines(block)


def _parse_quickly(block: bytes, parse: Callable[..., pl.DataFrame]) -> pl.DataFrame | None:
    """The block by Polars, unless it is irregular enough for Polars to alter or refuse it."""
    try:
        frame = parse(block, infer_schema_length=None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    if not frame.width or any(map(_may_be_altered, frame)):
        return None
    if parse is pl.read_json and any(dtype.is_numeric() for dtype in frame.dtypes):
        written = as_cell(block).str.count_matches(r'"\s*:\s*(?:true|false)').item()
        if written > sum(column.count() for column in frame if column.dtype == pl.Boolean):
            return None  # among numbers, true has become 1
    if frame.width > 32:  # Polars then loses the fields' order
        return pl.DataFrame(sorted(frame, key=lambda c: (block.find(_key(c.name)), c.name)))
    return frame


def _key(name: str) -> bytes:
    return f'"{name}":'.encode()


def _may_be_altered(column: pl.Series) -> bool:
    if column.dtype == pl.String:  # half of a surrogate pair becomes NUL
        return column.str.contains("\0", literal=True).any()
    if column.dtype.is_float():
        return (column.abs() >= 2**53).any()
    return column.dtype.is_nested() and column.dtype != pl.List(pl.String)


def _records(block: bytes, first_line: int, file: File, job: Job) -> Iterator[Any]:
    for number, line in enumerate(block.decode().split("\n"), first_line):
        if _REMARK.match(line):
            job.note("input", "comment left out", f"{file.name}, line {number:,}")
        elif line.strip():
            try:
                yield json.loads(line.lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is nested too deeply or holds a huge number")
                raise Unreadable(
                    f"line {number:,} is not valid JSON ({cause}). Mend or remove that line"
                ) from None


def read_json(file: File, job: Job) -> Iterator[Batch]:
    if re.match(rb"(?:\{[^\r\n]*\}(?:\r\n?|\n)){2}(?s:.)", file.head(1 << 20)):
        return read_json_lines(file, job)
    return _read_whole(file, job)


def _read_whole(file: File, job: Job) -> Iterator[Batch]:
    data = file.read("json array")
    if not job.options.encoding and (frame := _array_of_records(data)) is not None:
        return batches_of(frame.iter_slices(BATCH_ROWS), job)
    check_size(len(data), "json")
    # No line of JSON starts as a remark does, since a string cannot span lines.
    text = _REMARK.sub("", decoded(data, file.name, job)).rstrip()
    decoder, values, position = json.JSONDecoder(strict=False), [], len(text) - len(text.lstrip())
    try:
        while position < len(text):  # tools often write several values one after another
            value, position = decoder.raw_decode(text, position)
            values.append(value)
            while position < len(text) and text[position].isspace():
                position += 1
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error}). Mend it") from None
    records = _records_in(values[0], job) if len(values) == 1 else values
    return batches_of([frame_of(records)], job)


def _array_of_records(data: bytes) -> pl.DataFrame | None:
    """Parsed a part at a time, since parsing takes many times the memory of its input."""
    if not (opening := re.match(rb'\s*\[(?=\s*(\{\s*"[^"]{0,200}"))', data)):
        return None
    # A record probably starts as the first does. If this cuts one instead, the part is not JSON.
    between = re.compile(b",(?=\\s*%s)|\\Z" % re.escape(opening[1]))
    frames, start = [], opening.end()
    while start < len(data):
        for cut in islice(between.finditer(data, start + BATCH_BYTES), MOST_CUTS):
            part = b"".join([b"[", memoryview(data)[start : cut.start()], b"]" * len(cut[0])])
            if (frame := _part_of_array(part)) is not None:
                break
        else:
            return None
        frames.append(frame)
        start = cut.end()
    return stacked_tables(frames) if len(frames) > 1 else frames[0]


def _part_of_array(part: bytes) -> pl.DataFrame | None:
    if len(part) > LONGEST_LINE:
        return None
    try:
        frame = _parse_quickly(part, pl.read_json)
        return frame_of(json.loads(part.decode(), strict=False)) if frame is None else frame
    except (ValueError, RecursionError):
        return None


def is_record(data: bytes, job: Job) -> bool:
    """Whether a file is one object with a text in it, so that no table need be made of it."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return False
    if not isinstance(value, dict) or job.options.table or not job.options.need_text:
        return False
    text, id = _keys(fields := dict(_cells(value)), job)
    return isinstance(fields.get(text or ""), str) and bool(id or not job.options.id)


def parse_record(data: bytes, name: str, job: Job) -> Document:
    fields = dict(_cells(json.loads(data)))
    text, id = _keys(fields, job)
    if not job.options.text:
        job.note("guess", "text column (--text)", str(text))
    others = {
        f"original_{key}" if key in ("id", "text") else str(cell_text(key)): value
        for key, value in fields.items()
        if key not in (text, id)
    }
    return Document(fields[str(text)], others | {"id": cell_text(fields[id]) if id else None})


def _keys(fields: dict[str, Any], job: Job) -> tuple[str | None, str | None]:
    spellings = {plain(key): key for key in fields}

    def find(asked: str | None, usual: tuple[str, ...]) -> str | None:
        return next(filter(None, map(spellings.get, [plain(asked)] if asked else usual)), None)

    return find(job.options.text, TEXT_NAMES), find(job.options.id, ID_NAMES)


def _records_in(value: Any, job: Job) -> list[Any]:
    """The documents of a JSON value, in each of the layouts that people and pandas write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if job.options.table and (name := matching(job.options.table, list(value))):
        return _records_in(value[name], job)
    kinds = set(map(type, value.values()))
    if {"columns", "data"} <= value.keys() and kinds == {list}:
        rows = [row for row in value["data"] if isinstance(row, list)]
        if len(rows) == len(value["data"]) and {len(row) for row in rows} == {
            len(value["columns"])
        }:
            return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in rows]
    if any(
        isinstance(value.get(key), str) for key in (job.options.text, "text", "body", "content")
    ):
        return [value]
    tables = [k for k, v in value.items() if v and isinstance(v, list) and isinstance(v[0], dict)]
    if len(tables) > 1:
        raise Unreadable(f"it holds several lists: {listed(tables)}. Name one with --table")
    if tables:
        job.note("guess", "list of documents (--table)", tables[0])
        return list(value[tables[0]])
    if kinds == {list} and len(set(map(len, value.values()))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if kinds == {dict}:
        inner = list(dict.fromkeys(chain.from_iterable(value.values())))
        if all(key.isdigit() for key in inner) or matching(job.options.text or "text", list(value)):
            return [{name: cells.get(key) for name, cells in value.items()} for key in inner]
        return [{"key" if "id" in row else "id": key, **row} for key, row in value.items()]
    by_id = kinds == {str} and {*ID_NAMES, *TEXT_NAMES}.isdisjoint(map(plain, value))
    if by_id and not job.many and not job.options.text:
        return [{"id": key, "text": text} for key, text in value.items()]
    if len(value) == 1 and kinds == {list}:
        return list(*value.values())
    return [value]


def frame_of(records: list[Any]) -> pl.DataFrame:
    rows = [
        dict(_cells(record)) if isinstance(record, dict) else {"text": record} for record in records
    ]
    names = dict.fromkeys(chain.from_iterable(rows))
    if len(names) > MOST_FIELDS:
        raise Unreadable(f"its records have more than {MOST_FIELDS:,} different fields")
    return pl.DataFrame(
        {str(cell_text(name)): series_of("", [row.get(name) for row in rows]) for name in names}
    )


def _cells(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and 0 < len(value) <= 100 and depth < DEEPEST_COLUMN:
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, value
