"""A graph with nothing running on it, to zoom into and look around."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from graphstep.algorithms._inputs import Labels, class_codes
from graphstep.graphs import AnyGraph
from graphstep.widgets._stepper import Frames, Positions, Stepper
from graphstep.widgets._text import counted, listed
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Categorical


def picture(G: AnyGraph, labels: Labels | None = None, *, pos: Positions = None) -> "Picture":
    """Draw `G`, coloured by `labels` (node -> class). Click a node to list its neighbours."""
    return Picture(G, None, pos, labels={} if labels is None else labels).add_class("gs-picture")


class Picture(Stepper):
    title = "Graph"
    unit = ""

    labels: Labels

    @cached_property
    def _classes(self) -> tuple[list, np.ndarray]:
        return class_codes(self.graph, self.labels)

    def frames(self) -> Frames:
        edges = len(self._geometry.edges)
        codes = self._classes[1]
        yield Frame(codes, f"{counted(len(codes), 'node')} and {counted(edges, 'edge')}.")
        return None

    def scale(self) -> Categorical:
        classes, codes = self._classes
        if (codes < 0).all():
            return Categorical("")
        names = [str(name) for name in classes]
        return Categorical("", names, "no label" if (codes < 0).any() else "")

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        names = [self.graph.nodes[other] for other in self.neighbours(row)[0]]
        return [
            ("links to" if self.graph.directed else "neighbours", listed(names), str(len(names)))
        ]
