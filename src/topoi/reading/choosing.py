"""Which of a file's several sheets or tables to read."""

import polars as pl

from topoi.columns import listed, matching
from topoi.reading.columns import choose_columns, words_a_cell
from topoi.reading.files import File
from topoi.reading.grids import HEAD_ROWS
from topoi.reading.job import Job, Unreadable


def asked_for(names: list[str], what: str, job: Job) -> list[str]:
    if job.options.table is None:
        return names
    if (name := matching(job.options.table, names)) is None:
        raise Unreadable(
            f"there is no {what} {job.options.table!r} for --table; the {what}s are {listed(names)}"
        )
    return [name]


def with_most_text(samples: dict[str, tuple[pl.DataFrame, int]], job: Job) -> str:
    """Of tables given as their first rows and their length."""

    def words(name: str) -> tuple[float, int]:
        sample, count = samples[name][0].head(HEAD_ROWS), samples[name][1]
        try:
            text, _ = choose_columns(sample, Job(job.options))
        except Unreadable:
            return -1, count
        return (count * words_a_cell(sample[text]) if text else 0), count

    return max(samples, key=words) if len(samples) > 1 else next(iter(samples))


def note_choice(chosen: list[str], names: list[str], what: str, file: File, job: Job) -> None:
    if len(names) > 1:
        job.note("guess", f"{what} (--table)", listed(chosen))
    for name in names:
        if name not in chosen:
            job.skip(f"{file.name}: {name}", f"another {what}, which --table would read")
