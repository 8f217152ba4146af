"""Paths to batches of documents."""

from pathlib import Path

import polars as pl

from topoi.errors import TopoiError
from topoi.reading.decoding import decoded
from topoi.reading.delimited import read_delimited
from topoi.reading.files import File
from topoi.reading.job import Batch
from topoi.reading.jsons import read_json, read_json_lines


def read_paths(paths, job):
    for root in map(Path, paths):
        if not root.exists():
            raise TopoiError(f"There is no file or folder {root}.")
        for path in sorted(p for p in root.rglob("*") if p.is_file()) if root.is_dir() else [root]:
            name = path.relative_to(root).as_posix() if root.is_dir() else path.name
            file = File(name, str(path), path.stat().st_size)
            readers = {
                "jsonl": read_json_lines,
                "json": read_json,
                "csv": read_delimited,
                "tsv": read_delimited,
            }
            if file.suffix in readers:
                yield from readers[file.suffix](file, job)
            else:
                yield Batch(
                    pl.Series([decoded(file.read(), file, job)]), pl.Series([name]), pl.DataFrame()
                )
