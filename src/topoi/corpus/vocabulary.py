"""Choosing the words of a corpus."""

from dataclasses import dataclass, replace

import numpy as np

from topoi.arrays import Array
from topoi.corpus import pruning
from topoi.corpus.learning import with_phrases
from topoi.corpus.remarks import pruning_note
from topoi.corpus.stream import Stream
from topoi.corpus.terms import UNKNOWN, Terms, survey
from topoi.errors import TopoiError
from topoi.notes import Note
from topoi.text.recipe import Recipe
from topoi.text.sifting import terms_of
from topoi.threads import Mapper


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms that are kept, commonest first."""

    terms: Terms  # all of them, kept or not
    numbers: Array  # the word of each term, or UNKNOWN
    words: tuple[str, ...]
    names: tuple[str, ...]  # the term of each word
    recipe: Recipe  # with the phrases and common terms that were found
    notes: list[Note]


def choose_vocabulary(
    stream: Stream,
    recipe: Recipe,
    counted: Array,
    mapper: Mapper,
    *,
    phrases: bool,
    keep_common: bool,
    least: int | None,
) -> Vocabulary:
    """Stem, find phrases and prune, going by the passages that are `counted`.

    `least` is the user's threshold for rare words, in documents. Ours is in passages, so that a
    single long document has a vocabulary.
    """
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

    if least:
        documents = np.bincount(stream.passages.document, counted) > 0
        rare = survey(stream.by_document(), terms, documents, mapper).spread < least
        why_rare = f"word in fewer than {least} documents"
    else:
        least = pruning.least_spread(spread, totals, passages)
        rare, why_rare = spread < least, f"word in fewer than {least} passages"
    common = pruning.too_common(spread, totals, passages) & (not keep_common)
    pieces = pruning.fragments(terms.names, spread, passages) & (not keep_common)
    kept = np.flatnonzero(~(rare | common | pieces | barred))
    if not len(kept):
        raise TopoiError(f"No word is in {least:,} documents or more. Lower --min-documents.")

    kept = kept[usage.spellings.gather(kept).arg_sort().to_numpy()]
    kept = kept[np.argsort(-totals[kept], kind="stable")]
    numbers = np.full(len(spread), UNKNOWN)
    numbers[kept] = np.arange(len(kept))
    reasons = {
        why_rare if least > 1 else "word only in duplicates": rare & ~pieces & (totals > 0),
        "word in most passages": common,
        "lone character or ending": pieces & ~common & (totals > 0),
        "your stop word": barred & (usage.totals > 0),
    }
    common_terms = tuple(terms.names.filter(common | pieces))
    return Vocabulary(
        terms,
        numbers,
        tuple(usage.spellings.gather(kept).to_list()),
        tuple(terms.names.gather(kept).to_list()),
        replace(recipe, phrases=terms.phrases, common_terms=common_terms),
        [pruning_note(why, chosen, usage) for why, chosen in reasons.items() if chosen.any()],
    )
