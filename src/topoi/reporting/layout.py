"""How topics lie with respect to each other: their map, themes and nearest relations."""

from typing import Any

import numpy as np

from topoi.analysis.grouping.hierarchy import hierarchy, outline
from topoi.analysis.likeness import cosines
from topoi.analysis.rows import best_first
from topoi.arrays import Array
from topoi.model import TopicModel
from topoi.reporting.charts import PALETTE

_STEPS = 60
_RELATED, _SHARED_WORDS = 4, 4


def likeness(model: TopicModel) -> Array:
    """Topics x topics: the overlap of their words (the Bhattacharyya coefficient)."""
    return cosines(np.sqrt(model.topic_word))


def map_positions(overlap: Array) -> Array:
    """Topics x 2, from 0 to 1, by stress majorisation (de Leeuw 1977) from classical scaling.

    Distances are replaced by their ranks, since nearly all topics are about equally far apart.
    """
    count = len(overlap)
    if count < 3:
        return np.array([[0.5, 0.5]] if count == 1 else [[0.25, 0.5], [0.75, 0.5]])
    apart = np.searchsorted(np.sort(-overlap, axis=None), -overlap) / count**2 + 0.1
    np.fill_diagonal(apart, 0)
    centring = np.eye(count) - 1 / count
    points = np.linalg.eigh(-centring @ apart**2 @ centring)[1][:, :-3:-1]
    points *= np.sign(points[0] + 1e-12)
    for _ in range(_STEPS):
        lengths = np.hypot(*(axis[:, None] - axis for axis in points.T))
        pull = apart / np.maximum(lengths, 1e-9)
        points = (pull.sum(axis=1, keepdims=True) * points - pull @ points) / count
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)


def related(model: TopicModel, overlap: Array, topic: int) -> list[tuple[int, list[str]]]:
    """The topics most like one, each with the words that the two share most."""
    others = [int(each) for each in best_first(overlap[topic], _RELATED + 1) if each != topic]
    found = []
    for other in others[:_RELATED]:
        shared = best_first(model.topic_word[[topic, other]].min(axis=0), _SHARED_WORDS)
        found.append((other, [model.corpus.words[word] for word in shared]))
    return found


def themes(model: TopicModel) -> list[dict[str, Any]]:
    """The top level of the hierarchy, largest first: label, share, colour, topics in tree order."""
    found: list[dict[str, Any]] = []
    alone: dict[str, Any] = {"label": "Other topics", "share": 0.0, "topics": []}
    for node in outline(hierarchy(model)).iter_rows(named=True):
        if node["node"] >= model.topic_count:
            if not node["depth"]:
                found.append({"label": node["label"], "share": node["share"], "topics": []})
        elif node["depth"]:
            found[-1]["topics"].append(node["node"])
        else:
            alone["topics"].append(node["node"])
            alone["share"] += node["share"]
    found += [alone] if alone["topics"] else []
    return [{**each, "colour": PALETTE[place % len(PALETTE)]} for place, each in enumerate(found)]
