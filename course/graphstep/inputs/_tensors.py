"""Tensors drawn from a `Random`, so that no seed or default of torch's can change them."""

import math
from random import Random

import networkx as nx
import torch
from torch import Tensor, nn


def normal(rng: Random, *shape: int, scale: float = 1.0) -> Tensor:
    """Floats of the default type, drawn from a normal distribution."""
    return torch.tensor([rng.gauss(0, scale) for _ in range(math.prod(shape))]).reshape(shape)


def integers(rng: Random, below: int, *shape: int) -> Tensor:
    values = [rng.randrange(below) for _ in range(math.prod(shape))]
    return torch.tensor(values, dtype=torch.long).reshape(shape)


def edge_index(rng: Random, graph: nx.Graph) -> Tensor:
    """The edges of a graph on the nodes 0 to n - 1, shuffled. Undirected ones go both ways."""
    edges = list(graph.to_directed(as_view=True).edges)
    rng.shuffle(edges)
    return torch.tensor(edges, dtype=torch.long).reshape(-1, 2).T.contiguous()


def refilled(rng: Random, model: nn.Module, scale: float = 0.5) -> nn.Module:
    """The model, with every parameter drawn afresh."""
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.copy_(normal(rng, *parameter.shape, scale=scale))
    return model
