"""Keeping the results of a long preparation as they come, so that an interruption loses little."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topoi.archive import MALFORMED, Archive, Member, write_archive
from topoi.corpus.corpus import Tokens
from topoi.counts import Counts
from topoi.files import replacing
from topoi.notes import Note, log
from topoi.places import Places
from topoi.reading.collection import Bags, Collection
from topoi.reading.job import Batch, Remember
from topoi.text.sifting import Sifted
from topoi.texts import Texts
from topoi.threads import Mapper

_KINDS = Bags, Batch, Collection, Counts, Note, Places, Sifted, Texts, Tokens
_RECORDS = {kind.__name__: kind for kind in _KINDS}
# Other results come from learning boilerplate, which works on a sample and so is never long.
_STORED = (Collection, Sifted, np.ndarray, tuple)


class _Stale(Exception):
    pass


class Journal:
    """The stored results of one preparation, a file for each block of each pass.

    `identity` stands for the files and options. With the same ones, the same passes are made in
    the same order over the same blocks, so their numbers are enough to find a result.
    """

    def __init__(self, folder: Path, identity: str) -> None:
        self._folder, self._identity, self._passes = folder, identity, count()
        self._stored: set[Path] = set()
        self.stale: list[Path] = []  # whole results, of other files or options
        for path in list(folder.glob("corpus-*-*.state")):
            try:
                self._read(path)
                self._stored.add(path)
            except _Stale:
                self.stale.append(path)
            except (OSError, *MALFORMED):
                _remove(path)
        if self._stored:
            log.info(f"Resuming the preparation from {folder}.")

    def __bool__(self) -> bool:
        return bool(self._stored)

    def keeping(self, mapper: Mapper, after: float) -> Mapper:
        """A mapper that gives stored results where it has them, and stores the others once their
        pass has lasted `after` seconds.
        """

        def kept(function: Callable[[Any], Any], blocks: Iterable[Any]) -> Iterator[Any]:
            due = time.monotonic() + after
            return self._run(next(self._passes), due, partial(mapper, function), blocks)

        return kept

    def remembering(self, name: str, after: float) -> Remember:
        """The same for single calls, which are numbered in order."""
        calls, due = count(), time.monotonic() + after

        def remember(work: Callable[[], Any]) -> Any:
            path = self._folder / f"corpus-{name}-{next(calls)}.state"
            return self._read(path) if path in self._stored else self._kept(path, work(), due)

        return remember

    def clear(self) -> None:
        for path in self._stored:
            _remove(path)

    def _run(
        self, number: int, due: float, work: Callable[..., Iterable[Any]], blocks: Iterable[Any]
    ) -> Iterator[Any]:
        def paths() -> Iterator[Path]:
            return (self._folder / f"corpus-{number}-{block}.state" for block in count())

        stored = frozenset(self._stored)
        left = (block for block, path in zip(blocks, paths(), strict=False) if path not in stored)
        results = iter(work(left))
        for path in paths():
            result = self._read(path) if path in stored else next(results, None)
            if result is None:
                return
            yield result if path in stored else self._kept(path, result, due)

    def _kept(self, path: Path, result: Any, due: float) -> Any:
        if time.monotonic() <= due or not isinstance(result, _STORED):
            return result
        members: dict[str, Member] = {}
        outline = {"identity": self._identity, "result": _outline(result, members)}
        with replacing(path, private=True) as file:
            write_archive(file, [("outline.json", outline), *members.items()])
        self._stored.add(path)
        return result

    def _read(self, path: Path) -> Any:
        with path.open("rb") as file:
            archive = Archive(file)
            outline = archive.json("outline.json")
            if outline["identity"] != self._identity:
                raise _Stale
            return _rebuilt(outline["result"], archive, archive.arrays("arrays/"))


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _outline(value: Any, members: dict[str, Member]) -> Any:
    """A value as JSON, with its arrays and tables moved to `members`."""
    if value is None or isinstance(value, str | int):
        return value
    name = str(len(members))
    if isinstance(value, np.ndarray):
        members[f"arrays/{name}"] = value
        return ["array", name]
    if isinstance(value, pl.Series):
        members[name] = value.to_frame()
        return ["column", name]
    if isinstance(value, pl.DataFrame):
        members[name] = value
        return ["table", name]
    if isinstance(value, dict):
        return ["counter", list(value.items())]
    if isinstance(value, tuple):
        return ["tuple", [_outline(part, members) for part in value]]
    parts = [_outline(getattr(value, field.name), members) for field in fields(value)]
    return [type(value).__name__, parts]


def _rebuilt(outline: Any, archive: Archive, arrays: dict[str, Any]) -> Any:
    """The inverse of `_outline`."""
    match outline:
        case ["array", name]:
            return arrays[name]
        case ["column", name]:
            return archive.table(name).to_series()
        case ["table", name]:
            return archive.table(name)
        case ["counter", items]:
            return Counter({tuple(key): times for key, times in items})
        case [kind, outlines]:
            parts = tuple(_rebuilt(part, archive, arrays) for part in outlines)
            return parts if kind == "tuple" else _RECORDS[kind](*parts)
    return outline
