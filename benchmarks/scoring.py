"""Scores for any tool's topics, on fixed tokens and a fixed split.

Only a topic-word matrix is seen, so no tool gains from its own tokeniser, its own inference for
new documents or its own idea of perplexity.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import normalized_mutual_info_score

import topoi
from topoi.arrays import offsets_of
from topoi.counts import Counts

LEAST_DOCUMENTS = 5
MOST_HELD_OUT = 2000
FEWEST_DOCUMENTS, RUN = 100, 300  # fewer are cut into runs of this many words
FLOOR = 1e-12


class Score(NamedTuple):
    perplexity: float  # of the odd tokens of held-out documents, given the even ones
    npmi: float  # of each topic's top ten words, over the training documents
    nmi: float  # between held-out documents' main topics and their labels; NaN without labels


@dataclass(frozen=True)
class Split:
    words: list[str]
    train: list[np.ndarray]
    test: list[np.ndarray]
    test_labels: list[str]

    @classmethod
    def load(cls, path):
        """Words are three or more letters a to z, in from five documents to half of them."""
        table = topoi.read(path)
        found = table["text"].str.to_lowercase().str.extract_all("[a-z]{3,}")
        if table.height < FEWEST_DOCUMENTS:  # a few books: there would be nothing to hold out
            runs = [text[at : at + RUN] for text in found for at in range(0, len(text), RUN)]
            table = pl.DataFrame({"words": runs})
            found = table["words"]
        tokens = pl.DataFrame({"word": found}).with_row_index("row").explode("word")
        spread = tokens.group_by("word").agg(pl.col("row").n_unique())
        usable = pl.col("row").is_between(LEAST_DOCUMENTS, table.height / 2)
        words = sorted(set(spread.filter(usable)["word"]) - ENGLISH_STOP_WORDS - {None})
        tokens = tokens.with_columns(pl.col("word").cast(pl.Enum(words), strict=False)).drop_nulls()
        lengths = np.bincount(tokens["row"], minlength=table.height)
        numbers = tokens["word"].to_physical().to_numpy().astype(np.int32)
        documents = np.split(numbers, np.cumsum(lengths)[:-1])

        rows = np.random.default_rng(0).permutation(np.flatnonzero(lengths >= 2))
        held, kept = np.split(rows, [min(len(rows) // 10, MOST_HELD_OUT)])
        train = [documents[row] for row in kept]
        trained = np.bincount(np.concatenate(train), minlength=len(words)) > 0
        labels = list(map(str, table["label"][held])) if "label" in table else []
        return cls(words, train, [documents[row][trained[documents[row]]] for row in held], labels)

    def tokens(self):
        """The training documents as lists of words."""
        words = np.array(self.words, object)
        return [words[document].tolist() for document in self.train]

    @cached_property
    def counts(self):
        """The training documents x words."""
        return as_matrix(self.train, len(self.words))

    def score(self, topic_word, words):
        """`words` names the columns of `topic_word`, in any order."""
        column = {word: number for number, word in enumerate(self.words)}
        word_topic = np.full((len(self.words), len(topic_word)), FLOOR)
        word_topic[[column[word] for word in words]] += np.transpose(topic_word)
        word_topic /= word_topic.sum(axis=0)
        perplexity, main_topics = complete(self.test, word_topic)
        nmi = np.nan
        if len(set(self.test_labels)) > 1:
            nmi = normalized_mutual_info_score(self.test_labels, main_topics)
        return Score(perplexity, self._npmi(word_topic), float(nmi))

    def _npmi(self, word_topic):
        present = self.counts.sign().tocsc()
        first, second = np.transpose(list(combinations(range(10), 2)))
        means = []
        for topic in word_topic.T:
            columns = present[:, np.argsort(-topic)[:10]]
            chance = (columns.T @ columns).toarray() / len(self.train)
            both = np.log(chance[first, second] + FLOOR)
            means.append(np.mean(np.log(chance[first, first] * chance[second, second]) / both - 1))
        return float(np.mean(means))


def as_matrix(documents, width):
    offsets = offsets_of(np.array([len(document) for document in documents]))
    counts = Counts.from_tokens(offsets, np.concatenate(documents), width)
    return csr_matrix(counts.matrix(), dtype=np.float64)


def complete(documents, word_topic, prior=0.1, steps=50):
    """Perplexity and main topics, from mixtures found by EM on each document's even tokens."""
    surprise, main_topics = [], []
    for document in documents:
        shown, mixture = word_topic[document[::2]], np.ones(word_topic.shape[1])
        for _ in range(steps):
            mixture = prior + mixture * (shown.T @ (1 / (shown @ mixture)))
        surprise.append(-np.log(word_topic[document[1::2]] @ mixture / mixture.sum()))
        main_topics.append(mixture.argmax())
    return float(np.exp(np.concatenate(surprise).mean())), main_topics
