"""The user's choices for preparing, checked and turned into a recipe."""

import os
from collections.abc import Iterable
from typing import Any

import polars as pl

from topoi.errors import TopoiError, whole_number
from topoi.files import PathLike, expanded
from topoi.reading.decoding import file_text
from topoi.text.tokens import tokenise

AUTO_SPLIT_ABOVE, AUTO_PASSAGE_WORDS = 1000, 300
_SHORTEST_PASSAGE = 5


def split_sizes(split: str | int | None) -> tuple[int, int]:
    """The length in words above which a document is cut, and the length of its passages."""
    choice = str(split).strip().lower()
    if choice == "auto":
        return AUTO_SPLIT_ABOVE, AUTO_PASSAGE_WORDS
    if choice in ("none", "false"):
        return 0, 0
    if not choice.isdecimal() or not _SHORTEST_PASSAGE <= int(choice) <= 10**9:
        raise TopoiError(
            f"Cannot split by {split!r}. Give 'auto', 'none' or the number of words in a passage "
            f"({_SHORTEST_PASSAGE} or more)."
        )
    return int(choice) * 3 // 2, int(choice)


def check_min_documents(value: Any) -> None:
    """Refuse a threshold for rare words that is not a count."""
    if value is not None:
        whole_number("min_documents", value, 1)


def own_stop_words(given: PathLike | Iterable[str] | None) -> tuple[str, ...]:
    """The words in a file or list. In a file, a line that starts with # is a comment."""
    if given is None:
        return ()
    if isinstance(given, str | os.PathLike):
        lines = [line for line in _read(given).splitlines() if not line.lstrip().startswith("#")]
    elif isinstance(given, Iterable):
        lines = [str(word) for word in given]
    else:
        raise TopoiError(f"stop_words must be a list of words or a file's path, not {given!r}.")
    return tuple(sorted(tokenise(pl.Series(lines, dtype=pl.String)).forms))


def _read(path: PathLike) -> str:
    try:
        data = expanded(path).read_bytes()
    except OSError as error:
        raise TopoiError(
            f"Cannot read the stop words in {path}: {error.strerror}. "
            "Name a text file with one word on each line."
        ) from error
    return file_text(data, path)
