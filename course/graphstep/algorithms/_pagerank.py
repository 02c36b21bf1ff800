"""PageRank by power iteration (Page, Brin, Motwani and Winograd, 1999)."""

from collections import deque
from collections.abc import Generator, Hashable, Mapping

import numpy as np

from graphstep.algorithms._convergence import Steps
from graphstep.graphs import AnyGraph, IndexedGraph, indexed, transition_matrix


def pagerank(
    G: AnyGraph,
    beta: float = 0.85,
    *,
    personalization: Mapping[Hashable, float] | None = None,
    weight: str | None = None,
) -> dict[Hashable, float]:
    """Return the ranks at which `pagerank_steps` settles, as a dict by node.

    Raises
    ------
    ValueError
        If the ranks do not converge.

    Examples
    --------
    >>> round(pagerank(nx.star_graph(3))[0], 3)
    0.48
    """
    graph = indexed(G, weight)
    steps = Steps(pagerank_steps(graph, beta, personalization=personalization))
    (ranks,) = deque(steps, maxlen=1)
    if not steps.outcome:
        raise ValueError("The ranks did not converge. Lower beta so that surfers teleport.")
    return graph.by_node(ranks)


def pagerank_steps(
    G: AnyGraph,
    beta: float = 0.85,
    *,
    personalization: Mapping[Hashable, float] | None = None,
    weight: str | None = None,
    start: np.ndarray | None = None,
    tol: float = 1e-8,
    max_steps: int = 2000,
) -> Generator[np.ndarray, None, bool]:
    """Yield the ranks in node order: uniform, then after each step until they move by under `tol`.

        r_j <- beta * sum over links i -> j of r_i / d_i  +  (1 - beta + beta * stranded) * t_j

    `beta` is the chance of following a link, `t` the teleport distribution and `stranded` the rank
    on dead ends, whose surfers always teleport. Movement is summed over the nodes. The generator
    returns whether it converged. `start` takes the place of the uniform ranks.

    Examples
    --------
    >>> *_, ranks = pagerank_steps(nx.path_graph(4), beta=0.8)
    >>> ranks.round(4).tolist()
    [0.1786, 0.3214, 0.3214, 0.1786]
    """
    if not 0 <= beta <= 1:
        raise ValueError(f"beta is the chance of following a link, from 0 to 1; found {beta}.")
    graph = indexed(G, weight)
    teleport = teleport_distribution(graph, personalization)
    outgoing = transition_matrix(graph)
    incoming, dead_ends = outgoing.T.tocsr(), outgoing.sum(axis=1) == 0
    ranks = np.full(len(graph), 1 / len(graph)) if start is None else start
    yield ranks
    for _ in range(max_steps):
        before = ranks
        ranks = beta * (incoming @ before) + (1 - beta + beta * before[dead_ends].sum()) * teleport
        yield ranks
        if np.abs(ranks - before).sum() < tol:
            return True
    return False


def teleport_distribution(
    graph: IndexedGraph, personalization: Mapping[Hashable, float] | None
) -> np.ndarray:
    """Where a teleporting surfer lands: anywhere alike, or in proportion to `personalization`."""
    if personalization is None:
        return np.full(len(graph), 1 / len(graph))
    if not isinstance(personalization, Mapping):
        raise TypeError(
            "Expected personalization as a dict from node to weight, "
            f"found {type(personalization).__name__}."
        )
    shares = np.zeros(len(graph))
    for node, share in personalization.items():
        shares[graph.row(node)] = share
    if not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
        raise ValueError("personalization needs finite weights, none negative and one above zero.")
    return shares / shares.sum()
