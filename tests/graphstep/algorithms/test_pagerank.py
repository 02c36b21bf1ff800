import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstep.algorithms import pagerank, pagerank_steps
from tests.graphstep.strategies import graphs


def test_karate_ignores_its_weights_unless_asked():
    G = nx.karate_club_graph()
    steps = list(pagerank_steps(G, 0.8))
    assert steps[1][0] == pytest.approx(0.128105, abs=1e-6)
    assert steps[-1][0] == pytest.approx(0.094559, abs=1e-6)
    assert list(pagerank_steps(G, 0.8, weight="weight"))[-1][0] == pytest.approx(0.086811, abs=1e-5)


@given(graphs(), st.floats(0, 0.95), st.sampled_from([None, "weight"]), st.booleans())
def test_the_limit_is_networkxs_and_no_rank_leaks(G, beta, weight, personal):
    favourites = {node: i + 1 for i, node in enumerate(list(G)[:2])} if personal else None
    steps = list(pagerank_steps(G, beta, personalization=favourites, weight=weight))
    expected = nx.pagerank(G, beta, favourites, weight=weight, tol=1e-12, max_iter=5000)
    assert steps[-1] == pytest.approx([expected[node] for node in G], abs=1e-6)
    assert np.sum(steps, axis=1) == pytest.approx(1)


@given(graphs(), st.floats(0, 0.95))
def test_the_limit_solves_the_linear_system(G, beta):
    links = nx.to_numpy_array(G, weight=None)
    links[links.sum(axis=1) == 0] = 1
    walk = links / links.sum(axis=1, keepdims=True)
    solved = np.linalg.solve(np.eye(len(G)) - beta * walk.T, np.full(len(G), (1 - beta) / len(G)))
    assert list(pagerank_steps(G, beta))[-1] == pytest.approx(solved, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"beta": 85}, "from 0 to 1; found 85"),
        ({"personalization": {"0": 1}}, "no node '0'"),
        ({"personalization": {0: 0}}, "one above zero"),
        ({"personalization": [0]}, "found list"),
    ],
)
def test_bad_options_are_refused_with_the_cause(options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        next(pagerank_steps(nx.path_graph(3), **options))


def test_pagerank_gives_the_final_ranks_by_node():
    G = nx.les_miserables_graph()
    options = {"personalization": {"Cosette": 1}, "weight": "weight"}
    expected = nx.pagerank(G, 0.7, tol=1e-12, **options)
    assert pagerank(G, 0.7, **options) == pytest.approx(expected, abs=1e-7)


def test_pagerank_refuses_to_give_ranks_that_have_not_settled():
    with pytest.raises(ValueError, match="did not converge. Lower beta"):
        pagerank(nx.path_graph(3), beta=1)
