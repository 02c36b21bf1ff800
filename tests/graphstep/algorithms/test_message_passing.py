import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstep.algorithms import bfs, receptive_field, smoothing
from tests.graphstep.algorithms.cases import graphs, rngs, run, weights


@given(graphs())
def test_step_k_holds_the_nodes_within_k_hops(G):
    node = next(iter(G))
    for reference, ends in [(bfs, {"source": node}), (receptive_field, {"target": node})]:
        hops = dict(nx.shortest_path_length(G, **ends))
        states, finished = run(reference(G, node))
        assert finished and len(states) == max(hops.values()) + 2
        for k, state in enumerate(states):
            assert state.tolist() == [int(hops.get(other, np.inf) <= k) for other in G]


def test_a_search_cut_short_says_so():
    assert run(bfs(nx.path_graph(9), 0, max_steps=3))[1] is False


def test_a_missing_node_is_named():
    with pytest.raises(ValueError, match="The graph has no node 'x'"):
        bfs(nx.path_graph(2), "x")


@given(graphs(), rngs, st.sampled_from([0, 0.3, 0.5]), weights)
def test_layers_of_mean_aggregation_are_powers_of_the_random_walk(G, rng, skip, weight):
    A = nx.to_numpy_array(G, weight=weight)
    A += np.diag(A.sum(axis=1) == 0)
    layer = skip * np.eye(len(G)) + (1 - skip) * A / A.sum(axis=1, keepdims=True)
    values = rng.normal(size=(len(G), 2))
    for k, state in enumerate(smoothing(G, values, skip=skip, weight=weight, max_steps=4)):
        assert state == pytest.approx(np.linalg.matrix_power(layer, k) @ values)


@given(graphs(kinds=[nx.Graph]).filter(nx.is_connected).filter(nx.number_of_edges), rngs)
def test_the_limit_is_the_degree_weighted_mean(G, rng):
    values = rng.normal(size=len(G))
    states, converged = run(smoothing(G, values, skip=0.5, tol=1e-10, max_steps=9999))
    mean = np.average(values, weights=[len(G[node]) for node in G])
    assert converged and states[-1] == pytest.approx(mean, abs=1e-6)


def test_a_bipartite_graph_oscillates_unless_there_is_a_skip():
    G, values = nx.cycle_graph(4), [1, 0, 1, 0]
    states, converged = run(smoothing(G, values))
    assert converged is False and states[-1] == pytest.approx(1 - states[-2])
    assert run(smoothing(G, values, skip=0.5))[1] is True


def test_skip_is_a_share():
    with pytest.raises(ValueError, match="skip must be between 0 and 1, but it is 2"):
        smoothing(nx.path_graph(2), [0, 1], skip=2)
