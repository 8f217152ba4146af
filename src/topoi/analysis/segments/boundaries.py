"""Where sentences, lines, paragraphs and windows begin."""

import numpy as np

from topoi.arrays import Array, positions_in
from topoi.errors import TopoiError
from topoi.text.keys import run_starts
from topoi.text.tokens import Scan

KINDS = ("sentence", "line", "paragraph", "document")

_ABBREVIATED = """
mr mrs ms messrs mme mlle dr prof st mt jr sr sra rev hon gen col capt lt sgt gov sen rep pres amb
vs cf viz fig vol pp approx hr fr nr bzw ca vgl dott sig
"""
_FULL_STOPS = [int.from_bytes(mark.encode()) for mark in "。！？।"]
_UNWRAPPED_BYTES = 250  # a longer line was never wrapped, so it is a paragraph of its own


def segment_kind(segment: str | int) -> str | int:
    """One of KINDS, or the number of words in a window."""
    name = str(segment).strip().lower()
    if name.removesuffix("s") in KINDS:
        return name.removesuffix("s")
    if not name.isdecimal() or not 2 <= int(name) <= 10**9:
        raise TopoiError(
            f"Cannot segment by {segment!r}. Give {', '.join(KINDS)}, "
            "or the number of words in a window (2 or more)."
        )
    return int(name)


def segment_starts(found: Scan, kind: str | int) -> tuple[Array, Array]:
    """The text and the first token of each segment. Every text has at least one, in order."""
    if isinstance(kind, int):
        return windows(found.offsets, kind)
    opens = np.zeros(len(found.form) + 1, bool)
    if kind != "document" and len(found.form):
        breaks = found.line_breaks
        after = np.searchsorted(found.start, breaks)
        if kind != "line":
            unwrapped = np.diff(breaks, prepend=0) > _UNWRAPPED_BYTES
            after = after[~run_starts(after) | unwrapped]
        opens[after] = True
        if kind == "sentence":
            opens[_sentence_starts(found)] = True
    opens[found.offsets] = False
    inner = np.flatnonzero(opens)
    rows = np.searchsorted(found.offsets, inner, "right") - 1
    rows = np.append(np.arange(len(found.offsets) - 1), rows)
    order = np.argsort(rows, kind="stable")
    return rows[order], np.append(found.offsets[:-1], inner)[order]


def windows(offsets: Array, size: int) -> tuple[Array, Array]:
    """Cut each row into consecutive runs of `size` tokens: the row and first token of each."""
    pieces = np.maximum(1, -(-np.diff(offsets) // size))
    rows = np.repeat(np.arange(len(pieces)), pieces)
    return rows, offsets[rows] + size * positions_in(np.zeros_like(pieces), pieces)


def _sentence_starts(found: Scan) -> Array:
    data, last = found.data, len(found.form) - 1
    marks = np.flatnonzero((data == ord(".")) | (data == ord("!")) | (data == ord("?")))
    after = np.searchsorted(found.start, marks)
    inside = (after > 0) & (after <= last)
    marks, after = marks[inside], after[inside]

    initials = found.forms.str.contains(r"^[\p{Ll}--i]$")
    shortened = (initials | found.forms.is_in(_ABBREVIATED.split())).to_numpy()
    is_dot = data[marks] == ord(".")
    abbreviation = (found.end[after - 1] == marks) & shortened[found.form[after - 1]]
    within = found.start[after] == marks + 1  # 3.14, example.org
    # In `"Why?" she asked` and `wait... there`, the sentence goes on.
    following = data[found.start[after]]
    trails = np.where(
        is_dot,
        (data[marks - 1] == ord(".")) | (data[marks + 1] == ord(".")),
        data[marks + 1] > ord(" "),
    )
    goes_on = trails & (following >= ord("a")) & (following <= ord("z"))
    plain = after[~(is_dot & (abbreviation | within) | goes_on)]

    leads = np.flatnonzero(data >= 0xE0)
    codes = data[leads].astype(np.int32) << 16 | data[leads + 1].astype(np.int32) << 8
    wide = leads[np.isin(codes | data[leads + 2], _FULL_STOPS)]
    return np.append(plain, np.searchsorted(found.start, wide))
