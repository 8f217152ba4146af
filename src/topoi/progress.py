"""Progress bars with time left, on stderr."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from topoi.notes import log

SECONDS_BETWEEN_LINES = 2.0

Report = Callable[[float], None]

_showing = ContextVar("showing", default=False)


@contextmanager
def progress(task: str) -> Iterator[Report]:
    """Show a task's progress; call the result with the fraction done.

    It is shown when the "topoi" logger is at INFO, as it is in the command: as a bar on a
    terminal, and elsewhere as a line now and then. A task within another shows nothing.
    """
    if _showing.get() or not log.isEnabledFor(logging.INFO):
        yield lambda done: None
        return
    token = _showing.set(True)
    try:
        yield from _display(task)
    finally:
        _showing.reset(token)


def _display(task: str) -> Iterator[Report]:
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        yield _lines(task)
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("left"),
    )
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(task, total=1.0)
        yield lambda done: bar.update(row, completed=done)


def _lines(task: str) -> Report:
    start = time.monotonic()
    due = SECONDS_BETWEEN_LINES

    def report(done: float) -> None:
        nonlocal due
        elapsed = time.monotonic() - start
        if elapsed >= due and 0 < done < 1:
            due = elapsed + max(SECONDS_BETWEEN_LINES, elapsed / 4)
            log.info("%s: %.0f%%, about %.0f s left", task, 100 * done, elapsed / done - elapsed)

    return report
