"""Communities by the Louvain method (Blondel, Guillaume, Lambiotte and Lefebvre, 2008).

Half of the nodes move at once, as sparse products. NetworkX's version moves one at a time, and on
a large graph it takes longer than all the rest of a picture.
"""

import numpy as np
from scipy import sparse

ROUNDS = 12


def louvain(links: sparse.csr_array) -> np.ndarray:
    """A community for each row of a symmetric matrix, numbered from the largest down."""
    random, community = np.random.default_rng(0), np.arange(links.shape[0])
    while links.nnz and (merged := _best_neighbours(links, random)).max() + 1 < len(merged):
        members = _members(merged, merged.max() + 1)
        community, links = merged[community], (members.T @ links @ members).tocsr()
    return np.argsort(np.argsort(-np.bincount(community), kind="stable"))[community]


def _best_neighbours(links: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Start with each node alone, and let it join the community that raises modularity most."""
    count, degree = links.shape[0], links.sum(axis=1)
    # A node's own loop counts for no community, but a trace of it keeps staying among its choices.
    others = links + sparse.diags_array(1e-6 - links.diagonal())
    community = np.arange(count)
    for _ in range(ROUNDS):
        ties = others @ _members(community, count)
        rows = np.repeat(np.arange(count), np.diff(ties.indptr))
        volumes = np.bincount(community, degree, count)[ties.indices]
        volumes -= degree[rows] * (ties.indices == community[rows])
        gains = ties.data - degree[rows] * volumes / degree.sum()
        best = gains == np.maximum.reduceat(gains, ties.indptr[:-1])[rows]
        chosen = community.copy()
        chosen[rows[best]] = ties.indices[best]
        if np.array_equal(chosen, community):
            break
        community = np.where(random.random(count) < 0.5, chosen, community)
    return np.unique(community, return_inverse=True)[1]


def _members(community: np.ndarray, count: int) -> sparse.csr_array:
    rows = len(community)
    return sparse.csr_array((np.ones(rows), community, np.arange(rows + 1)), shape=(rows, count))
