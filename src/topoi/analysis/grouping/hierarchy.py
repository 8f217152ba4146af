"""Topics grouped into a named tree."""

import numpy as np
import polars as pl

from topoi.analysis.grouping.ward import clusters_of, ward_merges
from topoi.analysis.judging.coherence import exclusivity
from topoi.analysis.labelling.joining import JOINER, unseen
from topoi.analysis.labelling.labels import labels
from topoi.analysis.likeness import cosines
from topoi.analysis.ranking import top_words
from topoi.analysis.samples import pooled_mixtures
from topoi.analysis.verbs import needs_model
from topoi.arrays import Array
from topoi.model import TopicModel

BRANCHING = 3.3  # the mean number of children of a group
MOST_AT_TOP = 9
MOST_NAMED = 3
LONGEST_NAME = 54

_SCHEMA = {"node": int, "parent": int, "label": str, "share": float, "topics": list[int]}


@needs_model
def hierarchy(model: TopicModel) -> pl.DataFrame:
    """One row for each topic, then for each group: node, parent, label, share, topics.

    Topics keep their numbers as nodes. Groups follow, each after its children. `parent` is null at
    the top level. Topics are grouped when they use the same words and occur in the same passages.
    """
    count, shares, names = model.topic_count, model.shares, labels(model)
    members = [[topic] for topic in range(count)]
    parents: list[int | None] = [None] * count
    tops = np.arange(count)  # the highest node so far above each topic
    for clusters in _levels(model):
        groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
        for group in sorted(groups, key=lambda group: -shares[group].sum()):
            children = np.unique(tops[group])
            if len(children) > 1 and len(group) < count:
                for child in children:
                    parents[child] = len(members)
                tops[group] = len(members)
                members.append(group.tolist())
                parents.append(None)
    names += _group_names(model, names, parents)
    sizes = [shares[group].sum() for group in members]
    columns = range(len(members)), parents, names, sizes, members
    return pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), _SCHEMA)


def outline(tree: pl.DataFrame) -> pl.DataFrame:
    """The table of `hierarchy` in reading order, largest first, with each node's `depth`."""
    children: dict[int | None, list[int]] = {}
    ranked = tree.sort("share", descending=True, maintain_order=True)
    for node, parent in ranked.select("node", "parent").iter_rows():
        children.setdefault(parent, []).append(node)

    def below(parent: int | None, depth: int) -> list[tuple[int, int]]:
        own = children.get(parent, [])
        return [row for node in own for row in [(node, depth), *below(node, depth + 1)]]

    nodes, depths = zip(*below(None, 0), strict=True)
    return tree[list(nodes)].with_columns(depth=pl.Series(depths))


def _levels(model: TopicModel) -> list[Array]:
    """Each topic's cluster at ever coarser cuts of one Ward tree over Hellinger distances."""
    count = model.topic_count
    if count < 4:
        return []
    apart = 1 - cosines(np.sqrt(model.topic_word))
    if len(model.corpus) > 1 and not model.one_topic_each:
        apart += 1 - cosines(np.sqrt(pooled_mixtures(model)[1], dtype=np.float64))
    tree = ward_merges(apart.clip(0))
    levels: list[Array] = []
    while count > MOST_AT_TOP or not levels:
        count = max(round(count / BRANCHING), 2)
        levels.append(clusters_of(tree, count))
    # A cut in two may only set one odd topic against all the rest.
    if count == 2 and np.bincount(levels[-1]).max() > 0.75 * model.topic_count:
        levels[-1] = clusters_of(tree, 3)
    return levels


def _group_names(model: TopicModel, names: list[str], parents: list[int | None]) -> list[str]:
    """A group is called after its leading children, as in "Israel, Iran & China".

    The words that its topics share make worse names: they are the vaguest of their words.
    """
    weights = list(np.sqrt(model.shares) * exclusivity(model.topic_word, top_words(model)))
    phrases = [
        name.split(JOINER) if topic not in model.names else [name]
        for topic, name in enumerate(names)
    ]
    children: dict[int | None, list[int]] = {}
    for node, parent in enumerate(parents):
        children.setdefault(parent, []).append(node)
    found, seen = [], {name.casefold() for name in names}
    for group in range(len(names), len(parents)):
        own = sorted(children[group], key=lambda child: -weights[child])
        leads: list[str] = []
        for child in own:
            said = ", ".join(leads).casefold()
            fresh = next((text for text in phrases[child] if text.casefold() not in said), None)
            if fresh and (len(leads) < 2 or len(", ".join([*leads, fresh])) <= LONGEST_NAME):
                leads.append(fresh)
            if len(leads) == MOST_NAMED:
                break
        whole = len(leads) == len(own) > 1
        last = ", " if any(" and " in text for text in leads) else JOINER
        name = ", ".join(leads[:-1]) + last + leads[-1] if whole else ", ".join([*leads, "..."])
        found.append(unseen(name, seen))
        phrases.append(leads)
        weights.append(sum(weights[child] for child in own))
    return found
