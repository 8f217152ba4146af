"""Ward's clustering. For a model's topics it is done long before SciPy's would be imported."""

import numpy as np

from topoi.arrays import Array


def ward_merges(squares: Array) -> list[tuple[int, int]]:
    """The merges, cheapest first, of points with these squared distances (Lance and Williams 1967).

    A cluster goes by the number of one of its points, and the first of each pair lives on.
    """
    costs, sizes = squares.astype(float), np.ones(len(squares))
    np.fill_diagonal(costs, np.inf)
    nearest, points, merges = costs.argmin(axis=1), np.arange(len(costs)), []
    for _ in points[1:]:
        kept = int(costs[points, nearest].argmin())
        gone = int(nearest[kept])
        merged = (sizes + sizes[kept]) * costs[kept] + (sizes + sizes[gone]) * costs[gone]
        sizes[kept] += sizes[gone]
        costs[kept] = costs[:, kept] = (merged - sizes * costs[kept, gone]) / (sizes + sizes[kept])
        costs[gone] = costs[:, gone] = np.inf
        nearest[gone] = gone
        # A merger is never nearer to a third cluster than the nearer of its parts was.
        stale = ((nearest == kept) | (nearest == gone)) & (points != gone)
        nearest[stale] = costs[stale].argmin(axis=1)
        merges.append((kept, gone))
    return merges


def clusters_of(merges: list[tuple[int, int]], count: int) -> Array:
    """Each point's cluster, when `count` are left."""
    clusters = np.arange(len(merges) + 1)
    for kept, gone in reversed(merges[: len(clusters) - count]):
        clusters[gone] = clusters[kept]
    return clusters
