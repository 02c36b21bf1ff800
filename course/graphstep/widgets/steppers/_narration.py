"""Putting a reference's steps, and a learner's slips, into words."""

from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from graphstep.algorithms._convergence import Steps
from graphstep.graphs import IndexedGraph
from graphstep.widgets._text import number
from graphstep.widgets._trace import Frame, Row

State = TypeVar("State")

MAX_NOTED_NODES = 60
MAX_DRAWN_EDGES = 400
GIVEN = "These are the values that your function was given."


def described(
    states: Generator[State, None, Any], describe: Callable[[int, Frame | None, State], Frame]
) -> Generator[Frame, None, tuple[Any, int, Frame]]:
    """Yield `describe(step, frame before, state)` for each of a reference's states.

    Return whether it converged, the number of the last step, and the last frame.
    """
    steps, frame = Steps(states), None
    for step, state in enumerate(steps):
        frame = describe(step, frame, state)
        yield frame
    assert frame
    return steps.outcome, step, frame


def notes(graph: IndexedGraph, texts: Iterable[str]) -> dict[int, str] | None:
    """The texts by row, unless there are too many nodes to read them."""
    if len(graph) > MAX_NOTED_NODES:
        return None
    return {row: text for row, text in enumerate(texts) if text}


def arrows(sources: ArrayLike, targets: ArrayLike, amounts: ArrayLike = 0.7) -> np.ndarray:
    """A frame's arrows, or none where they would bury the graph."""
    rows = np.column_stack(np.broadcast_arrays(sources, targets, amounts))
    return rows if len(rows) <= MAX_DRAWN_EDGES else np.empty((0, 3))


def mean_working(
    terms: Sequence[tuple[Hashable, str]], values: np.ndarray, weights: np.ndarray
) -> list[Row]:
    """A line for each (node, remark) of a weighted mean, and one for the mean."""

    def short(value: np.ndarray) -> str:
        return number(value.round(2) if value.ndim else value)

    rows: list[Row] = [
        (
            f"from {node}",
            remark if weight == 1 else f"{number(weight)} × {short(value)} {remark}".strip(),
            short(weight * value),
        )
        for (node, remark), value, weight in zip(terms, values, weights, strict=True)
    ]
    total = weights @ values
    working = f"{'sum' if total.ndim else number(total)} / {number(weights.sum())}"
    return [*rows, ("mean", working, short(total / weights.sum()))]


def fitting(
    yours: ArrayLike, slips: Mapping[str, ArrayLike], atol: float = 1e-8
) -> dict[str, bool]:
    """For each slip's advice, whether its result is the learner's."""
    return {
        advice: np.allclose(yours, result, rtol=1e-4, atol=atol) for advice, result in slips.items()
    }


def fitting_in_shares(yours: np.ndarray, slips: Mapping[str, np.ndarray]) -> dict[str, bool]:
    """The same, once every result has been scaled to add up to 1."""
    shares = {advice: result / result.sum() for advice, result in slips.items()}
    return fitting(yours / yours.sum(), shares)


def fitting_where_linked(
    degrees: np.ndarray, wrong: np.ndarray, yours: np.ndarray, slips: Mapping[str, np.ndarray]
) -> dict[str, bool]:
    """The same, for slips that say nothing of a node with no neighbours, nor explain its fault."""
    linked = degrees.ravel() > 0
    if wrong.any() and not wrong[linked].any():
        return {}
    return fitting(yours[linked], {advice: result[linked] for advice, result in slips.items()})
