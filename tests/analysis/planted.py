"""Corpora whose topics are known, for the tests of naming, judging and grouping."""

from functools import cache

import numpy as np

import topoi

SUBJECTS = {
    "Northern Ireland": "Belfast unionists assembly policing ceasefire devolution",
    "health care": "hospitals insurance patients doctors premiums clinics",
    "Army and Navy": "officers ships soldiers regiments cannon recruits",
}
FILLERS = ["the", "of the", "and a", "about the", "with some", "for our"]


def drawn(topic_word, documents, length, alpha=0.1, seed=0):
    random = np.random.default_rng(seed)
    mixtures = random.dirichlet(np.full(len(topic_word), alpha), documents)
    counts = random.multinomial(length, mixtures @ topic_word)
    return topoi.Corpus.from_counts(counts, [f"w{word}" for word in range(topic_word.shape[1])])


def sparse_topics(topics, words=300):
    return np.random.default_rng(topics).dirichlet(np.full(words, 0.03), topics)


@cache
def subject_model():
    """Three topics, each with a phrase that recurs among its words."""
    random, texts = np.random.default_rng(0), []
    for phrase, words in list(SUBJECTS.items()) * 40:
        picks = random.permutation([phrase] * 3 + list(random.choice(words.split(), 7)))
        texts.append(" ".join(f"{random.choice(FILLERS)} {pick}," for pick in picks))
    return topoi.fit(topoi.prepare(texts, keep_duplicates=True, keep_boilerplate=True), 3)


@cache
def counted_model():
    return topoi.fit(drawn(sparse_topics(5), 400, 60), 5)
