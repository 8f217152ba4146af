"""The memory plan: how much a fit may take, worked out before it starts."""

import math
import re
from collections.abc import Callable

import numpy as np

from topoi.arrays import SPILL_BYTES
from topoi.corpus.corpus import Corpus
from topoi.corpus.learning import BOILERPLATE_BYTES
from topoi.errors import TopoiError
from topoi.inference.method import Job
from topoi.machine import total_memory
from topoi.texts import Texts

SAFE_PART = 0.7
PROGRAM_BYTES = 400_000_000  # Python, the libraries, the compiler and blocks of work in hand
BYTES_PER_PASSAGE = 120  # offsets, lengths and orders
PREPARING_BYTES, SCANNING_BYTES = 13, 30  # for each byte of text in hand, and of the one at work
_UNITS = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}


def memory_limit(given: str | int | None) -> int:
    """The bytes that the whole process may hold: "2GB", a number of bytes, or a safe default."""
    if given is None:
        return int(SAFE_PART * total_memory())
    match = re.fullmatch(r"(\d+(?:[.,]\d{1,2})?)\s*([kmgt]?)(i?)b?", str(given).strip().lower())
    if not match:
        raise TopoiError(f"Cannot read {given!r} as an amount of memory. Write 2GB or 800MB.")
    number, unit, binary = match.groups()
    scale = 1024 ** list(_UNITS).index(unit) if binary else _UNITS[unit]
    limit = int(float(number.replace(",", ".")) * scale)
    if limit <= PROGRAM_BYTES:
        raise TopoiError(
            f"A memory limit of {given}{'' if unit else ' bytes'} is too little: topoi itself "
            f"takes {readable(PROGRAM_BYTES)}. Give --memory a size such as 1GB."
        )
    return limit


def readable(size: float, rounding: Callable[[float], int] = math.ceil) -> str:
    """Rounded up by default, so that a figure given back as --memory is enough."""
    return f"{rounding(size / 1e8) / 10} GB" if size >= 2e9 else f"{rounding(size / 1e6)} MB"


def fit_allowance(corpus: Corpus, topics: int, limit: int) -> int:
    """What is left of `limit` for a method's own tables and state."""
    arrays = [corpus.counts.words, corpus.counts.values, corpus.texts.data]
    arrays += [corpus.tokens.words] if corpus.tokens else []
    sizes = [*(array.nbytes for array in arrays), len(corpus.counts) * topics * 4]
    # Larger arrays than these are in files, and only pass through memory.
    resident = sum(size for size in sizes if size <= SPILL_BYTES)
    rows = BYTES_PER_PASSAGE * len(corpus.counts) + int(corpus.table.estimated_size())
    return limit - PROGRAM_BYTES - resident - rows


def require_for_preparing(texts: Texts, limit: int) -> None:
    """Preparing takes most over its sample for boilerplate, or else over the longest text."""
    sample = PREPARING_BYTES * min(len(texts.data), BOILERPLATE_BYTES)
    needed = PROGRAM_BYTES + max(sample, SCANNING_BYTES * int(np.diff(texts.offsets).max()))
    if needed > limit:
        raise TopoiError(
            f"Preparing these documents needs {readable(needed)} of memory, and the limit is "
            f"{readable(limit, math.floor)}. Raise --memory."
        )


def require(job: Job, needed: float, advice: str = "ask for fewer topics") -> None:
    """Refuse a fit, before it starts, if it needs more than the job's allowance."""
    if needed > job.memory:
        raise TopoiError(
            f"This fit needs {readable(job.limit + needed - job.memory)} of memory, and the limit "
            f"is {readable(job.limit, math.floor)}. Raise --memory, keep fewer words with "
            f"--min-documents, or {advice}."
        )
