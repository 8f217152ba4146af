"""Compiling and caching kernels, and the arrays that they expect."""

import hashlib
import math
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, config, event
from numba.core.runtime import rtsys
from numpy.typing import DTypeLike

from topoi.arrays import Array
from topoi.inference.vectors import WIDTH
from topoi.notes import log

CACHE_LINE = 64


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on first use, to run without the GIL, and cache it on disk."""
    folder, users_setting = _cache_folder(), config.CACHE_DIR
    config.CACHE_DIR = folder or users_setting  # Numba reads it here, when decorating
    try:
        compiled = numba.njit(nogil=True, error_model="numpy")(function)
        if folder:
            compiled._cache = _Cache(function)
        return compiled
    finally:
        config.CACHE_DIR = users_setting


class _Cache(caching.FunctionCache):
    """Numba imports all its compiler, and SciPy, before it loads a kernel. That takes 0.3 s, and
    finished code needs only the runtime.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        context.refresh = lambda: None  # under the compiler's lock, so no other thread sees it
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


def padded(topics: int) -> int:
    """The width of a row of `topics` values: whole vectors."""
    return -(-topics // WIDTH) * WIDTH


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_copy(values: Array) -> Array:
    copy = aligned_zeros(values.shape, values.dtype)
    copy[...] = values
    return copy


def pad(values: Array) -> Array:
    """An aligned float32 copy, with zeros that fill the last axis to whole vectors."""
    topics = values.shape[-1]
    rows = aligned_zeros((*values.shape[:-1], padded(topics)))
    rows[..., :topics] = values
    return rows


def read_only(*arrays: Array) -> tuple[Array, ...]:
    """Views that are typed alike for mapped and ordinary arrays, so a kernel compiles once."""
    views = tuple(np.ascontiguousarray(array).view() for array in arrays)
    for view in views:
        view.flags.writeable = False
    return views


@cache
def _cache_folder() -> str | None:
    """A folder named for all the kernels' sources, or None if it cannot be written.

    Numba checks only a kernel's own file, and would run stale code after a change to a helper.
    """
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    compiled = b"".join(source for source in sources if b"@kernel" in source or b"numba" in source)
    name = hashlib.sha256(compiled + repr(config.BOUNDSCHECK).encode()).hexdigest()[:16]
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("topoi")
    folder = Path(root, f"kernels-{name}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


class _CompilingNotice(event.Listener):
    given = False

    def on_start(self, compiling: Any) -> None:
        if not self.given and compiling.data["dispatcher"].__module__.startswith("topoi."):
            self.given = True
            when = "once" if _cache_folder() else "on every run, as there is no writable cache"
            log.info(f"Compiling kernels for this machine; this takes a few seconds, {when}.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompilingNotice())
