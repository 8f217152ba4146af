"""The memory plan: how much a fit may take, worked out before it starts."""

import re

from topoi.arrays import SPILL_BYTES
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.machine import total_memory

MIB = 1 << 20
SAFE_PART = 0.7
PROGRAM_BYTES = 380 * MIB  # Python, the libraries, the compiler and blocks of work in hand
BYTES_PER_PASSAGE = 120  # offsets, lengths and orders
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
    return int(float(number.replace(",", ".")) * scale)


def readable(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def fit_allowance(corpus: Corpus, topics: int, limit: int) -> int:
    """What is left of `limit` for a method's own tables and state."""
    arrays = (corpus.counts.words, corpus.counts.values, corpus.texts.data)
    arrays += (corpus.tokens.words,) if corpus.tokens else ()
    sizes = [*(array.nbytes for array in arrays), len(corpus.counts) * topics * 4]
    # Larger arrays than these are in files, and only pass through memory.
    resident = sum(size for size in sizes if size <= SPILL_BYTES)
    rows = BYTES_PER_PASSAGE * len(corpus.counts) + int(corpus.table.estimated_size())
    return limit - PROGRAM_BYTES - resident - rows


def require(allowance: int, needed: float, advice: str = "fit fewer topics") -> None:
    """Refuse a fit, before it starts, if it needs more than its allowance."""
    if needed > allowance:
        raise TopoiError(
            f"This fit needs {readable(needed - allowance + MIB)} more memory than it is allowed. "
            f"Raise --memory by that much, {advice}, or keep fewer words with --min-documents."
        )
