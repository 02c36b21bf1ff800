"""The receptive field: which nodes can affect one node's embedding, layer by layer."""

from collections.abc import Hashable, Sequence

import numpy as np

from graphstep import algorithms
from graphstep.graphs import AnyGraph
from graphstep.widgets._algorithm import Actions, Algorithm, Frames, Positions
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, listed, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Continuous
from graphstep.widgets.steppers._narration import arrows, described, notes


def receptive_field(G: AnyGraph, node: Hashable, *, pos: Positions = None) -> Stepper:
    """Watch the receptive field of `node` grow with each message-passing layer.

    A value is 1 inside the field and 0 outside. Messages follow the edges' direction.

    Returns
    -------
    Stepper
    """
    return Stepper(ReceptiveField(G, None, pos, node=node))


class ReceptiveField(Algorithm):
    """A frame's shade is each node's distance to the target, or NaN outside the field."""

    title = "Receptive field"
    unit = "layer"
    marks = {"ringed": "target", "arrows": "newly heard from"}

    node: Hashable

    def frames(self) -> Frames:
        fields = algorithms.receptive_field(self.graph, self.node)
        finished, count, last = yield from described(fields, self._describe)
        if not finished:
            return f"Did not finish: the field is still growing after {counted(count, 'layer')}."
        missed = len(self.graph) - last.values.sum()
        rest = f"no depth takes in the other {missed:,}" if missed else "it is the whole graph"
        return f"The field stops growing after {counted(count - 1, 'layer')}: {rest}."

    def scale(self) -> Continuous:
        # From far to near, so that the target has the strongest colour; even, for a whole middle.
        furthest = max(2, (len(self.trace) - 1) // 2 * 2)
        return Continuous("hops to the target", furthest, 0)

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        layers, hops = frame.data, np.asarray(frame.shade)
        if not frame.values[row]:
            return [f"No path of {counted(layers, 'hop')} or fewer leads from it to the target."]
        path = [row]
        while hops[path[-1]]:
            onward = self.neighbours(path[-1])[0]
            path.append(onward[np.nanargmin(hops[onward])])
        names = [self.graph.nodes[at] for at in path]
        walks = (hops == 0).astype(float)
        for _ in range(layers):
            walks = self.graph.adjacency @ walks
        return [
            ("hops to the target", listed(names, " → ", 8), number(hops[row])),
            f"In the target's computation tree of depth {layers}:",
            ("leaves that are this node", f"walks of length {layers}", number(walks[row])),
            ("all leaves", "", number(walks.sum())),
        ]

    def actions(self) -> Actions:
        return {"explain": None, "move the target": lambda row, _: {"node": self.graph.nodes[row]}}

    def _describe(self, layers: int, before: Frame | None, field: np.ndarray) -> Frame:
        hops = np.array(before.shade if before else np.full(len(field), np.nan), dtype=np.float32)
        hops[np.isnan(hops) & (field == 1)] = layers
        edges = self.graph.adjacency.tocoo()
        inward = (hops == layers)[edges.row] & (hops == layers - 1)[edges.col]
        size = int(field.sum())
        return Frame(
            field,
            f"With {counted(layers, 'layer')}, node {self.node} hears from {size:,} of "
            f"{counted(len(field), 'node')} ({size / len(field):.0%}), itself included.",
            shade=hops,
            notes=notes(self.graph, (counted(int(hop), "hop") if hop > 0 else "" for hop in hops)),
            ringed=[self.graph.row(self.node)],
            arrows=arrows(edges.row[inward], edges.col[inward]),
            metrics={"nodes in the field": size},
            data=layers,
        )
