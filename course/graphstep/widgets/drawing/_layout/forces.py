"""Layouts of large graphs in which communities stand apart.

This is t-SNE with the edges as the neighbourhoods (Pitsianis, Iliopoulos, Floros and Sun, 2019).
The repulsion between all pairs of nodes is a convolution on a grid, so a step takes linear time.
Points are complex numbers.
"""

import numpy as np
from scipy import fft, ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from graphstep.widgets.drawing._layout.stress import CLEARANCE, level

PIVOTS = 16
BETWEEN_COMMUNITIES = 0.15  # how hard such an edge pulls, against one inside a community
MAX_DENSITY = 1.2


def force_layout(links: sparse.csr_array, community: np.ndarray, effort: int = 1) -> np.ndarray:
    """Positions for nodes that each have a link, with about a unit of area for each node."""
    count = links.shape[0]
    edges = sparse.triu(links).tocoo()
    sources, targets = edges.row.astype(np.intp), edges.col.astype(np.intp)
    weight = np.where(community[sources] == community[targets], 1, BETWEEN_COMMUNITIES)
    degree = np.bincount(np.r_[sources, targets], np.r_[weight, weight], count)
    strength = (weight * (1 / degree[sources] + 1 / degree[targets]) / 2).astype(np.float32)
    pull = sparse.csr_array(
        (np.r_[strength, -strength], (np.r_[targets, sources], np.tile(np.arange(edges.nnz), 2))),
        shape=(count, edges.nnz),
    )
    # A hub is pulled by many, and would overshoot if it moved as freely as a leaf.
    mobility = (1 / np.maximum(abs(pull).sum(axis=1), 1)).astype(np.float32)
    steps = effort * int(np.clip(2.5e7 // (edges.nnz + 2 * count), 90, 260))
    cells = int(np.clip(2 ** np.ceil(np.log2(np.sqrt(count * effort))), 32, 128 * effort))
    points = _pivot_scaling(links).astype(np.complex64)
    velocity = np.zeros_like(points)
    for progress in np.linspace(0, 1, steps):
        # Strong attraction at first lets communities gather before they spread out.
        exaggeration = float(np.interp(progress, [0, 0.3, 0.6, 1], [6, 4, 2.2, 1.8]))
        gaps = points[sources] - points[targets]
        gaps *= 1 / (1 + gaps.real**2 + gaps.imag**2)
        attraction = (pull @ gaps.view(np.float32).reshape(-1, 2)).view(np.complex64)[:, 0]
        force = attraction + _repulsion(points, cells) / exaggeration
        velocity = (0.9 if progress < 0.95 else 0.6) * velocity + 1.2 * mobility * force
        points = (points + velocity).astype(np.complex64)
    points = _pull_in_outliers(points)
    # A small graph is packed tighter, so that its nodes spread over more of the picture.
    radius = np.sqrt(count) * np.interp(count, [100, 1000], [0.55, 0.85])
    points = points * radius / np.abs(points).max()
    return level(_remove_overlaps(_thin_out(points), rounds=effort**2 * 15))


def _repulsion(points: np.ndarray, cells: int) -> np.ndarray:
    corner = points.real.min() + 1j * points.imag.min()
    pitch = max(np.ptp(points.real), np.ptp(points.imag), 1e-3) / (cells - 1.01)
    on_grid = (points - corner) / pitch
    (across, column), (up, row) = np.modf(on_grid.real), np.modf(on_grid.imag)
    corners = (column * cells + row).astype(np.intp) + np.array([[0], [1], [cells], [cells + 1]])
    shares = np.array([(1 - across) * (1 - up), (1 - across) * up, across * (1 - up), across * up])
    density = np.bincount(corners.ravel(), shares.ravel(), cells**2).reshape(cells, cells)
    offsets = (fft.fftfreq(2 * cells) * 2 * cells * pitch).astype(np.float32)
    gaps = offsets[:, None] + 1j * offsets
    nearness = 1 / (1 + gaps.real**2 + gaps.imag**2)
    spectrum = fft.fft2(density.astype(np.float32), gaps.shape)
    field = fft.ifft2(spectrum * fft.fft2(gaps * nearness**2))[:cells, :cells]
    half = np.abs(spectrum[:, : cells + 1]) ** 2 * fft.rfft2(nearness).real
    total = (2 * half.sum() - half[:, 0].sum()) / gaps.size  # nearness over all pairs, by Parseval
    return (field.ravel()[corners] * shares).sum(axis=0) * (len(points) / total)


def _pivot_scaling(links: sparse.csr_array) -> np.ndarray:
    """A rough start from the distances to a few nodes (Brandes and Pich, 2006)."""
    random = np.random.default_rng(0)
    hops = dijkstra(links, unweighted=True, indices=random.integers(links.shape[0], size=PIVOTS))
    squares = np.minimum(hops, hops[np.isfinite(hops)].max() + 1).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    points = squares @ np.linalg.eigh(squares.T @ squares)[1][:, -2:] @ [1j, 1]
    noise = random.normal(size=(len(points), 2)) @ [1, 1j]
    return points / (points.std() or 1) + 0.01 * noise


def _pull_in_outliers(points: np.ndarray) -> np.ndarray:
    """Draw the outermost nodes in, so that they do not shrink the rest of the picture."""
    points = points - points.mean()
    radius = np.abs(points) + 1e-9
    rim = np.quantile(radius, 0.95)
    squeezed = rim * (1 + 0.15 * np.tanh((radius / rim - 1) / 0.15))
    return points * np.where(radius > rim, squeezed / radius, 1)


def _thin_out(points: np.ndarray, cells: int = 96) -> np.ndarray:
    """Let crowded places spread like a gas, until there is room to draw their nodes."""
    pitch = max(2.4 * np.abs(points).max() / cells, 1.5)
    on_grid = np.array([points.real, points.imag]) / pitch + cells / 2
    for _ in range(80):
        column, row = np.clip(on_grid.round().astype(int), 0, cells - 1)
        counts = np.bincount(column * cells + row, minlength=cells**2).reshape(cells, cells)
        density = ndimage.gaussian_filter(counts / pitch**2, 1)
        slopes = np.gradient(np.maximum(density - MAX_DENSITY, 0))
        drift = [slope / np.maximum(density, MAX_DENSITY) for slope in slopes]
        on_grid -= 0.8 * np.array([ndimage.map_coordinates(d, on_grid, order=1) for d in drift])
    return pitch * (on_grid[0] + 1j * on_grid[1])


def _remove_overlaps(points: np.ndarray, rounds: int) -> np.ndarray:
    """Push apart nodes that would be drawn on top of each other."""
    points = points + 0.02 * np.random.default_rng(0).normal(size=(len(points), 2)) @ [1, 1j]
    for _ in range(rounds):
        plane = np.column_stack([points.real, points.imag])
        gaps = points[:, None] - points[KDTree(plane).query(plane, k=[2, 3, 4, 5])[1]]
        points += 0.45 * (gaps * np.maximum(CLEARANCE / (np.abs(gaps) + 1e-9) - 1, 0)).sum(axis=1)
    return points
