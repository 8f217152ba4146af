"""Topics grouped into a named tree."""

import numpy as np
import polars as pl

from topoi.analysis.labels import labels
from topoi.analysis.likeness import cosines
from topoi.model import TopicModel


def hierarchy(model: TopicModel) -> pl.DataFrame:
    """One row for each topic, then for each group: node, parent, label, share, topics."""
    from scipy.cluster.hierarchy import fcluster, linkage

    count, names = model.topic_count, labels(model)
    rows = [[topic, None, names[topic], model.shares[topic], [topic]] for topic in range(count)]
    if count > 3:
        apart = 1 - cosines(*[np.sqrt(model.topic_word)] * 2)[np.triu_indices(count, 1)]
        groups = fcluster(linkage(apart, "ward"), round(count**0.5), "maxclust")
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group).tolist()
            if len(members) > 1:
                for topic in members:
                    rows[topic][1] = len(rows)
                name = " / ".join(names[topic] for topic in members[:2])
                rows.append([len(rows), None, name, model.shares[members].sum(), members])
    schema = {"node": int, "parent": int, "label": str, "share": float, "topics": list[int]}
    return pl.DataFrame(rows, schema, orient="row")
