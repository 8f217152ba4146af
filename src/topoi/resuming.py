"""Preparing files so that a long preparation, like the fit after it, need not be done twice."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from topoi.archive import write_archive
from topoi.corpus.blocks import Mapper
from topoi.corpus.corpus import Corpus
from topoi.corpus.preparing import prepare
from topoi.errors import TopoiError
from topoi.files import replacing
from topoi.notes import log
from topoi.store import corpus_members, opened, read_corpus

SECONDS_WORTH_SAVING = 20


def prepare_or_resume(
    paths: Sequence[Path], options: dict[str, Any], mapper: Mapper, folder: Path
) -> Corpus:
    """The corpus saved in `folder`, if it came from these very files and options, or a new one."""
    saved = folder / "corpus.state"
    # Sizes and times alone do not show whether a pipe's content has changed.
    if not all(path.is_file() or path.is_dir() for path in paths):
        return prepare(paths, mapper=mapper, **options)
    identity, start = _identity(paths, options, folder), time.monotonic()
    with suppress(TopoiError), opened(saved) as (archive, manifest):
        if manifest["identity"] == identity:
            corpus = read_corpus(archive, manifest)
            log.info(f"Using the documents already prepared in {folder}.")
            return corpus
    corpus = prepare(paths, mapper=mapper, **options)
    if time.monotonic() - start > SECONDS_WORTH_SAVING:
        with replacing(saved, private=True) as file:
            write_archive(file, corpus_members(corpus, {"identity": identity}))
    return corpus


def _identity(paths: Sequence[Path], options: dict[str, Any], folder: Path) -> str:
    digest = hashlib.sha256(ascii((version("topoi"), sorted(options.items()))).encode())
    stop_words = [Path(options["stop_words"])] if "stop_words" in options else []
    for path in (*paths, *stop_words):
        for file in _files(path, folder):
            with suppress(OSError):
                status = file.stat()
                digest.update(ascii((file, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def _files(path: Path, own_folder: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    seen = {os.path.realpath(own_folder)}
    for parent, folders, names in os.walk(path, followlinks=True):
        folders.sort()
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        yield from (Path(parent, name) for name in sorted(names))
