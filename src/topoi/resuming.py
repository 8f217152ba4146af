"""Preparing files so that a long preparation, like the fit after it, need not be done twice."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from topoi.about import __version__
from topoi.archive import write_archive
from topoi.corpus.corpus import Corpus
from topoi.corpus.given import Deferred, collected
from topoi.corpus.journal import Journal
from topoi.corpus.preparing import prepare
from topoi.errors import TopoiError
from topoi.files import expanded, replacing
from topoi.inference.checkpoints import unusable
from topoi.inference.memory import memory_limit, require_for_preparing
from topoi.notes import log
from topoi.reading.collection import Collection
from topoi.store import corpus_members, opened, read_corpus
from topoi.threads import Mapper, on_threads

SECONDS_WORTH_SAVING = 20
# The start of each pass is not stored. There are few passes, so this bounds what can be lost.
SECONDS_UNSTORED = 8


def prepare_or_resume(
    source: Any,
    options: dict[str, Any],
    mapper: Mapper | None,
    folder: Path | None,
    resume: bool = False,
    memory: str | int | None = None,
) -> Corpus:
    """Prepare a source, taking up whatever `folder` holds for these very files and options.

    Work that was saved for others is refused if the user asked to `resume`, and otherwise replaced.
    """
    if isinstance(source, Corpus):
        return source
    limit, mapper = memory_limit(memory), mapper or on_threads(options.get("threads"))

    def prepared(read: Callable[[dict[str, Any]], Collection], mapper: Mapper) -> Corpus:
        def checked(reading_options: dict[str, Any]) -> Collection:
            collection = read(reading_options)
            require_for_preparing(collection.texts, limit)
            return collection

        return prepare(Deferred(checked), mapper=mapper, **options)

    if folder is None or not (paths := _lasting_paths(source)):
        return prepared(partial(collected, source), mapper)
    saved, start = folder / "corpus.state", time.monotonic()
    identity = _identity(paths, options, folder)
    journal = Journal(folder, identity)
    stale = list(journal.stale)
    with suppress(TopoiError), opened(saved) as (archive, manifest):
        if manifest["identity"] == identity:
            corpus = read_corpus(archive, manifest)
            log.info(f"Using the documents already prepared in {folder}.")
            journal.clear()
            return corpus
        stale.append(saved)
    if stale:
        reason = "was made with other documents or other preparing options"
        unusable(folder, resume, reason, ", or repeat the command that made it")
        for path in stale:
            path.unlink(missing_ok=True)

    def read(reading_options: dict[str, Any]) -> Collection:
        parsed = {"remember": journal.remembering("parsed", SECONDS_UNSTORED)}
        whole = journal.remembering("read", SECONDS_WORTH_SAVING)
        return whole(partial(collected, source, reading_options | parsed))

    corpus = prepared(read, journal.keeping(mapper, SECONDS_UNSTORED))
    if journal or time.monotonic() - start > SECONDS_WORTH_SAVING:
        with replacing(saved, private=True) as file:
            write_archive(file, corpus_members(corpus, {"identity": identity}))
        journal.clear()
    return corpus


def _lasting_paths(source: Any) -> list[Path]:
    """The source's files and folders, if it is nothing else. A pipe's size and time say nothing."""
    named = [Path(source)] if isinstance(source, str | os.PathLike) else source
    if not isinstance(named, list | tuple) or not all(isinstance(each, Path) for each in named):
        return []
    paths = [expanded(path) for path in named]
    return paths if all(path.is_file() or path.is_dir() for path in paths) else []


def _identity(paths: Sequence[Path], options: dict[str, Any], folder: Path) -> str:
    settings = sorted(item for item in options.items() if item[0] != "threads")
    digest = hashlib.sha256(ascii((__version__, settings)).encode())
    stop_words = [Path(options["stop_words"])] if "stop_words" in options else []
    for path in (*paths, *stop_words):
        for file in _files(path, folder):
            with suppress(OSError):
                status = file.stat()
                if status.st_size or not file.name.endswith("-wal"):
                    digest.update(ascii((file, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def _files(path: Path, own_folder: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield from (path, Path(f"{path}-wal"))  # SQLite keeps recent changes beside a database
    seen = {os.path.realpath(own_folder)}
    for parent, folders, names in os.walk(path, followlinks=True):
        folders.sort()
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        # Merely opening a folder or a database touches these, and they are never read.
        read = (name for name in names if not name.startswith(".") and not name.endswith("-shm"))
        yield from (Path(parent, name) for name in sorted(read))
