"""A model without its documents."""

from dataclasses import replace

import numpy as np

from topoi.analysis.labelling.labels import with_labels
from topoi.model import Record, TopicModel
from topoi.store import vocabulary_only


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
