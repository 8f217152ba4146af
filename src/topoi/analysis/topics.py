"""The table of topics."""

import numpy as np
import polars as pl

from topoi.analysis.labels import labels
from topoi.model import TopicModel


def topics(model: TopicModel, words: int = 10) -> pl.DataFrame:
    """One row for each topic, largest first: topic, label, share, words."""
    tops = np.argsort(-model.topic_word, axis=1)[:, :words]
    return pl.DataFrame(
        {
            "topic": range(model.topic_count),
            "label": labels(model),
            "share": model.shares,
            "words": [[model.corpus.words[word] for word in top] for top in tops],
        }
    )
