"""A fitted topic model: frozen data, whichever method made it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from topoi.arrays import Array, ArrayWriter, release, spans
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError

MOST_TOPICS = 20_000


@dataclass(frozen=True)
class Record:
    """How a model was made."""

    method: str  # "cvb0", "gibbs", "online", "plsa", "mixture" or "imported"
    settings: Mapping[str, Any] = field(default_factory=dict)  # the method's options, as given
    seed: int = 0
    plan: Mapping[str, Any] = field(default_factory=dict)  # choices made to fit corpus and memory
    trace: tuple[float, ...] = ()  # log-likelihood for each token, after each sweep
    stopped: str = ""  # why the sweeps ended
    command: str = ""  # the command line, if there was one


@dataclass(frozen=True, eq=False)
class Background:
    """A fixed distribution that explains a fixed part of every document."""

    distribution: Array  # over words
    weight: float


@dataclass(frozen=True, eq=False)
class TopicModel:
    """Topics numbered from 0, largest first, and the corpus that they were fitted to."""

    corpus: Corpus  # in a model made for sharing, it has words and a recipe but no documents
    topic_word: Array  # topics x words, float64; rows sum to 1
    passage_topic: Array  # passages x topics, float32, perhaps mapped from disk; rows sum to 1
    tokens_per_topic: Array  # float64
    alpha: Array  # float64: the prior on a passage's mixture, one value for each topic
    beta: float  # the prior on a topic's words, as a mean over words
    record: Record
    one_topic_each: bool = False  # whether a passage is drawn from one topic, not from a mixture
    background: Background | None = None
    token_topics: Array | None = None  # int32, from a sampler: the topic of each of corpus.tokens
    labels: tuple[str, ...] | None = None  # suggested, one for each topic, once worked out
    names: Mapping[int, str] = field(default_factory=dict)  # the user's own; they win over labels

    @property
    def topic_count(self) -> int:
        return len(self.topic_word)

    @property
    def words(self) -> list[str]:
        """The columns of `topic_word`."""
        return list(self.corpus.words)

    @property
    def shares(self) -> Array:
        """Each topic's part of all the modelled tokens."""
        return self.tokens_per_topic / self.tokens_per_topic.sum()

    @cached_property
    def doc_topic(self) -> Array:
        """Documents x topics, one row for each document given, in order.

        An empty document's row has equal shares; `corpus.empty` flags it.
        """
        return roll_up(self.corpus, self.passage_topic)

    def check_topic(self, topic: int) -> int:
        """Return `topic` if the model has it."""
        if not isinstance(topic, int | np.integer):
            raise TopoiError(f"A topic is given by its number, such as 0, not as {topic!r}.")
        if not 0 <= topic < self.topic_count:
            raise TopoiError(
                f"There is no topic {topic}: this model's topics are 0 to {self.topic_count - 1}."
            )
        return int(topic)

    def _repr_html_(self) -> str:
        return str(import_module("topoi.reporting.notebook").model_html(self))

    def __repr__(self) -> str:
        return (
            f"<TopicModel: {self.topic_count} topics by {self.record.method}, "
            f"{len(self.corpus):,} documents, {len(self.corpus.words):,} words>"
        )


def roll_up(corpus: Corpus, passage_topic: Array) -> Array:
    """Each document's mixture: that of its passages, weighted by their lengths."""
    if len(passage_topic) == len(corpus):
        return passage_topic
    offsets, topics = corpus.passage_offsets, passage_topic.shape[1]
    weights = np.where(corpus.empty[corpus.passages.document], 1, corpus.passage_lengths)
    mixtures = ArrayWriter(np.float32, (topics,))
    for rows in spans(offsets, max(1, (1 << 21) // topics)):
        passages = slice(offsets[rows.start], offsets[rows.stop])
        weighted = passage_topic[passages] * weights[passages, None]
        sums = np.add.reduceat(weighted, offsets[rows] - passages.start)
        mixtures.append(sums / sums.sum(axis=1, keepdims=True))
        release(passage_topic)
    return mixtures.finish()
