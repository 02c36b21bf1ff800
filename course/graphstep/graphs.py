"""One form for every graph that a user may bring: numbered nodes and a sparse adjacency matrix."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

if TYPE_CHECKING:
    from torch_geometric.data import Data

AnyGraph: TypeAlias = "nx.Graph | Data | IndexedGraph"

MAX_NODES = 50_000
MAX_EDGES = 500_000


@dataclass(frozen=True, eq=False)
class IndexedGraph:
    """A graph whose node `nodes[i]` is row and column `i` of `adjacency`.

    `adjacency[i, j]` is the weight of the link from i to j, or 1 when no weight was asked for.
    Parallel edges add up. An undirected edge is stored both ways and a self-loop once.
    """

    source: nx.Graph | Data
    nodes: list[Hashable]
    adjacency: sparse.csr_array
    directed: bool
    weight: str | None = None

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def index(self) -> dict[Hashable, int]:
        """The row of each node."""
        return {node: row for row, node in enumerate(self.nodes)}

    @cached_property
    def links(self) -> sparse.csr_array:
        """Who touches whom: symmetric and 0/1, with no self-loops."""
        above = sparse.triu(self.adjacency + self.adjacency.T, k=1) > 0
        return sparse.csr_array(above + above.T, dtype=float)

    @property
    def is_multigraph(self) -> bool:
        if isinstance(self.source, nx.Graph):
            return self.source.is_multigraph()
        return self.source.edge_index.shape[1] > self.adjacency.nnz

    @cached_property
    def networkx(self) -> nx.Graph:
        """A frozen NetworkX copy, which is safe to hand to a learner's function."""
        if isinstance(self.source, nx.Graph):
            return nx.freeze(self.source.copy())
        ends, weights = _pyg_edges(self.source, self.weight)
        if self.is_multigraph:
            G = nx.MultiDiGraph() if self.directed else nx.MultiGraph()
        else:
            G = nx.DiGraph() if self.directed else nx.Graph()
        G.add_nodes_from(self.nodes)
        G.add_edges_from(
            (u, v, {self.weight: weight} if self.weight else {})
            for u, v, weight in zip(*ends.tolist(), weights.tolist(), strict=True)
            if self.directed or u <= v
        )
        return nx.freeze(G)

    def row(self, node: Hashable) -> int:
        """The row of `node`, or an error that shows what this graph's nodes look like."""
        if node not in self.index:
            examples = ", ".join(map(repr, self.nodes[:3]))
            raise ValueError(f"The graph has no node {node!r}. Its first nodes are {examples}.")
        return self.index[node]

    def attribute(self, name: str) -> dict[Hashable, Any]:
        """A node attribute of the source, for the nodes that have it."""
        if isinstance(self.source, nx.Graph):
            return nx.get_node_attributes(self.source, name)
        values = self.source.to_dict().get(name, [])
        return dict(enumerate(values.tolist() if hasattr(values, "tolist") else values))

    def by_node(self, values: ArrayLike) -> dict[Hashable, Any]:
        """Values in row order, as a dict of plain Python numbers (or lists) by node."""
        return dict(zip(self.nodes, np.asarray(values).tolist(), strict=True))


