"""Inputs for Homework 2, part 3: what a GNN can and cannot see."""

from collections.abc import Hashable, Sequence
from itertools import combinations_with_replacement
from random import Random

import networkx as nx

from graphstep.inputs._graphs import Inputs, graphs, shuffled


def degree_features(rng: Random) -> Inputs:
    for index, G in enumerate(graphs(rng, 18, nodes=(1, 9))):
        yield G, (2, 1, 3, 12, 0, 4, 2)[index % 7]


def computation_tree(rng: Random) -> Inputs:
    for index, G in enumerate(graphs(rng, 12, nodes=(1, 7))):
        yield G, rng.choice(list(G)), (2, 1, 0, 3)[index % 4]
    for G in graphs(rng, 4, nodes=(5, 8), connected=True):
        yield G, rng.choice(list(G)), 3
    # The same node and depth in two graphs, and then deep trees that mix large and small branches.
    yield from ((G, 0, 2) for G in (nx.cycle_graph(3), nx.star_graph(3)))
    yield nx.empty_graph(2), 1, 3
    yield from ((nx.lollipop_graph(3, 2), node, 4) for node in (2, 3))
    yield nx.Graph([(0, 1), (0, 2), (1, 3), (1, 4), (2, 5), (5, 6), (5, 7), (5, 8)]), 0, 3
    yield nx.path_graph(9), 3, 6


def refine_colours(rng: Random) -> Inputs:
    for index, G in enumerate(graphs(rng, 15, nodes=(1, 12))):
        palette = ([0], [0, 1], [3, 7, 5], [300, 2], [8, 0, 4])[index // 3]
        yield G, shuffled(rng, {node: rng.choice(palette) for node in G})
    # Many neighbourhoods that differ, although their sums, products or digits agree.
    yield _neighbourhoods(rng, own=[1], around=range(7), sizes=range(4))
    yield _neighbourhoods(rng, own=[1, 2, 11], around=[1, 2, 11, 12, 112], sizes=range(3))
    yield _neighbourhoods(rng, own=[0], around=[0, 1], sizes=[1, 10, 11])


def _neighbourhoods(
    rng: Random, own: Sequence[int], around: Sequence[int], sizes: Sequence[int]
) -> tuple[nx.Graph, dict[int, int]]:
    """A node of each `own` colour for every choice of so many neighbours' colours."""
    pool = [(colour, copy) for colour in around for copy in range(max(sizes))]
    colours = {node: colour for node, (colour, _) in enumerate(pool)}
    G = nx.empty_graph(colours)
    for size in sizes:
        for choice in combinations_with_replacement(around, size):
            for colour in own:
                node = len(G)
                colours[node] = colour
                G.add_node(node)
                G.add_edges_from((node, pool.index((c, k))) for k, c in enumerate(choice))
    return G, shuffled(rng, colours)


def needs_depth(rng: Random) -> Inputs:
    yield from ((k,) for k in range(1, 11))


def cycle_twins(rng: Random) -> Inputs:
    yield from ((length,) for length in range(3, 7))


def walk_matrix(rng: Random) -> Inputs:
    for index, (adjacency,) in enumerate(walk_matrix_by_default(rng, 12)):
        yield adjacency, (0.2, 0.0, rng.random(), 1.0, 0.75, 0.001)[index % 6]


def walk_matrix_by_default(rng: Random, count: int = 3) -> Inputs:
    """No node is isolated, but the last graph is in two pieces."""
    pieces = nx.disjoint_union(nx.star_graph(3), nx.path_graph(2))
    for G in [*graphs(rng, count, nodes=(2, 8), connected=True), pieces]:
        yield (nx.to_numpy_array(G, weight=None),)


def smooth(rng: Random) -> Inputs:
    for index, G in enumerate(graphs(rng, 21, nodes=(1, 10))):
        yield G, _values(rng, G, index), (0.25, 0.0, rng.random(), 0.9, 1.0, 0.1, 0.5)[index % 7]


def smoothing_limit(rng: Random) -> Inputs:
    """Each graph has a triangle, so any values settle. On the last one, they do so slowly."""
    for index, G in enumerate(graphs(rng, 12, nodes=(3, 10), connected=True)):
        nx.add_cycle(G, rng.sample(list(G), 3))
        yield G, _values(rng, G, index)
    yield nx.lollipop_graph(3, 22), {node: float(node) for node in range(25)}


def _values(rng: Random, G: nx.Graph, index: int) -> dict[Hashable, float]:
    """In turn: all different, a few that repeat, and whole numbers."""
    pool = ([], [0.0, 1.0, -2.5], range(-3, 9))[index // 2 % 3]
    return shuffled(rng, {node: rng.choice(pool) if pool else rng.uniform(-9, 9) for node in G})


def never_settles(rng: Random) -> Inputs:
    yield from ((n,) for n in range(4, 31))


def bfs_layer(rng: Random) -> Inputs:
    """The last hubs have one, a few or nearly all of their many neighbours reached."""
    for G in graphs(rng, 12, nodes=(1, 12)):
        yield G, {node: int(rng.random() < 0.4) for node in G}
    for leaves, reached in [(4, 0), (4, 2), (5, 3), (256, 256), (1100, 1)]:
        chosen = set(rng.sample(range(1, leaves + 1), reached))
        yield nx.star_graph(leaves), {node: int(node in chosen) for node in range(leaves + 1)}
