"""The one training loop. It owns stopping, restarts, progress and checkpoints."""

from dataclasses import dataclass, replace
from typing import Any

from topoi.arrays import Array, release, scratch_array
from topoi.inference.method import Estimate, Job, Method, Trainer, Wave
from topoi.inference.runners import Runner
from topoi.progress import Report, progress

WINDOW = 3  # sweeps over which the gain is averaged


@dataclass(frozen=True, eq=False)
class Outcome:
    estimate: Estimate
    passage_topic: Array  # a row for every row of the job's counts; zeros where not fitted
    trace: tuple[float, ...]
    stopped: str
    plan: dict[str, Any]


def train(method: Method, job: Job, runner: Runner) -> Outcome:
    """Run the method from each of its starts, and keep the run whose trace ends highest."""
    trainer = method.trainer(job)
    attempts, best = trainer.attempts, None
    with progress(f"Fitting {job.topics} topics") as report:
        for attempt in range(attempts):
            if attempt:
                trainer = method.trainer(replace(job, attempt=attempt))
            outcome = _run(
                trainer, job, runner, lambda done, n=attempt: report((n + done) / attempts)
            )
            if best is None or outcome.trace[-1] > best.trace[-1]:
                best = outcome
    assert best is not None
    return best


def _run(trainer: Trainer, job: Job, runner: Runner, report: Report) -> Outcome:
    passage_topic = scratch_array((len(job.counts), job.topics), "float32")
    trace: list[float] = []
    expected = sum(_cost(wave, wave.least) for wave in trainer.waves)
    reasons = []
    for number, wave in enumerate(trainer.waves):
        runner.load(job.counts, wave.passages, trainer.layout)
        begun = len(trace)
        spent = sum(_cost(earlier, earlier.least) for earlier in trainer.waves[:number])
        while not (reason := _reason_to_stop(wave, trace[begun:])):
            trace.append(trainer.sweep(runner, number, len(trace) - begun))
            sweeps = len(trace) - begun
            # Past the least number of sweeps, the end is always taken to be a window away.
            due = sweeps + WINDOW if wave.least <= sweeps + WINDOW <= wave.most else wave.least
            done = _cost(wave, sweeps) / _cost(wave, max(due, sweeps))
            report((spent + done * _cost(wave, wave.least)) / expected)
        reasons.append(reason)
        for shard, mixtures in enumerate(trainer.mixtures(runner)):
            passage_topic[wave.passages[shard :: trainer.layout.shards]] = mixtures
            release(passage_topic)
    return Outcome(trainer.estimate(runner), passage_topic, tuple(trace), reasons[0], trainer.plan)


def _cost(wave: Wave, sweeps: int) -> float:
    return len(wave.passages) * (sum(wave.ramp[:sweeps]) + max(0, sweeps - len(wave.ramp)))


def _reason_to_stop(wave: Wave, trace: list[float]) -> str | None:
    if len(trace) >= wave.most:
        if wave.least == wave.most:
            return "ran the sweeps that were set"
        return f"reached the limit of {wave.most} sweeps before converging"
    if len(trace) >= max(wave.least, WINDOW + 1):
        gain = (trace[-1] - trace[-1 - WINDOW]) / WINDOW
        if gain < wave.tolerance:
            return f"converged: a sweep improved the fit by less than {wave.tolerance * 100:g}%"
    return None
