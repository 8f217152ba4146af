"""From documents to a corpus, learning the recipe on the way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from topoi.corpus import settings
from topoi.corpus.blocks import BLOCK_BYTES
from topoi.corpus.corpus import Corpus
from topoi.corpus.duplicates import find_duplicates
from topoi.corpus.given import collected, from_bags
from topoi.corpus.learning import learn_and_sift, with_languages
from topoi.corpus.remarks import duplicate_notes, language_note, log_summary
from topoi.corpus.terms import count_words
from topoi.corpus.vocabulary import choose_vocabulary
from topoi.files import PathLike
from topoi.machine import return_freed_memory
from topoi.text import languages
from topoi.text.recipe import Recipe
from topoi.threads import Mapper, on_threads


def prepare(
    source: Any,
    *,
    language: str | Sequence[str] | None = None,
    split: str | int = "auto",
    stem: bool = True,
    phrases: bool = True,
    keep_boilerplate: bool = False,
    stop_words: PathLike | Iterable[str] | None = None,
    keep_common: bool = False,
    keep_duplicates: bool = False,
    min_documents: int | None = None,
    threads: int | None = None,
    mapper: Mapper | None = None,
    **reading_options: Any,
) -> Corpus:
    """Make a corpus of files, a table or a list of strings. A corpus is returned as it is.

    language: a name or code, several of them, or "none"; detected if left out.
    split: "auto", "none", or the number of words in a passage of a long document.
    stem: count "vote" and "voting" as one word, shown in its commonest spelling.
    phrases: count pairs such as "white house" as one word.
    keep_boilerplate: keep recurring text, mail headers, quoted replies, markup and addresses.
    stop_words: a file or a list of words to drop as well as the built-in ones.
    keep_common: use no built-in stop words, and prune no word for being common.
    keep_duplicates: let every copy of a document count in the fit.
    min_documents: drop words found in fewer documents; by default it suits the corpus's size.
    threads: the most threads, and the most processes that parse files.
    mapper: runs the work on blocks, as `map` does; by default on threads.
    """
    if isinstance(source, Corpus):
        return source
    split_above, passage_words = settings.split_sizes(split)
    settings.check_min_documents(min_documents)
    own = settings.own_stop_words(stop_words)
    named = None if language in (None, "auto") else languages.named_languages(language or ())
    mapper = mapper or on_threads(threads)
    collection = collected(source, reading_options | {"threads": threads})
    if collection.bags is not None:
        return from_bags(collection)
    texts = collection.texts

    recipe = Recipe(
        own_stop_words=own,
        stem=bool(stem),
        split_above=split_above,
        passage_words=passage_words,
        clean=not keep_boilerplate,
    )
    recipe = with_languages(recipe, texts, named)
    if keep_common:
        recipe = replace(recipe, stop_words=((),) * len(recipe.languages))
    stream, recipe = learn_and_sift(texts, recipe, mapper, table=collection.table)
    notes = ([language_note(recipe.languages)] if named is None else []) + stream.notes

    representative = rows = np.arange(len(texts), dtype=np.int32)
    if not keep_duplicates:
        offsets = stream.by_document().offsets
        representative, similarity = find_duplicates(stream.form, offsets, mapper)
        notes += duplicate_notes(collection.table["id"], representative, similarity)
    counted = (representative == rows)[stream.passages.document] & (np.diff(stream.offsets) > 0)

    vocabulary = choose_vocabulary(
        stream,
        recipe,
        counted,
        mapper,
        phrases=phrases,
        keep_common=keep_common,
        least=min_documents,
    )
    words = vocabulary.words
    counts, tokens, _ = count_words(
        stream, vocabulary.terms, vocabulary.numbers, len(words), mapper
    )
    notes += vocabulary.notes
    corpus = Corpus(
        collection.table,
        texts,
        stream.passages,
        counts,
        words,
        vocabulary.names,
        vocabulary.recipe,
        representative,
        tokens,
        collection.date_column,
        (*collection.notes, *notes),
    )
    del stream
    if len(texts.data) > 4 * BLOCK_BYTES:
        return_freed_memory()
    log_summary(corpus, notes)
    return corpus
