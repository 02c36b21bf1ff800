"""Where to draw each node. The same graph, in any order, always gets the same picture."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Real
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from graphstep.graphs import IndexedGraph
from graphstep.widgets.drawing._layout.communities import louvain
from graphstep.widgets.drawing._layout.forces import force_layout
from graphstep.widgets.drawing._layout.stress import stress_layouts

CORA_LAYOUT = Path(__file__).with_name("cora.npz")
CORA_NODES = 2708
ASPECT = 1.5
STRESS_PAIRS = 400_000
UNTANGLED_NODES = 60


def positions(
    graph: IndexedGraph, pos: Mapping[Hashable, Sequence[float]] | None = None
) -> np.ndarray:
    """A row of (x, y) from -1 to 1 for each node: from `pos`, the graph's own, or worked out."""
    if pos is None:
        pos = _own_positions(graph)
    if pos is not None:
        return centred(_checked(graph, pos))
    shipped = _shipped(graph)
    return centred(_by_name(arrange, graph) if shipped is None else shipped)


def communities(graph: IndexedGraph) -> np.ndarray:
    """Each node's community, as the layout gathers them. 0 is the largest."""
    return _by_name(louvain, graph)


def _by_name(work: Callable[[sparse.csr_array], np.ndarray], graph: IndexedGraph) -> np.ndarray:
    """`work` on the links, with the nodes sorted so that the graph's own order does not matter."""
    names = [(0, node) if isinstance(node, Real) else (1, str(node)) for node in graph.nodes]
    order = np.array(sorted(range(len(graph)), key=names.__getitem__))
    return work(graph.links[order][:, order].sorted_indices())[np.argsort(order)]


def centred(points: np.ndarray) -> np.ndarray:
    low, high = points.min(axis=0), points.max(axis=0)
    return (points - (low + high) / 2) / ((high - low).max() / 2 or 1)


def arrange(links: sparse.csr_array, effort: int = 1) -> np.ndarray:
    """Lay out small components by distance and large ones by neighbourhood, then pack them."""
    _, component = connected_components(links, directed=False)
    sizes = np.bincount(component)[component]
    order = np.lexsort((component, -sizes))
    # Stress costs a component's size for each of its nodes; spend a fixed budget, smallest first.
    affordable = np.cumsum(sizes[order[::-1]])[::-1] <= STRESS_PAIRS
    largest = max(12, sizes[order][~affordable].min(initial=len(sizes) + 1) - 1)
    # Where every node is near every other, distance makes a tangle, and only communities part it.
    tangled = sizes.max() > UNTANGLED_NODES and _diameter(links, order[0]) < 2 * np.log(sizes.max())
    largest = min(largest, UNTANGLED_NODES) if tangled else largest
    blocks = []
    if (rows := order[sizes[order] > largest]).size:
        community = louvain(links)[rows] if tangled else np.zeros(len(rows))
        blocks.append((rows, force_layout(links[rows][:, rows], community, effort)))
    for size in np.unique(sizes[sizes <= largest])[::-1]:
        rows = order[sizes[order] == size]
        layouts = stress_layouts(links[rows][:, rows], size)
        blocks += zip(rows.reshape(-1, size), layouts, strict=True)
    return _packed(blocks, len(sizes))


def _diameter(links: sparse.csr_array, row: int) -> float:
    """Nearly the longest distance in a row's component: the most hops from its furthest node."""
    for _ in range(2):
        hops = np.nan_to_num(dijkstra(links, unweighted=True, indices=row), posinf=0)
        row = int(hops.argmax())
    return hops.max()


def _packed(blocks: list[tuple[np.ndarray, np.ndarray]], count: int) -> np.ndarray:
    """Stack the blocks, largest first, in centred columns from left to right."""
    boxes = np.array([np.ptp(points, axis=0) for _, points in blocks]) + 1
    height = max(boxes[:, 1].max(), np.sqrt(boxes.prod(axis=1).sum() / ASPECT))
    columns: list[list[int]] = [[]]
    filled = 0.0
    for block, (_, tall) in enumerate(boxes):
        if columns[-1] and filled + tall > height + 1e-6:
            columns.append([])
            filled = 0.0
        columns[-1].append(block)
        filled += tall
    packed, left = np.zeros((count, 2)), 0.0
    for column in columns:
        width, top = boxes[column, 0].max(), boxes[column, 1].sum() / 2
        for block in column:
            rows, points = blocks[block]
            corner = left + (width - boxes[block, 0]) / 2, top - boxes[block, 1]
            packed[rows] = points - points.min(axis=0) + corner
            top -= boxes[block, 1]
        left += width
    return packed


def _own_positions(graph: IndexedGraph) -> Mapping[Hashable, Sequence[float]] | None:
    """The `pos` attribute, when every node has one and it is a point in the plane."""
    pos = graph.attribute("pos")
    planar = len(pos) == len(graph) and all(np.shape(point) == (2,) for point in pos.values())
    return pos if planar else None


def _checked(graph: IndexedGraph, pos: Mapping[Hashable, Sequence[float]]) -> np.ndarray:
    if not isinstance(pos, Mapping):
        raise TypeError(f"Expected pos as a dict from node to (x, y), found {type(pos).__name__}.")
    for node in graph.nodes:
        point = np.asarray(pos.get(node, ()), dtype=float)
        if point.shape != (2,) or not np.isfinite(point).all():
            raise ValueError(f"pos needs an (x, y) for node {node!r}, found {pos.get(node)!r}.")
    return np.array([pos[node] for node in graph.nodes], dtype=float)


def _shipped(graph: IndexedGraph) -> np.ndarray | None:
    """Cora's layout, for Cora in any node order and for Cora with some of its edges held out."""
    if len(graph) != CORA_NODES or set(graph.nodes) != set(range(CORA_NODES)):
        return None
    papers = np.array(graph.nodes, dtype=int)
    sources, targets = graph.links.nonzero()
    with np.load(CORA_LAYOUT) as cora:
        known = np.isin(papers[sources] * CORA_NODES + papers[targets], cora["links"])
        if known.all() and 2 * known.size > cora["links"].size:
            return cora["positions"][papers].astype(float)
    return None
