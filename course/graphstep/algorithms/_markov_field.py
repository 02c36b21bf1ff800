"""A pairwise Markov random field as arrays, and its exact marginals by enumeration."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphstep.graphs import AnyGraph, indexed

MAX_ASSIGNMENTS = 2**20
IMPOSSIBLE = "phi and psi contradict each other: they give every assignment probability 0."


class MarkovField:
    r"""The distribution $P(x) \propto \prod_i \phi_i(x_i) \prod_{ij} \psi_{ij}(x_i, x_j)$.

    The edges of ``G`` count as undirected, and self-loops are ignored. Each edge carries two
    messages, numbered so that message ``e`` goes from ``source[e]`` to ``target[e]``. Nodes may
    differ in their number of ``states``; the arrays are padded with zeros to the largest.
    """

    def __init__(self, G: AnyGraph, phi: Mapping[Hashable, Any] | None, psi: Any) -> None:
        graph = indexed(G)
        self.nodes = graph.nodes
        self.edges = graph.links
        upper = sparse.triu(self.edges, format="csr").tocoo()
        self.source = np.concatenate([upper.row, upper.col])
        self.target = np.concatenate([upper.col, upper.row])
        self.reverse = np.roll(np.arange(2 * upper.nnz), upper.nnz)
        components, self.component = connected_components(self.edges, directed=False)
        self.is_forest = upper.nnz == len(graph) - components

        given = [(graph.row(i), _potential(v, 1, f"phi[{i!r}]")) for i, v in (phi or {}).items()]
        if isinstance(psi, Mapping):
            pairs = zip(upper.row.tolist(), upper.col.tolist(), strict=True)
            matrices = _oriented(psi, [(self.nodes[i], self.nodes[j]) for i, j in pairs])
            shapes = np.array([matrix.shape for matrix in matrices], dtype=int).reshape(-1, 2)
        else:
            matrices = [_potential(psi, 2, "psi")]
            if not np.array_equal(matrices[0], matrices[0].T):
                raise ValueError(
                    "One psi for all edges must be symmetric, since an edge has no first node. "
                    "Give a dict of (i, j) -> matrix instead."
                )
            shapes = np.full((upper.nnz, 2), len(matrices[0]))

        self.states = np.full(len(graph), len(matrices[0]) if matrices else 2)
        self.states[self.source] = shapes.T.ravel()
        for i, vector in given:
            self.states[i] = len(vector)
        for e in np.flatnonzero(self.states[self.source] != shapes.T.ravel())[:1]:
            node, other = self.nodes[self.source[e]], self.nodes[self.target[e]]
            raise ValueError(
                f"Node {node!r} has {self.states[self.source[e]]} states, but the psi on its "
                f"edge to {other!r} gives it {shapes.T.ravel()[e]}."
            )

        size = max([self.states.max(), *(len(matrix) for matrix in matrices[:1])])
        self.phi = (np.arange(size) < self.states[:, None]).astype(float)
        for i, vector in given:
            self.phi[i, : len(vector)] = vector
        self._psi = np.zeros((len(matrices), size, size))
        for padded, matrix in zip(self._psi, matrices, strict=True):
            padded[: matrix.shape[0], : matrix.shape[1]] = matrix
        self._shared = not isinstance(psi, Mapping)
        if not self._shared:
            self._psi = np.concatenate([self._psi, self._psi.transpose(0, 2, 1)])

    def psi(self, message: int) -> np.ndarray:
        """Return the potential on a message's edge, with the sender's state first."""
        rows, columns = self.states[[self.source[message], self.target[message]]]
        return self._psi[0 if self._shared else message, :rows, :columns]

    def across(self, messages: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Turn a vector over each sender's states into one over its receiver's."""
        if self._shared:
            return vectors @ self._psi[0]
        return np.einsum("ei,eij->ej", vectors, self._psi[messages])

    @property
    def is_enumerable(self) -> bool:
        return np.log2(np.maximum(self.states, 2)).sum() <= np.log2(MAX_ASSIGNMENTS)

    def marginals(self) -> np.ndarray:
        """Sum the joint distribution over every assignment: an array [nodes, states]."""
        if not self.is_enumerable:
            raise ValueError(
                f"These {len(self.nodes):,} nodes have more than {MAX_ASSIGNMENTS:,} "
                "assignments, which is too many to enumerate."
            )
        x = np.indices(tuple(self.states), sparse=True)
        log_joint = np.zeros(self.states)
        with np.errstate(divide="ignore"):
            for i, state in enumerate(x):
                log_joint += np.log(self.phi[i])[state]
            for e in range(len(self.source) // 2):
                log_joint += np.log(self.psi(e))[x[self.source[e]], x[self.target[e]]]
        if log_joint.max() == -np.inf:
            raise ValueError(IMPOSSIBLE)
        joint = np.exp(log_joint - log_joint.max())
        marginals = np.zeros_like(self.phi)
        for i, size in enumerate(self.states):
            marginals[i, :size] = np.moveaxis(joint, i, 0).reshape(size, -1).sum(axis=1)
        return marginals / joint.sum()


def exact_marginals(G: AnyGraph, phi: Mapping[Hashable, Any] | None, psi: Any) -> np.ndarray:
    r"""Return $P(x_i)$ as an array [nodes, states], for a small `belief_propagation` problem.

    Examples
    --------
    >>> exact_marginals(nx.path_graph(3), {0: [1, 0]}, [[3, 1], [1, 3]])[:, 0].round(3).tolist()
    [1.0, 0.75, 0.625]
    """
    return MarkovField(G, phi, psi).marginals()


def _oriented(psi: Mapping, pairs: list[tuple]) -> list[np.ndarray]:
    """Return each pair's matrix with the first node's state first, whichever way it was given."""
    edges = {*pairs, *((j, i) for i, j in pairs)}
    for key in psi:
        is_loop = isinstance(key, tuple) and len(key) == 2 and key[0] == key[1]
        if key not in edges and not is_loop:
            raise ValueError(f"psi has the key {key!r}, which is not an edge of the graph.")
    given = {key: _potential(matrix, 2, f"psi[{key!r}]") for key, matrix in psi.items()}
    matrices = []
    for i, j in pairs:
        forward, backward = given.get((i, j)), given.get((j, i))
        if backward is None:
            if forward is None:
                raise ValueError(f"psi has no matrix for the edge {(i, j)!r}.")
            matrices.append(forward)
        elif forward is None or np.array_equal(forward, backward.T):
            matrices.append(backward.T)
        else:
            raise ValueError(
                f"psi[{(i, j)!r}] is not the transpose of psi[{(j, i)!r}]. Give only one of them."
            )
    return matrices


def _potential(values: Any, dimensions: int, name: str) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if array.ndim != dimensions or array.size == 0:
        wanted = "a vector" if dimensions == 1 else "a matrix"
        raise ValueError(f"{name} must be {wanted}, but its shape is {array.shape}.")
    if not (array.min() >= 0 and 0 < array.max() < np.inf):
        raise ValueError(f"{name} must hold finite numbers, none negative and not all 0.")
    return array
