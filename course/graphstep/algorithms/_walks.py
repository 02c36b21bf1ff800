"""One node2vec walk, with the odds of each move laid open."""

from collections.abc import Generator, Hashable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstep.graphs import AnyGraph, merged


class Move(NamedTuple):
    """Where the walker stands and where it may go. Nodes are positions in ``list(G)``."""

    previous: int | None
    current: int
    candidates: np.ndarray
    distances: np.ndarray  # of each candidate from `previous`: 0, 1 or 2 (all 1 at the start)
    weights: np.ndarray  # edge weight times bias

    @property
    def probabilities(self) -> np.ndarray:
        return self.weights / (self.weights.sum() or 1)


def node2vec_walk(
    G: AnyGraph,
    start: Hashable,
    p: float = 1,
    q: float = 1,
    *,
    length: int = 20,
    weight: str | None = None,
    seed: int | None = 0,
) -> Generator[Move, None, bool]:
    r"""Yield the ``length`` stops of a biased walk, and return False if a dead end cut it short.

    Having come from $t$ to $v$, the walker moves to the neighbour $x$ with probability
    proportional to $w_{vx} \, \alpha(t, x)$, where

    .. math:: \alpha(t, x) = 1/p, \; 1, \; 1/q \quad \text{for} \quad d(t, x) = 0, \; 1, \; 2

    The first move has no $t$, and so no bias.

    Examples
    --------
    >>> _, second = node2vec_walk(nx.path_graph(3), 0, p=1, q=0.25, length=2)
    >>> second.candidates.tolist(), second.probabilities.tolist()
    ([0, 2], [0.2, 0.8])

    References
    ----------
    .. [1] A. Grover and J. Leskovec. node2vec: scalable feature learning for networks.
       KDD, 2016.
    """
    if not (0 < p < np.inf and 0 < q < np.inf):
        raise ValueError(f"p and q must be positive numbers, but they are {p} and {q}.")
    if length < 1:
        raise ValueError(f"length counts the start, so it must be at least 1, but it is {length}.")
    graph = merged(G, weight)
    rng = np.random.default_rng(seed)
    previous, current = None, graph.row(start)
    for stops in range(1, length + 1):
        yield (move := next_move(graph.adjacency, previous, current, p, q))
        if not move.weights.any():
            return stops == length
        previous, current = current, int(rng.choice(move.candidates, p=move.probabilities))
    return True


def next_move(
    edges: sparse.csr_array, previous: int | None, current: int, p: float, q: float
) -> Move:
    row = slice(edges.indptr[current], edges.indptr[current + 1])
    candidates = edges.indices[row]
    distances = np.ones(len(candidates), dtype=int)
    if previous is not None:
        behind = edges.indices[edges.indptr[previous] : edges.indptr[previous + 1]]
        distances[~np.isin(candidates, behind)] = 2
        distances[candidates == previous] = 0
    weights = edges.data[row] * np.array([1 / p, 1, 1 / q])[distances]
    return Move(previous, current, candidates, distances, weights)
