"""Repeat an update until it stops changing anything, and find out whether it did."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Any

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


@dataclass
class Steps:
    """Lets a `for` loop run through a generator, and then read what the generator returned."""

    generator: Generator[Any, None, Any]
    outcome: Any = None

    def __iter__(self) -> Iterator[Any]:
        self.outcome = yield from self.generator
