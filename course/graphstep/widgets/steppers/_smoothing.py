"""Over-smoothing: repeated mean aggregation washing out the differences between nodes."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any

import ipywidgets
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphstep import algorithms
from graphstep.algorithms._convergence import Steps
from graphstep.algorithms._inputs import node_array
from graphstep.graphs import AnyGraph
from graphstep.inputs.expressiveness import smooth
from graphstep.widgets._algorithm import Algorithm, Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import ending, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Continuous
from graphstep.widgets.drawing._controls import fraction_slider
from graphstep.widgets.steppers._narration import described, fitting_where_linked, mean_working

SWAPS_TO_WATCH = 20


def smoothing(
    G: AnyGraph,
    values: Any = None,
    step: Step = None,
    *,
    skip: float = 0.0,
    weight: str | None = None,
    pos: Positions = None,
) -> Stepper:
    """Step through layers of mean aggregation, from a number for each node (by default, random).

    Parameters
    ----------
    step : (G, values, skip) -> dict
        Your own layer: `skip` times a node's own value plus `1 - skip` times the mean over
        `G[node]`. A node with no neighbours keeps its value.

    Returns
    -------
    Stepper
    """
    return Stepper(Smoothing(G, step, pos, weight, given_values=values, skip=skip))


class Smoothing(Algorithm):
    title = "Over-smoothing"
    unit = "layer"

    given_values: Any
    skip: float

    @cached_property
    def start(self) -> np.ndarray:
        if self.given_values is None:
            return np.random.default_rng(0).random(len(self.graph)).round(2)
        values = node_array(self.graph, self.given_values, "values")
        if values.size != len(self.graph):
            raise ValueError(
                f"values must have one number for each node, but its shape is {values.shape}. "
                "Pick one column."
            )
        return values.ravel()

    def frames(self) -> Frames:
        converged, count, _ = yield from described(self._layers(), self._describe)
        closing = ending(bool(converged), count, "layer")
        edges, degrees = self.graph.adjacency, self.graph.adjacency.sum(axis=1)
        if converged is None:
            return f"{closing} The values swap back and forth for ever: try a skip above 0."
        if self.graph.directed or self.skip == 1 or not degrees.any():
            return closing
        # Only in a bipartite component can no walk of odd length lead from a node to itself.
        parity = connected_components(sparse.block_array([[None, edges], [edges, None]]) > 0)[1]
        even, odd = parity.reshape(2, -1)[:, degrees > 0]
        if not converged and self.skip == 0 and (even != odd).any():
            return f"{closing} Values in a bipartite component swap for ever: try a skip above 0."
        if connected_components(edges > 0)[0] > 1:
            return f"{closing} Each component tends to its own degree-weighted mean."
        limit = number(np.average(self.start, weights=degrees))
        return f"{closing} Every node tends to the degree-weighted mean of the start, {limit}."

    def scale(self) -> Continuous:
        return Continuous("value", self.start.min(), self.start.max())

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        result = learner(self.graph.networkx, self.graph.by_node(before.values), self.skip)
        return replace(frame, values=learner.by_node(result, self.graph.nodes))

    def cases(self, rng: Random) -> Iterator[Case]:
        return ((G, {"given_values": values, "skip": skip}) for G, values, skip in smooth(rng))

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        return "" if self.neighbours(row)[0].size else "A node with no neighbours keeps its value."

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        edges, skip, old = self.graph.adjacency, self.skip, before.values
        degrees, totals = edges.sum(axis=1), edges @ old
        changed = sparse.tril(edges, k=-1) @ (yours.values - old)
        means = {
            f"Divide the sum by {self.degree_name}.": totals,
            "Leave the node's own value out of the mean.": (totals + old) / (degrees + 1),
            "Yours reads values that it has just changed: fill a new dict.": (
                (totals + changed) / degrees
            ),
        }
        slips = {advice: skip * old + (1 - skip) * mean for advice, mean in means.items()}
        slips["The node's own value, times skip, is missing."] = totals / degrees
        advice = "skip is the weight of the node's own value, and 1 − skip that of the mean."
        slips[advice] = (1 - skip) * old + skip * totals / degrees
        return fitting_where_linked(degrees, self.differing(yours, frame), yours.values, slips)

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        value = number(frame.values[row])
        others, weights = self.neighbours(row)
        if before is None:
            return [("start", "", value)]
        if not others.size:
            return [("unchanged", "no neighbours", value)]
        old = before.values
        rows = mean_working([(self.graph.nodes[at], "") for at in others], old[others], weights)
        if self.skip:
            own = f"{number(self.skip)} × {number(old[row])}"
            update = f"{own} + {number(1 - self.skip)} × {rows[-1][2]}"
            rows += [("own", "", number(old[row])), ("update", update, value)]
        return rows

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        slider = fraction_slider("skip", self.skip, 0.05, "The weight of a node's own value")
        return {"skip": slider}

    def _layers(self) -> Generator[np.ndarray, None, bool | None]:
        """The reference's layers, cut short with None once they plainly repeat in twos."""
        layers = Steps(algorithms.smoothing(self.graph, self.start, skip=self.skip))
        recent: deque[np.ndarray] = deque(maxlen=3)
        for count, values in enumerate(layers):
            recent.append(values)
            yield values
            if count >= SWAPS_TO_WATCH:
                drift, swing = (np.abs(recent[2] - earlier).max() for earlier in list(recent)[:2])
                if drift < 1e-6 * swing:
                    break
        return layers.outcome

    def _describe(self, _count: int, _before: Frame | None, values: np.ndarray) -> Frame:
        caption = f"The values run from {number(values.min())} to {number(values.max())}."
        return Frame(values, caption, metrics={"highest − lowest": np.ptp(values)})
