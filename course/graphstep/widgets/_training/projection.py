"""An embedding in two dimensions, steady from one epoch to the next."""

import numpy as np

HALF_SIZE = np.array([1, 2 / 3])  # of the picture


class Projection:
    """Follows the embedding's two principal components as it changes.

    A fresh PCA each epoch would flip, spin and jump. This one moves its plane a little towards the
    new components, then turns the result to lie as near as it can to the last picture.
    """

    def __init__(self) -> None:
        self._plane: np.ndarray | None = None
        self._last: np.ndarray | None = None
        self._extent = 0.0

    def coordinates(self, embedding: np.ndarray) -> np.ndarray:
        """Two numbers for each row. An embedding of one or two dimensions is left as it is."""
        dimensions = embedding.shape[1]
        if dimensions <= 2:
            return np.pad(embedding, [(0, 0), (0, 2 - dimensions)])
        centred = embedding - embedding.mean(axis=0)
        unit = centred / (np.abs(centred).max() or 1)
        plane, rounds = self._plane, 1
        if plane is None or len(plane) != dimensions:
            plane, rounds = np.random.default_rng(0).normal(size=(dimensions, 2)), 30
        for _ in range(rounds):
            plane = np.linalg.qr(unit.T @ (unit @ plane) + 1e-9 * plane)[0]
        points = unit @ plane
        if self._last is not None:
            left, _, right = np.linalg.svd(points.T @ self._last)
            plane, points = plane @ left @ right, points @ left @ right
        self._plane, self._last = plane, points
        return centred @ plane

    def fitted(self, coordinates: np.ndarray) -> np.ndarray:
        """The coordinates scaled into the picture, which zooms out at once and in only slowly."""
        # In a crowd, a few outliers may leave the picture so that the rest can fill it.
        outliers = len(coordinates) // 500
        low, high = np.sort(coordinates, axis=0)[[outliers, -1 - outliers]]
        self._extent = max(float(((high - low) / 2 / HALF_SIZE).max()), 0.9 * self._extent)
        return (coordinates - (low + high) / 2) / (self._extent or 1)


def even_spread(count: int) -> np.ndarray:
    """Points that fill the picture evenly: they tell the canvas its shape and its crowding."""
    turns = np.arange(count)
    spread = np.column_stack([(turns + 0.5) / max(count, 1), turns * 0.618034 % 1])
    spread[:2] = [[0, 0], [1, 1]][:count] if count else 0
    return (2 * spread - 1) * HALF_SIZE
