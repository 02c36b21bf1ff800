"""Hide some of a graph's edges, so that a link predictor can be scored on what it never saw."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
import torch
from torch import Tensor

from graphstep.graphs import AnyGraph, indexed


@dataclass(frozen=True, eq=False, repr=False)
class HeldOut:
    """Hidden edges and as many non-edges, each a long tensor of shape [2, k] of node numbers."""

    positive: Tensor
    negative: Tensor

    @property
    def pairs(self) -> Tensor:
        """The positives and then the negatives, of shape [2, 2k]."""
        return torch.cat([self.positive, self.negative], dim=1)

    @property
    def labels(self) -> Tensor:
        """For each column of `pairs`, 1.0 if it is an edge and 0.0 if not."""
        return torch.cat([torch.ones(self.positive.size(1)), torch.zeros(self.negative.size(1))])

    def __repr__(self) -> str:
        return f"{self.positive.size(1):,} edges + {self.negative.size(1):,} non-edges"


@dataclass(frozen=True, eq=False, repr=False)
class EdgeSplit:
    """The edges that a model may see, and the pairs on which it is tuned and scored.

    Tensors hold node numbers: number i stands for `nodes[i]`. `train` has each visible edge once.
    """

    nodes: list[Hashable]
    train: Tensor
    val: HeldOut
    test: HeldOut

    @cached_property
    def edge_index(self) -> Tensor:
        """The visible edges in both directions: what a GNN passes its messages along."""
        return torch.cat([self.train, self.train.flip(0)], dim=1)

    @cached_property
    def graph(self) -> nx.Graph:
        """Every node, under its own name, and the visible edges."""
        visible = nx.Graph()
        visible.add_nodes_from(self.nodes)
        visible.add_edges_from(self.named(self.train))
        return visible

    def named(self, pairs: Tensor) -> list[tuple[Hashable, Hashable]]:
        """The columns of a [2, k] tensor as pairs of node names."""
        return [(self.nodes[i], self.nodes[j]) for i, j in pairs.T.tolist()]

    def __repr__(self) -> str:
        return f"EdgeSplit(train: {self.train.size(1):,} edges, val: {self.val}, test: {self.test})"


def split_edges(
    graph: AnyGraph, *, val: float = 0.05, test: float = 0.1, seed: int = 0
) -> EdgeSplit:
    """Hold out the shares `val` and `test` of the edges, each with as many true non-edges.

    The graph is read as undirected, without self-loops, and shares are rounded down. No pair is in
    two places, in either direction. The test pairs depend on the seed but not on `val`.

    Raises
    ------
    ValueError
        If a share above 0 is less than one edge, or the graph has too few non-edges.

    Examples
    --------
    >>> split_edges(nx.karate_club_graph(), val=0.1, test=0.2)
    EdgeSplit(train: 56 edges, val: 7 edges + 7 non-edges, test: 15 edges + 15 non-edges)
    """
    if not (val >= 0 and test >= 0 and val + test < 1):
        raise ValueError(
            "val and test are shares of the edges, at least 0 and together below 1, "
            f"but found val={val} and test={test}."
        )
    whole = indexed(graph, limited=False)
    ends = np.array(whole.links.sorted_indices().nonzero(), dtype=np.int64)
    nodes, edges = whole.nodes, ends[:, ends[0] < ends[1]]
    num_edges = edges.shape[1]
    num_test, num_val = _count("test", test, num_edges), _count("val", val, num_edges)
    num_hidden = num_test + num_val
    rng = np.random.default_rng(seed)
    shuffled = torch.from_numpy(rng.permutation(edges, axis=1))
    non_edges = torch.from_numpy(_non_edges(len(nodes), edges, num_hidden, rng))
    return EdgeSplit(
        nodes,
        train=shuffled[:, num_hidden:].contiguous(),
        val=HeldOut(shuffled[:, num_test:num_hidden], non_edges[:, num_test:]),
        test=HeldOut(shuffled[:, :num_test], non_edges[:, :num_test]),
    )


def _count(name: str, share: float, num_edges: int) -> int:
    count = int(round(share * num_edges, 6))  # in floating point, 0.29 * 100 is just under 29
    if share and not count:
        raise ValueError(
            f"The graph is too small to split: {name}={share} of its {num_edges} edges is less "
            f"than one edge. Raise {name}, or use a larger graph."
        )
    return count


def _non_edges(n: int, edges: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform sample of distinct non-edges, found by rank so that density costs nothing.

    `edges` has each edge once, as sorted columns (i, j) with i < j.
    """
    available = n * (n - 1) // 2 - edges.shape[1]
    if count > available:
        raise ValueError(
            f"The graph is too dense to split: {count} held-out edges need as many non-edges, "
            f"but it has only {available}. Lower val and test."
        )
    # Drawing the most that any shares could need keeps the first ones the same for all shares.
    ranks = rng.choice(available, min(available, edges.shape[1]), replace=False)[:count]
    # Number all pairs i < j row by row, then step each rank over the edges that come before it.
    row_start = np.concatenate([[0], np.cumsum(np.arange(n - 1, 0, -1))])
    taken = row_start[edges[0]] + edges[1] - edges[0] - 1
    places = ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, side="right")
    low = np.searchsorted(row_start, places, side="right") - 1
    return np.stack([low, places - row_start[low] + low + 1])
