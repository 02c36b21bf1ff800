import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data

from graphstep.graphs import MAX_NODES, indexed
from tests.graphstep.strategies import graphs


@given(graphs(), st.sampled_from([None, "weight"]))
def test_the_adjacency_is_networkxs(G, weight):
    graph = indexed(G, weight)
    assert graph.nodes == list(G)
    assert np.array_equal(graph.adjacency.toarray(), nx.to_numpy_array(G, weight=weight))


@given(graphs())
def test_links_ignore_direction_repeats_and_self_loops(G):
    simple = nx.Graph(G)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    assert np.array_equal(indexed(G).links.toarray(), nx.to_numpy_array(simple, weight=None))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))), st.booleans())
def test_a_data_and_its_networkx_copy_are_the_same_graph(edges, both_ways):
    edges = edges + [(v, u) for u, v in edges if both_ways]
    data = Data(edge_index=torch.tensor(edges, dtype=torch.long).view(-1, 2).T, num_nodes=5)
    data.edge_weight = data.edge_index.sum(0) + 1.0
    for weight in (None, "edge_weight"):
        graph = indexed(data, weight)
        assert not (both_ways and graph.directed)
        copy = nx.to_numpy_array(graph.networkx, weight=weight)
        assert np.array_equal(graph.adjacency.toarray(), copy)


@pytest.mark.parametrize(
    ("G", "weight", "cause"),
    [
        (nx.Graph(), None, "empty"),
        (nx.empty_graph(MAX_NODES + 1), None, "too large, with 50,001 nodes"),
        ([(0, 1)], None, "found list"),
        (nx.path_graph(2), "cost", "No edge has the attribute 'cost'"),
        (nx.Graph([(0, 1, {"w": -2})]), "w", "not negative, found -2"),
        (nx.Graph([(0, 1, {"w": "heavy"})]), "w", "must be a number.*heavy"),
        (Data(edge_index=torch.tensor([[0], [5]]), num_nodes=2), None, "nodes 0 to 5"),
        (Data(edge_index=torch.zeros(3, 2).long(), num_nodes=2), None, r"found \[3, 2\]"),
    ],
)
def test_an_unusable_graph_is_refused_with_the_cause(G, weight, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        indexed(G, weight)
