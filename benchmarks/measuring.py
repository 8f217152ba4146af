"""Time and peak memory."""

import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import polars as pl
import psutil


def timed(job, *arguments, **options):
    """The seconds that a call takes, and its result."""
    began = time.perf_counter()
    result = job(*arguments, **options)
    return time.perf_counter() - began, result


def best_times(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, tuple[float, ...]]:
    """The least wall and CPU seconds of each job."""
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
    for _ in range(repeats):
        for name, job in jobs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            job()
            runs[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    return {name: tuple(map(min, zip(*times, strict=True))) for name, times in runs.items()}


def in_fresh_process(job, *arguments):
    """A call's result, and the peak megabytes of a new process that made it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, job, *arguments).result()


def _with_peak(job, *arguments):
    import resource

    result = job(*arguments)
    return result, max(_own_peak(), _megabytes(resource.getrusage(resource.RUSAGE_CHILDREN)))


def _megabytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _own_peak(pid="self"):
    """Linux's own figure: getrusage would count the parent's memory, from before the exec."""
    with open(f"/proc/{pid}/status", encoding="ascii") as status:  # noqa: PTH123
        return next((int(line.split()[1]) * 1024 / 1e6 for line in status if "VmHWM" in line), 0)


def command(*arguments, **options):
    """As `python`, for a topoi command."""
    return python("-m", "topoi", *arguments, **options)


def python(*arguments, cap=None, environment=None):
    """The seconds and peak megabytes of a fresh interpreter. `cap` is a hard limit in bytes."""
    line = [sys.executable, *map(str, arguments)]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(line, stdout=subprocess.DEVNULL, env=environment) as process:
        if cap:
            process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        while process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, _own_peak(process.pid))
            time.sleep(0.004)
    if process.returncode:
        raise SystemExit(f"This failed: python {' '.join(line[1:])}")
    return time.perf_counter() - began, peak


def show(rows, digits=3):
    """Print a table, or a list of dicts, whole."""
    with pl.Config(
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_width_chars=250,
        fmt_str_lengths=60,
        float_precision=digits,
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
    ):
        print(pl.DataFrame(rows), flush=True)
