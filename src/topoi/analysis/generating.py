"""Documents drawn from a model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from topoi.analysis.labelling.labels import labels
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array, offsets_of
from topoi.columns import listed
from topoi.errors import TopoiError, whole_number
from topoi.model import TopicModel
from topoi.notes import log
from topoi.threads import on_threads

LONGEST = 10_000_000
_TOKENS_PER_BLOCK = 1 << 18
_SHARE = r"\s*([0-9]*\.?[0-9]+)\s*%?\s*"
_SPELLINGS = (
    re.compile(rf"\s*(?P<topic>.+?)\s*[=:]{_SHARE}(?:[,;]|$)"),  # sport=0.5, finance=0.5
    re.compile(rf"{_SHARE}(?<=[%\s])(?P<topic>[^,;]+?)\s*(?:[,;]|$)"),  # 50% sport, 50% finance
)

Mixture = Mapping[Any, float] | Sequence[float] | Array | str | int | None


@needs_model
def generate(
    model: TopicModel, documents: int = 5, length: int = 50, mixture: Mixture = None, **options: Any
) -> pl.DataFrame:
    """Draw documents: id, text, words, topics (of each word; null for the background), mixture.

    length: the words in each.
    mixture: shares by topic number or name, such as {"sport": 0.5, 3: 0.5}; one share for each
        topic; or one topic. Left out, each document's is drawn from the prior. In a model with
        one topic for each document, it gives the chances of that topic.

    The options are:
    vary_length: take `length` as a mean; each is one plus a Poisson draw.
    seed: the same seed gives the same documents, and asking for more only adds to them.
    text_only: give only id and text.
    """
    return pl.concat(generated_blocks(model, documents, length, mixture, **options))


def generated_blocks(
    model: TopicModel,
    documents: int = 5,
    length: int = 50,
    mixture: Mixture = None,
    *,
    seed: int = 0,
    vary_length: bool = False,
    text_only: bool = False,
) -> Iterator[pl.DataFrame]:
    """The table of `generate`, a part at a time."""
    documents, length = whole_number("documents", documents, 1), whole_number("length", length, 1)
    seed = whole_number("seed", seed, 0)
    if length > LONGEST:
        raise TopoiError(f"A document can have up to {LONGEST:,} words, not {length:,}.")
    given = None if mixture is None else _shares(model, mixture)
    background, last = model.background, model.topic_count
    sources = np.vstack([model.topic_word, *([background.distribution] if background else [])])
    chances, spellings = _cumulative(sources), pl.Series(model.corpus.words, dtype=pl.String)
    step = max(1, _TOKENS_PER_BLOCK // max(length, last))

    def draw(first: int) -> pl.DataFrame:
        count = min(step, documents - first)
        # Each kind of draw has its own stream, so a shorter block is the start of a longer one.
        streams = np.random.default_rng([seed, first]).spawn(5)
        lengths = 1 + streams[0].poisson(length - 1, count) if vary_length else length
        rows = np.repeat(np.arange(count), lengths)
        mixtures = _mixtures(model, given, count, streams[1])
        topics = draw_from(mixtures, rows, streams[2])
        if background:
            topics[streams[3].random(len(rows)) < background.weight] = last
        words = _draw_words(chances, topics, streams[4])
        tokens = pl.DataFrame({"id": rows + first, "words": spellings.gather(words)})
        wanted = [pl.col("words").str.join(" ").alias("text")]
        if not text_only:
            tokens = tokens.with_columns(topics=pl.Series(topics).replace(last, None))
            wanted += [pl.col("words"), pl.col("topics")]
        table = tokens.set_sorted("id").group_by("id", maintain_order=True).agg(wanted)
        table = table.cast({"id": pl.String})
        return table if text_only else table.with_columns(mixture=pl.Series(mixtures))

    return iter(on_threads()(draw, range(0, documents, step)))


def draw_from(weights: Array, rows: Array, random: np.random.Generator) -> Array:
    """For each of `rows`, a column drawn in proportion to that row of `weights`."""
    height, width = weights.shape
    edges = (_cumulative(weights) + np.arange(height)[:, None]).ravel()
    draws = np.minimum(rows + random.random(len(rows)), np.nextafter(rows + 1.0, 0))
    return np.searchsorted(edges, draws, "right") - rows * width


def _cumulative(weights: Array) -> Array:
    sums = np.cumsum(weights, axis=1, dtype=float)
    return sums / sums[:, -1:]


def _draw_words(chances: Array, topics: Array, random: np.random.Generator) -> Array:
    """A topic at a time, and in rising order, so that the search stays in the cache."""
    draws, words = random.random(len(topics)), np.empty(len(topics), np.intp)
    order = np.argsort(topics + draws / 2)
    edges = offsets_of(np.bincount(topics))
    for topic in np.flatnonzero(np.diff(edges)):
        places = order[edges[topic] : edges[topic + 1]]
        words[places] = np.searchsorted(chances[topic], draws[places], "right")
    return words


def _mixtures(
    model: TopicModel, given: Array | None, count: int, random: np.random.Generator
) -> Array:
    if model.one_topic_each:
        shares = model.shares if given is None else given
        topics = draw_from(shares[None], np.zeros(count, np.intp), random)
        return (topics[:, None] == np.arange(model.topic_count)).astype(float)
    if given is not None:
        return np.tile(given, (count, 1))
    # PLSA has no prior, so a sparse one stands in, with the topics' shares as its mean.
    has_prior = model.record.method != "plsa" and model.alpha.any()
    return random.dirichlet(model.alpha if has_prior else model.shares, count)


def _shares(model: TopicModel, mixture: Any) -> Array:
    if isinstance(mixture, str | Integral):
        mixture = _parsed(model, str(mixture).strip())
    try:
        if isinstance(mixture, Mapping | zip):
            pairs = list(mixture.items() if isinstance(mixture, Mapping) else mixture)
            weights = [float(share) for _, share in pairs]
            topics = [_topic(model, name) for name, _ in pairs]
            shares = np.bincount(np.array(topics, np.intp), weights, model.topic_count)
        else:
            shares = np.array(mixture, float)
    except TopoiError:
        raise
    except (TypeError, ValueError) as error:
        raise TopoiError("A mixture's shares must be numbers, as in sport=0.7,2=0.3.") from error
    if shares.shape != (model.topic_count,):
        raise TopoiError(
            f"The mixture has {shares.size} shares for {model.topic_count} topics. "
            "Give one for each, or say which: 0=0.7,2=0.3."
        )
    if not (shares >= 0).all() or not 0 < shares.sum() < np.inf:
        raise TopoiError("A mixture's shares must be 0 or more, and not all 0.")
    if not np.isclose(shares.sum(), [1, 100], rtol=1e-3).any():
        log.warning(f"The mixture's shares add up to {shares.sum():g}; they were scaled to 1.")
    return shares / shares.sum()


def _parsed(model: TopicModel, text: str) -> Any:
    if text in labels(model):
        return {text: 1}
    if len(cells := text.split(",")) > 1 and all(re.fullmatch(_SHARE, cell) for cell in cells):
        return [float(cell.replace("%", "")) for cell in cells]
    for place, spelling in zip((2, 1), _SPELLINGS, strict=True):
        found = list(spelling.finditer(text))
        if found and "".join(each[0] for each in found) == text:
            return zip((e["topic"] for e in found), (e[place] for e in found), strict=True)
    return {text: 1}


def _topic(model: TopicModel, name: Any) -> int:
    if not isinstance(name, str):
        return model.check_topic(name)
    if name.strip().isdecimal():
        return model.check_topic(int(name))
    known = labels(model)
    found = [n for n, label in enumerate(known) if label.casefold() == name.strip().casefold()]
    if len(found) != 1:
        raise TopoiError(
            f"{'Several topics are' if found else 'No topic is'} named {name!r}. Give a number or "
            f"a name with its share, as in 0=0.7,2=0.3. There are {listed(map(repr, known), 12)}."
        )
    return found[0]
