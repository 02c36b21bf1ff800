"""Inputs for Homework 2, part 4: building and training GNNs.

An input for a layer holds the arguments that build it, its weights by name, and several pairs
(x, edge_index). One layer runs on all those graphs in turn, as it would in training.
"""

from collections.abc import Iterator
from random import Random

import networkx as nx
import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import GraphConv

from graphstep.inputs import _tensors
from graphstep.inputs._graphs import Inputs, anew, graphs


def gcn_layer_without_bias(rng: Random) -> Inputs:
    """The formula alone: one channel, one graph for each layer, and no isolated node."""
    for G in graphs(rng, 3, nodes=(4, 7), names=["counting"], connected=True):
        weights = {"lin.weight": _tensors.normal(rng, 1, 1), "bias": torch.zeros(1)}
        yield (1, 1), weights, *_with_features(rng, G, 1)


def gcn_layer(rng: Random) -> Inputs:
    for ins, outs in [(2, 1), (3, 3), (2, 4)]:
        weights = _weights(rng, {"lin.weight": (outs, ins), "bias": (outs,)})
        yield (ins, outs), weights, _layer_graphs(rng, ins, directed=False)


def sage_layer(rng: Random) -> Inputs:
    for ins, outs in [(2, 1), (3, 3), (1, 4)]:
        matrices = dict.fromkeys(["lin_self.weight", "lin_neighbours.weight"], (outs, ins))
        weights = _weights(rng, {**matrices, "bias": (outs,)})
        yield (ins, outs), weights, _layer_graphs(rng, ins, directed=True)


def gat_layer(rng: Random) -> Inputs:
    """One head, which is the default."""
    for ins, outs in [(2, 1), (3, 3)]:
        yield (ins, outs), _gat_weights(rng, ins, outs, 1), _layer_graphs(rng, ins, directed=True)
    # Scores far from zero, on both sides, but not so far that their exponentials overflow.
    weights = {name: torch.ones_like(each) for name, each in _gat_weights(rng, 1, 1, 1).items()}
    x = torch.tensor([[side * rng.uniform(6, 8)] for side in (1, 1, 1, -1, -1, -1)])
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    yield (1, 1), weights, [(x.requires_grad_(), _tensors.edge_index(rng, triangles))]


def gat_layer_with_heads(rng: Random) -> Inputs:
    for sizes in [(2, 1, 2), (2, 3, 3), (3, 2, 4)]:
        yield sizes, _gat_weights(rng, *sizes), _layer_graphs(rng, sizes[0], directed=True)


def gin_layer(rng: Random) -> Inputs:
    for ins, outs, eps in [(1, 2, 0.0), (3, 3, 1.75), (2, 1, -1.5)]:
        mlp = nn.Sequential(nn.Linear(ins, 3), nn.Softplus(), nn.Linear(3, outs))
        shapes = {f"mlp.{name}": tuple(each.shape) for name, each in mlp.named_parameters()}
        weights = {"eps": torch.tensor([eps]), **_weights(rng, shapes)}
        yield mlp, weights, _layer_graphs(rng, ins, directed=True)


def _weights(rng: Random, shapes: dict[str, tuple[int, ...]]) -> dict[str, Tensor]:
    return {name: _tensors.normal(rng, *shape, scale=0.5) for name, shape in shapes.items()}


def _gat_weights(rng: Random, ins: int, outs: int, heads: int) -> dict[str, Tensor]:
    attention = dict.fromkeys(["att_source", "att_target"], (heads, outs))
    return _weights(rng, {"lin.weight": (heads * outs, ins), **attention, "bias": (heads * outs,)})


