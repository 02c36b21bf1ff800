"""Weisfeiler-Leman colour refinement: the limit of what message passing can tell apart."""

from collections.abc import Generator, Hashable, Mapping

import numpy as np

from graphstep.algorithms._convergence import iterate
from graphstep.algorithms._inputs import in_node_order, numbered
from graphstep.graphs import AnyGraph, merged


def weisfeiler_leman(
    G: AnyGraph, colours: Mapping[Hashable, Hashable] | None = None, *, max_steps: int = 1000
) -> Generator[np.ndarray, None, bool]:
    r"""Yield each node's colour in each round, and return whether the colours became stable.

    Two nodes go on sharing a colour only if their neighbours ``G[v]`` have the same colours,
    the same number of times:

    .. math:: c_v^{(k)} = \mathrm{hash}\bigl(c_v^{(k-1)}, \{\{c_u^{(k-1)} : u \in N(v)\}\}\bigr)

    Nodes start alike unless ``colours`` is given. Colours are numbered 0, 1, 2... as they first
    appear in ``list(G)``. The last round is the first that splits no colour.

    Examples
    --------
    >>> [colours.tolist() for colours in weisfeiler_leman(nx.path_graph(5))]
    [[0, 0, 0, 0, 0], [0, 1, 1, 1, 0], [0, 1, 2, 1, 0], [0, 1, 2, 1, 0]]

    References
    ----------
    .. [1] K. Xu, W. Hu, J. Leskovec and S. Jegelka. How powerful are graph neural networks?
       ICLR, 2019.
    """
    graph = merged(G)
    neighbours = graph.adjacency.astype(np.uint64)
    # A sum of random 64-bit tokens stands for a multiset: two collide about once in 2^60 tries.
    own, heard = np.random.default_rng(0).integers(2**64, size=(2, len(graph)), dtype=np.uint64)

    def refine(old: np.ndarray) -> np.ndarray:
        hashes = own[old] + neighbours @ heard[old]
        _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first))[inverse]

    given = [0] * len(graph) if colours is None else in_node_order(graph, colours, "colours")
    return iterate(refine, numbered(given), tol=0, max_steps=max_steps)
