"""Inputs for link prediction 3: encoders and decoders, their training, and their use at scale."""

from collections.abc import Iterator
from random import Random
from typing import Any

import networkx as nx
import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import SAGEConv

from graphstep.inputs import _tensors
from graphstep.inputs._graphs import INTEGER_NAMES, Inputs, graphs, node_names


class NotingEncoder(nn.Module):
    """One GraphSAGE layer, which notes its mode, features and edges at each call."""

    def __init__(self, rng: Random, width: int) -> None:
        super().__init__()
        self.layer = _tensors.refilled(rng, SAGEConv(width, 2))
        self.calls: list[tuple[bool, Tensor, Tensor]] = []

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        self.calls.append((self.layer.training, x.detach().clone(), edge_index.clone()))
        return self.layer(x, edge_index).tanh()


class NotingDecoder:
    """Scores a pair by the distance between its ends, and notes the pairs that it is given."""

    def __init__(self, slope: float, *, whole_numbers: bool = False) -> None:
        self.slope, self.whole_numbers = slope, whole_numbers
        self.pairs: list[list[int]] = []

    def __call__(self, z: Tensor, pairs: Tensor) -> Tensor:
        self.pairs += pairs.T.tolist()
        logits = self.slope * (z[pairs[0]] - z[pairs[1]]).square().sum(dim=1) - self.slope
        return logits.round() if self.whole_numbers else logits


def encoder(rng: Random) -> Inputs:
    """Three widths, the weights of two layers, and two graphs of one size to use in turn."""
    for nodes, widths in [(1, (1, 2, 1)), (4, (3, 3, 3)), (7, (2, 5, 3))]:
        layers = [
            {"lin.weight": _tensors.normal(rng, out, into), "bias": _tensors.normal(rng, out)}
            for into, out in (widths[:2], widths[1:])
        ]
        examples = [
            (_tensors.normal(rng, nodes, widths[0]), _tensors.edge_index(rng, G))
            for G in graphs(rng, 2, nodes=(nodes, nodes), names=["counting"])
        ]
        yield widths, layers, examples


def encoder_in_training(rng: Random) -> Inputs:
    """Many copies of two linked nodes, whose sum shows which of their four features were kept."""
    copies = 600
    features = torch.tensor(rng.sample([1.0, 2.0, 4.0, 8.0], 4)).reshape(2, 2)
    nodes = torch.arange(2 * copies)
    layers = [
        {"lin.weight": torch.ones(1, 2), "bias": torch.tensor([-0.5])},
        {"lin.weight": -torch.ones(1, 1), "bias": torch.zeros(1)},
    ]
    yield (2, 1, 1), layers, features.repeat(copies, 1), torch.stack([nodes, nodes ^ 1])


def decode(rng: Random) -> Inputs:
    """One pair, two pairs and one dimension are shapes that a stray squeeze or transpose spoils."""
    sizes = [(2, 1, 1, 1), (3, 2, 2, 1), (4, 3, 1, 1), (4, 1, 5, 1), (4, 4, 4, 9), (5, 3, 14, 1)]
    for nodes, width, count, scale in sizes:
        z = _tensors.normal(rng, nodes, width, scale=scale)
        yield z.requires_grad_(), _tensors.integers(rng, nodes, 2, count)


def train_epoch(rng: Random) -> Inputs:
    """The graphs are sparse, so that any sampler finds enough non-edges."""
    for nodes, edges, width, momentum in [(26, 32, 2, 0.0), (33, 41, 3, 0.8)]:
        model = NotingEncoder(rng, width)
        optimizer = torch.optim.SGD(model.parameters(), rng.uniform(0.05, 0.1), momentum)
        x = _tensors.normal(rng, nodes, width, scale=2)
        edge_index = _tensors.edge_index(rng, nx.gnm_random_graph(nodes, edges, seed=rng))
        yield model, NotingDecoder(-1.0), optimizer, x, edge_index


def held_out_auc(rng: Random) -> Inputs:
    """A split comes as its tensors. Some scores tie, and some pairs come from another split."""
    for nodes, edges in [(12, 24), (20, 45)]:
        G = nx.gnm_random_graph(nodes, edges, seed=rng)
        data = Data(x=_tensors.normal(rng, nodes, 3), edge_index=_tensors.edge_index(rng, G))
        (train, val, test), (_, other, _) = _split(rng, G), _split(rng, G)
        model = NotingEncoder(rng, 3)
        for held_out, slope in [(val, 1), (test, 1), (test, -1), (other, -1)]:
            decoder = NotingDecoder(slope, whole_numbers=slope < 0)
            yield model, decoder, data, train, val, test, held_out


