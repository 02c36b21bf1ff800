import networkx as nx
import pytest
from hypothesis import given

from graphstep.algorithms import link_scores
from tests.graphstep.algorithms.cases import COMMUNITIES, graphs, rngs, seven_nodes

NETWORKX = {
    "common_neighbours": lambda G, pairs: [(*p, len(nx.common_neighbors(G, *p))) for p in pairs],
    "jaccard": nx.jaccard_coefficient,
    "adamic_adar": nx.adamic_adar_index,
    "resource_allocation": nx.resource_allocation_index,
    "community_common_neighbours": nx.cn_soundarajan_hopcroft,
    "community_resource_allocation": nx.ra_index_soundarajan_hopcroft,
}


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("resource_allocation", [0.5, 0.5, 0.5]),
        ("jaccard", [0.5, 0.25, 1 / 3]),
        ("community_common_neighbours", [2, 1, 1]),
        ("community_resource_allocation", [0.5, 0, 0]),
    ],
)
def test_the_worked_example(index, expected):
    G = seven_nodes()
    pairs = [(1, 2), (2, 5), (3, 4)]
    scores = [link_scores(G, u, COMMUNITIES)[index][list(G).index(v)] for u, v in pairs]
    assert scores == pytest.approx(expected)


@given(graphs(kinds=[nx.Graph, nx.DiGraph, nx.MultiGraph]), rngs)
def test_every_index_equals_networkx_on_the_simple_graph(G, rng):
    nx.set_node_attributes(G, {node: rng.choice(2, p=[0.7, 0.3]) for node in G}, "community")
    simple = nx.Graph(G)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    u, *others = G
    scores = link_scores(G, u, "community")
    assert scores.keys() == NETWORKX.keys()
    for index, peer in NETWORKX.items():
        expected = [score for _, _, score in peer(simple, [(u, v) for v in others])]
        assert scores[index] == pytest.approx([0, *expected])


@pytest.mark.parametrize(
    "communities", [{0: "a", 1: "a", 2: "a", 3: "b"}, [[0, 1, 2], [3]], [5, 5, 5, 6]]
)
def test_communities_come_in_any_form(communities):
    scores = link_scores(nx.cycle_graph(4), 0, communities)
    assert scores["community_common_neighbours"].tolist() == [0, 0, 3, 0]


@pytest.mark.parametrize(
    ("communities", "message"),
    [
        ("club", "The node attribute 'club' has nothing for the node 0"),
        ([{0, 1}], "communities has nothing for the node 2"),
        ([{0, 1}, {1, 2}], "overlap"),
    ],
)
def test_bad_communities_are_named(communities, message):
    with pytest.raises(ValueError, match=message):
        link_scores(nx.path_graph(3), 0, communities)
