"""What this process may use, and how its shell reads a command."""

import ctypes
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def command_line(*words: str) -> str:
    """The words as they would be typed here. Windows's shell knows only double quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def total_memory() -> int:
    """What the machine, the container and the process's own limits allow, not what is free now.

    A memory plan can change a fit's numbers, so it must not depend on what else is running.
    """
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    if hasattr(psutil, "RLIMIT_DATA"):
        process = psutil.Process()
        limits += [process.rlimit(kind)[0] for kind in (psutil.RLIMIT_DATA, psutil.RLIMIT_AS)]
    return min(limit for limit in limits if limit > 0)


def return_freed_memory() -> None:
    """glibc keeps what threads have freed, hundreds of megabytes here, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
