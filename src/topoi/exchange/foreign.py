"""Reading the files in which other tools leave their topics."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topoi.archive import MALFORMED
from topoi.errors import TopoiError
from topoi.exchange.matrices import Found, check_size, from_entries, from_rows, rows_of
from topoi.reading.decoding import file_text

LONGEST_TABLE = 2 << 30  # bytes, unpacked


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
        return from_rows(chain([table.columns], table.iter_rows()), path)
    text = _text(path, encoding).lstrip("\n")
    if path.suffix.lower() == ".json" or re.match(r"\s*{", text):
        return _from_json(_json(text, path), path)
    if re.match(r"0\t[^\t\n]*[^\d\t\n.eE+-][^\t\n]*\t[\d.eE+-]+$", text[:2000], re.M) or re.match(
        r"(?:0\t[^\t\n]+\t[\d.eE+-]+\n){3}", text[:2000]
    ):
        return _from_weights(text, path)
    return from_rows(rows_of(text, path), path)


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
    data = io.BytesIO()
    for block in unpacked(path):
        data.write(block)
        if data.tell() > LONGEST_TABLE:
            raise TopoiError(f"{path} is over {LONGEST_TABLE >> 30} GB. Save the matrix as .npy.")
    return file_text(data.getvalue(), path, encoding)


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
    return from_entries(table.filter(pl.col("topic").is_not_null()))
