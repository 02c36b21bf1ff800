"""node2vec's biased random walks, with every walker taking its step at once."""

import numpy as np
import torch
from torch import Tensor

from graphstep.graphs import AnyGraph, indexed

# A step takes up to max(q, 1 / q) tries. Published settings lie between 1/4 and 4.
MAX_BIAS = 100


class Walker:
    """Walks on one graph. It keeps only the edge list: no table for each pair of edges."""

    def __init__(self, graph: AnyGraph, p: float, q: float, rng: np.random.Generator) -> None:
        if not (0 < p < np.inf and 1 / MAX_BIAS <= q <= MAX_BIAS):
            raise ValueError(
                f"p should be above 0 and q between {1 / MAX_BIAS} and {MAX_BIAS}, "
                f"but found p={p} and q={q}."
            )
        links = indexed(graph, limited=False).links.sorted_indices()
        self.n, self.p, self.q, self.rng = links.shape[0], p, q, rng
        self.neighbours, self.first = links.indices, links.indptr
        self.degree = np.diff(links.indptr)
        # One sorted number for each edge, to look many edges up at once.
        self.keys = np.repeat(np.arange(self.n), self.degree) * self.n + self.neighbours

    def walks(self, length: int) -> np.ndarray:
        """One walk from every node that has a neighbour, a row each."""
        starts = np.flatnonzero(self.degree)
        steps = np.empty((length, len(starts)), dtype=np.int64)
        steps[0] = starts
        for t in range(1, length):
            if t == 1 or self.p == self.q == 1:
                steps[t] = self._neighbour(steps[t - 1], self.degree[steps[t - 1]])
            else:
                steps[t] = self._biased_step(steps[t - 2], steps[t - 1])
        return steps.T

    def _neighbour(self, nodes: np.ndarray, among: np.ndarray) -> np.ndarray:
        """For each node, one of its first `among` neighbours, uniformly."""
        choice = (self.rng.random(len(nodes)) * among).astype(np.int64)
        return self.neighbours[self.first[nodes] + choice]

    def _biased_step(self, previous: np.ndarray, current: np.ndarray) -> np.ndarray:
        """Rejection sampling. Going back is drawn apart, so that no p can make it slow."""
        ceiling = max(1, 1 / self.q)
        chosen = np.empty_like(current)
        waiting = np.arange(len(current))
        while len(waiting):
            behind, here = previous[waiting], current[waiting]
            others = self.degree[here] - 1
            back = self.rng.random(len(waiting)) * (1 + self.p * others * ceiling) < 1
            # Leave the last neighbour out of the draw, and let it stand in for the node behind.
            ahead = self._neighbour(here, others)
            ahead = np.where(ahead == behind, self.neighbours[self.first[here] + others], ahead)
            weight = np.where(self._adjacent(behind, ahead), 1, 1 / self.q)
            chosen[waiting] = np.where(back, behind, ahead)
            waiting = waiting[~back & (self.rng.random(len(waiting)) * ceiling >= weight)]
        return chosen

    def _adjacent(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        keys = u * self.n + v
        return self.keys.take(np.searchsorted(self.keys, keys), mode="clip") == keys


def require_positive(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} should be a whole number above 0, but found {count!r}.")


def random_walks(
    graph: AnyGraph, *, walks: int = 10, length: int = 80, p: float = 1, q: float = 1, seed: int = 0
) -> Tensor:
    """Return `walks` walks of `length` nodes from each node that has a neighbour, a row each.

    Nodes are numbered in the graph's own order, and edges are undirected and unweighted.

    Parameters
    ----------
    p, q
        Coming from t, a walker weighs t by 1/p, a neighbour of t by 1 and any other node by 1/q.
    """
    require_positive(walks=walks, length=length)
    walker = Walker(graph, p, q, np.random.default_rng(seed))
    return torch.from_numpy(np.concatenate([walker.walks(length) for _ in range(walks)]))