def indexed(G: AnyGraph, weight: str | None = None, *, limited: bool = True) -> IndexedGraph:
    """Number the nodes of a NetworkX graph, in its own order, or of a PyG `Data`.

    `weight` names the edge attribute to use; without it every edge counts as 1. A `Data` is
    undirected when it stores every edge both ways. An `IndexedGraph` is returned as it is.
    Unless `limited` is off, a graph that is empty or too large to step through is refused.

    >>> indexed(nx.DiGraph([("a", "b")])).adjacency.toarray().tolist()
    [[0.0, 1.0], [0.0, 0.0]]
    """
    if isinstance(G, IndexedGraph):
        return G
    if isinstance(G, nx.Graph):
        if limited:
            _check_size(len(G), G.number_of_edges())
        return _from_networkx(G, weight)
    if getattr(G, "edge_index", None) is not None and hasattr(G, "num_nodes"):
        if limited:
            columns = G.edge_index.numel() // 2
            one_way = MAX_EDGES < columns <= 2 * MAX_EDGES and G.is_directed()
            _check_size(G.num_nodes or 0, columns if one_way else columns // 2)
        return _from_pyg(G, weight)
    raise TypeError(
        f"Expected a NetworkX graph or a PyG Data with an edge_index, found {type(G).__name__}."
    )


def merged(G: AnyGraph, weight: str | None = None) -> IndexedGraph:
    """Index `G` so that, unless there are weights, each neighbour counts once as in `G[v]`."""
    graph = indexed(G, weight)
    return graph if graph.weight else replace(graph, adjacency=graph.adjacency.sign())


def transition_matrix(graph: IndexedGraph) -> sparse.csr_array:
    """Entry (i, j) is the chance that a walker at i steps to j. A dead end's row is zero."""
    out = graph.adjacency.sum(axis=1)
    return (sparse.diags_array(1 / np.where(out > 0, out, 1)) @ graph.adjacency).tocsr()


def _from_networkx(G: nx.Graph, weight: str | None) -> IndexedGraph:
    index = {node: row for row, node in enumerate(G)}
    ends = np.array([(index[u], index[v]) for u, v in G.edges()], dtype=int).reshape(-1, 2).T
    weights = np.ones(ends.shape[1])
    if weight is not None and weights.size:
        found = [value for _, _, value in G.edges(data=weight)]
        if all(value is None for value in found):
            raise ValueError(f"No edge has the attribute {weight!r} to use as its weight.")
        weights = _checked_weights([1 if value is None else value for value in found], weight)
    if not G.is_directed():
        two_way = ends[0] != ends[1]
        ends = np.hstack([ends, ends[::-1, two_way]])
        weights = np.concatenate([weights, weights[two_way]])
    adjacency = sparse.csr_array((weights, tuple(ends)), shape=(len(G), len(G)))
    return IndexedGraph(G, list(G), adjacency, G.is_directed(), weight)


def _from_pyg(data: Data, weight: str | None) -> IndexedGraph:
    count = data.num_nodes or 0
    ends, weights = _pyg_edges(data, weight)
    if ends.size and not 0 <= ends.min() <= ends.max() < count:
        raise ValueError(
            f"edge_index names nodes {ends.min()} to {ends.max()}, "
            f"but the graph's nodes are 0 to {count - 1}."
        )
    adjacency = sparse.csr_array((weights, tuple(ends)), shape=(count, count))
    directed = (adjacency != adjacency.T).nnz > 0
    return IndexedGraph(data, list(range(count)), adjacency, directed, weight)


def _pyg_edges(data: Data, weight: str | None) -> tuple[np.ndarray, np.ndarray]:
    ends = data.edge_index.cpu().numpy()
    if ends.ndim != 2 or len(ends) != 2:
        raise ValueError(f"Expected an edge_index of shape [2, edges], found {list(ends.shape)}.")
    if weight is None:
        return ends, np.ones(ends.shape[1])
    if weight not in data or data[weight].numel() != ends.shape[1]:
        raise ValueError(f"The Data has no attribute {weight!r} with one number for each edge.")
    return ends, _checked_weights(data[weight].flatten().tolist(), weight)


def _checked_weights(values: list[Any], name: str) -> np.ndarray:
    try:
        weights = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The edge weight {name!r} must be a number: {error}.") from None
    unusable = weights[~(np.isfinite(weights) & (weights >= 0))]
    if unusable.size:
        raise ValueError(
            f"The edge weight {name!r} must be finite and not negative, found {unusable[0]}."
        )
    return weights


def _check_size(nodes: int, edges: int) -> None:
    if nodes == 0:
        raise ValueError("The graph is empty: add at least one node.")
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise ValueError(
            f"The graph is too large, with {nodes:,} nodes and {edges:,} edges: the limit is "
            f"{MAX_NODES:,} nodes and {MAX_EDGES:,} edges. Take a part of it, for example with "
            "nx.ego_graph(G, node, radius=2)."
        )
