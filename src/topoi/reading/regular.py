"""The rows of a delimited file that follow RFC 4180 to the letter, which Polars can read."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from topoi.reading.dialects import Dialect
from topoi.reading.job import BATCH_BYTES

_LINE_FEED, _TAB = b"\n\t"
_PLAIN_START = re.compile(rb'["0-9A-Za-wyz]')
_CACHED_BYTES = 1 << 17
_STAND_IN = "\x1e"  # for a quotation mark of several bytes, such as a load file's þ


class _Rows(NamedTuple):
    """The first rows of a block whose quotation marks follow the rules."""

    end: int  # in bytes
    lines: int
    filled: int  # rows that are not blank lines
    content: int  # bytes in cells and in separators
    sound: bool  # whether what follows is only unfinished


def regular_frames(
    blocks: Iterator[bytes], line: int, names: list[str], dialect: Dialect
) -> Generator[pl.DataFrame, None, tuple[bytes, int]]:
    """Until a block has another row. Returns the bytes left over, and their line."""
    separator, rest = dialect.separator, b""
    if dialect.escape or dialect.padded or len(names) < 2 or not separator.isascii():
        return rest, line
    quote = dialect.quote if dialect.quote.isascii() else _STAND_IN
    written, used = dialect.quote.encode(), quote.encode()
    for block in filter(None, blocks):
        block = rest + block
        if used != written:
            if used in block:
                return block, line
            block = block.replace(written, used)
        rows = _well_quoted(block, ord(separator), ord(quote))
        if rows.end:
            if (frame := _parsed(block[: rows.end], len(names), separator, quote, rows)) is None:
                return block.replace(used, written), line
            if used != written:
                frame = frame.select(pl.all().str.replace_all(quote, dialect.quote, literal=True))
            frame.columns = names
            yield frame
        rest, line = block[rows.end :].replace(used, written), line + rows.lines
        if not rows.sound or len(rest) > BATCH_BYTES:
            break
    return rest, line


def _parsed(
    data: bytes, width: int, separator: str, quote: str, rows: _Rows
) -> pl.DataFrame | None:
    """None if a row has too many cells or too few."""
    # Polars would drop a blank first line, and take a start such as "x^" for a compressor's mark.
    heading = b"" if _PLAIN_START.match(data) else separator.join("0" * width).encode() + b"\n"
    try:
        frame = pl.read_csv(
            heading + data,
            has_header=False,
            separator=separator,
            quote_char=quote,
            infer_schema=False,
            empty_string_is_null=False,
        )[1 if heading else 0 :]
    except pl.exceptions.PolarsError:
        return None
    # Polars pads a short row in silence, but the bytes that are in no cell are the separators.
    in_cells = sum(frame.select(pl.all().str.len_bytes().sum()).row(0))
    is_full = frame.width == width and rows.content - in_cells == rows.filled * (width - 1)
    return frame if is_full else None


def _well_quoted(block: bytes, separator: int, quote: int) -> _Rows:
    """Unchecked, Polars would merge the rows between two stray quotes."""
    data, found = np.frombuffer(block, np.uint8), []
    for start in range(0, len(data), _CACHED_BYTES):
        part = data[start : start + _CACHED_BYTES]
        is_mark = (part == quote) | (part == _LINE_FEED)
        if separator == _TAB:
            is_mark |= part == _TAB
        found.append(start + is_mark.nonzero()[0])
    places = np.concatenate(found)
    marks = data[places]
    is_quote, is_feed = marks == quote, marks == _LINE_FEED
    quoted = np.logical_xor.accumulate(is_quote)
    ends, quotes = places[is_feed & ~quoted], places[is_quote]
    # Text may neither come just before an opening quote nor just after a closing one.
    # A block ends in a line feed, so there is always a byte after, and one "before" the first.
    before, after = data[quotes[::2] - 1], data[quotes[1::2] + 1]
    faults = [
        side[(beside != separator) & (beside != quote) & (beside != _LINE_FEED)]
        for side, beside in ((quotes[::2], before), (quotes[1::2], after))
    ]
    if len(tabs := places[quoted & (marks == _TAB)]):  # with a quoted line feed, perhaps two rows'
        feeds = places[quoted & is_feed]
        faults.append(tabs[np.isin(ends.searchsorted(tabs), ends.searchsorted(feeds))])
    fault = min((kind[0] for kind in faults if len(kind)), default=len(block))
    ends = ends[: ends.searchsorted(fault)]
    end = int(ends.max(initial=-1)) + 1
    count = quotes.searchsorted(end)
    doubled = np.count_nonzero(after[: count // 2] == quote)
    return _Rows(
        end,
        lines=int(np.count_nonzero(is_feed[: places.searchsorted(end)])),
        filled=int(np.count_nonzero(np.diff(ends, prepend=-1) > 1)),
        content=int(end - len(ends) - count + doubled),
        sound=fault == len(block),
    )
