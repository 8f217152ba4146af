"""What every reader is given, and what it gives back."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from topoi.errors import TopoiError
from topoi.machine import total_memory
from topoi.notes import Note, NoteKind, log
from topoi.reading.collection import Bags

BATCH_BYTES = 4 << 20
BATCH_ROWS = 20_000
# Limits on what must be held whole suit 4 GB of memory, and are this many times higher here.
ROOM = min(max(round(total_memory() / 4e9), 1), 16)
LONGEST_TEXT = (64 << 20) * ROOM  # bytes; preparing a document takes up to 40 times its size
TOP = "."  # the folder of a file that is in no subfolder
MOST_LOGGED = 8  # of each kind of note; the others are only recorded

# Calls its argument, or gives what the same call in order gave in an earlier run.
Remember = Callable[[Callable[[], Any]], Any]


@dataclass(frozen=True)
class Options:
    """The user's choices; whatever is None is guessed."""

    text: str | None = None
    id: str | None = None
    date: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    date_order: str | None = None
    table: str | None = None
    need_text: bool = True
    threads: int | None = None  # the most processes that parse documents
    remember: Remember | None = None  # lets a reading that was interrupted skip its slow parsing

    def __post_init__(self) -> None:
        try:
            codecs.getincrementaldecoder(self.encoding or "utf-8")
            "a".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError):
            raise TopoiError(
                f"There is no encoding {self.encoding!r}. "
                "Give --encoding a name such as utf-8, utf-16, cp1252 or shift_jis."
            ) from None


@dataclass
class Job:
    """One reading of one source: its options, and the notes taken so far."""

    options: Options
    many: bool = False  # whether there are several files, so that one bad file is only skipped
    notes: list[Note] = field(default_factory=list)
    claimed: set[str] = field(default_factory=set)  # keys of files that are part of another file

    def skip(self, name: str, reason: str) -> None:
        self.note("skipped", reason, name)

    def note(self, kind: NoteKind, what: str, example: str = "", count: int = 1) -> None:
        self.notes.append(Note(kind, what, example, count))

    def warn(self, what: str, message: str) -> None:
        """A note that is printed at once, however many others there are."""
        self.note("input", what, message)
        log.warning(message)

    def report(self) -> tuple[Note, ...]:
        """Log the first few guesses and skips, and return all notes with repeats added up."""
        counts: dict[tuple[NoteKind, str, str], int] = {}
        for note in self.notes:
            key = note.kind, note.what, note.example
            counts[key] = counts.get(key, 0) + note.count
        notes = tuple(Note(*key, count) for key, count in counts.items())
        for kind, say in (("guess", log.info), ("skipped", log.warning)):
            chosen = [note for note in notes if note.kind == kind]
            for note in chosen[:MOST_LOGGED]:
                say(described(note))
            if len(chosen) > MOST_LOGGED:
                more = "guesses" if kind == "guess" else "skipped"
                say(f"... and {len(chosen) - MOST_LOGGED:,} more {more}, all kept in the notes.")
        return notes


def described(note: Note) -> str:
    if note.kind == "skipped":
        return f"Skipped {note.example}: {note.what}"
    times = f" ({note.count:,} times)" if note.count > 1 and "column" not in note.what else ""
    return f"{note.what[:1].upper()}{note.what[1:]}: {note.example}{times}"


@dataclass(frozen=True, eq=False)
class Batch:
    """Some documents, in order."""

    texts: pl.Series
    ids: pl.Series | None  # strings; None where the source has no ids
    columns: pl.DataFrame  # the user's other columns; it may have none
    typed: bool = True  # False where every cell came as a string, numbers included
    bags: Bags | None = None
    files: pl.Series | None = None  # the name of each document's file, where there are several

    def __post_init__(self) -> None:
        if self.texts.estimated_size() > LONGEST_TEXT:
            check_length(self.texts.str.len_bytes().fill_null(0).to_numpy().max())


class Piece(NamedTuple):
    """One document's bytes, not yet parsed."""

    name: str
    kind: str
    data: bytes
    mailbox: str | None = None  # the name of the file that holds it, if that holds others too


class Document(NamedTuple):
    """A parsed piece."""

    text: str
    fields: dict[str, Any]  # its columns; an "id" takes the place of the file's name


class Unreadable(TopoiError):
    """Why a file gives no documents, in words that follow its name."""


def check_length(text_bytes: int) -> None:
    if text_bytes > LONGEST_TEXT:
        raise Unreadable(
            f"it has a document past the limit of {LONGEST_TEXT >> 20} MB of text. Split that"
        )
