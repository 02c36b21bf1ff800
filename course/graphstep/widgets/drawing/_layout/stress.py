"""Layouts of small graphs in which distance on the page follows distance in the graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

CLEARANCE = 0.62  # the least distance between two nodes, in edge lengths


def stress_layouts(links: sparse.csr_array, size: int) -> np.ndarray:
    """Lay out connected graphs of `size` nodes each, which lie along the diagonal of `links`."""
    count = links.shape[0] // size
    sources, targets = links.nonzero()
    stack = np.zeros((count, size, size), dtype=np.uint8)
    stack[sources // size, sources % size, targets % size] = 1
    distinct: dict[bytes, int] = {}
    first = [distinct.setdefault(graph.tobytes(), at) for at, graph in enumerate(stack)]
    originals, copy_of = np.unique(first, return_inverse=True)
    hops = np.array(
        [shortest_path(graph.astype(float), unweighted=True) for graph in stack[originals]]
    )
    return _best_of_several_starts(hops)[copy_of]


def level(points: np.ndarray) -> np.ndarray:
    """Turn complex points so that they spread most from left to right, the first on the left."""
    points = points - points.mean(axis=-1, keepdims=True)
    points = points * np.exp(-0.5j * np.angle((points**2).sum(axis=-1, keepdims=True)))
    x, y = points.real, points.imag
    return np.stack([np.where(x[..., :1] > 0, -x, x), np.where(y[..., :1] < 0, -y, y)], axis=-1)


def _best_of_several_starts(hops: np.ndarray) -> np.ndarray:
    """Stress majorisation (Gansner, Koren and North, 2004), with all the graphs in one array."""
    count, size, _ = hops.shape
    starts = int(np.clip(15_000 // hops.size, 1, 12))
    noise = np.random.default_rng(0).normal(size=(starts, count, size, 2)) @ [1, 1j]
    points = noise.copy()
    points[0] = _classical_scaling(hops) + 0.05 * noise[0]
    weights = np.divide(1, hops**2, where=hops > 0, out=np.zeros_like(hops))
    solve = np.linalg.inv(np.eye(size) * weights.sum(axis=-1)[..., None] - weights + 1 / size)
    for _ in range(int(np.clip(3e6 // (starts * hops.size), 30, 150))):
        gaps, lengths = _gaps(points)
        points = (solve @ (weights * hops / lengths * gaps).sum(axis=-1)[..., None])[..., 0]
    stress = (weights * (_gaps(points)[1] - hops) ** 2).sum(axis=(-1, -2))
    points = points[stress.round(3).argmin(axis=0), np.arange(count)]
    for _ in range(25 if hops.size < 50_000 else 8):
        gaps, lengths = _gaps(points)
        points = points + 0.4 * (gaps * np.maximum(CLEARANCE / lengths - 1, 0)).sum(axis=-1)
    return level(points)


def _gaps(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    gaps = points[..., :, None] - points[..., None, :]
    return gaps, np.abs(gaps) + 1e-9


def _classical_scaling(hops: np.ndarray) -> np.ndarray:
    centring = np.eye(hops.shape[-1]) - 1 / hops.shape[-1]
    spread, axes = np.linalg.eigh(-0.5 * centring @ hops**2 @ centring)
    leading = (axes * np.sqrt(np.abs(spread))[:, None, :])[..., -2:]
    return leading[..., -1] + 1j * leading[..., 0]
