"""A graph as link prediction sees it: numbered nodes, and each undirected edge once."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, TypeAlias

import networkx as nx
import numpy as np

if TYPE_CHECKING:
    from torch_geometric.data import Data

Graph: TypeAlias = "nx.Graph | Data"


def numbered_edges(graph: Graph) -> tuple[list[Hashable], np.ndarray]:
    """The nodes in the graph's own order, and the edges as sorted columns (i, j) with i < j.

    Direction, weights, repeated edges and self-loops are set aside.
    """
    if isinstance(graph, nx.Graph):
        nodes = list(graph)
        number = {node: i for i, node in enumerate(nodes)}
        ends = np.array([(number[u], number[v]) for u, v in graph.edges()]).reshape(-1, 2).T
    elif getattr(graph, "edge_index", None) is not None:
        nodes = list(range(graph.num_nodes))
        ends = graph.edge_index.cpu().numpy()
        if ends.size and not 0 <= ends.min() <= ends.max() < len(nodes):
            raise ValueError(
                f"edge_index should hold nodes 0 to {len(nodes) - 1}, "
                f"but holds {ends.min()} to {ends.max()}."
            )
    else:
        raise TypeError(
            "Expected a NetworkX graph or a PyG Data with an edge_index, "
            f"but found {type(graph).__name__}."
        )
    low, high = np.sort(ends.astype(np.int64), axis=0)
    keys = np.unique((low * len(nodes) + high)[low != high])
    return nodes, np.stack(np.divmod(keys, len(nodes)))
