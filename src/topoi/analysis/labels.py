"""A name for every topic."""

from dataclasses import replace

import numpy as np

from topoi.model import TopicModel


def with_labels(model: TopicModel) -> TopicModel:
    """The model with its suggested labels worked out."""
    if model.labels is not None:
        return model
    tops = np.argsort(-model.topic_word, axis=1)[:, :2]
    return replace(
        model, labels=tuple(", ".join(model.corpus.words[w] for w in top) for top in tops)
    )


def labels(model: TopicModel) -> list[str]:
    """What to call each topic: the user's name for it, or else the suggested label."""
    return [
        model.names.get(topic, label) for topic, label in enumerate(with_labels(model).labels or ())
    ]
