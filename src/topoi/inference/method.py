"""What a fitting method provides, and what it is given. The loop does the rest."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from topoi.arrays import Array
from topoi.counts import Counts
from topoi.errors import TopoiError, whole_number
from topoi.inference.runners import Runner
from topoi.inference.shards import Layout, word_totals
from topoi.model import Background

# Beyond these, products of priors leave the range of float32.
SMALLEST_PRIOR, LARGEST_PRIOR = 1e-8, 1e6


@dataclass(frozen=True, eq=False)
class Job:
    """The passages to fit, and the limits to keep."""

    counts: Counts
    passages: Array  # int64: the rows of `counts` to fit, none of them empty
    topics: int
    seed: int
    memory: int  # bytes that the fit may take
    limit: int = 0  # bytes that the whole process may take, to tell the user
    attempt: int = 0  # which restart this is
    start: Array | None = None  # words x topics: counts that are held in the table throughout

    def random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.attempt])

    @cached_property
    def word_totals(self) -> Array:
        return word_totals(self.counts, self.passages)

    @cached_property
    def tokens(self) -> float:
        return float(self.word_totals.sum())

    @cached_property
    def pairs(self) -> int:
        return int(np.diff(self.counts.offsets)[self.passages].sum())


@dataclass(frozen=True, eq=False)
class Wave:
    """Passages that are held in memory together, and how long to sweep them."""

    passages: Array
    least: int  # sweeps
    most: int
    tolerance: float = 0.0  # stop once a sweep adds less than this to the trace
    ramp: tuple[float, ...] = ()  # the part of the passages that each of the first sweeps covers
    local: bool = False  # whether its sweeps are too short to be worth sending to a cluster

    def runner(self, given: Runner) -> Runner:
        return given.local() if self.local else given

    def coverage(self, sweep: int) -> float:
        return self.ramp[sweep] if 0 <= sweep < len(self.ramp) else 1.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """What a method found, with the topics in the method's own order."""

    topic_word: Array  # topics x words, float64; rows sum to 1
    tokens_per_topic: Array
    alpha: Array
    beta: float
    one_topic_each: bool = False
    background: Background | None = None
    token_topics: Array | None = None  # int32: by passage, then by word number, then in text order


class Trainer(ABC):
    """One run of a method. All that changes is in `shared` or in the shards' `state`.

    So a checkpoint of the two resumes the run, and no method writes its own.
    """

    layout: Layout
    waves: list[Wave]
    shared: dict[str, Array]
    plan: dict[str, Any]  # choices that change the numbers; the model records them
    attempts: int = 1  # runs from different starts; the one whose trace ends highest is kept

    @abstractmethod
    def sweep(self, runner: Runner, wave: int, sweep: int) -> float:
        """Sweep the runner's shards, and return the log-likelihood for each token.

        In sweep 0 of a wave the shards are new, and have no state.
        """

    @abstractmethod
    def mixtures(self, runner: Runner) -> list[Array]:
        """At the end of a wave: each shard's passages x topics, with rows that sum to 1."""

    @abstractmethod
    def estimate(self, runner: Runner) -> Estimate:
        """At the end of the last wave."""

    def condensed(self, trace: list[float]) -> list[float]:
        """The trace to record, from the one that has a value for each sweep of each wave."""
        return trace


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """Frozen settings. `sweeps` means exactly that many; left out, a stopping rule decides."""

    name: ClassVar[str]
    takes_start: ClassVar[bool] = False  # whether it honours `Job.start`
    sweeps: int | None = field(default=None)

    def __post_init__(self) -> None:
        self._check_count("sweeps")

    @abstractmethod
    def trainer(self, job: Job) -> Trainer: ...

    def _check_count(self, option: str, least: int = 1) -> None:
        if (value := getattr(self, option)) is not None:
            object.__setattr__(self, option, whole_number(option, value, least))

    def _check_priors(self, *options: str) -> None:
        for option in options:
            if (value := getattr(self, option)) is None:
                continue
            number = float(value) if isinstance(value, Real) else math.nan
            if not SMALLEST_PRIOR <= number <= LARGEST_PRIOR:
                raise TopoiError(
                    f"{option} must be a positive number, from {SMALLEST_PRIOR:g} to "
                    f"{LARGEST_PRIOR:g}, not {value!r}. Leave it out and it adapts to the corpus."
                )
            object.__setattr__(self, option, number)
