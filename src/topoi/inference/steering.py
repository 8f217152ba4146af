"""Seed words, which start named topics and hold them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from topoi.arrays import Array, row_blocks
from topoi.corpus.applying import lookup
from topoi.corpus.corpus import Corpus
from topoi.errors import TopoiError
from topoi.inference.method import Job
from topoi.model import TopicModel
from topoi.notes import log

SeedWords = Mapping[str, str | Iterable[str]] | Iterable[str] | str

SEEDS_PART = 0.15  # of a topic's pseudo-counts; the rest go to the words that come with the seeds
FULL_DENSITY = 0.03  # a passage with this part of seed words counts in full


@dataclass(frozen=True, eq=False)
class SeededTopics:
    words: Mapping[str, Array]  # the word numbers for each topic's name

    @classmethod
    def of(cls, seed_words: SeedWords, corpus: Corpus) -> "SeededTopics":
        """From {"libya": ["benghazi", "tripoli"]}, or from lines "libya: benghazi, tripoli"."""
        words: dict[str, Array] = {}
        for name, seeds in _named_lists(seed_words):
            found, missing = lookup(corpus, seeds)
            for seed in seeds:  # a stop word is neither found nor missing
                own, absent = lookup(corpus, seed)
                missing += [] if len(own) or absent else [seed]
            if not len(found):
                raise TopoiError(
                    f"No seed word of {name!r} is in the vocabulary ({', '.join(seeds)}). "
                    "They are absent, too rare or stop words; try others."
                )
            if missing:
                log.warning(f"Seed words of {name!r} not in the vocabulary: {', '.join(missing)}.")
            words[name] = np.union1d(words.get(name, found), found)
        return cls(words)

    def __len__(self) -> int:
        return len(self.words)

    def counts(self, job: Job) -> Array:
        """Words x topics: the pseudo-counts that the table holds throughout."""
        if len(self) > job.topics:
            raise TopoiError(f"{len(self)} topics have seed words, so ask for at least that many.")
        counts = np.zeros((job.counts.width, job.topics), np.float32)
        for column, words in zip(self._columns(job.topics), self.words.values(), strict=True):
            # As heavy as an average topic, or a larger theme would take a small one's place.
            counts[:, column] = _company_of(words, job) * job.tokens / job.topics
        return counts

    def naming(self, model: TopicModel, order: Array) -> TopicModel:
        """Name the seeded topics in a model whose topic i was the job's topic `order[i]`."""
        numbers = np.argsort(order)[self._columns(len(order))].tolist()
        used = {name: [model.corpus.words[w] for w in words] for name, words in self.words.items()}
        record = replace(model.record, plan={**model.record.plan, "seed_words": used})
        return replace(model, names=dict(zip(numbers, self.words, strict=True)), record=record)

    def _columns(self, topics: int) -> Array:
        # Far apart, since neighbouring columns begin as one topic where there are many.
        return np.arange(len(self)) * (topics // len(self))


def _company_of(seeds: Array, job: Job) -> Array:
    """A distribution over the seeds, and the words that are commoner in their passages."""
    own, near = np.zeros(job.counts.width), np.zeros(job.counts.width)
    own[seeds] = np.sqrt(np.maximum(job.word_totals[seeds], 1))
    for block in row_blocks(job.passages, 1 << 15):
        matrix = job.counts.take(job.passages[block]).matrix()
        density = (matrix @ (own > 0)) / matrix.sum(axis=1)
        near += np.minimum(density / FULL_DENSITY, 1) @ matrix
    excess = np.maximum(near - job.word_totals * near.sum() / job.tokens, 0)
    mixed = SEEDS_PART * own / own.sum() + (1 - SEEDS_PART) * excess / max(excess.sum(), 1e-30)
    return mixed / mixed.sum()


def _named_lists(seed_words: SeedWords) -> Iterable[tuple[str, list[str]]]:
    entries: Iterable[tuple[str, str | Iterable[str]]]
    if isinstance(seed_words, Mapping):
        entries = seed_words.items()
    else:
        text = seed_words if isinstance(seed_words, str) else "\n".join(seed_words)
        parts = (re.split("[:：]", line, maxsplit=1) for line in text.splitlines() if line.strip())
        entries = ((part[0], part[-1]) for part in parts)
    for name, seeds in entries:
        listed = re.split("[,;，、]", seeds) if isinstance(seeds, str) else seeds
        yield str(name).strip(), [seed.strip() for seed in listed if seed.strip()]
