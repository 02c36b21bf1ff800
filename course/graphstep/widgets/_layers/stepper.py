"""One GNN layer, stage by stage: its edges, their weights, the messages, aggregate and update."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from random import Random
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import torch
from torch import Tensor, nn

from graphstep.algorithms._inputs import node_array
from graphstep.checks._failure import raised
from graphstep.graphs import AnyGraph
from graphstep.inputs._graphs import graphs
from graphstep.widgets._algorithm import Actions, Algorithm, Case, Frames, Positions
from graphstep.widgets._layers import words
from graphstep.widgets._layers.agreement import (
    Gradients,
    Match,
    check_gradients,
    matched,
    unreached,
)
from graphstep.widgets._layers.pair import Layer, LayerPair, Sizes, drawn
from graphstep.widgets._layers.recording import (
    AGGREGATE,
    EDGES,
    FEATURES,
    UPDATE,
    WEIGHTS,
    Recording,
    Stage,
    record,
)
from graphstep.widgets._learner import Learner, Unusable
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._trace import Entry, Frame, Row
from graphstep.widgets.drawing._colours import Continuous
from graphstep.widgets.drawing._scene import MAX_DISCUSSED_NODES

CASE_SIZES = [[1, 1], [2, 1], [3, 3], [2, 4]]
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


class Attempt(NamedTuple):
    matches: list[Match | None]  # one for each of the reference's stages
    gradients: Gradients
    changed: str | None  # an argument that their layer changed


class GNNLayer(Algorithm):
    """A frame's values are the first channel. Its data is its `Stage`, or the learner's `Match`."""

    title = "GNN layer"
    unit = "stage"
    enough_cases = 40
    marks = {"focus": "chosen node", "arrows": "what an edge carries"}

    layers: LayerPair
    x: Any
    node: Hashable | None
    # A case has its own sizes and weights, and its own rows of any further inputs.
    case_sizes: Sizes | None = None
    weights: Callable[[], Callable[[Tensor], Tensor]] | None = None
    extras_from: "GNNLayer | None" = None

    @cached_property
    def features(self) -> Tensor:
        x = getattr(self.G, "x", None) if self.x is None else self.x
        if x is None:
            shape = len(self.graph), self.layers.sizes(None)[0]
            x = np.random.default_rng(0).integers(1, 5, shape)
        return torch.tensor(node_array(self.graph, x, "x").reshape(len(self.graph), -1)).float()

    @cached_property
    def edge_index(self) -> Tensor:
        if isinstance(self.G, nx.Graph):
            return torch.tensor(np.array(self.graph.adjacency.nonzero()), dtype=torch.long)
        return self.G.edge_index.cpu()  # type: ignore[union-attr]

    @cached_property
    def extras(self) -> dict[str, Any]:
        """A `Data`'s other tensors, such as `edge_attr`. A case repeats their rows."""
        if not (shown := self.extras_from):
            items = () if isinstance(self.G, nx.Graph) else self.G.items()  # type: ignore[union-attr]
            return {name: each for name, each in items if name not in ("x", "edge_index")}
        counts = {len(shown.graph): len(self.graph)}
        counts[shown.edge_index.shape[1]] = self.edge_index.shape[1]
        return {
            name: each[torch.arange(counts[len(each)]) % len(each)]
            for name, each in shown.extras.items()
            if isinstance(each, Tensor) and each.ndim and len(each) in counts.keys() - {0}
        }

    @cached_property
    def sizes(self) -> Sizes:
        return self.case_sizes or self.layers.sizes(self.features.shape[1])

    @cached_property
    def reference(self) -> tuple[nn.Module, Recording]:
        layer, inputs = self.layers.reference(self.sizes), (self.features.clone(), self.edge_index)
        try:
            if any(map(nn.parameter.is_lazy, layer.parameters())):
                record(layer, *inputs, self.extras)
            if self.weights or not self.layers.has_weights:
                draw = self.weights() if self.weights else partial(_round_numbers, drawn(1))
                for parameter in layer.parameters():
                    parameter.data = draw(parameter)
            return layer, record(layer, *inputs, self.extras)
        except (RuntimeError, TypeError, AssertionError, IndexError) as error:
            raise ValueError(
                f"The reference layer cannot run on this graph with x of shape "
                f"{list(self.features.shape)}. It raised {raised(error)}"
            ) from error

    @cached_property
    def stages(self) -> list[Stage]:
        recording = self.reference[1]
        if not isinstance(recording.result, Tensor) or len(recording.result) != len(self.graph):
            raise ValueError("The reference layer must return a tensor with one row for each node.")
        inner = [each for each in recording.stages if not _says_nothing(each)]
        return [Stage(FEATURES, self.features.numpy()), *inner, _update(recording.result)]

    @cached_property
    def theirs(self) -> Attempt | Unusable | None:
        """Their layer runs once, and before the frames, which follow a node where it is wrong."""
        try:
            return self._run_theirs(self.learner) if self.learner else None
        except Unusable as problem:
            return problem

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
        return [*earlier, *words.working(stage, match, row, nodes)]

    def actions(self) -> Actions:
        return {"follow a node": lambda row, _: {"node": self.graph.nodes[row]}}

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
        if self._remembers:
            return "A new layer is right here, so yours keeps something from an earlier graph."
        assert isinstance(self.theirs, Attempt)
        if frame.data.name == UPDATE and (name := unreached(self.theirs.gradients)):
            return f"No gradient reaches `{name}`, so check that your layer uses it."
        return words.broken_rule(frame.data, yours.data.stage, row)

    def cases(self, rng: Random) -> Iterator[Case]:
        common = {"node": None, "last_step": None, "extras_from": self}
        # Several graphs in a row have one size, which shows a layer that keeps their degrees.
        for index, G in enumerate(graphs(rng, 40, nodes=(1, 5), names=["counting"])):
            sizes = self.sizes if self.layers.has_sizes else CASE_SIZES[index % len(CASE_SIZES)]
            x = {node: [rng.gauss(0, 1.5) for _ in range(sizes[0])] for node in G}
            weights: Any = partial(drawn, rng.randrange(10**9))
            if sizes == [1, 1] and index % 8:  # scores far from zero, but none that overflows
                x = {node: [rng.choice([-1, 1]) * rng.uniform(4, 8)] for node in G}
                weights = _ones
            yield G, {**common, "x": x, "case_sizes": sizes, "weights": weights}

    def _run_theirs(self, learner: Learner, fresh: bool = False) -> Attempt:
        reference, recordings, names = self.reference[0], [], ["x"]

        def forward(x: Tensor, edge_index: Tensor) -> Any:
            layer = self.layers.yours(self.sizes, reference, fresh=fresh)
            names.extend(dict(layer.named_parameters()))
            recordings.append(record(layer, x, edge_index, self.extras))
            return recordings[-1].result

        learner.changed = None
        result = learner.through(forward, self.features, self.edge_index)
        learner.tensor(result, self.reference[1].result.shape)
        matrices = [each.detach().numpy() for each in reference.parameters() if each.ndim == 2]
        matches = matched(self.stages, [*recordings[0].stages, _update(result)], matrices)
        expected, own = self.reference[1].gradients, recordings[0].gradients
        partners = {name: expected.get(self.layers.partner(name)) for name in names}
        gradients = [
            (name, own.get(name, 0 * wanted), wanted)
            for name, wanted in partners.items()
            if wanted is not None
        ]
        return Attempt(matches, gradients, learner.changed)

    @cached_property
    def _remembers(self) -> bool:
        assert self.learner
        try:
            last = self._run_theirs(self.learner, fresh=True).matches[-1]
        except Unusable:
            return False
        return bool(last and not last.wrong.any())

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
                arrow_notes=[words.short(numbers) for _, numbers in arriving] if written else (),
            )
        table = words.working(stage, None, row, self.graph.nodes)[:MAX_DISCUSSED_NODES]
        return replace(frame, focus=[row], table=table, data=data)


def _update(result: Tensor) -> Stage:
    return Stage(UPDATE, result.detach().to_dense().float().reshape(len(result), -1).numpy())


def _says_nothing(stage: Stage) -> bool:
    """Whether these are weights of a layer that scales no message."""
    return stage.name == WEIGHTS and np.allclose(np.nan_to_num(stage.numbers, nan=1), 1)


def _ones() -> Callable[[Tensor], Tensor]:
    return torch.ones_like


def _round_numbers(draw: Callable[[Tensor], Tensor], parameter: Tensor) -> Tensor:
    """Weights that can be followed on paper: halves, but never zero."""
    weights = draw(parameter)
    return weights.sign() * (2 * weights.abs()).ceil() / 2
