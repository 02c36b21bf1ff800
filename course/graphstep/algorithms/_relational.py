"""Relational classification: labels spread along edges by repeated averaging."""

from collections.abc import Generator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from graphstep.algorithms._convergence import iterate
from graphstep.algorithms._inputs import Labels, ascending_order, class_codes
from graphstep.graphs import AnyGraph, merged, transition_matrix


def relational_classification(
    G: AnyGraph,
    labels: Labels,
    *,
    classes: list | None = None,
    in_place: bool = True,
    weight: str | None = None,
    start: np.ndarray | None = None,
    tol: float = 1e-3,
    max_sweeps: int = 500,
) -> Generator[np.ndarray, None, bool]:
    r"""Yield the beliefs at the start and after each sweep, and return whether they converged.

    Labelled nodes are certain of their class. The others start undecided, and in each sweep
    take the mean of their neighbours ``G[v]``, if they have any:

    .. math:: P(Y_v = c) = \frac{\sum_{u \in N(v)} w_{vu} P(Y_u = c)}{\sum_{u \in N(v)} w_{vu}}

    Parameters
    ----------
    labels : dict of node -> class
    classes
        The classes in column order; by default those in ``labels``, ascending.
    in_place
        Update in ascending node order, each node seeing the updates before it, or else all at once.
    start : array [nodes, classes]
        The unlabelled nodes' first beliefs, if they are not undecided.
    tol
        Stop after a sweep in which no belief moved by this much.

    Yields
    ------
    array [nodes, classes], in the order of ``list(G)``

    Examples
    --------
    >>> *_, beliefs = relational_classification(nx.path_graph(5), {0: 0, 4: 1}, tol=1e-9)
    >>> beliefs[:, 1].round(2).tolist()
    [0.0, 0.25, 0.5, 0.75, 1.0]

    References
    ----------
    .. [1] S. A. Macskassy and F. Provost. A simple relational classifier. KDD Workshop on
       Multi-Relational Data Mining, 2003.
    """
    graph = merged(G, weight)
    classes, codes = class_codes(graph, labels, classes)
    unsure = 1 / len(classes) if start is None else start
    start = np.where(codes[:, None] >= 0, codes[:, None] == range(len(classes)), unsure)
    walk = transition_matrix(graph)
    moves = ((codes < 0) & (walk.sum(axis=1) > 0)).astype(float)
    update = sparse.csr_array(sparse.diags_array(moves) @ walk + sparse.diags_array(1 - moves))
    if not in_place:
        return iterate(lambda beliefs: update @ beliefs, start, tol=tol, max_steps=max_sweeps)

    # A sweep in place is one Gauss-Seidel step: new = earlier @ new + later @ old.
    order = ascending_order(graph)
    update = update[order][:, order]
    later = sparse.triu(update, format="csr")
    triangle = sparse.csc_array(sparse.eye_array(len(graph)) - sparse.tril(update, k=-1))
    solve = splu(triangle, permc_spec="NATURAL", diag_pivot_thresh=0).solve
    unsorted = np.argsort(order)
    return iterate(
        lambda beliefs: solve(later @ beliefs[order])[unsorted],
        start,
        tol=tol,
        max_steps=max_sweeps,
    )
