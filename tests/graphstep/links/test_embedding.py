import tracemalloc

import networkx as nx
import pytest
import torch
import torch.nn.functional as F

from graphstep.links import node2vec


@pytest.mark.parametrize("options", [{}, {"p": 4, "q": 0.25}, {"dimensions": 8}, {"length": 2}])
def test_each_node_lies_nearest_to_its_own_community(options):
    graph = nx.planted_partition_graph(4, 25, 0.5, 0.01, seed=0)
    z = F.normalize(node2vec(graph, **options))
    nearest = (z @ z.T).fill_diagonal_(-1).argmax(1)
    assert (nearest // 25 == torch.arange(100) // 25).sum() >= 95


def test_rows_follow_the_graphs_order_and_lone_nodes_get_zeros():
    graph = nx.Graph()
    graph.add_nodes_from(["lone", "b", (1, 2), "loop", "a"])
    graph.add_edges_from([("a", "b"), ("b", (1, 2)), ("loop", "loop")])
    z = node2vec(graph, dimensions=4)
    assert z.any(1).tolist() == [False, True, True, False, True]
    assert z.isfinite().all()


@pytest.mark.parametrize("n", [0, 1, 3])
def test_a_graph_without_edges_gets_zeros(n):
    assert torch.equal(node2vec(nx.empty_graph(n)), torch.zeros(n, 128))


def test_the_seed_decides_the_embedding_and_torchs_own_stream_is_untouched():
    state = torch.get_rng_state()
    first, again, other = (node2vec(nx.karate_club_graph(), seed=seed) for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


def test_memory_grows_with_the_edges_even_around_a_hub():
    def peak(n):
        star = nx.star_graph(n)
        tracemalloc.start()
        node2vec(star, dimensions=2, walks=1, length=5, q=0.5)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(8000) < 10 * peak(1000)


@pytest.mark.parametrize("bad", [{"dimensions": 0}, {"window": 0}, {"length": 1}])
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        node2vec(nx.path_graph(3), **bad)
