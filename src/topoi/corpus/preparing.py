"""From documents to a corpus, learning the recipe on the way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from topoi.arrays import Array
from topoi.corpus import pruning, settings
from topoi.corpus.blocks import Mapper, on_threads
from topoi.corpus.corpus import Corpus
from topoi.corpus.duplicates import find_duplicates
from topoi.corpus.given import collected, from_bags
from topoi.corpus.learning import language_sample, learn_and_sift, with_phrases
from topoi.corpus.remarks import duplicate_notes, language_note, log_summary, pruning_note
from topoi.corpus.stream import Stream
from topoi.corpus.terms import UNKNOWN, Terms, count_words, survey
from topoi.errors import TopoiError
from topoi.files import PathLike
from topoi.notes import Note
from topoi.text import languages
from topoi.text.recipe import Recipe
from topoi.text.sifting import terms_of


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
    min_documents: drop words found in fewer passages; by default it suits the corpus's size.
    mapper: runs the work on blocks, as `map` does; by default on threads.
    """
    if isinstance(source, Corpus):
        return source
    split_above, passage_words = settings.split_sizes(split)
    settings.check_min_documents(min_documents)
    own = settings.own_stop_words(stop_words)
    named = None if language in (None, "auto") else languages.named_languages(language or ())
    collection = collected(source, reading_options)
    if collection.bags is not None:
        return from_bags(collection)
    texts, mapper = collection.texts, mapper or on_threads()

    sample = language_sample(texts)
    codes = languages.detect_languages(sample) if named is None else named
    recipe = Recipe(
        languages=codes,
        stop_words=tuple(() if keep_common else languages.stop_words(code) for code in codes),
        own_stop_words=own,
        segment=sample.segmented or not languages.UNSPACED.isdisjoint(codes),
        stem=bool(stem),
        split_above=split_above,
        passage_words=passage_words,
        clean=not keep_boilerplate,
    )
    stream, recipe = learn_and_sift(texts, recipe, mapper)
    notes = ([language_note(codes)] if named is None else []) + stream.notes

    representative = rows = np.arange(len(texts), dtype=np.int32)
    if not keep_duplicates:
        offsets = stream.offsets[
            np.searchsorted(stream.passages.document, np.arange(len(rows) + 1))
        ]
        representative, similarity = find_duplicates(stream.form, offsets, mapper)
        notes += duplicate_notes(collection.table["id"], representative, similarity)
    counted = (representative == rows)[stream.passages.document] & (np.diff(stream.offsets) > 0)

    vocabulary = _Vocabulary(stream, recipe, counted, phrases, keep_common, min_documents, mapper)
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
    log_summary(corpus, notes)
    return corpus


class _Vocabulary:
    """The terms that are kept, commonest first, with their spellings."""

    def __init__(
        self,
        stream: Stream,
        recipe: Recipe,
        counted: Array,
        phrases: bool,
        keep_common: bool,
        least: int | None,
        mapper: Mapper,
    ) -> None:
        passages = int(counted.sum())
        terms = Terms.of(terms_of(stream.forms, recipe))
        barred = terms.stems.is_in(terms_of(recipe.own_stop_words, recipe).implode()).to_numpy()
        if barred.all():
            raise TopoiError(
                "The documents have no words to model: they are empty, or hold only stop words, "
                "numbers and boilerplate. Check that the right column is read as the text (--text)."
            )
        if phrases:
            floor = least or pruning.usual_least_spread(passages)
            terms = with_phrases(stream, terms, counted, barred, floor)
        barred = np.append(barred, np.zeros(len(terms.pairs), bool))
        usage = survey(stream, terms, counted, mapper)
        spread, totals = usage.spread * ~barred, usage.totals * ~barred
        least = least or pruning.least_spread(spread, totals, passages)
        common = pruning.too_common(spread, totals, passages) & (not keep_common)
        pieces = pruning.fragments(terms.names, spread, passages) & (not keep_common)
        kept = np.flatnonzero((spread >= least) & ~common & ~pieces)
        if not len(kept):
            raise TopoiError(f"No word is in {least:,} documents or more. Lower min_documents.")

        kept = kept[usage.spellings.gather(kept).arg_sort().to_numpy()]
        kept = kept[np.argsort(-totals[kept], kind="stable")]
        self.terms = terms
        self.words = tuple(usage.spellings.gather(kept).to_list())
        self.names = tuple(terms.names.gather(kept).to_list())
        self.numbers = np.full(len(spread), UNKNOWN)
        self.numbers[kept] = np.arange(len(kept))
        common_terms = tuple(terms.names.filter(common | pieces))
        self.recipe = replace(recipe, phrases=terms.phrases, common_terms=common_terms)
        rare = f"word in fewer than {least} passages" if least > 1 else "word only in duplicates"
        reasons = {
            rare: (spread < least) & (totals > 0) & ~pieces,
            "word in most passages": common,
            "lone character or ending": pieces & ~common,
            "your stop word": barred,
        }
        self.notes: list[Note] = [
            pruning_note(what, chosen, usage) for what, chosen in reasons.items() if chosen.any()
        ]
