import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from graphstep import datasets
from graphstep.graphs import indexed
from graphstep.widgets.drawing._layout import communities, positions
from tests.graphstep.strategies import graphs


def neighbours_alike(points, classes):
    """The share of each node's ten nearest in the picture that are of its class."""
    nearest = KDTree(points).query(points, k=11)[1][:, 1:]
    return (classes[nearest] == classes[:, None]).mean()


@given(graphs())
def test_any_graph_gets_the_same_picture_each_time_with_no_node_on_another(G):
    points = positions(indexed(G))
    assert np.array_equal(points, positions(indexed(G.copy())))
    assert np.abs(points).max() <= 1 + 1e-9
    assert pdist(points).min(initial=1) > 0.1


def test_coras_topics_stand_apart_in_any_node_order_and_with_edges_held_out():
    cora = datasets.cora()
    points = positions(indexed(cora))
    assert neighbours_alike(points, cora.y.numpy()) > 0.7
    shuffled = nx.Graph(cora.edge_index.T.flip(0).tolist())
    shuffled.remove_edges_from(list(shuffled.edges)[::10])
    assert positions(indexed(shuffled)) == pytest.approx(points[list(shuffled)])


def test_another_graph_of_coras_size_gets_its_own_layout_with_its_communities_apart():
    G = nx.planted_partition_graph(4, 677, 0.012, 0.0004, seed=0)
    assert neighbours_alike(positions(indexed(G)), np.arange(2708) // 677) > 0.9


def test_many_components_fill_the_page_without_overlapping():
    G = nx.gnm_random_graph(1500, 600, seed=0)
    points = positions(indexed(G))
    width, height = np.ptp(points, axis=0)
    assert 1 < width / height < 2.5
    groups = [points[list(nodes)] for nodes in nx.connected_components(G)]
    low, high = (np.array([end(group, axis=0) for group in groups]) for end in (np.min, np.max))
    overlaps = ((low[:, None] <= high) & (low <= high[:, None])).all(axis=-1)
    assert overlaps.sum() == len(groups)


def test_given_positions_are_used_and_checked():
    G = nx.path_graph(3)
    nx.set_node_attributes(G, {0: (0, 0), 1: (0, 10), 2: (10, 10)}, "pos")
    assert positions(indexed(G)).tolist() == [[-1, -1], [-1, 1], [1, 1]]
    line = {0: (2, 5), 1: (1, 5), 2: (0, 5)}
    assert positions(indexed(G), line).tolist() == [[1, 0], [0, 0], [-1, 0]]
    with pytest.raises(ValueError, match=r"needs an \(x, y\) for node 1"):
        positions(indexed(G), {0: (0, 0)})


@pytest.mark.parametrize("size", [30, 500])
def test_the_order_of_the_nodes_does_not_change_the_picture(size):
    G = nx.relabel_nodes(nx.barabasi_albert_graph(size, 3, seed=0), str)
    shuffled = nx.Graph(list(G.edges)[::-1])
    places = dict(zip(G, positions(indexed(G)).tolist(), strict=True))
    assert positions(indexed(shuffled)).tolist() == [places[node] for node in shuffled]


@pytest.mark.parametrize(
    "G",
    [
        nx.les_miserables_graph(),
        nx.barabasi_albert_graph(500, 4, seed=0),
        nx.disjoint_union(nx.ring_of_cliques(20, 5), nx.empty_graph(3)),
    ],
)
def test_communities_are_about_as_good_as_networkxs(G):
    found = communities(indexed(G))
    ours = [{node for node, each in zip(G, found, strict=True) if each == n} for n in set(found)]
    theirs = nx.community.louvain_communities(G, weight=None, seed=0)
    scores = [nx.community.modularity(G, groups, weight=None) for groups in (ours, theirs)]
    assert scores[0] > 0.93 * scores[1]
    assert list(np.bincount(found)) == sorted(np.bincount(found), reverse=True)
