"""The record of everything that was guessed, skipped or left out."""

import logging
from dataclasses import dataclass
from typing import Literal

# The command prints INFO and above on stderr; Python shows warnings unless configured otherwise.
log = logging.getLogger("topoi")

NoteKind = Literal["input", "guess", "skipped", "suppressed", "pruned", "duplicate"]


@dataclass(frozen=True)
class Note:
    """One thing that a user may want to check, and how often it happened."""

    kind: NoteKind
    what: str  # in plain words: "recurring line", "not a readable PDF", "text column"
    example: str = ""  # the line, the file's name or the value guessed
    count: int = 1
