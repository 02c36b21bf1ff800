"""node2vec: skip-gram with negative sampling on biased walks (Grover and Leskovec, 2016).

word2vec visits pairs one at a time, which is quick only in compiled code. Here the pairs are pooled
by node: in each sweep, every node is pulled towards a few nodes sampled from around its visits and
pushed from negatives that a whole block of nodes shares. Both are matrix products.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from graphstep.graphs import AnyGraph
from graphstep.links._walks import Walker, require_positive

SWEEPS = 100
CONTEXTS = 8  # sampled for each node in each sweep
NEGATIVES = 64  # shared by a block
BLOCK = 512  # nodes whose contexts fit in the processor's cache together
NEGATIVE_WEIGHT = 5  # word2vec's number of negatives for each positive
# With one vector for each node, dot products cannot be negative on average. The offset lets two
# unrelated nodes, whose vectors are at right angles, count as an unlikely pair.
OFFSET = 4.0
LEARNING_RATE = 0.5


def node2vec(
    graph: AnyGraph,
    *,
    dimensions: int = 128,
    walks: int = 10,
    length: int = 80,
    window: int = 10,
    p: float = 1,
    q: float = 1,
    seed: int = 0,
) -> Tensor:
    """Return a vector for each node, in the graph's own order, close where walks meet often.

    A node with no neighbour gets zeros: no walk says anything about it.

    Parameters
    ----------
    walks, length, p, q
        As for `random_walks`.
    window
        Two visits count as a pair when they are at most this many steps apart.

    Examples
    --------
    >>> node2vec(nx.karate_club_graph(), dimensions=16).shape
    torch.Size([34, 16])
    """
    require_positive(dimensions=dimensions, walks=walks, length=length, window=window)
    if length < 2:
        raise ValueError("length should be at least 2: a walk of one node holds no pair.")
    rng = np.random.default_rng(seed)
    walker = Walker(graph, p, q, rng)
    z = torch.zeros(walker.n, dimensions)
    linked = torch.from_numpy(np.flatnonzero(walker.degree))
    if not len(linked):
        return z
    start = rng.standard_normal((len(linked), dimensions), dtype=np.float32)
    z[linked] = torch.from_numpy(start) / dimensions**0.5
    noise = walker.degree**0.75  # word2vec's noise; a walk visits nodes in proportion to degree
    blocks = linked.split(BLOCK)
    sweeps_each = -(-SWEEPS // walks)
    rates = iter(np.linspace(LEARNING_RATE, 0, walks * sweeps_each, endpoint=False))
    for _ in range(walks):  # one walk from each node at a time, so that memory stays small
        for contexts in _sample_contexts(walker.walks(length), window, sweeps_each, rng):
            rate = next(rates)
            negatives = rng.choice(walker.n, (len(blocks), NEGATIVES), p=noise / noise.sum())
            for block in zip(blocks, contexts.split(BLOCK), torch.tensor(negatives), strict=True):
                _update(z, *block, rate)
    return z


def _sample_contexts(
    walks: np.ndarray, window: int, sweeps: int, rng: np.random.Generator
) -> Iterator[Tensor]:
    """For each sweep, a row for each visited node: nodes seen near some of its visits."""
    length = walks.shape[1]
    visits = walks.ravel()
    by_node = np.sort(visits * len(visits) + np.arange(len(visits))) % len(visits)
    counts = np.bincount(visits)
    counts = counts[counts > 0, None]
    first = np.cumsum(counts)[:, None] - counts
    # As in word2vec, nearer steps count for more. Half a walk always fits on one side of a visit.
    reach = min(window, length // 2)
    gaps = np.repeat(np.arange(1, reach + 1), np.arange(reach, 0, -1))
    gaps = np.concatenate([gaps, -gaps])
    shape = (len(counts), CONTEXTS)
    for _ in range(sweeps):
        visit = by_node[first + (rng.random(shape) * counts).astype(np.int64)]
        gap = rng.choice(gaps, shape)
        place = visit % length + gap
        yield torch.from_numpy(visits[visit + np.where((place < 0) | (place >= length), -gap, gap)])


def _update(z: Tensor, nodes: Tensor, contexts: Tensor, negatives: Tensor, rate: float) -> None:
    """One step down the skip-gram loss of each of `nodes`, in place."""
    own, far = z.index_select(0, nodes), z.index_select(0, negatives)
    near = torch.nn.functional.embedding(contexts, z)
    pull = torch.sigmoid(OFFSET - own[:, None] @ near.mT) @ near
    push = torch.sigmoid(own @ far.T - OFFSET) @ far
    step = pull[:, 0].div_(CONTEXTS).sub_(push, alpha=NEGATIVE_WEIGHT / NEGATIVES)
    z.index_copy_(0, nodes, own.add_(step, alpha=rate))
