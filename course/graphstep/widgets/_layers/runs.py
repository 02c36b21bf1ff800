"""The inputs of a layer, and what the reference and the learner's layer make of them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from random import Random
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import torch
from torch import Tensor, nn

from graphstep.algorithms._inputs import node_array
from graphstep.checks._failure import raised
from graphstep.inputs._graphs import graphs
from graphstep.widgets._algorithm import Algorithm, Case
from graphstep.widgets._layers.agreement import (
    Gradients,
    Match,
    matched,
)
from graphstep.widgets._layers.pair import LayerPair, Sizes, drawn
from graphstep.widgets._layers.recording import (
    FEATURES,
    UPDATE,
    WEIGHTS,
    Recording,
    Stage,
    record,
)
from graphstep.widgets._learner import Learner, Unusable

CASE_SIZES = [[1, 1], [2, 1], [3, 3], [2, 4]]


class Attempt(NamedTuple):
    matches: list[Match | None]  # one for each of the reference's stages
    gradients: Gradients
    changed: str | None  # an argument that their layer changed


class LayerRuns(Algorithm):
    enough_cases = 40

    layers: LayerPair
    x: Any
    # A case has its own sizes and weights, and its own rows of any further inputs.
    case_sizes: Sizes | None = None
    weights: Callable[[], Callable[[Tensor], Tensor]] | None = None
    extras_from: "LayerRuns | None" = None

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
                draw = self.weights() if self.weights else partial(_round_numbers, drawn(4))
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
    def remembers(self) -> bool:
        assert self.learner
        try:
            last = self._run_theirs(self.learner, fresh=True).matches[-1]
        except Unusable:
            return False
        return bool(last and not last.wrong.any())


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
