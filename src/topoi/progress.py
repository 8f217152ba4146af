"""Progress bars with time left, on stderr."""

import logging
import sys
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
    if not sys.stderr.isatty():
        yield _lines(task)
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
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
    # The pace is taken from the first report on, since the time before it may include compiling.
    start, start_done, due = 0.0, None, SECONDS_BETWEEN_LINES

    def report(done: float) -> None:
        nonlocal start, start_done, due
        if start_done is None:
            start, start_done = time.monotonic(), done
        elapsed = time.monotonic() - start
        if elapsed >= due and start_done < done < 1:
            due = elapsed + max(SECONDS_BETWEEN_LINES, elapsed / 4)
            left = elapsed * (1 - done) / (done - start_done)
            log.info("%s: %.0f%%, about %.0f s left", task, 100 * done, left)

    return report
