"""Choosing a label for each topic."""

from topoi.analysis.ranking import top_words
from topoi.model import TopicModel


def suggest_labels(model: TopicModel) -> tuple[str, ...]:
    """A label for each topic."""
    words = model.corpus.words
    return tuple(", ".join(words[w] for w in top) for top in top_words(model, 2, "relevance"))
