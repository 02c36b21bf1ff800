"""Random graphs for property tests."""

import networkx as nx
from hypothesis import strategies as st

KINDS = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
AWKWARD_NAMES = ["a", (0, 1), "서울", "<b>x</b>", 7, "007", 2.5, frozenset({1}), "", -1]


@st.composite
def graphs(draw, kinds=KINDS):
    """Small graphs with mixed names, weights, self-loops, parallel edges and isolated nodes."""
    names = draw(st.lists(st.sampled_from(AWKWARD_NAMES), min_size=1, unique=True))
    node = st.sampled_from(names)
    G = draw(st.sampled_from(kinds))()
    G.add_nodes_from(names)
    G.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, st.integers(0, 5)), max_size=20)))
    return G
