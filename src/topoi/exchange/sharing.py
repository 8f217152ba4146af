"""A model without its documents."""

from dataclasses import replace

import numpy as np
import polars as pl

from topoi.analysis.labels import with_labels
from topoi.corpus.corpus import Corpus, Passages
from topoi.counts import Counts
from topoi.model import Record, TopicModel
from topoi.text.recipe import Recipe
from topoi.texts import Texts


def vocabulary_only(words: tuple[str, ...], terms: tuple[str, ...], recipe: Recipe) -> Corpus:
    """A corpus with no documents."""
    none, nowhere = np.empty(0, np.int32), np.empty(0, np.int64)
    counts = Counts(np.zeros(1, np.int64), none, np.empty(0, np.float32), len(words))
    table, passages = pl.DataFrame(schema={"id": pl.String}), Passages(none, nowhere, nowhere)
    return Corpus(table, Texts.blank(0), passages, counts, words, terms, recipe, none)


def for_sharing(model: TopicModel) -> TopicModel:
    """The topics, their labels and the vocabulary. Each part is named here, so that whatever is
    added to a model later stays private.
    """
    corpus, record = model.corpus, model.record
    # The user's own stop words may be the very names that were to be kept out.
    recipe = replace(corpus.recipe.for_sharing(), own_stop_words=())
    settings = {name: v for name, v in record.settings.items() if isinstance(v, int | float | None)}
    return TopicModel(
        vocabulary_only(corpus.words, corpus.terms, recipe),
        model.topic_word,
        np.empty((0, model.topic_count), np.float32),
        model.tokens_per_topic,
        model.alpha,
        model.beta,
        Record(record.method, settings, record.seed),
        model.one_topic_each,
        model.background,
        labels=with_labels(model).labels,
        names=model.names,
    )
