"""Repeat an update until it stops changing anything."""

from collections.abc import Callable, Generator

import numpy as np


def iterate(
    update: Callable[[np.ndarray], np.ndarray], state: np.ndarray, *, tol: float, max_steps: int
) -> Generator[np.ndarray, None, bool]:
    """Yield ``state`` and each update of it, up to the first that moves nothing by ``tol``.

    The generator returns whether that happened within ``max_steps``.
    """
    yield state
    for _ in range(max_steps):
        before, state = state, update(state)
        yield state
        change = np.abs(state - before).max(initial=0)
        if change < tol or change == 0:
            return True
    return False
