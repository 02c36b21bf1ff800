"""The course's worked examples and random graphs, for the references and their steppers."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from tests.graphstep import strategies

LABELS = {3: 1, 5: 1, 8: 0, 10: 0}
WEAK, OPPOSED = [[1, 0.9], [0.9, 1]], [[0.1, 1], [1, 0.1]]
PHI = {2: [1, 0.1], 4: [0.1, 1]}
PSI = {(1, 2): WEAK, (3, 4): WEAK, (2, 3): OPPOSED, (3, 5): OPPOSED}
COMMUNITIES = [{1, 2, 3}, {4, 5, 6, 7}]


def ten_nodes():
    return nx.from_dict_of_lists(
        {1: [2, 3], 2: [3, 4], 3: [6], 4: [7, 8], 5: [6, 8, 9], 6: [9, 10], 7: [8], 8: [9], 9: [10]}
    )


def five_node_tree():
    return nx.Graph([(1, 2), (2, 3), (3, 4), (3, 5)])


def seven_nodes():
    return nx.Graph([(1, 3), (2, 3), (2, 4), (4, 5), (5, 6), (5, 7)])


@st.composite
def graphs(draw, kinds=(nx.Graph, nx.DiGraph), max_nodes=9):
    """Awkward graphs, half of them renumbered so that ascending order is not the graph's own."""
    G = draw(strategies.graphs(kinds))
    G.remove_nodes_from(list(G)[max_nodes:])
    for *_, attributes in G.edges(data=True):
        attributes["weight"] += 1
    numbers = dict(zip(G, draw(st.permutations(range(len(G)))), strict=True))
    return nx.relabel_nodes(G, numbers) if draw(st.booleans()) else G


rngs = st.integers(0, 2**16).map(np.random.default_rng)
weights = st.sampled_from([None, "weight"])


def run(generator):
    """Return all of a reference's states, and whether it converged."""
    states = []
    while True:
        try:
            states.append(next(generator))
        except StopIteration as stop:
            return states, stop.value
