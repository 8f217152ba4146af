"""Corpora drawn from known topics."""

import numpy as np
from scipy.optimize import linear_sum_assignment

import topoi
from topoi.inference import schedule

THEMES = {
    "dogs": "puppy kennel leash terrier spaniel collar biscuit fetch",
    "fruit": "apple banana cherry mango orchard peach lemon melon",
    "ships": "anchor harbour mast sailor voyage cargo rudder deck",
}


def planted(topics=5, documents=400, words=200, length=50, seed=0):
    """A corpus of counts, and the topics x words that it was drawn from."""
    random = np.random.default_rng(seed)
    topic_word = random.dirichlet(np.full(words, 0.04), topics)
    chances = random.dirichlet(np.full(topics, 0.5 / topics), documents) @ topic_word
    counts = random.multinomial(length, chances / chances.sum(axis=1, keepdims=True))
    return topoi.Corpus.from_counts(counts, [f"w{word}" for word in range(words)]), topic_word


def scouting(monkeypatch):
    """Make a small corpus take the course of a large one."""
    monkeypatch.setattr(schedule, "SPARE_CELLS", 0)
    monkeypatch.setattr(schedule, "SAMPLE_PAIRS", 800)
    monkeypatch.setattr(schedule, "SAMPLE_TOKENS_PER_TOPIC", 200)


def distances(truth, found):
    """The total variation between each true topic and the found one that it is matched with."""
    apart = np.abs(truth[:, None] - found[None]).sum(axis=2) / 2
    return apart[linear_sum_assignment(apart)]


def themed_texts(count=90, themes=THEMES, seed=0):
    """Texts that take the themes in turn."""
    random, lists = np.random.default_rng(seed), [words.split() for words in themes.values()]
    return [" ".join(random.choice(lists[number % len(lists)], 15)) for number in range(count)]


def same_bits(one, other):
    return all(
        getattr(one, name).tobytes() == getattr(other, name).tobytes()
        for name in ("topic_word", "passage_topic", "alpha")
    ) and (one.record.trace == other.record.trace)
