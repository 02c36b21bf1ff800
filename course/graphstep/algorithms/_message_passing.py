"""What stacked message-passing layers can see, and what they wash out."""

from collections.abc import Generator, Hashable
from typing import Any

import numpy as np
from scipy import sparse

from graphstep.algorithms._convergence import iterate
from graphstep.algorithms._inputs import node_array
from graphstep.graphs import AnyGraph, indexed, merged, transition_matrix


def bfs(
    G: AnyGraph, source: Hashable, *, max_steps: int = 1000
) -> Generator[np.ndarray, None, bool]:
    r"""Yield each node's 0/1 state in a breadth-first search, and return whether it finished.

    The search is a message-passing layer whose aggregation is the maximum. It follows the
    direction of the edges, and ends with the first step that reaches no new node.

    .. math:: h_v^{(k)} = \max\bigl(h_v^{(k-1)}, \max_{u \to v} h_u^{(k-1)}\bigr)

    Examples
    --------
    >>> [state.tolist() for state in bfs(nx.path_graph(3), 0)]
    [[1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]

    References
    ----------
    .. [1] P. Veličković, R. Ying, M. Padovano, R. Hadsell and C. Blundell. Neural execution
       of graph algorithms. ICLR, 2020.
    """
    graph = indexed(G)
    return spread(graph.adjacency.T, [graph.row(source)], max_steps)


def receptive_field(
    G: AnyGraph, node: Hashable, *, max_steps: int = 1000
) -> Generator[np.ndarray, None, bool]:
    r"""Yield a 0/1 array of the nodes that 0, 1, 2... layers let ``node`` hear from.

    Messages follow the direction of the edges, so $k$ layers give

    .. math:: R_k(v) = \{u : d(u, v) \le k\}

    The generator returns whether the field stopped growing within ``max_steps`` layers.

    Examples
    --------
    >>> [int(field.sum()) for field in receptive_field(nx.karate_club_graph(), 16)]
    [1, 3, 6, 18, 26, 34, 34]

    References
    ----------
    .. [1] K. Xu, C. Li, Y. Tian, T. Sonobe, K. Kawarabayashi and S. Jegelka. Representation
       learning on graphs with jumping knowledge networks. ICML, 2018.
    """
    graph = indexed(G)
    return spread(graph.adjacency, [graph.row(node)], max_steps)


def spread(
    hears: sparse.sparray, origins: list[int], max_steps: int = 1000
) -> Generator[np.ndarray, None, bool]:
    """Yield which rows have been reached from `origins`, where row i hears from `hears[i]`."""
    start = np.zeros(hears.shape[0], dtype=np.int8)
    start[origins] = 1
    return iterate(lambda state: state | (hears @ state > 0), start, tol=0, max_steps=max_steps)


def smoothing(
    G: AnyGraph,
    values: Any,
    *,
    skip: float = 0.0,
    weight: str | None = None,
    tol: float = 1e-4,
    max_steps: int = 500,
) -> Generator[np.ndarray, None, bool]:
    r"""Yield the values after 0, 1, 2... mean aggregations, and return whether they converged.

    .. math:: h^{(k)} = \bigl(s I + (1 - s) D^{-1} A\bigr) h^{(k-1)}

    The mean is over ``G[v]``, and a node with no neighbours keeps its value. In a connected
    undirected graph every node tends to the degree-weighted mean of the starting values,
    unless the graph is bipartite and $s = 0$: then the two sides swap values for ever.

    Parameters
    ----------
    values : dict of node -> number or vector, or array in the order of ``list(G)``
    skip
        $s$, the weight of a node's own value.
    tol
        Stop when nothing moves by this fraction of the starting values' range.

    Examples
    --------
    >>> *_, limit = smoothing(nx.path_graph(3), [4, 0, 0], skip=0.5)
    >>> limit.round(2).tolist()
    [1.0, 1.0, 1.0]

    References
    ----------
    .. [1] Q. Li, Z. Han and X.-M. Wu. Deeper insights into graph convolutional networks for
       semi-supervised learning. AAAI, 2018.
    """
    if not 0 <= skip <= 1:
        raise ValueError(f"skip must be between 0 and 1, but it is {skip}.")
    graph = merged(G, weight)
    start = node_array(graph, values, "values")
    walk = transition_matrix(graph)
    walk += sparse.diags_array(1.0 * (walk.sum(axis=1) == 0))
    return iterate(
        lambda h: skip * h + (1 - skip) * (walk @ h),
        start,
        tol=tol * (np.ptp(start) or 1.0),
        max_steps=max_steps,
    )
