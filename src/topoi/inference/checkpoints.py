"""Checkpoints: all that a run has changed, written often enough that little is ever lost."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from topoi.about import __version__
from topoi.archive import MALFORMED, Archive, Member, write_archive
from topoi.arrays import Array, row_blocks
from topoi.errors import TopoiError
from topoi.files import check_writable, replacing
from topoi.inference.kernels import aligned_copy
from topoi.inference.method import Job, Method, Trainer
from topoi.inference.runners import Runner
from topoi.inference.shards import Shard
from topoi.notes import log

# Saving waits until it costs a thirtieth of the time, at a guess of the disk's speed, within these.
SECONDS_BETWEEN = (5.0, 45.0)
SECONDS_PER_BYTE = 30 / 400e6


@dataclass
class Position:
    """How far a run has come."""

    wave: int = 0
    sweep: int = 0  # sweeps done in this wave
    trace: list[float] = field(default_factory=list)
    stopped: str = ""  # why the first wave that could converge ended


class Checkpoints:
    """One file for each attempt, in a folder that only its owner can read.

    A checkpoint of this very run is always taken up. Any other is refused if the user asked to
    `resume`, and otherwise replaced.
    """

    def __init__(self, folder: Path, resume: bool, method: Method, job: Job) -> None:
        self._folder, self._resume, self._method, self._job = folder, resume, method, job
        if resume and not self._path(0).exists():
            log.warning(f"No sweep was saved in {folder}, so the fit starts from its beginning.")
        self._last = time.monotonic()
        self._identity: dict[str, str] = {}

    def due(self) -> bool:
        job = self._job
        size = min(job.pairs * (job.topics + 8), job.memory) + len(job.counts) * job.topics * 4
        return time.monotonic() - self._last >= np.clip(size * SECONDS_PER_BYTE, *SECONDS_BETWEEN)

    def save(
        self, attempt: int, at: Position, trainer: Trainer, runner: Runner, mixtures: Array
    ) -> None:
        def members() -> Iterator[tuple[str, Member]]:
            yield "position.json", {"identity": self._identify(trainer), "position": asdict(at)}
            yield from (
                (f"shared/{name}", np.asarray(part)) for name, part in trainer.shared.items()
            )
            if at.wave:
                yield "mixtures", mixtures
            for shard in range(trainer.layout.shards):
                state = runner.one(shard, _state)
                yield from ((f"shard {shard}/{name}", part) for name, part in state.items())

        with replacing(self._path(attempt), private=True) as file:
            write_archive(file, members())
        self._last = time.monotonic()

    def restore(self, attempt: int, trainer: Trainer, runner: Runner, mixtures: Array) -> Position:
        """Put everything back as it was last saved, the shards loaded, or leave it at its start."""
        if not self._path(attempt).exists():
            return Position()
        try:
            with self._path(attempt).open("rb") as file:
                archive = Archive(file)
                saved = archive.json("position.json")
                for difference, expected in self._identify(trainer).items():
                    if saved["identity"].get(difference) != expected:
                        return self._unusable(
                            f"was made with {difference}", ", or repeat the command that made it"
                        )
                at = Position(**saved["position"])
                shared = _copies(archive.arrays("shared/"))
                wave = trainer.waves[at.wave]
                runner = wave.runner(runner)
                runner.load(self._job.counts, wave.passages, trainer.layout)
                for shard in range(trainer.layout.shards):
                    runner.one(shard, _set_state, archive.arrays(f"shard {shard}/"))
                if at.wave:
                    earlier = archive.array("mixtures", np.float32, *mixtures.shape)
                    for rows, _ in zip(row_blocks(mixtures), row_blocks(earlier), strict=True):
                        mixtures[rows] = earlier[rows]
        except TopoiError:
            raise
        except MALFORMED:
            return self._unusable("is damaged")
        trainer.shared = shared
        log.info(f"Resuming from {self._folder}, after {len(at.trace):,} sweeps.")
        return at

    def _path(self, attempt: int) -> Path:
        return self._folder / f"attempt-{attempt}.state"

    def _identify(self, trainer: Trainer) -> dict[str, str]:
        job, counts = self._job, self._job.counts
        if not self._identity:
            data = hashlib.sha256()
            for array in (counts.offsets, counts.words, counts.values, job.passages):
                for rows in row_blocks(array):
                    data.update(np.ascontiguousarray(array[rows]).data)
            start = None if job.start is None else hashlib.sha256(job.start.tobytes()).hexdigest()
            self._identity = {
                "other documents or other preparing options": data.hexdigest(),
                "other settings": repr((self._method, job.topics, job.seed, start)),
                "another --memory": json.dumps(trainer.plan),
                "another version of topoi": __version__,
            }
        return self._identity

    def _unusable(self, reason: str, other: str = "") -> Position:
        unusable(self._folder, self._resume, reason, other)
        return Position()


def unusable(folder: Path, resume: bool, reason: str, other: str) -> None:
    """Refuse a checkpoint that the user asked to resume, or else warn that it will go."""
    if resume:
        raise TopoiError(
            f"The checkpoint {folder} {reason}. Leave out --resume to start again{other}."
        )
    log.warning(f"The checkpoint {folder} {reason}, and will be replaced.")


def check_folder(folder: Path) -> None:
    """Refuse a place for checkpoints now, rather than at the first save."""
    if folder.is_file():
        raise TopoiError(f"Cannot keep checkpoints in {folder}: it is a file. Name a folder.")
    check_writable(folder / "attempt-0.state" if folder.is_dir() else folder)


def has_checkpoints(folder: Path) -> bool:
    return any(folder.glob("*.state"))


def clear_checkpoints(folder: Path) -> None:
    """Remove our own files, with any drafts left by a kill, and the folder if it is then empty."""
    with suppress(OSError):
        for pattern in ("attempt-*.state", "corpus*.state", ".topoi-*.part"):
            for path in folder.glob(pattern):
                path.unlink()
        folder.rmdir()


def _state(shard: Shard) -> dict[str, Array]:
    return shard.state


def _set_state(shard: Shard, state: dict[str, Array]) -> None:
    shard.state.update(_copies(state))


def _copies(arrays: dict[str, Array]) -> dict[str, Array]:
    return {name: aligned_copy(array) for name, array in arrays.items()}
