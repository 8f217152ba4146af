"""The memory plan: how much a fit may take, worked out before it starts."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from topoi.errors import TopoiError

MIB = 1 << 20
SAFE_PART = 0.7
_UNITS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit(given: str | int | None) -> int:
    """The bytes that the whole process may hold: "2GB", a number of bytes, or a safe default."""
    if given is None:
        return int(SAFE_PART * _machine_memory())
    match = re.fullmatch(r"(\d+(?:[.,]\d{1,2})?)\s*([kmgt]?)(i?)b?", str(given).strip().lower())
    if not match:
        raise TopoiError(f"Cannot read {given!r} as an amount of memory. Write 2GB or 800MB.")
    number, unit, binary = match.groups()
    scale = 1024 ** list(_UNITS).index(unit) if binary else _UNITS[unit]
    return int(float(number.replace(",", ".")) * scale)


def readable(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _machine_memory() -> int:
    """What the machine, the container and the process's own limits allow, not what is free now.

    The plan can change a fit's numbers, so it must not depend on what else happens to be running.
    """
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    if hasattr(psutil, "RLIMIT_DATA"):
        limits += [
            psutil.Process().rlimit(kind)[0] for kind in (psutil.RLIMIT_DATA, psutil.RLIMIT_AS)
        ]
    return min(limit for limit in limits if limit > 0)
