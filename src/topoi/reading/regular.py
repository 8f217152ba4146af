"""The rows of a delimited file that follow RFC 4180 to the letter, which Polars can read."""

from collections.abc import Generator, Iterator

import numpy as np
import polars as pl

from topoi.reading.dialects import Dialect
from topoi.reading.job import BATCH_BYTES

_LINE_FEED = ord("\n")
_CACHED_BYTES = 1 << 17
_STAND_IN = "\x1e"  # for a quotation mark of several bytes, such as a load file's þ


def regular_frames(
    blocks: Iterator[bytes], line: int, names: list[str], dialect: Dialect
) -> Generator[pl.DataFrame, None, tuple[bytes, int]]:
    """Up to the first other row. Returns the bytes left over, and their line."""
    separator, rest = dialect.separator, b""
    if dialect.escape or dialect.padded or len(names) < 2 or not separator.isascii():
        return rest, line
    quote = dialect.quote if dialect.quote.isascii() else _STAND_IN
    written, used = dialect.quote.encode(), quote.encode()
    # A first line of our own, so that the data is never taken for a compressor's mark.
    heading = separator.join(f"{quote}{n}{quote}" for n in range(len(names))).encode() + b"\n"
    for block in filter(None, blocks):
        block = rest + block
        if used != written:
            if used in block:
                return block, line
            block = block.replace(written, used)
        end, lines, sound = _regular_rows(block, len(names), ord(separator), ord(quote))
        rest, line = block[end:].replace(used, written), line + lines
        if end:
            frame = pl.read_csv(
                b"".join([heading, memoryview(block)[:end]]),
                separator=separator,
                quote_char=quote,
                infer_schema=False,
                empty_string_is_null=False,
            )
            if used != written:
                frame = frame.select(pl.all().str.replace_all(quote, dialect.quote, literal=True))
            frame.columns = names
            yield frame
        if not sound or len(rest) > BATCH_BYTES:
            break
    return rest, line


def _regular_rows(block: bytes, width: int, separator: int, quote: int) -> tuple[int, int, bool]:
    """The bytes and the lines of the first regular rows, and whether the rest may be regular too.

    Unchecked, Polars would merge the rows between two stray quotes.
    """
    data = np.frombuffer(block, np.uint8)
    found = []
    for start in range(0, len(data), _CACHED_BYTES):
        part = data[start : start + _CACHED_BYTES]
        is_mark = (part == quote) | (part == separator) | (part == _LINE_FEED)
        found.append(start + np.flatnonzero(is_mark))
    places = np.concatenate(found)
    marks = data[places]
    is_quote = marks == quote
    quoted = np.logical_xor.accumulate(is_quote)
    borders = places[~(quoted | is_quote)]
    last_cells = np.flatnonzero(data[borders] == _LINE_FEED)
    ends = borders[last_cells]
    blank = np.diff(ends, prepend=-1) == 1
    faults = [
        # Text may neither come just before an opening quote nor just after a closing one.
        places[is_quote & quoted & (np.diff(places, prepend=-1) > 1)],
        places[is_quote & ~quoted & (np.diff(places, append=len(data)) > 1)],
        ends[(np.diff(last_cells, prepend=-1) != width) & ~blank],
    ]
    if separator == ord("\t"):  # a quoted tab and a quoted line feed may be two rows' own
        tabs, feeds = (places[quoted & (marks == mark)] for mark in (separator, _LINE_FEED))
        faults.append(tabs[np.isin(ends.searchsorted(tabs), ends.searchsorted(feeds))])
    fault = min((kind[0] for kind in faults if len(kind)), default=len(block))
    end = int(ends[ends < fault].max(initial=-1)) + 1
    return end, int(np.count_nonzero((marks == _LINE_FEED) & (places < end))), fault == len(block)
