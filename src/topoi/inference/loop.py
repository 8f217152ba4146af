"""The one training loop. It owns stopping, restarts, progress, checkpoints and recovery."""

from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from itertools import accumulate
from threading import Event
from typing import Any

from topoi.arrays import Array, row_blocks, scratch_array
from topoi.errors import TopoiError
from topoi.inference.checkpoints import Checkpoints, Position
from topoi.inference.method import Estimate, Job, Method, Trainer, Wave
from topoi.inference.runners import Runner, ShardsLost, Threads
from topoi.notes import log
from topoi.progress import Report, progress
from topoi.threads import on_threads

WINDOW = 3  # sweeps over which the gain is averaged
MOST_RECOVERIES = 10
SMALL_CELLS = 1e7
FIXED_LENGTH = "ran a fixed number of sweeps"


@dataclass(frozen=True, eq=False)
class Outcome:
    estimate: Estimate
    passage_topic: Array  # a row for every row of the job's counts; zeros where not fitted
    trace: tuple[float, ...]
    stopped: str
    plan: dict[str, Any]


def train(
    method: Method, job: Job, runner: Runner, checkpoints: Checkpoints | None = None
) -> Outcome:
    """Run the method from each of its starts, and keep the run whose trace ends highest."""
    unused = [method.trainer(job)]  # taken by the first attempt, which then lets its tables go
    done, abandoned = [0.0] * unused[0].attempts, Event()
    # Attempts that are too small to be shared out take a thread each.
    small = (job.pairs + job.counts.width) * job.topics <= SMALL_CELLS
    side_by_side = len(done) > 1 and unused[0].layout.shards == 1 and small

    def run(attempt: int) -> Outcome:
        def report_part(part: float) -> None:
            if abandoned.is_set():
                raise CancelledError
            done[attempt] = part
            report(sum(done) / len(done))

        own = Threads(1) if side_by_side else runner
        for recoveries in range(MOST_RECOVERIES + 1):
            fresh = attempt or recoveries
            trainer = method.trainer(replace(job, attempt=attempt)) if fresh else unused.pop()
            try:
                return _run(trainer, job, attempt, own, checkpoints, report_part)
            except ShardsLost as lost:
                log.warning(f"{lost} Going back to the last checkpoint.")
        raise TopoiError("The cluster keeps losing workers. Check their logs and memory limits.")

    mapper = on_threads(runner.local().count if side_by_side else 1, abandoned)
    with progress(f"Fitting {job.topics} topics") as report:
        return max(mapper(run, range(len(done))), key=lambda outcome: outcome.trace[-1])


def _run(
    trainer: Trainer,
    job: Job,
    attempt: int,
    anywhere: Runner,
    checkpoints: Checkpoints | None,
    report: Report,
) -> Outcome:
    mixtures = scratch_array((len(job.counts), job.topics), "float32")
    at = checkpoints.restore(attempt, trainer, anywhere, mixtures) if checkpoints else Position()
    spent = [0.0, *accumulate(_cost(wave, wave.least) for wave in trainer.waves)]
    for wave in trainer.waves[at.wave :]:
        runner = wave.runner(anywhere)
        if at.sweep == 0:
            runner.load(job.counts, wave.passages, trainer.layout)
        while not (reason := _reason_to_stop(wave, at.trace[len(at.trace) - at.sweep :])):
            at.trace.append(trainer.sweep(runner, at.wave, at.sweep))
            at.sweep += 1
            # Past the least number of sweeps, the end is always taken to be a sweep away.
            done = _cost(wave, at.sweep) / _cost(
                wave, min(max(wave.least, at.sweep + 1), wave.most)
            )
            report((spent[at.wave] + done * _cost(wave, wave.least)) / spent[-1])
            if checkpoints and checkpoints.due():
                runner.reclaim()
                checkpoints.save(attempt, at, trainer, runner, mixtures)
        runner.reclaim()
        for shard, found in enumerate(trainer.mixtures(runner)):
            _scatter(mixtures, wave.passages[shard :: trainer.layout.shards], found)
        # A wave of fixed length says nothing of whether the fit converged.
        stopped = reason if at.stopped in ("", FIXED_LENGTH) else at.stopped
        at = Position(at.wave + 1, 0, at.trace, stopped)
    trace = tuple(trainer.condensed(at.trace))
    return Outcome(trainer.estimate(runner), mixtures, trace, at.stopped, trainer.plan)


def _scatter(table: Array, rows: Array, values: Array) -> None:
    """Write one stretch of the table at a time, so that a mapped table stays out of memory."""
    for block in row_blocks(table):
        within = (rows >= block.start) & (rows < block.stop)
        table[rows[within]] = values[within]


def _cost(wave: Wave, sweeps: int) -> float:
    return len(wave.passages) * (sum(wave.ramp[:sweeps]) + max(0, sweeps - len(wave.ramp)))


def _reason_to_stop(wave: Wave, trace: list[float]) -> str | None:
    if len(trace) >= wave.most:
        if wave.least == wave.most:
            return FIXED_LENGTH
        return f"reached the limit of {wave.most} sweeps before converging"
    if len(trace) >= max(wave.least, WINDOW + 1):
        gain = (trace[-1] - trace[-1 - WINDOW]) / WINDOW
        if gain < wave.tolerance:
            return f"converged: a sweep improved the fit by less than {wave.tolerance * 100:g}%"
    return None
