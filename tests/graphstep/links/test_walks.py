from collections import Counter

import networkx as nx
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphstep.links import random_walks

biases = st.sampled_from([0.01, 0.25, 1, 4, 100])


@given(st.integers(1, 15), st.floats(0, 1), biases, biases, st.integers(0, 99))
def test_walks_follow_edges_from_every_linked_node(n, density, p, q, seed):
    graph = nx.gnp_random_graph(n, density, seed=seed)
    walks = random_walks(graph, walks=2, length=6, p=p, q=q, seed=seed)
    assert walks[:, 0].tolist() == 2 * [node for node in graph if graph.degree[node]]
    assert walks.size(1) == 6
    assert all(nx.is_path(graph, walk) for walk in walks.tolist())


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (2, 2), (1e-3, 1)])
def test_steps_have_the_papers_probabilities(p, q):
    kite = nx.krackhardt_kite_graph()
    walks = random_walks(nx.disjoint_union_all([kite] * 100), walks=60, length=3, p=p, q=q) % 10
    counts = Counter(map(tuple, walks.tolist()))
    distance = dict(nx.all_pairs_shortest_path_length(kite))
    for previous, current in kite.to_directed().edges:
        weights = {x: [1 / p, 1, 1 / q][distance[previous][x]] for x in kite[current]}
        seen = sum(counts[previous, current, x] for x in weights)
        for x, weight in weights.items():
            share = counts[previous, current, x] / seen
            assert share == pytest.approx(weight / sum(weights.values()), abs=0.06)


def test_the_seed_decides_the_walks():
    graph = nx.karate_club_graph()
    first, again, other = (random_walks(graph, walks=1, q=2, seed=seed) for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize("bad", [{"p": 0}, {"q": -1}, {"q": 1e6}, {"walks": 0}, {"length": 2.5}])
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} .*found"):
        random_walks(nx.path_graph(3), **bad)
