"""The table of topics."""

import numpy as np
import polars as pl

from topoi.analysis.labelling.labels import labels
from topoi.analysis.ranking import top_words
from topoi.analysis.verbs import needs_model
from topoi.model import TopicModel


@needs_model
def topics(
    model: TopicModel, words: int = 10, rank: str = "probability", weight: float | None = None
) -> pl.DataFrame:
    """One row for each topic, largest first: topic, label, share, words.

    `rank` is "probability", "relevance" or "frex"; `top_words` defines them and `weight`.
    """
    tops = top_words(model, words, rank, weight)
    spelled = pl.Series([model.corpus.words[word] for word in tops.ravel().tolist()])
    return pl.DataFrame(
        {
            "topic": np.arange(model.topic_count),
            "label": labels(model),
            "share": model.shares,
            "words": spelled.reshape(tops.shape).cast(pl.List(pl.String)),
        }
    )
