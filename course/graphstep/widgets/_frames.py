"""What an algorithm's step looks like. Nodes are named by their row in the graph's node order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

# A sentence, or a line of working: (what, arithmetic, result).
Row: TypeAlias = str | tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Frame:
    """One step. Only `values` is needed: a number, or a vector, for each node."""

    values: np.ndarray
    caption: str = ""
    shade: ArrayLike | None = None  # what the colour scale reads, when that is not `values`
    size: ArrayLike | None = None  # from 0 to 1
    notes: Sequence[str] | None = None  # shown for each node in place of its value
    ringed: ArrayLike = ()  # rows with an outline, such as labelled nodes
    focus: ArrayLike = ()  # rows with a halo, such as the node being updated
    lit: ArrayLike = ()  # (row, row) edges to highlight
    dashed: ArrayLike = ()  # (row, row) pairs to join by a dashed line
    arrows: ArrayLike = ()  # (from, to, amount from 0 to 1) darts that travel along edges
    arrow_notes: Sequence[str] = ()  # text beside each of `arrows`
    positions: np.ndarray | None = None  # replaces the layout; coordinates from -1 to 1
    metrics: Mapping[str, float] = field(default_factory=dict)  # plotted against the step
    table: Sequence[Row] = ()  # shown while no node is selected
    data: Any = None  # whatever the stepper needs to explain or check this step

    @property
    def nbytes(self) -> int:
        """Roughly what this frame adds to a trace."""
        return sum(_nbytes(part) for part in vars(self).values())


def _nbytes(part: object) -> int:
    if isinstance(part, np.ndarray):
        return part.nbytes
    if isinstance(part, dict):
        part = list(part.values())
    if isinstance(part, list | tuple):
        return sum(map(_nbytes, part)) if len(part) < 10 else len(part) * _nbytes(part[0])
    return 32


def number(value: ArrayLike, digits: int = 4) -> str:
    """A number or a vector, rounded for reading.

    >>> number(1 / 3), number([0.25, 2.0]), number(12345.0)
    ('0.3333', '[0.25, 2]', '12345')
    """
    array = np.asarray(value, dtype=float)
    if array.ndim:
        return f"[{', '.join(number(item, digits) for item in array)}]"
    return f"{array:.0f}" if 1000 <= abs(array) < 1e9 else f"{array:.{digits}g}"
