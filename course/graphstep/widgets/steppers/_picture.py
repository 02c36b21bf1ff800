"""A graph with nothing running on it, to zoom into and look around."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from graphstep.algorithms._inputs import Labels, class_codes
from graphstep.graphs import AnyGraph
from graphstep.widgets._algorithm import Algorithm, Frames, Positions
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import CLASSES, Categorical

MAX_PLAIN_NODES = 50


def picture(G: AnyGraph, labels: Labels | None = None, *, pos: Positions = None) -> Stepper:
    """Draw `G`, coloured by `labels` (node -> class). Click a node to list its neighbours.

    With no labels, a graph of more than 50 nodes is coloured by its communities.

    Returns
    -------
    Stepper
    """
    return Stepper(Picture(G, None, pos, labels={} if labels is None else labels))


class Picture(Algorithm):
    title = "Graph"
    unit = ""

    labels: Labels

    @cached_property
    def codes(self) -> np.ndarray:
        return class_codes(self.graph, self.labels)[1]

    @cached_property
    def colouring(self) -> tuple[np.ndarray, Categorical]:
        if (self.codes >= 0).any():
            names = [str(name) for name in class_codes(self.graph, self.labels)[0]]
            return self.codes, Categorical("", names, "no label" * bool(self.codes.min() < 0))
        if len(self.graph) <= MAX_PLAIN_NODES:
            return self.codes, Categorical("")
        return self._communities()

    def frames(self) -> Frames:
        size = (
            f"{counted(len(self.graph), 'node')} and {counted(len(self.geometry.edges), 'edge')}."
        )
        degrees = self.geometry.degrees
        hubs = np.argsort(-degrees, kind="stable")[:10]
        table = [(f"node {self.graph.nodes[row]}", "", str(degrees[row])) for row in hubs]
        yield Frame(self.codes, size, shade=self.colouring[0], table=["Highest degrees", *table])
        return None

    def scale(self) -> Categorical:
        return self.colouring[1]

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        shade, scale = self.colouring
        group = [(scale.label or "label", "", scale.names[shade[row]])] if shade[row] >= 0 else []
        return [*group, ("degree", "", str(self.geometry.degrees[row]))]

    def _communities(self) -> tuple[np.ndarray, Categorical]:
        """As many of the largest as there are hues, each named after its best-connected node."""
        from graphstep.widgets.drawing._layout import communities

        community, degrees = communities(self.graph), self.geometry.degrees
        count = min(len(CLASSES), int((np.bincount(community) > 1).sum()))
        hubs = [np.argmax(degrees * (community == number)) for number in range(count)]
        names = [str(self.graph.nodes[row]) for row in hubs]
        others = "another" * bool(community.max() >= count)
        return np.where(community < count, community, -1), Categorical(
            "community of", names, others
        )
