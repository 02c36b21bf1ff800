"""Inputs for link prediction 1: similarity indices and the AUC."""

from collections.abc import Hashable
from itertools import permutations
from random import Random

import networkx as nx

from graphstep.inputs._graphs import Inputs, graphs, no_arguments, node_names, shuffled


def common_neighbours(rng: Random) -> Inputs:
    """Pairs that are linked and pairs that are not, with no neighbours, a few and many."""
    yield nx.path_graph(2), 1, 0
    yield nx.empty_graph(["a", "b"]), "a", "b"
    for G in graphs(rng, 10, nodes=(3, 10)):
        pairs = list(permutations(G, 2))
        for is_linked in (True, False):
            if choices := [pair for pair in pairs if G.has_edge(*pair) == is_linked]:
                yield G, *rng.choice(choices)
    for kind in ("counting", "mixed"):
        yield from _crowd(rng, node_names(rng, 12, kind))


jaccard = resource_allocation = adamic_adar = common_neighbours


def _crowd(rng: Random, names: list[Hashable]) -> Inputs:
    """Two nodes that share many neighbours, of which some have equal degrees; and a loner."""
    u, v, loner, *others = sorted(names, key=lambda name: name == 0)
    edges = [(end, w) for end in (u, v) for w in others[2:]]
    edges += [(u, others[0]), (v, others[1]), *((others[2], w) for w in others[:2] + others[5:])]
    G = nx.empty_graph(names)
    G.add_weighted_edges_from((*edge, rng.choice([0, 0.5, 3])) for edge in edges)
    yield from [(G, u, v), (G, loner, u), (G, v, loner)]
    G = G.copy()
    G.add_edge(u, v, weight=2)
    yield G, v, u


disagreement = no_arguments


def community_common_neighbours(rng: Random) -> Inputs:
    """Each name of a community is a new object, since equal names need not be one object."""
    namings = [lambda k: k, lambda k: "c" + "1" * (k + 1), lambda k: 1000 + k]
    for index, (G, u, v) in enumerate(common_neighbours(rng)):
        name = namings[index % 3]
        groups = {node: rng.choice([0, 0, 0, 1, 2]) for node in G}
        yield G, u, v, shuffled(rng, {node: name(k) for node, k in groups.items()})
        if len(G) > 9:
            for ends in [(0, 0), (2, 2), (0, 1), (1, 0)][index % 2 :: 2]:
                groups[u], groups[v] = ends
                yield G, u, v, shuffled(rng, {node: name(k) for node, k in groups.items()})


community_resource_allocation = community_common_neighbours


def auc(rng: Random) -> Inputs:
    """Scores tie often. Some are negative, some tiny, and some large but close together."""
    yield from [([2], [1]), ([1], [2]), ([0.5], [0.5])]
    sizes = [(1, 4), (5, 1), (2, 2), (3, 7), (6, 6), (9, 4), (7, 11), (37, 23), (130, 110)]
    for index, lengths in enumerate(sizes * 2):
        start, step = [(0, 1), (0.5, 0.1), (0, 1e-12), (1e6, 1.0), (-50, 0.25)][index % 5]
        yield tuple([start + step * rng.randint(-3, 3) for _ in range(n)] for n in lengths)
