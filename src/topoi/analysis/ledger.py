"""What was guessed, skipped and suppressed on the way to a corpus."""

from typing import get_args

import polars as pl

from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.model import TopicModel
from topoi.notes import NoteKind


def ledger(subject: TopicModel | Corpus, kind: str | None = None) -> pl.DataFrame:
    """One row for each note, or each of one kind: kind, what, count, example."""
    if kind not in (None, *get_args(NoteKind)):
        raise TopoiError(f"No notes are of kind {kind!r}. Use: {', '.join(get_args(NoteKind))}.")
    notes = (subject.corpus if isinstance(subject, TopicModel) else subject).notes
    rows = [(n.kind, n.what, n.count, n.example) for n in notes if kind in (None, n.kind)]
    schema = {"kind": pl.String, "what": pl.String, "count": pl.Int64, "example": pl.String}
    return pl.DataFrame(rows, schema, orient="row")
