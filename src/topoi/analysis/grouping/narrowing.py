"""A corpus cut down to some of its passages."""

from dataclasses import replace

import numpy as np

from topoi.arrays import Array, ArrayWriter, offsets_of, release, row_blocks, spans
from topoi.corpus.corpus import Corpus, Passages, Tokens
from topoi.counts import Counts
from topoi.notes import Note
from topoi.texts import Texts

BLOCK_ENTRIES = 1 << 22


def narrowed(corpus: Corpus, kept: Array) -> Corpus:
    """The passages that the mask `kept` marks, their whole documents, and the words they use."""
    owners, counts = corpus.passages.document, corpus.counts
    chosen = np.bincount(owners[kept], minlength=len(corpus)) > 0
    offsets, words = _runs(counts.offsets, counts.words, kept)
    values = _runs(counts.offsets, counts.values, kept)[1]
    used = Counts(offsets, words, values, counts.width).word_totals() > 0
    tokens = corpus.tokens and Tokens(*_runs(corpus.tokens.offsets, corpus.tokens.words, kept))
    new_words, new_rows = (np.cumsum(mask, dtype=np.int32) - 1 for mask in (used, chosen))
    for numbers in (words, tokens.words) if tokens else (words,):
        for block in row_blocks(numbers):
            numbers[block] = new_words[numbers[block]]
    # The first copy of a document that is chosen stands for the others.
    originals = corpus.representative[chosen]
    _, firsts, groups = np.unique(originals, return_index=True, return_inverse=True)
    stand_ins = np.where(chosen[originals], new_rows[originals], firsts[groups])
    left_out = Note("skipped", "document outside the selection", count=int((~chosen).sum()))
    return replace(
        corpus,
        table=corpus.table.filter(chosen),
        texts=Texts(*_runs(corpus.texts.offsets, corpus.texts.data, chosen)[::-1]),
        passages=Passages(
            new_rows[owners[kept]], corpus.passages.start[kept], corpus.passages.end[kept]
        ),
        counts=Counts(offsets, words, values, int(used.sum())),
        words=tuple(corpus.words[word] for word in np.flatnonzero(used)),
        terms=tuple(corpus.terms[word] for word in np.flatnonzero(used)),
        representative=stand_ins.astype(np.int32),
        tokens=tokens,
        notes=(left_out,),
    )


def _runs(offsets: Array, entries: Array, kept: Array) -> tuple[Array, Array]:
    """The offsets and entries of the runs that are kept."""
    lengths, gathered = np.diff(offsets), ArrayWriter(entries.dtype)
    for rows in spans(offsets, BLOCK_ENTRIES):
        block = entries[offsets[rows.start] : offsets[rows.stop]]
        gathered.append(block[np.repeat(kept[rows], lengths[rows])])
        release(entries)
    return offsets_of(lengths[kept]), gathered.finish()