def _split(rng: Random, G: nx.Graph) -> tuple[Tensor, Tensor, Tensor]:
    """The training edges, and two held-out sets that each stack edges on as many non-edges."""
    both = (sorted(G.edges), sorted(nx.complement(G).edges))
    pairs = torch.tensor([rng.sample(each, G.number_of_edges()) for each in both]).mT
    val, test, rest = pairs.tensor_split([pairs.size(2) // 5, pairs.size(2) // 2], dim=2)
    return rest[0], val, test


def top_links(rng: Random) -> Inputs:
    """The last item holds `block`, or is empty for the default. Logits may tie, or be huge."""
    for index, G in enumerate(_partly_linked(rng, 24, nodes=(3, 11))):
        z = _tensors.normal(rng, len(G), rng.randint(1, 3))
        z = [z, z.round(), z * 1e3, z * 1e-4][index % 4]
        available = len(list(nx.non_edges(G)))
        k = [available, rng.randint(1, available), min(3, available)][index % 3]
        yield z, _tensors.edge_index(rng, G), k, [rng.choice([1, 2, 2, 3, 4, len(G), 50])]
    # One node is in all of the best pairs.
    z = _tensors.normal(rng, 9, 1).abs() + 1
    z[0] = 100
    yield z, torch.tensor([[0, 4], [4, 0]]), 7, [2]
    z = _tensors.normal(rng, 270, 2)
    z[-9:] *= 5
    yield z, torch.tensor([[265, 268], [268, 265]]), 30, []


def top_links_in_little_memory(rng: Random) -> Inputs:
    yield _best_last(rng, 400)


def top_links_in_small_arrays(rng: Random) -> Inputs:
    yield _best_last(rng, 60)


def _best_last(rng: Random, nodes: int) -> tuple[Any, ...]:
    z = torch.arange(float(nodes)).unsqueeze(1) + rng.randint(1, 9)
    return z, torch.tensor([[nodes - 2, nodes - 1], [nodes - 1, nodes - 2]]), 1, 2


def _partly_linked(rng: Random, count: int, nodes: tuple[int, int]) -> Iterator[nx.Graph]:
    """Graphs on the nodes 0 to n - 1, with at least one edge and at least one non-edge."""
    for G in graphs(rng, count, nodes=nodes, names=["counting"]):
        u, v, w = rng.sample(list(G), 3)
        G.add_edge(u, v)
        G.remove_edges_from([(u, w)])
        yield G


def reparameterise(rng: Random) -> Inputs:
    """The last input is large enough to show how the noise is distributed."""
    yield from kl_divergence(rng)
    yield _cloud(_tensors.normal(rng, 1000, 3, scale=3), _tensors.normal(rng, 1000, 3))


def kl_divergence(rng: Random) -> Inputs:
    for shape in [(1, 1), (1, 3), (4, 1), (3, 3), (7, 4)]:
        yield _cloud(_tensors.normal(rng, *shape, scale=2), _tensors.normal(rng, *shape))
    for log_std in (-8.0, 0.0, 12.0):
        yield _cloud(torch.zeros(2, 2), torch.full((2, 2), log_std))


def _cloud(mu: Tensor, log_std: Tensor) -> tuple[Tensor, Tensor]:
    return mu.requires_grad_(), log_std.requires_grad_()


def sample_neighbours(rng: Random) -> Inputs:
    """The last item is a seed for the answer's own `rng`."""
    yield nx.path_graph(2), [], 1, 0
    for index, G in enumerate(graphs(rng, 15, nodes=(2, 11), names=INTEGER_NAMES)):
        nodes = rng.sample(list(G), len(G) if index % 2 else rng.randint(1, len(G)))
        yield G, nodes, (1, 2, 3, 50)[index % 4], rng.randrange(999)
    yield nx.complete_graph(9), [7, 2, 0, 5], 4, rng.randrange(999)


def neighbour_draws(rng: Random) -> Inputs:
    """One node, whose neighbours differ in their degrees and in the weights of their edges."""
    for degree, fanout in [(4, 2), (4, 3), (25, 1)]:
        node, *others = node_names(rng, degree + 7, "scattered")
        G = nx.Graph()
        G.add_weighted_edges_from((node, other, 1) for other in others[:degree])
        G.add_weighted_edges_from((others[0], other, 1) for other in others[degree:])
        G.add_edge(node, others[1], weight=20)
        yield G, [node], fanout, Random(rng.random())


def add_paper(rng: Random) -> Inputs:
    """The last old node may have no edges. From none to all of the old nodes are cited."""
    for index, G in enumerate(_partly_linked(rng, 12, nodes=(3, 6))):
        G.add_nodes_from(range(len(G) + index % 2))
        rows = _tensors.integers(rng, 2, len(G) + 1, (4, 1, 3, 7, len(G))[index % 5]).float()
        for row in rows:
            row[rng.randrange(len(row))] = 1
        cited = rng.sample(list(G), (0, 0, 1, 2, len(G), 3)[index % 6])
        x = rows[1:] / rows[1:].sum(dim=1, keepdim=True)
        yield x, _tensors.edge_index(rng, G), rows[0].clone(), [0] if index == 2 else cited
