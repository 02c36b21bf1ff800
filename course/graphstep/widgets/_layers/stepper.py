"""One GNN layer, stage by stage: its edges, their weights, the messages, aggregate and update."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphstep.graphs import AnyGraph
from graphstep.widgets._algorithm import Frames, Positions, Settings
from graphstep.widgets._layers import words
from graphstep.widgets._layers.agreement import (
    Match,
    check_gradients,
    unreached,
)
from graphstep.widgets._layers.pair import Layer, LayerPair
from graphstep.widgets._layers.recording import (
    AGGREGATE,
    EDGES,
    UPDATE,
    Stage,
)
from graphstep.widgets._layers.runs import Attempt, LayerRuns
from graphstep.widgets._learner import Learner, Unusable
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._trace import Entry, Frame, Row
from graphstep.widgets.drawing._colours import Continuous
from graphstep.widgets.drawing._scene import MAX_DISCUSSED_NODES

ROOMY_DEGREE = 5


def gnn_layer(
    G: AnyGraph,
    layer: Layer,
    step: Layer | None = None,
    *,
    x: Any = None,
    node: Hashable | None = None,
    names: Mapping[str, str] | None = None,
    pos: Positions = None,
) -> Stepper:
    """Follow one node through the stages of a PyG `MessagePassing` layer.

    Parameters
    ----------
    layer
        The reference: a layer, or a class or function that builds one from its numbers of input
        and output channels, such as `GCNConv`.
    step
        Your own layer, in either form. A copy of it is given the reference's weights.
    x : dict by node, or array in node order
        The features. By default `G.x`, or else small seeded numbers.
    node
        The node to follow. By default the first at which your layer differs, or a central one.
    names : dict of your name -> the reference's
        Pairs the parameters, or whole modules, whose names differ.

    Returns
    -------
    Stepper
    """
    return Stepper(
        GNNLayer(G, step, pos, layers=LayerPair(layer, step, names or {}), x=x, node=node)
    )


class GNNLayer(LayerRuns):
    """A frame's values are the first channel. Its data is its `Stage`, or the learner's `Match`."""

    title = "GNN layer"
    unit = "stage"
    marks = {"focus": "chosen node", "arrows": "what an edge carries"}

    node: Hashable | None

    @property
    def chosen(self) -> int:
        if self.node is not None:
            return self.graph.row(self.node)
        matches = self.theirs.matches if isinstance(self.theirs, Attempt) else []
        wrong = next((each.wrong for each in matches if each and each.wrong.any()), 0)
        degrees = np.bincount(self.edge_index[1], minlength=len(self.graph))
        # The best connected of the nodes whose messages there is room to write.
        return int(np.argmax(degrees * (degrees <= ROOMY_DEGREE) + 2 * ROOMY_DEGREE * wrong))

    def frames(self) -> Frames:
        for stage in self.stages:
            yield self._drawn(stage, stage)
        return None

    def scale(self) -> Continuous:
        values = np.concatenate([entry.frame.values for entry in self.trace.entries])
        return Continuous("first channel", float(np.nanmin(values)), float(np.nanmax(values)))

    def values(self, frame: Frame) -> dict[Hashable, Any]:
        stage, nodes = frame.data, self.graph.nodes
        if stage.edges is None:
            return self.graph.by_node(stage.numbers)
        arriving: dict[Hashable, Any] = {node: {} for node in nodes}
        for (source, target), numbers in zip(stage.edges, stage.numbers.tolist(), strict=True):
            arriving[nodes[target]][nodes[source]] = numbers
        return arriving

    def compared_values(self, row: int, yours: Frame, frame: Frame) -> tuple[Any, Any]:
        node = self.graph.nodes[row]
        return self.values(replace(yours, data=yours.data.stage))[node], self.values(frame)[node]

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        match = entry.yours.data if entry.yours and entry.asked else None
        stage, before, nodes = entry.frame.data, entry.before, self.graph.nodes
        # An aggregate is shown under its messages, and an update under its aggregate.
        shows_before = before and stage.name in (AGGREGATE, UPDATE)
        earlier = words.working(before.data, None, row, nodes) if before and shows_before else []
        own = words.working(self.stages[0], None, row, nodes) if stage.name == UPDATE else []
        return [*own, *earlier, *words.working(stage, match, row, nodes)]

    def following(self, row: int) -> Settings:
        return {} if row == self.chosen else {"node": self.graph.nodes[row]}

    def extent(self) -> str:
        matches = self.theirs.matches if isinstance(self.theirs, Attempt) else []
        if all(match and not match.unlike.any() for match in matches[1:]):
            return super().extent()
        return "in its output here, which it reaches by another route"

    def still_step(self) -> int:
        return max(
            step for step, stage in enumerate(self.stages) if not step or stage.edges is not None
        )

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        if not isinstance(theirs := self.theirs, Attempt):
            raise theirs or Unusable()
        match = next(m for m, s in zip(theirs.matches, self.stages, strict=True) if s is frame.data)
        if match and match.stage.name == UPDATE:
            learner.changed = theirs.changed
            # Only generated numbers are sure to miss ReLU's corner, which has no one gradient.
            if self.weights and not match.wrong.any():
                check_gradients(learner.name, theirs.gradients)
        return self._drawn(match.stage, match) if match else None

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        return yours.data.wrong

    def first_wrong(self, rows: np.ndarray) -> int:
        return self.chosen if self.chosen in rows else int(rows[0])

    def mismatch(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        return words.mismatch(frame.data, yours.data.stage, row, self.graph.nodes)

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        if self.remembers:
            return "A new layer is right here, so yours keeps something from an earlier graph."
        assert isinstance(self.theirs, Attempt)
        if frame.data.name == UPDATE and (name := unreached(self.theirs.gradients)):
            return f"No gradient reaches `{name}`, so check that your layer uses it."
        return words.broken_rule(frame.data, yours.data.stage, row)

    def _drawn(self, stage: Stage, data: Stage | Match) -> Frame:
        row, turns = self.chosen, max(each.turn for each in self.stages) + 1
        caption = words.caption(stage, row, self.graph.nodes[row], turns)
        if stage.edges is None:
            rows = range(len(self.graph)) if len(self.graph) <= 12 else [row]
            notes = {at: words.short(stage.numbers[at]) for at in rows}
            frame = Frame(stage.numbers[:, 0].copy(), caption, notes=notes)
        else:
            arriving = stage.into(row)
            sizes = np.nan_to_num([np.abs(numbers).mean() for _, numbers in arriving])
            pairs = np.array([(source, row) for source, _ in arriving], dtype=int).reshape(-1, 2)
            written = stage.name != EDGES and len(arriving) < MAX_DISCUSSED_NODES
            frame = Frame(
                self.stages[0].numbers[:, 0].copy(),
                caption,
                notes={},
                lit=pairs,
                arrows=np.column_stack([pairs, sizes / sizes.max(initial=1e-12)]),
                arrow_notes=[words.short(numbers).replace("nan", "?") for _, numbers in arriving]
                if written
                else (),
            )
        table = words.working(stage, None, row, self.graph.nodes)[:MAX_DISCUSSED_NODES]
        return replace(frame, focus=[row], table=table, data=data)
