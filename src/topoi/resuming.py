"""Preparing files so that a long preparation, like the fit after it, need not be done twice."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from topoi.archive import write_archive
from topoi.corpus.blocks import Mapper
from topoi.corpus.corpus import Corpus
from topoi.corpus.given import Deferred, collected
from topoi.corpus.journal import Journal
from topoi.corpus.preparing import prepare
from topoi.errors import TopoiError
from topoi.files import replacing
from topoi.notes import log
from topoi.reading.collection import Collection
from topoi.store import corpus_members, opened, read_corpus

SECONDS_WORTH_SAVING = 20
# The start of each pass is not stored. There are few passes, so this bounds what can be lost.
SECONDS_UNSTORED = 8


def prepare_or_resume(
    paths: Sequence[Path], options: dict[str, Any], mapper: Mapper, folder: Path
) -> Corpus:
    """Prepare the files, taking up whatever `folder` holds for these very files and options."""
    saved = folder / "corpus.state"
    # Sizes and times alone do not show whether a pipe's content has changed.
    if not all(path.is_file() or path.is_dir() for path in paths):
        return prepare(paths, mapper=mapper, **options)
    identity, start = _identity(paths, options, folder), time.monotonic()
    journal = Journal(folder, identity)
    with suppress(TopoiError), opened(saved) as (archive, manifest):
        if manifest["identity"] == identity:
            corpus = read_corpus(archive, manifest)
            log.info(f"Using the documents already prepared in {folder}.")
            journal.clear()
            return corpus

    def read(reading_options: dict[str, Any]) -> Collection:
        parsed = {"remember": journal.remembering("parsed", SECONDS_UNSTORED)}
        whole = journal.remembering("read", SECONDS_WORTH_SAVING)
        return whole(partial(collected, paths, reading_options | parsed))

    corpus = prepare(Deferred(read), mapper=journal.keeping(mapper, SECONDS_UNSTORED), **options)
    if journal or time.monotonic() - start > SECONDS_WORTH_SAVING:
        with replacing(saved, private=True) as file:
            write_archive(file, corpus_members(corpus, {"identity": identity}))
        journal.clear()
    return corpus


def _identity(paths: Sequence[Path], options: dict[str, Any], folder: Path) -> str:
    settings = sorted(item for item in options.items() if item[0] != "threads")
    digest = hashlib.sha256(ascii((version("topoi"), settings)).encode())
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
