import itertools
from collections import Counter

import networkx as nx
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from torch_geometric.data import Data
from torch_geometric.utils import from_networkx

from graphstep import datasets
from graphstep.links import split_edges


def unordered(pairs):
    return [frozenset(pair) for pair in pairs]


def parts(split):
    held_out = [split.val.positive, split.test.positive, split.val.negative, split.test.negative]
    return [unordered(split.named(pairs)) for pairs in [split.train, *held_out]]


@st.composite
def untidy_graphs(draw):
    """Any of the four classes, with self-loops, repeats, lone nodes and names that do not sort."""
    graph = draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))()
    names = [f"n{i}" if i % 3 else (i, i) for i in range(draw(st.integers(7, 25)))]
    graph.add_nodes_from(draw(st.permutations(names)))
    ends = st.sampled_from(names)
    graph.add_edges_from(draw(st.lists(st.tuples(ends, ends), min_size=15, max_size=40)))
    return graph


@given(untidy_graphs(), st.floats(0.2, 0.4), st.floats(0.2, 0.4), st.integers(0, 99))
def test_positives_negatives_and_message_edges_are_disjoint(graph, val, test, seed):
    edges = {pair for pair in unordered(graph.edges()) if len(pair) == 2}
    assume(5 <= len(edges) <= len(graph) * (len(graph) - 1) / 4)
    split = split_edges(graph, val=val, test=test, seed=seed)
    train, val_edges, test_edges, val_non_edges, test_non_edges = parts(split)

    everything = sum(parts(split), [])
    assert len(set(everything)) == len(everything)
    assert all(len(pair) == 2 for pair in everything)
    assert set(train + val_edges + test_edges) == edges
    assert (len(val_non_edges), len(test_non_edges)) == (len(val_edges), len(test_edges))
    assert Counter(unordered(split.named(split.edge_index))) == Counter(2 * train)
    assert set(unordered(split.graph.edges)) == set(train)
    assert list(split.graph) == list(graph)


def test_cora_splits_as_the_notebooks_say_and_keeps_its_test_pairs():
    usual, wider = split_edges(datasets.cora()), split_edges(datasets.cora(), val=0.09)
    assert [len(part) for part in parts(usual)] == [4488, 263, 527, 263, 527]
    assert [len(part) for part in parts(wider)] == [4276, 475, 527, 475, 527]
    assert torch.equal(usual.test.pairs, wider.test.pairs)


def test_labels_mark_the_edges():
    graph = nx.les_miserables_graph()
    split = split_edges(graph)
    assert split.test.labels.tolist() == [graph.has_edge(*p) for p in split.named(split.test.pairs)]


def test_the_seed_alone_decides_the_split():
    graph = nx.Graph(nx.path_graph(100).edges)
    assert parts(split_edges(graph, seed=1)) == parts(split_edges(from_networkx(graph), seed=1))
    assert parts(split_edges(graph, seed=1)) != parts(split_edges(graph, seed=2))


def test_every_non_edge_is_equally_likely():
    graph = nx.cycle_graph(6)
    drawn = Counter()
    for seed in range(600):
        drawn.update(parts(split_edges(graph, val=0, test=0.5, seed=seed))[4])
    assert set(drawn) == set(unordered(nx.non_edges(graph)))
    assert all(150 < count < 250 for count in drawn.values())


def test_the_last_non_edges_of_a_dense_graph_are_found():
    graph = nx.complete_graph(40)
    missing = list(itertools.pairwise(range(8)))
    graph.remove_edges_from(missing)
    assert set(parts(split_edges(graph, val=0, test=0.01))[4]) == set(unordered(missing))


def test_shares_are_not_lost_to_floating_point():
    assert split_edges(nx.cycle_graph(100), test=0.29).test.positive.size(1) == 29


def test_a_million_nodes_need_no_table_of_pairs():
    line = torch.arange(1000)
    split = split_edges(Data(edge_index=torch.stack([line, line + 1]), num_nodes=10**6))
    assert split.test.negative.shape == (2, 100)


@pytest.mark.parametrize(
    ("graph", "options", "error", "message"),
    [
        (nx.path_graph(12), {}, ValueError, "too small.*val=0.05 of its 11 edges"),
        (nx.Graph(), {}, ValueError, "too small.*0 edges"),
        (nx.complete_graph(10), {}, ValueError, "too dense.*6 held-out.*only 0"),
        (nx.path_graph(99), {"test": 10}, ValueError, "shares.*test=10"),
        (nx.path_graph(99), {"val": -0.1}, ValueError, "shares"),
        (nx.path_graph(99), {"val": float("nan")}, ValueError, "shares"),
        ([(0, 1)], {}, TypeError, "found list"),
        (Data(edge_index=torch.tensor([[0], [5]]), num_nodes=3), {}, ValueError, "0 to 2"),
    ],
)
def test_refusals_name_the_cause(graph, options, error, message):
    with pytest.raises(error, match=message):
        split_edges(graph, **options)
