"""What preparing tells the user about what it did."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

from topoi.arrays import Array
from topoi.corpus.corpus import Corpus
from topoi.corpus.terms import Usage
from topoi.notes import Note, log
from topoi.text.languages import NAMES

_EXAMPLES = 12


def language_note(codes: Sequence[str]) -> Note:
    """The guess at the languages."""
    if not codes:
        log.warning(
            "The language was not recognised, so no stop words or stems are used. "
            "Name it with --language, or list its function words with --stop-words."
        )
    return Note("guess", "language", ", ".join(NAMES[code] for code in codes) or "not recognised")


def duplicate_notes(ids: pl.Series, representative: Array, similarity: Array) -> list[Note]:
    """How many documents repeat another, with the first few."""
    repeats = representative != np.arange(len(ids))
    notes = []
    for what, chosen in (("exact duplicate", similarity == 1), ("near duplicate", similarity < 1)):
        rows = np.flatnonzero(repeats & chosen)
        pairs = (f"{ids[row]} repeats {ids[int(representative[row])]}" for row in rows[:3].tolist())
        if len(rows):
            notes.append(Note("duplicate", what, "; ".join(pairs), len(rows)))
    return notes


def pruning_note(what: str, chosen: Array, usage: Usage) -> Note:
    """How many terms were pruned for one reason, with the commonest."""
    terms = np.flatnonzero(chosen)
    commonest = terms[np.argsort(-usage.totals[terms], kind="stable")[:_EXAMPLES]]
    return Note("pruned", what, ", ".join(usage.spellings.gather(commonest)), len(terms))


def log_summary(corpus: Corpus, notes: Sequence[Note]) -> None:
    """Say in a line or two what was made, and what was left out."""
    if not log.isEnabledFor(logging.INFO):
        return

    def total(kind: str) -> int:
        return sum(note.count for note in notes if note.kind == kind)

    language = " and ".join(NAMES[code] for code in corpus.recipe.languages)
    split = f" as {len(corpus.counts):,} passages" if len(corpus.counts) > len(corpus) else ""
    log.info(
        f"Prepared {len(corpus):,} documents{f' in {language}' if language else ''}{split}, "
        f"with {len(corpus.words):,} distinct words."
    )
    counts = {
        "stretches of boilerplate": total("suppressed"),
        "rare or common words": total("pruned"),
        "duplicate documents": total("duplicate"),
        "empty documents": int(corpus.empty.sum()),
    }
    if parts := [f"{what} ({count:,})" for what, count in counts.items() if count]:
        log.info(f"Left out of the fit: {', '.join(parts)}.")
