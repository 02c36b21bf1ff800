"""Where to draw each node. The same graph always gets the same picture."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphstep.graphs import IndexedGraph
from graphstep.widgets.drawing._layout.forces import force_layout
from graphstep.widgets.drawing._layout.stress import stress_layouts

CORA_LAYOUT = Path(__file__).with_name("cora.npz")
CORA_NODES = 2708
ASPECT = 1.5
STRESS_PAIRS = 400_000


def positions(
    graph: IndexedGraph, pos: Mapping[Hashable, Sequence[float]] | None = None
) -> np.ndarray:
    """A row of (x, y) from -1 to 1 for each node: from `pos`, the graph's own, or worked out."""
    if pos is None:
        pos = _own_positions(graph)
    if pos is not None:
        return centred(_checked(graph, pos))
    shipped = _shipped(graph)
    return centred(arrange(graph.links) if shipped is None else shipped)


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
    blocks = []
    if (rows := order[sizes[order] > largest]).size:
        blocks.append((rows, force_layout(links[rows][:, rows], effort)))
    for size in np.unique(sizes[sizes <= largest])[::-1]:
        rows = order[sizes[order] == size]
        layouts = stress_layouts(links[rows][:, rows], size)
        blocks += zip(rows.reshape(-1, size), layouts, strict=True)
    return _packed(blocks, len(sizes))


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
