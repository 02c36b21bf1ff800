"""What each format's reader finds in a graph file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


class GraphFileError(ValueError):
    """A graph file is broken, ambiguous or too large."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the reader."""
        return [f"GraphFileError: {self}"]


@dataclass
class Edges:
    """Every edge as it is listed, repeats included. `ends` holds positions in `names`."""

    names: list[str]
    ends: np.ndarray
    weights: np.ndarray | None = None
    attributes: list[dict[str, Any]] | None = None
    node_attributes: Sequence[dict[str, Any]] = ()
    lines: np.ndarray | None = None
    directed: bool = False
    notes: list[str] = field(default_factory=list)

    def describe(self, row: int) -> str:
        source, target = (self.names[end] for end in self.ends[row])
        return f"{source} - {target}" + ("" if self.lines is None else f" (line {self.lines[row]})")

    def take_weights(self, weight: str | int | bool) -> None:
        """Move the weights out of `attributes`. As in NetworkX, an edge without one weighs 1."""
        key = "weight" if isinstance(weight, bool) else str(weight)
        values = [attributes.pop(key, None) for attributes in self.attributes or []]
        if weight is False or all(value is None for value in values):
            if not isinstance(weight, bool):
                raise GraphFileError(f"No edge has an attribute called {weight!r}.")
            return
        weights = pd.to_numeric([1 if value is None else value for value in values], "coerce")
        self.weights = weights.astype(float)
        for row in np.flatnonzero(~np.isfinite(weights))[:1]:
            raise GraphFileError(
                f"The weight of {self.describe(row)} is {values[row]!r}, not a number."
            )
