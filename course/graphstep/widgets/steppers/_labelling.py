"""The view that both node classifiers share: labelled nodes, which a click can change."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from graphstep.algorithms._inputs import class_codes
from graphstep.graphs import AnyGraph
from graphstep.widgets._stepper import Positions
from graphstep.widgets.steppers._explorer import EXPLAIN, Explorer


class Labelling(Explorer):
    def __init__(
        self,
        G: AnyGraph,
        labels: Mapping[Hashable, Any],
        step: Callable[..., Any] | None,
        weight: str | None,
        pos: Positions,
    ) -> None:
        self._labels = labels
        super().__init__(G, step, weight=weight, pos=pos)

    @cached_property
    def classes(self) -> list:
        return class_codes(self.graph, self._labels)[0]

    @cached_property
    def codes(self) -> np.ndarray:
        """Each node's class number, or -1. Clicks change these, never the caller's dict."""
        return class_codes(self.graph, self._labels)[1]

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.codes >= 0)

    @property
    def labels(self) -> dict[Hashable, Any]:
        """The labels as they stand after any clicks."""
        return {node: self.classes[code] for node, code in self.numbered_labels.items()}

    @property
    def numbered_labels(self) -> dict[Hashable, int]:
        return {self.graph.nodes[row]: int(self.codes[row]) for row in self.labelled}

    @property
    def class_names(self) -> list[str]:
        return [name if isinstance(name, str) else f"class {name}" for name in self.classes]

    def actions(self) -> Mapping[str, Callable[[int], None]]:
        setters = {
            f"label as {name}": partial(self.relabel, code)
            for code, name in enumerate(self.class_names)
        }
        return {**EXPLAIN, **setters, "clear a label": partial(self.relabel, -1)}

    def relabel(self, code: int, row: int) -> None:
        """Give a node a class number, or clear its label if it has that one already."""
        self.codes[row] = -1 if self.codes[row] == code else code
        self.refresh()
