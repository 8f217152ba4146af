"""Documents that are already counted: LDA-C, UCI bag of words and Matrix Market."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np
import polars as pl

from topoi.arrays import Array, offsets_of
from topoi.columns import unused
from topoi.counts import Counts
from topoi.reading.collection import Bags
from topoi.reading.decoding import decoded, line_blocks, line_column
from topoi.reading.files import File
from topoi.reading.job import Batch, Job, Unreadable
from topoi.reading.walking import Neighbours

# Empty documents and unnamed words cost nothing to claim in a header, but memory to hold.
MOST_UNSEEN = 5_000_000
LARGEST_COUNT = 1 << 24  # the last that single precision holds exactly


def read_ldac(file: File, job: Job) -> Iterator[Batch]:
    """`M id:count ...` on each line, with ids from 0."""
    lengths, pairs, first = [np.empty(0, np.int64)], [np.empty((0, 2), np.float32)], 1
    for block in line_blocks(file, job):
        lines = line_column(block).str.strip_chars()
        stated = lines.str.extract(r"^[0-9]{1,9}(?:[ \t]|$)", 0).str.strip_chars().cast(pl.Int64)
        sound = lines.str.contains(r"^[0-9]+([ \t]+[0-9]+:[0-9.eE+]+)*$")
        sound &= (lines.str.count_matches(":") == stated).fill_null(False)
        if len(bad := (~sound & (lines != "")).arg_true()):
            raise Unreadable(f"line {first + bad[0]:,} is not a number M and then M pairs id:count")
        lengths.append(stated.drop_nulls().to_numpy())
        starts = offsets_of(2 * lengths[-1] + 1)[:-1]
        pairs.append(np.delete(_numbers(block, 1), starts).reshape(-1, 2))
        first += len(lines)
    sizes, entries = np.concatenate(lengths), np.concatenate(pairs)
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    yield _batch(rows, entries[:, 0], entries[:, 1], len(sizes), None, file, job)


def read_uci(file: File, job: Job) -> Iterator[Batch]:
    """The numbers of documents, words and entries; then `doc word count`, with ids from 1."""
    yield _read_triples(line_blocks(file, job), 3, file, job)


def read_matrix_market(file: File, job: Job) -> Iterator[Batch]:
    """The same triples under a banner and comments. Rows are documents."""
    blocks = line_blocks(file, job)
    first = next(blocks, b"")
    banner = re.match(rb"%%MatrixMarket\s+matrix\s+coordinate\s+(\w+)\s+general", first, re.I)
    if not banner or banner[1].lower() not in (b"real", b"integer", b"pattern"):
        raise Unreadable("only a Matrix Market file of type 'coordinate ... general' holds counts")
    body = re.sub(rb"\A(?:%.*\n|\s*\n)+", b"", first)
    yield _read_triples(
        chain([body], blocks), 2 if banner[1].lower() == b"pattern" else 3, file, job
    )


def _read_triples(blocks: Iterator[bytes], width: int, file: File, job: Job) -> Batch:
    first = next(blocks, b"")
    header = re.match(rb"\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s", first)
    if not header:
        raise Unreadable("it does not begin with its numbers of documents, words and entries")
    documents, words, stated = map(int, header.groups())
    body = chain([first[header.end() :]], blocks)
    entries = np.concatenate([_numbers(block, width) for block in body])
    if len(entries) != stated:
        raise Unreadable(f"its header promises {stated:,} entries, but it has {len(entries):,}")
    values = entries[:, 2] if width == 3 else np.ones(stated)
    return _batch(entries[:, 0] - 1, entries[:, 1] - 1, values, documents, words, file, job)


def _numbers(block: bytes, width: int) -> Array:
    """Rows of `width` numbers."""
    if width > 1:
        with suppress(pl.exceptions.PolarsError):  # as programs write them: quicker to parse
            schema = dict.fromkeys(map(str, range(width)), pl.Int32)
            heading = " ".join(schema).encode() + b"\n"
            rows = pl.read_csv(heading + block.lstrip(), separator=" ", schema=schema)
            if not any(column.has_nulls() for column in rows):
                return rows.to_numpy()
    column = b"number\n" + block.translate(bytes.maketrans(b" \t:", b"\n\n\n"))
    try:
        numbers = pl.read_csv(column, schema={"number": pl.Float64}, quote_char=None).to_series()
        return numbers.drop_nulls().to_numpy().reshape(-1, width)
    except (ValueError, pl.exceptions.PolarsError):
        raise Unreadable("one of its entries lacks a number, or has something else") from None


def _batch(
    rows: Array, ids: Array, values: Array, height: int, width: int | None, file: File, job: Job
) -> Batch:
    if not ((values >= 0) & (values <= LARGEST_COUNT)).all():
        raise Unreadable(f"it has a count that is not between 0 and {LARGEST_COUNT:,}")
    words = _vocabulary(file, job)
    width = width if width is not None else int(min(1e12, ids.max(initial=-1))) + 1
    if words is not None and len(words) < width:
        raise Unreadable(f"it uses {width:,} words, but its vocabulary has only {len(words):,}")
    if max(height, 0 if words else width) > len(values) + MOST_UNSEEN:
        raise Unreadable(f"over {MOST_UNSEEN:,} of its documents or words have no entry")
    for numbers, limit, what in ((rows, height, "document"), (ids, width, "word")):
        whole = numbers.dtype.kind == "i" or (numbers == np.floor(numbers)).all()
        if not whole or numbers.min(initial=0) < 0 or numbers.max(initial=-1) >= limit:
            raise Unreadable(f"a {what} number is outside the {limit:,} that its header states")
    if words is None:
        job.note("guess", "no vocab.txt beside it, so words are shown as numbers", file.name)
        words = tuple(map(str, range(width)))
    filled = values > 0
    keys = rows.astype(np.int64) << 32 | ids.astype(np.int64)
    if not (filled.all() and (keys[1:] > keys[:-1]).all()):
        keys, places = np.unique(keys[filled], return_inverse=True)
        values = np.bincount(places, values[filled])
    offsets = np.searchsorted(keys, np.arange(height + 1) << 32)
    counts = Counts(offsets, keys.astype(np.int32), values.astype(np.float32), len(words))
    blank = pl.repeat("", height, eager=True)
    return Batch(blank, None, pl.DataFrame(), bags=Bags(counts, words))


def _vocabulary(file: File, job: Job) -> tuple[str, ...] | None:
    """A word on each line, or gensim's `id TAB word TAB frequency`."""
    name = file.name.rpartition("/")[2].removesuffix(file.packing)
    stem, neighbours = name.rpartition(".")[0] or name, Neighbours(file)
    names = [name.replace("docword", "vocab")] if "docword" in name else []
    names += [f"{name}.vocab", f"{stem}.vocab", f"vocab.{stem}.txt", f"{stem}.dict.txt"]
    names += [f"{stem}_wordids.txt", "vocab.txt", "vocab.dat", "vocab", "vocabulary.txt"]
    candidates = (neighbours.find([name + packing]) for name in names for packing in ("", ".gz"))
    found = next(filter(None, candidates), None)
    if found is None:
        return None
    job.claimed.add(found.key)
    job.note("guess", "vocabulary", found.name)
    lines = decoded(found.read(), found.name, job).rstrip().split("\n")
    entry = re.compile(r"(\d{1,9})\t(.+)\t\d+")
    if len(lines) > 1 and all(map(entry.fullmatch, islice(lines, 1, None))):
        by_number = {int(match[1]): match[2] for match in map(entry.fullmatch, lines) if match}
        lines = [by_number.get(number, "") for number in range(len(by_number))]
    words = dict.fromkeys(map(str.strip, lines))
    if len(words) == len(lines) and "" not in words:
        return tuple(words)
    words = {}
    for number, line in enumerate(lines):
        word = line.strip()
        if not word or word in words:
            job.note("input", "blank or repeated word given its number", word)
            word = unused(f"{word}#{number}", words)
        words[word] = None
    return tuple(words)