def _layer_graphs(rng: Random, channels: int, directed: bool) -> list[tuple[Tensor, Tensor]]:
    """Some have no edges. Two in a row have the same size, and end in an isolated node."""
    kind = nx.DiGraph if directed else nx.Graph
    star, path = kind([(1, 0), (2, 0), (0, 3)]), kind([(0, 1), (2, 1), (3, 2)])
    star.add_node(4)
    path.add_node(4)
    shapes = [nx.empty_graph(1), nx.empty_graph(3), kind([(1, 0)]), star, path]
    dense = _random_graph(rng, 14, 0.7, directed)
    pairs = [_with_features(rng, G, channels) for G in [*shapes, dense]]
    # Nodes that look alike, with large or tiny features. At 0, LeakyReLU has no one gradient.
    rows = _tensors.normal(rng, 3, channels) * torch.tensor([[3.0], [3.0], [0.01]])
    edge_index = _tensors.edge_index(rng, _random_graph(rng, 6, 0.5, directed))
    return [*pairs, (rows.repeat(2, 1).requires_grad_(), edge_index)]


def _random_graph(rng: Random, nodes: int, density: float, directed: bool) -> nx.Graph:
    return nx.gnp_random_graph(nodes, density, seed=rng, directed=directed)


def _with_features(rng: Random, G: nx.Graph, channels: int) -> tuple[Tensor, Tensor]:
    return _tensors.normal(rng, len(G), channels).requires_grad_(), _tensors.edge_index(rng, G)


class _RememberingLayer(nn.Module):
    """A real graph layer, which keeps the features that it was last given."""

    def __init__(self, ins: int, outs: int) -> None:
        super().__init__()
        self.layer = GraphConv(ins, outs)
        self.given: Tensor | None = None

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        self.given = x.detach().clone()
        return self.layer(x, edge_index)


def node_classifier(rng: Random) -> Inputs:
    """There are enough features to see how many are dropped. None asks for the default rate."""
    first = _tensors.refilled(rng, _RememberingLayer(12, 24), scale=0.2)
    second = _tensors.refilled(rng, _RememberingLayer(24, 3), scale=0.2)
    for nodes, dropout in [(1, 0.0), (5, 0.0), (16, None), (16, 0.25), (16, 0.75)]:
        edge_index = _tensors.edge_index(rng, _random_graph(rng, nodes, 0.2, directed=True))
        yield first, second, dropout, _tensors.normal(rng, nodes, 12), edge_index


class _Network(nn.Module):
    """A small GNN. Its batch norm makes the logits depend on the mode, with no randomness."""

    def __init__(self, rng: Random, classes: int) -> None:
        super().__init__()
        self.norm: nn.Module = nn.BatchNorm1d(3, affine=False)
        self.layer = GraphConv(3, 4)
        self.classify = nn.Linear(4, classes)
        _tensors.refilled(rng, self, scale=0.8)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.classify(self.layer(self.norm(x), edge_index).tanh())


def _labelled_graph(rng: Random, nodes: int, classes: int, training: int) -> Data:
    """The three masks differ, and leave a node out. If every node trains, there is one mask."""
    data = Data(
        x=1 + _tensors.normal(rng, nodes, 3, scale=2),
        edge_index=_tensors.edge_index(rng, _random_graph(rng, nodes, 2 / nodes, directed=True)),
        y=_tensors.integers(rng, classes, nodes),
    )
    parts = ["train"] * training + [("val", "test", "")[i % 3] for i in range(nodes - training)]
    rng.shuffle(parts)
    for name in ["train"] if training == nodes else ["train", "val", "test"]:
        data[f"{name}_mask"] = torch.tensor([part == name for part in parts])
    return data


