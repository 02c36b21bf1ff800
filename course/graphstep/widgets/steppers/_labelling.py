"""What both node classifiers share: labelled nodes, which a click can change."""

from collections.abc import Hashable
from functools import cached_property, partial
from typing import Any

import numpy as np

from graphstep.algorithms._inputs import Labels, class_codes
from graphstep.widgets._algorithm import Actions, Algorithm, Settings
from graphstep.widgets._text import class_name
from graphstep.widgets._trace import Frame


class Labelling(Algorithm):
    given_labels: Labels

    @cached_property
    def classes(self) -> list:
        return class_codes(self.graph, self.given_labels)[0]

    @cached_property
    def codes(self) -> np.ndarray:
        """Each node's class number, or -1. Clicks change these, never the caller's dict."""
        return class_codes(self.graph, self.given_labels, self.classes)[1]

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
        return [class_name(label) for label in self.classes]

    def actions(self) -> Actions:
        setters = {
            f"label as {name}": partial(self.relabelled, code)
            for code, name in enumerate(self.class_names)
        }
        return {"explain": None, **setters, "clear a label": partial(self.relabelled, -1)}

    def relabelled(self, code: int, row: int, _frame: Frame) -> Settings:
        """Give a node a class number, or clear its label if it has that one already."""
        codes = self.codes.copy()
        codes[row] = -1 if codes[row] == code else code
        return {"codes": codes}
