"""Run a layer once, and keep what passes through each of its stages, by PyG's hooks."""

import inspect
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

FEATURES, EDGES, WEIGHTS = "features", "edges", "edge weights"
MESSAGES, AGGREGATE, UPDATE = "messages", "aggregate", "update"


@dataclass(frozen=True)
class Stage:
    """A row of `numbers` for each of `edges`, which are (source, target), or else for each node."""

    name: str
    numbers: np.ndarray
    edges: np.ndarray | None = None
    turn: int = 0  # which of the layer's calls of `propagate` it belongs to
    reduction: str = ""  # of an aggregate, such as "sum"

    def into(self, row: int) -> list[tuple[int, np.ndarray]]:
        """The source and the numbers of each edge that arrives at a node."""
        assert self.edges is not None
        arriving = np.flatnonzero(self.edges[:, 1] == row)
        arriving = arriving[np.argsort(self.edges[arriving, 0], kind="stable")]
        return [(int(self.edges[at, 0]), self.numbers[at]) for at in arriving]

    @cached_property
    def sums_to_one(self) -> bool:
        """Whether these are weights that add up to 1 at each target."""
        if self.name != WEIGHTS or self.edges is None:
            return False
        targets = self.edges[:, 1]
        totals = [np.bincount(targets, head)[targets] for head in self.numbers.T]
        return bool(np.all(np.isclose(totals, 1, atol=1e-4) | np.isnan(totals)))

    @cached_property
    def is_attention(self) -> bool:
        """Whether they are also more than a plain mean."""
        if not self.sums_to_one or self.edges is None:
            return False
        even = 1 / np.bincount(self.edges[:, 1])[self.edges[:, 1], None]
        return bool((np.abs(self.numbers - even) > 1e-4).any())


@dataclass(frozen=True)
class Recording:
    result: Any
    stages: list[Stage]  # those inside `propagate`
    gradients: dict[str, np.ndarray]  # of "x" and of each parameter, if any flows


def record(layer: nn.Module, x: Tensor, edge_index: Tensor, extras: Mapping[str, Any]) -> Recording:
    """`extras` are further inputs, such as `edge_attr`, for a layer whose `forward` names them."""
    offered = {**extras, "edge_index": edge_index}
    taken = list(inspect.signature(layer.forward).parameters)[1:]
    named = {name: offered[name] for name in taken if name in offered}
    stages: list[Stage] = []
    with ExitStack() as hooks, torch.enable_grad(), torch.random.fork_rng(devices=[]):
        for module in layer.modules():
            if isinstance(module, MessagePassing):
                _listen(module, len(x), stages, hooks)
        x = x.detach().requires_grad_()
        # The layer gets a copy that it may change in place, as it could the output of another.
        given = x.clone()
        result = layer(given, *[edge_index] * ("edge_index" not in named), **named)
        gradients = _gradients(result, {"x": x, **dict(layer.named_parameters())})
    x.data.copy_(given.data)  # so that the caller sees such a change
    return Recording(result, stages, gradients)


def _listen(module: MessagePassing, nodes: int, stages: list[Stage], hooks: ExitStack) -> None:
    seen: dict[str, Any] = {}

    def rows(values: Tensor) -> Tensor:
        return values.detach().movedim(module.node_dim, 0).float().clone()

    def propagating(_module: nn.Module, inputs: tuple) -> None:
        seen.clear()
        if isinstance(inputs[0], Tensor) and not inputs[0].is_floating_point():
            edges = np.array(inputs[0].numpy().T)
            seen["edges"] = edges if module.flow == "source_to_target" else edges[:, ::-1]

    def sending(_module: nn.Module, inputs: tuple) -> None:
        sources = [value for name, value in inputs[0].items() if name.endswith("_j")]
        seen["sources"] = [rows(value) for value in sources if isinstance(value, Tensor)]

    def sent(_module: nn.Module, _inputs: tuple, messages: Any) -> None:
        if isinstance(messages, Tensor):
            seen["messages"] = rows(messages)

    def aggregated(_module: nn.Module, _inputs: tuple, aggregate: Tensor) -> None:
        edges, messages, aggregate = seen.get("edges"), seen.get("messages"), rows(aggregate)
        if (
            edges is None
            or messages is None
            or (len(edges), nodes) != (len(messages), len(aggregate))
        ):
            return
        turn = stages[-1].turn + 1 if stages else 0
        stages.append(Stage(EDGES, np.ones((len(edges), 1)), edges, turn))
        found = (_weights(messages, source) for source in seen["sources"])
        if weights := [Stage(WEIGHTS, each, edges, turn) for each in found if each is not None]:
            stages.append(max(weights, key=lambda stage: stage.sums_to_one))
        stages.append(Stage(MESSAGES, _flat(messages), edges, turn))
        reduction = str(module.aggr or "").replace("add", "sum")
        stages.append(Stage(AGGREGATE, _flat(aggregate), None, turn, reduction))

    hooks.enter_context(module.register_propagate_forward_pre_hook(propagating))
    hooks.enter_context(module.register_message_forward_pre_hook(sending))
    hooks.enter_context(module.register_message_forward_hook(sent))
    hooks.enter_context(module.register_aggregate_forward_hook(aggregated))


def _weights(messages: Tensor, source: Tensor) -> np.ndarray | None:
    """The number for each edge and head that turns `source` into the messages, if there is one.

    Reading it from the messages works however a layer wrote its softmax. Where the source is zero,
    any number would do, and NaN is given.
    """
    if messages.shape != source.shape or messages.ndim < 2:
        return None
    weights = (messages * source).sum(-1, keepdim=True) / source.square().sum(-1, keepdim=True)
    fits = torch.allclose(weights.nan_to_num() * source, messages, rtol=1e-3, atol=1e-6)
    return _flat(weights) if fits else None


def _flat(rows: Tensor) -> np.ndarray:
    return rows.unsqueeze(-1).flatten(1).numpy()


def _gradients(result: Any, inputs: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    learned = {name: each for name, each in inputs.items() if each.requires_grad}
    if not (isinstance(result, Tensor) and result.requires_grad):
        return {}
    # A plain sum would hide a slip that only moves numbers from one node to another.
    total = (result.flatten() + torch.arange(result.numel()) % 7).sin().sum()
    found = torch.autograd.grad(total, [*learned.values()], materialize_grads=True)
    return {name: each.numpy().ravel() for name, each in zip(learned, found, strict=True)}