def train_step(rng: Random) -> Inputs:
    """Models arrive in either mode, with old gradients. Some optimisers have a memory."""
    settings = [(4, 2, 1), (5, 3, 5), (7, 7, 3), (9, 2, 5), (12, 4, 7), (14, 9, 4)]
    for index, (nodes, classes, training) in enumerate(settings):
        model = _Network(rng, classes).train(index % 3 == 2)
        for parameter in model.parameters() if index else ():
            parameter.grad = _tensors.normal(rng, *parameter.shape)
        optimizer: torch.optim.Optimizer
        if index % 3 == 1:
            # With the usual eps, Adam would magnify the rounding errors in tiny gradients.
            optimizer = torch.optim.Adam(model.parameters(), lr=0.05, eps=0.01, weight_decay=0.1)
        else:
            optimizer = torch.optim.SGD(model.parameters(), lr=0.3, momentum=0.1 * index)
        yield model, _labelled_graph(rng, nodes, classes, training), optimizer
    # Large features meet small weights, so the gradients are huge although the logits are not.
    model = _Network(rng, 3)
    _tensors.refilled(rng, model.layer, scale=0.005)
    model.norm = nn.Identity()
    data = _labelled_graph(rng, 8, 3, 3)
    data.x *= 50
    yield model, data, torch.optim.SGD(model.parameters(), lr=3e-5)


def evaluate(rng: Random) -> Inputs:
    """A mask may be one of the graph's own, any other set of nodes, one node or all of them."""
    for nodes, classes in [(4, 2), (7, 7), (13, 2), (23, 3), (41, 5)]:
        model, data = _Network(rng, classes), _labelled_graph(rng, nodes, classes, nodes // 3)
        if nodes == 23:  # Logits so large that a sigmoid would make them all equal.
            model.classify.bias.data += 30
        for index, mask in enumerate(_masks(rng, data)):
            yield model.train(index != 1), data, mask


def _masks(rng: Random, data: Data) -> Iterator[Tensor]:
    nodes = torch.arange(len(data.y))
    yield data[rng.choice(["train_mask", "val_mask", "test_mask"])]
    for count in (1, 2 * len(nodes) // 3, len(nodes)):
        yield torch.isin(nodes, torch.tensor(rng.sample(range(len(nodes)), count)))


def sum_pool(rng: Random) -> Inputs:
    """The first graph, the last or one between them may have no nodes."""
    for batch, num_graphs, channels in [
        ([0], 1, 1),
        ([0, 0, 0], 1, 2),
        ([1], 3, 2),
        ([1, 0], 2, 2),
        ([2, 0, 1], 3, 1),
        ([0, 0, 2, 2, 2], 3, 5),
        ([3, 1, 3, 1], 4, 4),
        ([0, 1, 0, 1, 1, 0], 4, 3),
        (rng.choices(range(12), k=30), 14, 2),
    ]:
        x = _tensors.normal(rng, len(batch), channels, scale=3)
        yield x.requires_grad_(), torch.tensor(batch), num_graphs
    yield torch.ones(5, 2, requires_grad=True), torch.tensor([1, 0, 1, 1, 0]), 2


def stratified_folds(rng: Random) -> Inputs:
    """Classes have any numbers as names, and may have fewer members than there are folds."""
    for index, (sizes, k) in enumerate(
        [
            ([2], 2),
            ([1, 1], 2),
            ([1, 1, 1], 3),
            ([7], 3),
            ([3, 2], 5),
            ([1] * 7, 3),
            ([2, 2, 2], 2),
            ([3, 3, 3], 2),
            ([4, 4, 4, 4], 4),
            ([5, 1, 2, 7], 3),
            ([3, 3, 3, 3, 3], 4),
            ([23, 9], 5),
            ([7, 6, 5], 4),
            ([2, 9, 4, 1, 6, 5], 6),
            ([13, 8, 3], 11),
            ([rng.randint(2, 6) for _ in range(12)], 3),
            ([rng.randint(5, 12) for _ in range(7)], 5),
        ]
    ):
        choices = (range(len(sizes)), range(-400, 900), range(-6, 6))[index % 3]
        names = rng.sample(choices, len(sizes))
        members = [name for name, size in zip(names, sizes, strict=True) for _ in range(size)]
        if index % 5 != 3:
            rng.shuffle(members)
        yield [anew(name) for name in members], k
