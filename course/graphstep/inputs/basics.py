"""Inputs for Colab 1: graph statistics, PageRank and a first embedding."""

from collections.abc import Callable
from random import Random

import networkx as nx
import torch
from torch import nn

from graphstep.inputs import _tensors
from graphstep.inputs._graphs import INTEGER_NAMES, Inputs, anew, graphs, node_names
from graphstep.inputs._walks import pagerank_step as pagerank_step


def average_degree(rng: Random) -> Inputs:
    """No average is a whole number and a half, which could be rounded either way."""
    for nodes in [*range(1, 30, 2), 1001, 99_999]:
        yield rng.randint(0, min(nodes * (nodes - 1) // 2, 9 * nodes)), nodes
    # Just below and just above a half, after an even and after an odd number.
    yield from ((10_000 * whole + part, 20_000) for whole in (2, 3) for part in (4_999, 5_001))


def average_clustering_coefficient(rng: Random) -> Inputs:
    yield from ((G,) for G in graphs(rng, 15, nodes=(1, 10)))


def one_iter_pagerank(rng: Random) -> Inputs:
    """No node is isolated, since the exercise's formula has no term for a dead end."""
    for G in graphs(rng, 20, nodes=(2, 7), names=INTEGER_NAMES, connected=True):
        r0 = rng.choice([1 / len(G), 1.0, rng.random()])
        yield G, rng.choice([0.0, 0.5, 0.85, 1.0, rng.random()]), r0, rng.choice(list(G))


def power_iteration(rng: Random) -> Inputs:
    """Each `step` drifts towards a goal of its own, and the last one takes over 2,000 updates."""
    # The second update of this one changes the ranks by exactly `tol`.
    yield _drift({0: 1.0, 1: 0.0, 2: 0.0, 3: 0.0}), nx.path_graph(4), 0.5, 0.375
    settings = [(0.5, 0.04), (0.0, 1e-3), (0.3, 5.0), (0.8, 1e-3), (0.7, 1e-9), (0.997, 1e-6)]
    for G, (beta, tol) in zip(graphs(rng, 6, nodes=(3, 5)), settings, strict=True):
        shares = {node: rng.random() ** 3 for node in G}
        yield _drift({node: shares[node] / sum(shares.values()) for node in G}), G, beta, tol


def _drift(goal: dict) -> Callable[[nx.Graph, float, dict], dict]:
    def step(G: nx.Graph, beta: float, ranks: dict) -> dict:
        return {node: beta * ranks[node] + (1 - beta) * goal[node] for node in reversed(goal)}

    return step


def closeness_centrality(rng: Random) -> Inputs:
    for G in graphs(rng, 20, nodes=(2, 8), names=INTEGER_NAMES, connected=True):
        yield G, 0 if 0 in G else rng.choice(list(G))


def graph_to_edge_list(rng: Random) -> Inputs:
    yield from ((G,) for G in graphs(rng, 10, nodes=(1, 8), names=INTEGER_NAMES))


def edge_list_to_tensor(rng: Random) -> Inputs:
    """Some edges are repeated, and some numbers are too large for a float to hold."""
    for count, nodes in [(1, 9), (2, 9), (3, 2), (7, 3), (12, 50), (4, 10**9)]:
        yield ([(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(count)],)


def can_be_negative(rng: Random) -> Inputs:
    """Each node is named by a new object, since equal numbers need not be one object."""
    for G in graphs(rng, 4, nodes=(3, 5), names=INTEGER_NAMES):
        yield from ((G, u, anew(v)) for u in G for v in G)


def sample_negative_edges(rng: Random) -> Inputs:
    for G in graphs(rng, 12, nodes=(2, 8), names=INTEGER_NAMES):
        available = len(G) * (len(G) - 1) // 2 - G.number_of_edges()
        yield G, rng.choice([available, available, rng.randint(0, available)])


def negative_edge_draws(rng: Random) -> Inputs:
    """Graphs with so few negative edges that a hundred draws should find every one."""
    for edges in ([(0, 1), (1, 2), (2, 3)], [(0, 1), (0, 2), (1, 2)]):
        names = node_names(rng, 4, "scattered")
        G = nx.empty_graph(names)
        G.add_edges_from((names[u], names[v]) for u, v in edges)
        yield G, 1


def create_node_emb(rng: Random) -> Inputs:
    yield from [(1, 1), (rng.randint(60, 70), rng.randint(30, 40))]


def edge_probabilities(rng: Random) -> Inputs:
    """One edge, two edges and one dimension are shapes that a stray squeeze or transpose spoils."""
    for nodes, width, edges in [(2, 1, 1), (3, 2, 2), (4, 3, 1), (4, 1, 5), (6, 5, 9)]:
        yield _embedding(rng, nodes, width), _tensors.integers(rng, nodes, 2, edges)


def accuracy(rng: Random) -> Inputs:
    for count in (1, 2, 3, 7, 11, 13, 23, 41):
        pred = [rng.choice([0.0, 0.5, 0.5, 1.0, 0.501, 0.499, rng.random()]) for _ in range(count)]
        yield torch.tensor(pred), torch.tensor([float(rng.random() < 0.4) for _ in pred])


def train(rng: Random) -> Inputs:
    for nodes, width, edges in [(4, 3, 3), (5, 2, 7)]:
        label = torch.tensor([float(k % 3 == 0) for k in range(edges)])
        pairs = torch.tensor([rng.sample(range(nodes), 2) for _ in range(edges)]).T
        yield _embedding(rng, nodes, width), nn.BCELoss(), nn.Sigmoid(), label, pairs


def _embedding(rng: Random, nodes: int, width: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(_tensors.normal(rng, nodes, width), freeze=False)
