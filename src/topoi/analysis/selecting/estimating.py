"""Recall and precision from a random sample of each side of a cut.

The number of relevant documents among a side's unmarked ones is beta-binomial (Webber 2013).
Each end of an interval takes the prior least favourable to it, as Clopper and Pearson's does, so
finding nothing relevant among those left never passes for proof that nothing is there.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from topoi.arrays import Array

_DRAWS = 40_000
_TAIL = 0.025


class Side(NamedTuple):
    size: int
    marked: int
    relevant: int

    @property
    def estimate(self) -> float:
        """The number of relevant documents."""
        return self.size * self.relevant / max(self.marked, 1)


def estimates(kept: Side, left: Side, draws: int = _DRAWS) -> pl.DataFrame:
    """The table of measure, estimate, low and high. What would be 0 of 0 is null."""
    generator = np.random.default_rng(0)
    few_kept, many_kept = _plausible(kept, generator, draws)
    few_left, many_left = _plausible(left, generator, draws)

    def row(name: str, estimate: float | None, low: Array, high: Array) -> tuple[object, ...]:
        lowest = np.quantile(low, _TAIL, method="lower")
        return name, estimate, float(lowest), float(np.quantile(high, 1 - _TAIL, method="higher"))

    relevant = kept.estimate + left.estimate
    recall = row(
        "recall",
        kept.estimate / relevant if relevant else None,
        few_kept / np.maximum(few_kept + many_left, 1),
        1 - few_left / np.maximum(many_kept + few_left, 1),
    )
    precision: tuple[object, ...] = ("precision", None, None, None)
    if size := kept.size:
        precision = row("precision", kept.estimate / size, few_kept / size, many_kept / size)
    rows = [
        recall,
        precision,
        row("relevant kept", kept.estimate, few_kept, many_kept),
        row("relevant missed", left.estimate, few_left, many_left),
    ]
    schema = {"measure": pl.String} | dict.fromkeys(("estimate", "low", "high"), pl.Float64)
    return pl.DataFrame(rows, schema, orient="row")


def _plausible(side: Side, generator: "np.random.Generator", draws: int) -> tuple[Array, Array]:
    """Draws of a side's number of relevant documents, leaning low and leaning high."""
    yes, no = side.relevant, side.marked - side.relevant
    low = generator.beta(yes, no + 1, draws) if yes else np.zeros(draws)
    high = generator.beta(yes + 1, no, draws) if no else np.ones(draws)
    unmarked = side.size - side.marked
    return yes + generator.binomial(unmarked, low), yes + generator.binomial(unmarked, high)
