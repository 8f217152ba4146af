"""Reading the files in which other tools leave their topics."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topoi.archive import MALFORMED
from topoi.errors import TopoiError
from topoi.reading.decoding import decoded
from topoi.reading.job import Job, Options, Unreadable
from topoi.spreadsheet import FORMULA_START

LONGEST_TABLE = 2 << 30  # bytes, unpacked
MOST_TOPICS, MOST_WEIGHTS = 20_000, 250_000_000

_WORD_HEADINGS = {"word", "words", "term", "terms", "token", "vocab", "vocabulary", "feature"}
_TOPIC_HEADINGS = {"topic", "topics", "name", "label"}

# Arguments for `from_topic_word`.
Found = dict[str, Any]


def check_size(topics: int, words: int) -> None:
    """A small file can describe a huge matrix, so this comes before the matrix is made."""
    if topics > MOST_TOPICS or topics * words > MOST_WEIGHTS:
        raise TopoiError(
            f"Cannot import {topics:,} topics of {words:,} words: the limits are {MOST_TOPICS:,} "
            f"topics, and {MOST_WEIGHTS:,} for topics times words. Leave out the rarest."
        )


def unpacked(path: Path) -> Iterator[bytes]:
    """A file, gzipped or not, in blocks of whole lines."""
    try:
        with path.open("rb") as raw:
            file: Any = gzip.open(raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw  # noqa: SIM115
            while block := file.read(8 << 20):
                yield block + file.readline(1 << 26)
    except (OSError, EOFError, zlib.error) as error:
        raise TopoiError(
            f"Cannot read {path}: {getattr(error, 'strerror', 0) or error}."
        ) from error


def read_topics(path: Path, encoding: str | None) -> Found:
    """A matrix from a .npy, JSON or delimited file, with its words and names if it has them."""
    if path.suffix.lower() == ".npy":
        with _expecting(path, "a NumPy file of plain numbers"):
            return {"matrix": np.lib.format.open_memmap(path, "r")}
    if path.suffix.lower() == ".parquet":
        # Given a name, Polars would take any brackets in it for a pattern.
        with _expecting(path, "a Parquet table of words and numbers"), path.open("rb") as file:
            scan = pl.scan_parquet(file)
            check_size(
                *sorted((len(scan.collect_schema()), scan.select(pl.len()).collect().item()))
            )
            table = scan.cast(pl.String).fill_null("").collect()
        return _from_cells([table.columns, *map(list, table.iter_rows())], path)
    text = _text(path, encoding).lstrip("\n")
    if path.suffix.lower() == ".json" or re.match(r"\s*{", text):
        return _from_json(_json(text, path), path)
    if re.match(r"0\t[^\t\n]*[^\d\t\n.eE+-][^\t\n]*\t[\d.eE+-]+$", text[:2000], re.M) or re.match(
        r"(?:0\t[^\t\n]+\t[\d.eE+-]+\n){3}", text[:2000]
    ):
        return _from_weights(text, path)
    return _from_cells(_cells(text, path), path)


def read_words(path: Path, encoding: str | None) -> Any:
    """A word on each line, a JSON list, or a JSON object from words to their columns."""
    text = _text(path, encoding)
    if path.suffix.lower() != ".json":
        return [line.strip() for line in text.split("\n") if line.strip()]
    return _json(text, path)


@contextmanager
def _expecting(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except TopoiError:
        raise
    except (*MALFORMED, EOFError, OSError, FloatingPointError) as error:
        raise TopoiError(f"{path} is not {what}.") from error


def _text(path: Path, encoding: str | None) -> str:
    data = bytearray()
    for block in unpacked(path):
        data += block
        if len(data) > LONGEST_TABLE:
            raise TopoiError(f"{path} is over {LONGEST_TABLE >> 30} GB. Save the matrix as .npy.")
    try:
        return decoded(bytes(data), str(path), Job(Options(encoding=encoding)))
    except Unreadable as error:
        raise TopoiError(f"Cannot read {path}: {error}.") from error


def _json(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TopoiError(f"{path} is not valid JSON: {error}.") from error


def _from_json(found: Any, path: Path) -> Found:
    if not isinstance(found, dict) or not found.keys() >= {"topic_term_dists", "vocab"}:
        return {"matrix": found}
    what = "pyLDAvis's data, with a mixture and a length for each document"
    with _expecting(path, what), np.errstate(over="raise", invalid="raise"):
        shares = np.array(found["doc_lengths"], float) @ np.array(found["doc_topic_dists"], float)
    return {"matrix": found["topic_term_dists"], "words": found["vocab"], "shares": shares}


def _from_weights(text: str, path: Path) -> Found:
    schema = {"topic": pl.String, "word": pl.String, "weight": pl.Float64}
    with _expecting(path, "a topic, a word and a weight on every line"):
        table = pl.read_csv(
            text.encode(), has_header=False, separator="\t", quote_char=None, schema=schema
        )
    return _from_entries(table.filter(pl.col("topic").is_not_null()))


def _from_entries(table: pl.DataFrame) -> Found:
    from topoi.text.tokens import number_strings

    names, rows = number_strings(table["topic"])
    words, columns = number_strings(table["word"].fill_null(""))
    check_size(len(names), len(words))
    matrix = np.zeros((len(names), len(words)))
    np.add.at(matrix, (rows, columns), table["weight"].to_numpy())
    if names.str.contains("^[0-9]{1,9}$").all():
        order = np.argsort(names.cast(pl.Int64).to_numpy())
        matrix, names = matrix[order], names.gather(order)
    return {"matrix": matrix, "words": words.to_list(), "names": _own_names(names.to_list())}


def _cells(text: str, path: Path) -> list[list[str]]:
    text = re.sub(r'\A"?sep=.+\n', "", text)
    last = text.rstrip().rpartition("\n")[2]
    separator = next((mark for mark in "\t;," if mark in last), " ")
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise TopoiError(f"Cannot read {path} as a table: {error}.") from error
    rows = [row for row in rows if any(row)]
    while len(rows) > 2 and sum(map(bool, rows[0])) == 1 < len(rows[1]) - 1:  # a title
        del rows[0]
    if rows and all(len(row) == len(rows[0]) + 1 for row in rows[1:]) and len(rows) > 1:
        rows[0].insert(0, "")  # R gives its column of names no heading
    if not rows or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        raise TopoiError(
            f"{path} is not a MALLET state, a file of topic-word weights or a table of numbers "
            "with rows of equal length."
        )
    return rows


def _from_cells(rows: list[list[str]], path: Path) -> Found:
    first, corner = rows[0], rows[0][0].strip().lower()
    headings = [cell.strip().lower() for cell in first]
    worded = [place for place, heading in enumerate(headings) if heading in _WORD_HEADINGS]
    if "topic" in headings and worded and len(first) <= 5 and len(rows) > 1:
        topic, word = ([row[at] for row in rows[1:]] for at in (headings.index("topic"), worded[0]))
        if _numbers(word).has_nulls():
            weight = _matrix([row[-1:] for row in rows[1:]], path)[:, 0]
            entries = {"topic": topic, "word": _plain(word), "weight": weight}
            return _from_entries(pl.DataFrame(entries))
    titled = corner in {"", *_WORD_HEADINGS, *_TOPIC_HEADINGS}
    headed = titled or _numbers(first[1:]).has_nulls() or (_counts_up(first) and len(first) > 2)
    body = rows[headed:]
    side = [row[0] for row in body]
    sided = not corner or _numbers(side).has_nulls() or (titled and _counts_up(side))
    matrix = _matrix([row[sided:] for row in body], path)
    across = _own_names(first[sided:]) if headed else None
    down = _own_names(side) if sided else None
    if across and down:
        by_word = corner in _WORD_HEADINGS or (
            corner not in _TOPIC_HEADINGS and len(down) > len(across)
        )
    else:
        by_word = bool(down) and corner not in _TOPIC_HEADINGS
    if by_word:
        return {"matrix": matrix.T, "words": down, "names": across}
    return {"matrix": matrix, "words": across, "names": down}


def _numbers(cells: list[str]) -> pl.Series:
    column = pl.Series(cells, dtype=pl.String).str.strip_chars().str.replace(",", ".")
    return column.replace("", "0").cast(pl.Float64, strict=False)


def _matrix(rows: list[list[str]], path: Path) -> Any:
    cells = [cell for row in rows for cell in row]
    numbers = _numbers(cells)
    if numbers.has_nulls() or not cells:
        wrong = repr(cells[numbers.is_null().arg_true()[0]][:40]) if cells else "nothing"
        raise TopoiError(f"{path} has {wrong} where the weight of a word should be.")
    return numbers.to_numpy().reshape(len(rows), -1)


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))


def _own_names(cells: list[str]) -> list[str] | None:
    """None for headings such as 0, topic_1 or V2, which name nothing."""
    numbered = all(re.fullmatch(r"(?i)(?:topic|column|v)?[ _]?\d+", cell.strip()) for cell in cells)
    return None if numbered else _plain(cells)


def _plain(cells: list[str]) -> list[str]:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    return [
        cell[1:] if cell[:1] == "'" and re.match(FORMULA_START, cell[1:]) else cell
        for cell in cells
    ]
