"""The cells' variances and the levels' indicators in a pass.

Each such *feature* adds a multiple of itself to a cluster's cost, and is summed as it is. Clusters
are taken two at a time, which halves the loads. `first` is the first feature's row in the tile.
"""

from ...core.arrays import Floats
from .compiler import INT, MATRIX, SPAN, Span, kernel
from .lanes import WIDTH, add_totals, each, get, put, spread


@kernel(MATRIX, INT, SPAN, INT, SPAN, INT, MATRIX)
def charge_features(
    s: Floats, first: int, features: Span, costs: int, clusters: Span, padded: int, slopes: Floats
) -> None:
    for t in range(0, padded, WIDTH):
        for k in range(clusters[0], clusters[1], 2):
            other = min(k + 1, clusters[1] - 1)
            a, b = get(s, costs + k, t), get(s, costs + other, t)
            for f in range(features[0], features[1]):
                x = get(s, first + f, t)
                a, b = a + x * each(slopes, k, f), b + x * each(slopes, other, f)
            put(s, costs + k, t, a)
            put(s, costs + other, t, b)


@kernel(MATRIX, INT, SPAN, INT, SPAN, INT, MATRIX)
def sum_features(
    s: Floats, first: int, features: Span, shares: int, clusters: Span, padded: int, summed: Floats
) -> None:
    """The last column of `summed` says whether a cluster has rows in the tile. There is room for
    one more feature."""
    for f in range(features[0], features[1], 2):
        for k in range(clusters[0], clusters[1], 2):
            other = min(k + 1, clusters[1] - 1)
            if not summed[k, -1] + summed[other, -1]:
                continue
            a = b = c = d = spread(0.0)
            for t in range(0, padded, WIDTH):
                x, y = get(s, first + f, t), get(s, first + f + 1, t)
                p, q = get(s, shares + k, t), get(s, shares + other, t)
                a, b, c, d = a + p * x, b + p * y, c + q * x, d + q * y
            add_totals(summed, k, f, a, b)
            if other != k:
                add_totals(summed, other, f, c, d)
