"""Parsing documents in order, on several processes where that repays starting them."""

import multiprocessing
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from topoi.columns import cell_text
from topoi.notes import Note
from topoi.reading.columns import series_of
from topoi.reading.formats import reader_of
from topoi.reading.job import (
    BATCH_BYTES,
    TOP,
    Batch,
    Document,
    Job,
    Options,
    Piece,
    Unreadable,
    check_length,
)

# Rough seconds for a file and for a megabyte. Plain text is faster to parse than to send.
_COSTS = {
    "pdf": (0.01, 0.4),
    "docx": (0.002, 0.5),
    "eml": (0.0004, 0.05),
    "html": (0.00002, 0.05),
    "xml": (0.0001, 0.03),
}
SECONDS_WORTH_A_POOL = 2.0
SECONDS_A_TASK = 0.1
MOST_WORKERS = 8
_ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
LONGEST_PARSE = 600  # seconds, for one file in a worker
WINDOW_BYTES = 8 * BATCH_BYTES
WINDOW_PIECES = 2000  # more would outlive the cheap rounds of garbage collection

Outcome = tuple[Document | str, tuple[Note, ...]]  # a string says why there is no document


def parsed(items: Iterable[Piece | Batch], job: Job) -> Iterator[Batch]:
    """Pieces are gathered into batches; batches pass through in their place."""
    pool = _Pool(job.options)
    window: list[Piece] = []
    size = 0
    try:
        for item in chain(items, [None]):
            if isinstance(item, Piece):
                window.append(item)
                size += len(item.data)
                if size < WINDOW_BYTES and len(window) < WINDOW_PIECES:
                    continue
            if window:
                work = partial(_batch, window, pool, Job(job.options, job.many))
                remember = any(piece.kind in _COSTS for piece in window) and job.options.remember
                batch, notes = remember(work) if remember else work()
                job.notes.extend(notes)
                if batch:
                    yield batch
                window, size = [], 0
            if isinstance(item, Batch):
                yield item
    finally:
        pool.stop()


def _batch(pieces: list[Piece], pool: "_Pool", job: Job) -> tuple[Batch | None, tuple[Note, ...]]:
    texts, ids, rows, files = [], [], [], []
    for piece, (document, notes) in zip(pieces, pool.parse(pieces), strict=True):
        job.notes.extend(notes)
        if isinstance(document, str):
            if not job.many and not piece.mailbox:
                raise Unreadable(document)
            job.skip(piece.name, document)
            continue
        if piece.mailbox and job.many:
            document.fields["file"] = piece.mailbox
        if job.many:
            document.fields.setdefault("folder", piece.name.rpartition("/")[0] or TOP)
        texts.append(document.text)
        ids.append(document.fields.pop("id", None) or piece.name)
        rows.append(document.fields)
        files.append(piece.mailbox or piece.name)
    if not texts:
        return None, tuple(job.notes)
    names = dict.fromkeys(chain.from_iterable(rows))
    columns = pl.DataFrame({name: series_of("", [row.get(name) for row in rows]) for name in names})
    unnamed = not job.many and pieces[0].mailbox
    origins = _strings(files) if job.many else None
    batch = Batch(_strings(texts), None if unnamed else _strings(ids), columns, files=origins)
    return batch, tuple(job.notes)


def _strings(cells: list[Any]) -> pl.Series:
    try:
        return pl.Series(cells, dtype=pl.String)
    except (UnicodeError, TypeError):  # half of a surrogate pair
        return pl.Series([cell_text(cell) for cell in cells], dtype=pl.String)


def parse_all(pieces: list[Piece], options: Options) -> list[Outcome]:
    parsers = {kind: reader_of(kind) for kind in {piece.kind for piece in pieces}}
    outcomes: list[Outcome] = []
    job = Job(options)
    for piece in pieces:
        result: Document | str
        try:
            result = (
                parsers[piece.kind](piece.data, piece.name, job) if piece.data else "it is empty"
            )
            if isinstance(result, Document) and 4 * len(result.text) > BATCH_BYTES:
                check_length(len(result.text.encode(errors="replace")))
        except Unreadable as error:
            result = str(error)
        if (
            isinstance(result, Document)
            and (not result.text or result.text.isspace())
            and piece.kind not in ("eml", "record")
        ):
            result = "it is empty of text"
        outcomes.append((result, tuple(job.notes)))
        job.notes.clear()
    return outcomes


class _Pool:
    """Workers come from loky, which neither forks nor runs the user's script again."""

    def __init__(self, options: Options) -> None:
        self._options = replace(options, remember=None)  # they are sent to the workers
        self._seconds = 0.0
        self._executor: Any = None

    def parse(self, pieces: list[Piece]) -> list[Outcome]:
        tasks: list[list[int]] = [[]]
        load = 0.0
        for place, piece in enumerate(pieces):
            if piece.kind in _COSTS:
                if load > SECONDS_A_TASK:
                    tasks.append([])
                    load = 0.0
                each, a_megabyte = _COSTS[piece.kind]
                cost = each + a_megabyte * len(piece.data) / 1e6
                load, self._seconds = load + cost, self._seconds + cost
                tasks[-1].append(place)
        if self._seconds < SECONDS_WORTH_A_POOL or len(tasks) < 2 or not self._start():
            return parse_all(pieces, self._options)
        light = [place for place, piece in enumerate(pieces) if piece.kind not in _COSTS]
        found = dict(zip(light, parse_all([pieces[n] for n in light], self._options), strict=True))
        found.update(self._in_workers(pieces, tasks))
        return [found[place] for place in range(len(pieces))]

    def _in_workers(
        self, pieces: list[Piece], tasks: list[list[int]]
    ) -> Iterator[tuple[int, Outcome]]:
        """A crash spoils every task in flight, so the first is then tried a file at a time."""
        waiting = deque(tasks)
        while waiting:
            try:
                for future in [self._submit([pieces[n] for n in task]) for task in waiting]:
                    outcomes = future.result(LONGEST_PARSE)
                    yield from zip(waiting.popleft(), outcomes, strict=True)
            except (BrokenExecutor, TimeoutError):
                self.stop()
                yield from ((place, self._alone(pieces[place])) for place in waiting.popleft())

    def _alone(self, piece: Piece) -> Outcome:
        try:
            return self._submit([piece]).result(LONGEST_PARSE)[0]
        except (BrokenExecutor, TimeoutError):
            self.stop()
            return f"its parser crashed, or ran past the limit of {LONGEST_PARSE} seconds", ()

    def _submit(self, pieces: list[Piece]) -> Any:
        return self._start().submit(parse_all, pieces, self._options)

    def _start(self) -> Any:
        """The executor, or None where there is one core or this process may have no children."""
        if self._executor is None and not multiprocessing.current_process().daemon:
            import loky

            if (workers := min(loky.cpu_count(), self._options.threads or MOST_WORKERS)) > 1:
                self._executor = loky.ProcessPoolExecutor(workers, env=_ONE_THREAD)
        return self._executor

    def stop(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None
